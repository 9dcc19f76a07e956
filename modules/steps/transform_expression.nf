// Make the study's expression table: counts are variance-stabilised, other values logged.
// Written by `make generate`; do not edit.
process TRANSFORM_EXPRESSION {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(table, stageAs: 'in/table/?/*'), // Gene × sample table
        path(libraries, stageAs: 'in/libraries/?/*'), // Or: a sample's counts from count_rna
        path(genes, stageAs: 'in/genes/?/*'), // Genes, whose ids replace the table's
        path(samples, stageAs: 'in/samples/?/*') // Table of sample, condition and covariates
    )

    output:
    tuple val(meta), path('out/counts/*/*'), emit: counts, optional: true // gene_id, then each sample's values before the transformation
    tuple val(meta), path('out/expression/*/*'), emit: expression, optional: true // gene_id, then each sample's expression on a log2 scale
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "transform_expression.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

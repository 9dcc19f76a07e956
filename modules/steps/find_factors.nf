// Find the families of transcription factors whose motifs predict how the sites change.
// Written by `make generate`; do not edit.
process FIND_FACTORS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(motif_sites, stageAs: 'in/motif_sites/?/*'), // The motifs of every site, from enrich_motifs
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, from count_enhancers or import_counts
        path(count_tests, stageAs: 'in/count_tests/?/*'), // The arrays from compare_counts
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(expression, stageAs: 'in/expression/?/*'), // Genes × samples, from transform_expression
        path(genes, stageAs: 'in/genes/?/*'), // Genes, for the symbols of the expression's rows
        path(units, stageAs: 'in/units/?/*') // Regulatory units, from link_genes
    )

    output:
    tuple val(meta), path('out/factors/*/*'), emit: factors, optional: true // A row per comparison and family of motifs
    tuple val(meta), path('out/activity/*/*'), emit: activity, optional: true // Each family's activity in each sample
    tuple val(meta), path('out/targets/*/*'), emit: targets, optional: true // From factor to enhancer to gene
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "find_factors.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

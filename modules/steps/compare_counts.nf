// Test the counts of every site in each comparison of conditions.
// Written by `make generate`; do not edit.
process COMPARE_COUNTS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, from count_enhancers or import_counts
        path(comparisons, stageAs: 'in/comparisons/?/*') // Table of the conditions to compare: first, second
    )

    output:
    tuple val(meta), path('out/table/*/*'), emit: table, optional: true // Fold change and q-value per site and comparison
    tuple val(meta), path('out/count_tests/*/*'), emit: count_tests, optional: true // The same as arrays (.npz)
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "compare_counts.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

// List every site that differs in any comparison, and cluster them by their profiles.
// Written by `make generate`; do not edit.
process LIST_CHANGES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, from count_enhancers or import_counts
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(comparisons, stageAs: 'in/comparisons/?/*'), // Table of the conditions to compare: first, second
        path(count_tests, stageAs: 'in/count_tests/?/*'), // The arrays from compare_counts
        path(dynamic_sites, stageAs: 'in/dynamic_sites/?/*') // The sites of dynamic enhancers, from cluster_enhancers
    )

    output:
    tuple val(meta), path('out/changed/*/*'), emit: changed, optional: true // The changed sites, with a mean per condition
    tuple val(meta), path('out/bed/*/*'), emit: bed, optional: true // The same as BED
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "list_changes.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

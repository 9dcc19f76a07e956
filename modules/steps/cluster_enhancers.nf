// Call the dynamic enhancers that both tests support, and cluster them by activity pattern.
// Written by `make generate`; do not edit.
process CLUSTER_ENHANCERS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(probability, stageAs: 'in/probability/?/*'), // A sample's probability track
        path(differences, stageAs: 'in/differences/?/*'), // The bins from compare_conditions
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, from count_enhancers or import_counts
        path(count_tests, stageAs: 'in/count_tests/?/*') // The arrays from compare_counts
    )

    output:
    tuple val(meta), path('out/enhancers/*/*'), emit: enhancers, optional: true // Dynamic enhancers, with a probability per sample
    tuple val(meta), path('out/activity/*/*'), emit: activity, optional: true // Their normalised counts per sample
    tuple val(meta), path('out/dynamic_sites/*/*'), emit: dynamic_sites, optional: true // The id and cluster of each site that they hold
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "cluster_enhancers.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

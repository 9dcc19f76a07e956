// Write the sites, their raw and normalised counts, and each sample's factors as tables.
// Written by `make generate`; do not edit.
process DESCRIBE_SITES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, from count_enhancers or import_counts
        path(samples, stageAs: 'in/samples/?/*') // Table of sample, condition and covariates
    )

    output:
    tuple val(meta), path('out/sites/*/*'), emit: sites, optional: true // Every site with its kind, nearest gene and condition means
    tuple val(meta), path('out/raw/*/*'), emit: raw, optional: true // Raw counts of the sites that are not weak
    tuple val(meta), path('out/normalised/*/*'), emit: normalised, optional: true // Normalised counts of every site
    tuple val(meta), path('out/normalisation/*/*'), emit: normalisation, optional: true // Background and efficiency of the samples that passed QC
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "describe_sites.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

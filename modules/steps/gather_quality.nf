// Gather the samples' assessments into tables, and compare the samples with each other.
// Written by `make generate`; do not edit.
process GATHER_QUALITY {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(design, stageAs: 'in/design/?/*'), // Table of sample, condition, mark, library and control
        path(covariates, stageAs: 'in/covariates/?/*'), // Table of sample, condition and covariates
        path(assessments, stageAs: 'in/assessments/?/*'), // A sample's assessment
        path(profiles, stageAs: 'in/profiles/?/*') // A sample's profiles
    )

    output:
    tuple val(meta), path('out/libraries/*/*'), emit: libraries, optional: true // Reads kept and lost, per library
    tuple val(meta), path('out/samples/*/*'), emit: samples, optional: true // Verdict and enrichment, per sample and mark
    tuple val(meta), path('out/fingerprints/*/*'), emit: fingerprints, optional: true // Fingerprint curves
    tuple val(meta), path('out/correlation/*/*'), emit: correlation, optional: true // Correlation between samples, per mark
    tuple val(meta), path('out/pca/*/*'), emit: pca, optional: true // Principal components of the samples, per mark
    tuple val(meta), path('out/multiqc/*/*'), emit: multiqc, optional: true // One of those tables, by name, as MultiQC content
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "gather_quality.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

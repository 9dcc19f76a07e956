// Write one mark's coverage for each condition, normalised so that they can be compared.
// Written by `make generate`; do not edit.
process WRITE_COVERAGE {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(tracks, stageAs: 'in/tracks/?/*'), // A sample's track of that mark
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, if this is the mark that was counted
        path(quality, stageAs: 'in/quality/?/*') // A sample's assessment, if it is another mark
    )

    output:
    tuple val(meta), path('out/coverage/*/*'), emit: coverage, optional: true // A condition's fragments per 100 bp, as bigWig
    tuple val(meta), path('out/coverage_tracks/*/*'), emit: coverage_tracks, optional: true // The same as a track
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "write_coverage.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

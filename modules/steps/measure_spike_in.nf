// Measure each sample's spike-in, and by it how high the sample's peaks could be.
// Written by `make generate`; do not edit.
process MEASURE_SPIKE_IN {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(spike_genome, stageAs: 'in/spike_genome/?/*'), // Those of the spike-in, unless --samples has its reads
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition, covariates and spike-in reads
        path(tracks, stageAs: 'in/tracks/?/*') // A sample's track
    )

    output:
    tuple val(meta), path('out/spike_in/*/*'), emit: spike_in, optional: true // Per sample: its spike-in and the heights of its strong peaks
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "measure_spike_in.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

// Normalise one sample as the CRUP paper does, for a model that asks for it.
// Written by `make generate`; do not edit.
process NORMALISE_SAMPLE {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(tracks, stageAs: 'in/tracks/?/*'), // A mark's track; several are pooled
        path(controls, stageAs: 'in/controls/?/*'), // The track of a mark's control
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(model, stageAs: 'in/model/?/*') // A model of the paper's recipe
    )

    output:
    tuple val(meta), path('out/normalised/*/*'), emit: normalised, optional: true // The normalised tracks
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "normalise_sample.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

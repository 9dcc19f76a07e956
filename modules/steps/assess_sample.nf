// Judge whether a sample's ChIPs worked and carry the right labels.
// Written by `make generate`; do not edit.
process ASSESS_SAMPLE {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(chip, stageAs: 'in/chip/?/*'), // A mark's track
        path(control, stageAs: 'in/control/?/*'), // The track of a mark's control
        path(spike_genome, stageAs: 'in/spike_genome/?/*') // The sequences of a spike-in
    )

    output:
    tuple val(meta), path('out/assessment/*/*'), emit: assessment, optional: true // Verdicts, fingerprints and the libraries' facts (JSON)
    tuple val(meta), path('out/profiles/*/*'), emit: profiles, optional: true // Signal per 2 kb, for comparing samples (.npz)
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "assess_sample.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

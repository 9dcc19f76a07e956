// Compare how well super-enhancers and typical enhancers classify the samples' conditions.
// Written by `make generate`; do not edit.
process CLASSIFY_CELL_TYPES {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(loci, stageAs: 'in/loci/?/*'), // Stitched loci, from stitch_enhancers
        path(samples, stageAs: 'in/samples/?/*'), // The table of samples from stitch_enhancers
        path(signal, stageAs: 'in/signal/?/*') // The array file of signals from stitch_enhancers
    )

    output:
    tuple val(meta), path('out/classification/*/*'), emit: classification, optional: true // Accuracy by number and kind of loci, with the test
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "classify_cell_types.py ${words} --threads=${task.cpus} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

// Average a bigWig or bedGraph file in bins of 100 bp.
// Written by `make generate`; do not edit.
process BIN_SIGNAL {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(signal, stageAs: 'in/signal/?/*') // bigWig, or bedGraph that may be gzipped
    )

    output:
    tuple val(meta), path('out/track/*/*'), emit: track, optional: true // The mean of each bin
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "bin_signal.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

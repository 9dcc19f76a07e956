// Train one hidden Markov model on the specificity matrix.
// Written by `make generate`; do not edit.
process TRAIN_HMM {
    tag "${meta.id}"
    label 'process_high'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(matrix, stageAs: 'in/matrix/?/*') // The specificity matrix, from find_specific_marks
    )

    output:
    tuple val(meta), path('out/model/*/*'), emit: model, optional: true // The trained model
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "train_hmm.py ${words} --threads=${task.cpus} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

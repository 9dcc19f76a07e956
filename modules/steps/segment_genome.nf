// Choose among trained models, name the specific states, and find their elements.
// Written by `make generate`; do not edit.
process SEGMENT_GENOME {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(matrix, stageAs: 'in/matrix/?/*'), // The specificity matrix, from find_specific_marks
        path(models, stageAs: 'in/models/?/*'), // A model from train_hmm, or from an earlier run
        path(samples, stageAs: 'in/samples/?/*') // Table of sample, condition and covariates
    )

    output:
    tuple val(meta), path('out/elements/*/*'), emit: elements, optional: true // The elements as BED, named and coloured by state
    tuple val(meta), path('out/states/*/*'), emit: states, optional: true // Each state's name, cell types and marks
    tuple val(meta), path('out/emissions/*/*'), emit: emissions, optional: true // State × cell-mark probabilities
    tuple val(meta), path('out/selection/*/*'), emit: selection, optional: true // Log-likelihood, AIC and BIC of every model
    tuple val(meta), path('out/recovery/*/*'), emit: recovery, optional: true // How well the other models recover each state
    tuple val(meta), path('out/model/*/*'), emit: model, optional: true // The chosen model
    tuple val(meta), path('out/spans/*/*'), emit: spans, optional: true // The stretch of each sequence that was segmented
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "segment_genome.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

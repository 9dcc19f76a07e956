// Find the bins whose enhancer probability differs between two conditions.
// Written by `make generate`; do not edit.
process COMPARE_CONDITIONS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(probability, stageAs: 'in/probability/?/*') // Probability track of a sample of either condition
    )

    output:
    tuple val(meta), path('out/differences/*/*'), emit: differences, optional: true // Significant bins (.npz)
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "compare_conditions.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

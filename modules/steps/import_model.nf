// Convert the three .rds files that CRUP's authors published to a regunits model.
// Written by `make generate`; do not edit.
process IMPORT_MODEL {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(folder, stageAs: 'in/folder/?/*') // Folder with the two forests and ecdf.rds
    )

    output:
    tuple val(meta), path('out/model/*/*'), emit: model, optional: true // The same model as one file
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "import_model.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

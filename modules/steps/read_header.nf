// Find the format and sequences of one file of the sheet, for `check_inputs`.
// Written by `make generate`; do not edit.
process READ_HEADER {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(file, stageAs: 'in/file/?/*') // Reads, signal, peaks or a contact map
    )

    output:
    tuple val(meta), path('out/header/*/*'), emit: header, optional: true // What was found, or what is wrong, as JSON
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "read_header.py ${words} ${args}" }.join('\n')

    stub:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "read_header.py ${words} ${args}" }.join('\n')
}

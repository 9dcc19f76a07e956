// List the files that a sample sheet names, so that Nextflow can fetch them.
// Written by `make generate`; do not edit.
process LIST_FILES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(sheet, stageAs: 'in/sheet/?/*') // Sample sheet
    )

    output:
    tuple val(meta), path('out/files/*/*'), emit: files, optional: true // Absolute paths and URLs, as a JSON list
    tuple val(meta), path('out/code/*/*'), emit: code, optional: true // A digest of the code of `read_header`, for Nextflow's -resume
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "list_files.py ${words} ${args}" }.join('\n')

    stub:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "list_files.py ${words} ${args}" }.join('\n')
}

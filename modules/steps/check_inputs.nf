// Check the options, the sheet and every file's header, and write the plan of a run.
// Written by `make generate`; do not edit.
process CHECK_INPUTS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(staged, stageAs: 'in/staged/?/*'), // A copy of the file that the option NAME names
        path(copies, stageAs: 'in/copies/?/*'), // A copy, or a BAM's header, of the sheet's NAME
        path(headers, stageAs: 'in/headers/?/*') // From `read_header`, in place of opening that file
    )

    output:
    tuple val(meta), path('out/plan/*/*'), emit: plan, optional: true // Tasks and small tables, as JSON
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "check_inputs.py ${words} ${args}" }.join('\n')

    stub:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "check_inputs.py ${words} ${args}" }.join('\n')
}

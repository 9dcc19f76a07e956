// Write the report, its figures, an IGV session and a short summary from a run's results.
// Written by `make generate`; do not edit.
process WRITE_REPORT {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(results, stageAs: 'in/results/?/*'), // A result, by its path under the results folder
        path(found, stageAs: 'in/found/?/*') // The findings of a task
    )

    output:
    tuple val(meta), path('out/all_findings/*/*'), emit: all_findings, optional: true // Every finding, as a table
    tuple val(meta), path('out/report/*/*'), emit: report, optional: true // One self-contained page
    tuple val(meta), path('out/figures/*/*'), emit: figures, optional: true // A figure, by name, as SVG
    tuple val(meta), path('out/session/*/*'), emit: session, optional: true // An IGV session
    tuple val(meta), path('out/domains/*/*'), emit: domains, optional: true // The domains in alternating shades, for that session
    tuple val(meta), path('out/summary/*/*'), emit: summary, optional: true // The main numbers and problems, as text
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "write_report.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

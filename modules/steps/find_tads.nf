// Write the study's domains: those given, or those that TopDom calls on contact maps.
// Written by `make generate`; do not edit.
process FIND_TADS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(given, stageAs: 'in/given/?/*'), // Domains as BED
        path(maps, stageAs: 'in/maps/?/*'), // Or: a contact map; several are added up
        path(genome, stageAs: 'in/genome/?/*') // Sequences to keep, in their spelling: name and length
    )

    output:
    tuple val(meta), path('out/tads/*/*'), emit: tads, optional: true // Domains as BED
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "find_tads.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

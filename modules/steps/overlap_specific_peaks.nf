// Test whether each state's elements overlap its cell types' own peaks of held-out marks.
// Written by `make generate`; do not edit.
process OVERLAP_SPECIFIC_PEAKS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(elements, stageAs: 'in/elements/?/*'), // Elements, from segment_genome
        path(states, stageAs: 'in/states/?/*'), // States, from segment_genome
        path(spans, stageAs: 'in/spans/?/*'), // The segmented stretches, from segment_genome
        path(peaks, stageAs: 'in/peaks/?/*') // Cell type-specific peaks, from find_specific_marks
    )

    output:
    tuple val(meta), path('out/overlap/*/*'), emit: overlap, optional: true // Observed and expected overlaps
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "overlap_specific_peaks.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

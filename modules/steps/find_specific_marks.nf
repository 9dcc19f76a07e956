// Compare the cell types' calls, and keep each mark where few cell types have it.
// Written by `make generate`; do not edit.
process FIND_SPECIFIC_MARKS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(calls, stageAs: 'in/calls/?/*'), // A cell type's calls, from binarise_marks
        path(blacklist, stageAs: 'in/blacklist/?/*'), // Regions to leave out, as BED
        path(spike_in, stageAs: 'in/spike_in/?/*'), // The table from measure_spike_in
        path(samples, stageAs: 'in/samples/?/*') // Table of sample and cell type, with --spike_in
    )

    output:
    tuple val(meta), path('out/matrix/*/*'), emit: matrix, optional: true // The specificity matrix
    tuple val(meta), path('out/marks/*/*'), emit: marks, optional: true // How each mark was called in each cell type, and how widely
    tuple val(meta), path('out/peaks/*/*'), emit: peaks, optional: true // The held-out marks' peaks that one cell type alone has
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "find_specific_marks.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

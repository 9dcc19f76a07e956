// Call the bins in which one cell type has each mark, with its replicates pooled.
// Written by `make generate`; do not edit.
process BINARISE_MARKS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(tracks, stageAs: 'in/tracks/?/*'), // A track of reads or signal, named SAMPLE/MARK
        path(peaks, stageAs: 'in/peaks/?/*'), // A peak file, named by its mark
        path(binary, stageAs: 'in/binary/?/*'), // A ChromHMM binary file
        path(quality, stageAs: 'in/quality/?/*'), // A sample's quality, to leave out its failed marks
        path(blacklist, stageAs: 'in/blacklist/?/*') // Regions to leave out, as BED
    )

    output:
    tuple val(meta), path('out/calls/*/*'), emit: calls, optional: true // The calls of every mark
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "binarise_marks.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

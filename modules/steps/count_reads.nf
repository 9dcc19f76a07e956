// Count the fragments of one ChIP-seq, ATAC-seq or control library in bins of 100 bp.
// Written by `make generate`; do not edit.
process COUNT_READS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(alignments, stageAs: 'in/alignments/?/*') // BAM, CRAM, SAM, fragment BED or tagAlign, in any order
    )

    output:
    tuple val(meta), path('out/track/*/*'), emit: track, optional: true // Fragments per bin, and the library's facts
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "count_reads.py ${words} --threads=${task.cpus} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

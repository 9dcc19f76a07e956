// Measure the GC content of every 100 bp of the genome.
// Written by `make generate`; do not edit.
process MEASURE_GC {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(fasta, stageAs: 'in/fasta/?/*'), // The genome
        path(genome, stageAs: 'in/genome/?/*') // The study's sequence names and lengths
    )

    output:
    tuple val(meta), path('out/gc/*/*'), emit: gc, optional: true // Per cent of G and C, or 255 where unknown, as a track
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "measure_gc.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

// Count the fragments of one RNA-seq library in the exons of each gene.
// Written by `make generate`; do not edit.
process COUNT_RNA {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(alignments, stageAs: 'in/alignments/?/*'), // BAM, CRAM or SAM, in any order
        path(genes, stageAs: 'in/genes/?/*') // GTF, GFF3, genePred or BED, or what read_genes made of one
    )

    output:
    tuple val(meta), path('out/counts/*/*'), emit: counts, optional: true // Table: gene_id count
    tuple val(meta), path('out/summary/*/*'), emit: summary, optional: true // What became of the reads, and the strandedness, as JSON
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "count_rna.py ${words} --threads=${task.cpus} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

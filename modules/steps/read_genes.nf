// Read a gene annotation once, into the compact form that the other steps load quickly.
// Written by `make generate`; do not edit.
process READ_GENES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(gtf, stageAs: 'in/gtf/?/*') // Genes: GTF, GFF3, refGene/genePred or BED
    )

    output:
    tuple val(meta), path('out/genes/*/*'), emit: genes, optional: true // Genes, transcripts and exons (.npz)
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "read_genes.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

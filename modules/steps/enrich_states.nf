// Find gene sets that are over-represented near each cell state's specific loci.
// Written by `make generate`; do not edit.
process ENRICH_STATES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(loci, stageAs: 'in/loci/?/*'), // Stitched loci, from stitch_enhancers
        path(state_loci, stageAs: 'in/state_loci/?/*'), // Each state's specific loci, from `find_cell_states`
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(gene_sets, stageAs: 'in/gene_sets/?/*') // Gene sets as GMT
    )

    output:
    tuple val(meta), path('out/enrichment/*/*'), emit: enrichment, optional: true // A row per state and gene set
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "enrich_states.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

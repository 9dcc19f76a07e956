// Test gene sets among the targets of each enhancer cluster, against all candidate genes.
// Written by `make generate`; do not edit.
process ENRICH_GENE_SETS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(enhancers, stageAs: 'in/enhancers/?/*'), // Table with the columns id and cluster
        path(units, stageAs: 'in/units/?/*'), // Regulatory units: enhancer_id and gene_name
        path(candidates, stageAs: 'in/candidates/?/*'), // The genes in the enhancers' domains: gene_id and gene_name
        path(links, stageAs: 'in/links/?/*'), // The genes of every active site, from link_genes
        path(gene_sets, stageAs: 'in/gene_sets/?/*') // Gene sets as GMT
    )

    output:
    tuple val(meta), path('out/enrichment/*/*'), emit: enrichment, optional: true // Over-representation of each set in each cluster
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "enrich_gene_sets.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

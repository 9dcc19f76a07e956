// Relate cell type-specific elements to gene features, proximal genes, expression and gene sets.
// Written by `make generate`; do not edit.
process RELATE_ELEMENTS_TO_GENES {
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
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(expression, stageAs: 'in/expression/?/*'), // Genes × samples, from transform_expression
        path(gene_sets, stageAs: 'in/gene_sets/?/*') // Gene sets as GMT
    )

    output:
    tuple val(meta), path('out/features/*/*'), emit: features, optional: true // Each state's elements by genomic feature
    tuple val(meta), path('out/distances/*/*'), emit: distances, optional: true // Distances from intergenic elements to the nearest TSS
    tuple val(meta), path('out/proximal/*/*'), emit: proximal, optional: true // Each state's proximal genes
    tuple val(meta), path('out/specificity/*/*'), emit: specificity, optional: true // How specific the proximal genes' expression is
    tuple val(meta), path('out/enrichment/*/*'), emit: enrichment, optional: true // Gene sets among the proximal genes
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "relate_elements_to_genes.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

// Link every active site to its genes, and weigh the links of changed sites by expression.
// Written by `make generate`; do not edit.
process LINK_GENES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, from count_enhancers or import_counts
        path(activity, stageAs: 'in/activity/?/*'), // A sample's track of the activity mark
        path(accessibility, stageAs: 'in/accessibility/?/*'), // A sample's ATAC or DNase track
        path(changed, stageAs: 'in/changed/?/*'), // The changed sites, from list_changes
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(expression, stageAs: 'in/expression/?/*'), // Genes × samples, from transform_expression
        path(tads, stageAs: 'in/tads/?/*'), // Domains from find_tads
        path(hic, stageAs: 'in/hic/?/*'), // A contact map for all conditions
        path(condition_maps, stageAs: 'in/condition_maps/?/*'), // A map of the condition NAME
        path(loops, stageAs: 'in/loops/?/*') // Loops as BEDPE
    )

    output:
    tuple val(meta), path('out/enhancer_genes/*/*'), emit: enhancer_genes, optional: true // The genes of every active site in each condition
    tuple val(meta), path('out/units/*/*'), emit: units, optional: true // Regulatory units, best first
    tuple val(meta), path('out/bedpe/*/*'), emit: bedpe, optional: true // The units as BEDPE
    tuple val(meta), path('out/interact/*/*'), emit: interact, optional: true // The units as a UCSC interact track
    tuple val(meta), path('out/summary/*/*'), emit: summary, optional: true // Distances, genes per enhancer and enhancers per gene
    tuple val(meta), path('out/candidates/*/*'), emit: candidates, optional: true // Every pair that was tested for a unit
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "link_genes.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

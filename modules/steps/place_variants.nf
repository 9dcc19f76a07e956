// Place variants in the study's sites, and add those sites' genes and changes.
// Written by `make generate`; do not edit.
process PLACE_VARIANTS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(variants, stageAs: 'in/variants/?/*'), // Variants as VCF or BED
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, from count_enhancers or import_counts
        path(enhancer_genes, stageAs: 'in/enhancer_genes/?/*'), // The sites' genes, from link_genes
        path(count_tests, stageAs: 'in/count_tests/?/*'), // The arrays from compare_counts
        path(changed, stageAs: 'in/changed/?/*') // The changed sites, from list_changes
    )

    output:
    tuple val(meta), path('out/placed/*/*'), emit: placed, optional: true // A row for each variant in a site, and each gene of that site
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "place_variants.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

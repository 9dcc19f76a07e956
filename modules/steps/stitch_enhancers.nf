// Stitch enhancers into loci that all samples share, rank them, and call super-enhancers.
// Written by `make generate`; do not edit.
process STITCH_ENHANCERS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(erna, stageAs: 'in/erna/?/*'), // Enhancer × sample expression table
        path(counts, stageAs: 'in/counts/?/*'), // Sites × samples, in place of --erna
        path(pairs, stageAs: 'in/pairs/?/*'), // Table of the conditions to compare (default: all)
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates, for --erna
        path(genome, stageAs: 'in/genome/?/*'), // Sequence sizes, whose spelling the results follow
        path(blacklist, stageAs: 'in/blacklist/?/*'), // Regions to leave out, as BED
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(expression, stageAs: 'in/expression/?/*'), // Genes × samples, from transform_expression
        path(known, stageAs: 'in/known/?/*') // Known super-enhancers, as BED
    )

    output:
    tuple val(meta), path('out/loci/*/*'), emit: loci, optional: true // Every stitched locus, by rank
    tuple val(meta), path('out/bed/*/*'), emit: bed, optional: true // The super-enhancers as BED
    tuple val(meta), path('out/browser_bed/*/*'), emit: browser_bed, optional: true // A copy, for a genome browser that needs distinct names
    tuple val(meta), path('out/signal/*/*'), emit: signal, optional: true // Normalised signal of super-enhancers × samples
    tuple val(meta), path('out/all_signal/*/*'), emit: all_signal, optional: true // The same of all loci, as an array file for later steps
    tuple val(meta), path('out/sample_table/*/*'), emit: sample_table, optional: true // Each sample's depth and cut-off
    tuple val(meta), path('out/comparisons/*/*'), emit: comparisons, optional: true // Tests between conditions
    tuple val(meta), path('out/known_overlap/*/*'), emit: known_overlap, optional: true // Each known super-enhancer, with ours that match it
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "stitch_enhancers.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

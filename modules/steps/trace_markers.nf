// Follow marker genes over the samples: their expression, and the signal of their loci.
// Written by `make generate`; do not edit.
process TRACE_MARKERS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(marker_genes, stageAs: 'in/marker_genes/?/*'), // A gene on each line, perhaps with its group beside it
        path(loci, stageAs: 'in/loci/?/*'), // Stitched loci, from stitch_enhancers
        path(samples, stageAs: 'in/samples/?/*'), // The table of samples from stitch_enhancers
        path(signal, stageAs: 'in/signal/?/*'), // The array file of signals from stitch_enhancers
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(expression, stageAs: 'in/expression/?/*') // Genes × samples, from transform_expression
    )

    output:
    tuple val(meta), path('out/markers/*/*'), emit: markers, optional: true // A row per marker and sample
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "trace_markers.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

// List the sites to compare: every sample's enhancer peaks, and weaker sites beside them.
// Written by `make generate`; do not edit.
process LIST_SITES {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(peaks, stageAs: 'in/peaks/?/*'), // A sample's enhancer peaks
        path(probability, stageAs: 'in/probability/?/*'), // A sample's probability track
        path(tracks, stageAs: 'in/tracks/?/*'), // A sample's track of that mark
        path(controls, stageAs: 'in/controls/?/*'), // The track of its control
        path(accessibility, stageAs: 'in/accessibility/?/*'), // A sample's ATAC or DNase track
        path(h3k4me3, stageAs: 'in/h3k4me3/?/*'), // A sample's H3K4me3 track
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(blacklist, stageAs: 'in/blacklist/?/*') // Regions to leave out, as BED
    )

    output:
    tuple val(meta), path('out/sites/*/*'), emit: sites, optional: true // The sites: chrom start end summit kind
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "list_sites.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

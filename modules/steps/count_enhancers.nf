// Count one mark at every site in every sample, and measure the offsets of those counts.
// Written by `make generate`; do not edit.
process COUNT_ENHANCERS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample, condition and covariates
        path(sites, stageAs: 'in/sites/?/*'), // The sites from list_sites
        path(regions, stageAs: 'in/regions/?/*'), // A user's regions, in place of --sites
        path(blacklist, stageAs: 'in/blacklist/?/*'), // Places where --regions are left out
        path(tracks, stageAs: 'in/tracks/?/*'), // A sample's track of that mark
        path(controls, stageAs: 'in/controls/?/*'), // The track of its control
        path(promoter_tracks, stageAs: 'in/promoter_tracks/?/*'), // A sample's track of the promoter mark
        path(probability, stageAs: 'in/probability/?/*'), // A sample's probability track, if it may have failed
        path(quality, stageAs: 'in/quality/?/*'), // A sample's assessment, likewise
        path(genes, stageAs: 'in/genes/?/*'), // GTF, GFF3, genePred or BED, or what read_genes made of one
        path(gc, stageAs: 'in/gc/?/*'), // GC content, from measure_gc
        path(spike_in, stageAs: 'in/spike_in/?/*') // The table from measure_spike_in
    )

    output:
    tuple val(meta), path('out/counts/*/*'), emit: counts, optional: true // Sites × samples, with their offsets (.npz)
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "count_enhancers.py ${words} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

// Predict one sample's enhancers: a probability per 100 bp, peaks, and clusters of peaks.
// Written by `make generate`; do not edit.
process PREDICT_ENHANCERS {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(tracks, stageAs: 'in/tracks/?/*'), // A mark's track; several are pooled
        path(controls, stageAs: 'in/controls/?/*'), // The track of a mark's control
        path(genome, stageAs: 'in/genome/?/*'), // The study's sequence names and lengths
        path(model, stageAs: 'in/model/?/*'), // A model, in place of the bundled one for these marks
        path(normalised, stageAs: 'in/normalised/?/*'), // From normalise_sample, if the model asks for it
        path(quality, stageAs: 'in/quality/?/*'), // From assess_sample. A failed mark leaves no peaks
        path(lent_quality, stageAs: 'in/lent_quality/?/*'), // That of a mark's lender
        path(genes, stageAs: 'in/genes/?/*'), // From read_genes. Promoters, unless marks suffice
        path(peak_heights, stageAs: 'in/peak_heights/?/*'), // Table of sample and peak_height, in place of the library's own strong peaks
        path(blacklist, stageAs: 'in/blacklist/?/*') // Regions to leave out, as BED
    )

    output:
    tuple val(meta), path('out/probability/*/*'), emit: probability, optional: true // Probability per bin, as a track
    tuple val(meta), path('out/bigwig/*/*'), emit: bigwig, optional: true // The same as bigWig
    tuple val(meta), path('out/peaks/*/*'), emit: peaks, optional: true // Peaks as BED
    tuple val(meta), path('out/clusters/*/*'), emit: clusters, optional: true // Clusters as BED
    tuple val(meta), path('out/profiles/*/*'), emit: profiles, optional: true // Each mark's mean around the peaks
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "predict_enhancers.py ${words} --threads=${task.cpus} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

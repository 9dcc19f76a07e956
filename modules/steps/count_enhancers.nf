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
        path(genome, stageAs: 'in/genome/?/*'), // Sequence names and lengths
        path(samples, stageAs: 'in/samples/?/*'), // Table of sample and condition
        path(sites, stageAs: 'in/sites/?/*'), // The sites from list_sites
        path(probability, stageAs: 'in/probability/?/*'), // A sample's probability track
        path(h3k27ac, stageAs: 'in/h3k27ac/?/*'), // A sample's H3K27ac track
        path(h3k4me3, stageAs: 'in/h3k4me3/?/*') // A sample's H3K4me3 track
    )

    output:
    tuple val(meta), path('out/counts/*/*'), emit: counts, optional: true // Enhancers with their raw H3K27ac per sample
    tuple val(meta), path('out/candidates/*/*'), emit: candidates, optional: true // The same in parts, and with the weak sites that are tested too
    tuple val(meta), path('out/normalisation/*/*'), emit: normalisation, optional: true // Background and efficiency of the samples that passed QC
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

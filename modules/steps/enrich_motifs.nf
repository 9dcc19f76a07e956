// Scan every site for motifs, and find those that are enriched in each cluster of changed ones.
// Written by `make generate`; do not edit.
process ENRICH_MOTIFS {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple(
        val(meta), // id, sample, condition and mark
        val(command_lines), // The arguments of each call of the step
        val(resume_key), // What else -resume must notice
        path(enhancers, stageAs: 'in/enhancers/?/*'), // The changed sites: chrom, start, end, id and cluster
        path(sites, stageAs: 'in/sites/?/*'), // All sites, from describe_sites, to compare them with
        path(fasta, stageAs: 'in/fasta/?/*'), // The genome
        path(motifs, stageAs: 'in/motifs/?/*'), // JASPAR, MEME or HOMER file, in place of JASPAR CORE
        path(genome, stageAs: 'in/genome/?/*') // Sequence lengths that the FASTA must agree with
    )

    output:
    tuple val(meta), path('out/enrichment/*/*'), emit: enrichment, optional: true // Enrichment of each motif in each cluster
    tuple val(meta), path('out/hits/*/*'), emit: hits, optional: true // The best hits of each changed site
    tuple val(meta), path('out/matrices/*/*'), emit: matrices, optional: true // Base frequencies of the motifs
    tuple val(meta), path('out/families/*/*'), emit: families, optional: true // The family of each motif
    tuple val(meta), path('out/motif_sites/*/*'), emit: motif_sites, optional: true // The motifs of every site, for find_factors (.npz)
    tuple val(meta), path('out/findings/*/*'), emit: findings, optional: true // What speaks against the data or the result, as JSON
    tuple val(meta), path('out/*/*/*', arity: '1..*'), emit: all // All of them

    script:
    def args = task.ext.args ?: ''
    command_lines.collect { words -> "enrich_motifs.py ${words} --threads=${task.cpus} ${args}" }.join('\n')

    stub:
    """
    for path in ${meta.outputs.keySet().join(' ')}; do mkdir -p \${path%/*}; touch \$path; done
    """
}

include { ENRICH_GENE_SETS } from '../steps/enrich_gene_sets'
include { ENRICH_MOTIFS } from '../steps/enrich_motifs'
include { allOf ; ready } from '../tasks'

// Motifs of the enhancers that differ, and gene sets of their targets.
workflow ENRICHMENT {
    take:
    plan
    dynamic
    units
    candidates

    main:
    ENRICH_MOTIFS(ready('enrich_motifs', plan, [dynamic]))
    ENRICH_GENE_SETS(ready('enrich_gene_sets', plan, [dynamic, units, candidates]))

    steps = [ENRICH_MOTIFS.out, ENRICH_GENE_SETS.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    to_report
    results
}

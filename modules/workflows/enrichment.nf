include { ENRICH_GENE_SETS } from '../steps/enrich_gene_sets'
include { ENRICH_MOTIFS } from '../steps/enrich_motifs'
include { FIND_FACTORS } from '../steps/find_factors'
include { allOf ; ready } from '../tasks'

// The motifs and factors of the sites that change, and gene sets of their targets.
workflow ENRICHMENT {
    take:
    plan
    counts
    sites
    count_tests
    changed
    genes
    expression
    units
    candidates
    enhancer_genes

    main:
    ENRICH_MOTIFS(ready('enrich_motifs', plan, [sites, changed]))
    FIND_FACTORS(ready('find_factors', plan, [ENRICH_MOTIFS.out.motif_sites, counts, count_tests, genes, expression, units]))
    ENRICH_GENE_SETS(ready('enrich_gene_sets', plan, [changed, units, candidates, enhancer_genes]))

    steps = [ENRICH_MOTIFS.out, FIND_FACTORS.out, ENRICH_GENE_SETS.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    to_report
    results
}

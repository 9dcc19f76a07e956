include { FIND_TADS } from '../steps/find_tads'
include { LINK_GENES } from '../steps/link_genes'
include { PLACE_VARIANTS } from '../steps/place_variants'
include { allOf ; ready } from '../tasks'

// The genes that enhancers regulate, and the variants that lie in them.
workflow TARGETS {
    take:
    plan
    tracks
    counts
    count_tests
    changed
    genes
    expression

    main:
    FIND_TADS(ready('find_tads', plan, []))
    LINK_GENES(ready('link_genes', plan, [tracks, counts, changed, genes, expression, FIND_TADS.out.tads]))
    PLACE_VARIANTS(ready('place_variants', plan, [counts, count_tests, changed, LINK_GENES.out.enhancer_genes]))

    enhancer_genes = LINK_GENES.out.enhancer_genes
    units = LINK_GENES.out.units
    candidates = LINK_GENES.out.candidates
    steps = [FIND_TADS.out, LINK_GENES.out, PLACE_VARIANTS.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    enhancer_genes
    units
    candidates
    to_report
    results
}

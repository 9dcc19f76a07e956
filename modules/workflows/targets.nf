include { FIND_TADS } from '../steps/find_tads'
include { LINK_GENES } from '../steps/link_genes'
include { allOf ; ready } from '../tasks'

// The genes that enhancers regulate.
workflow TARGETS {
    take:
    plan
    dynamic
    activity
    genes
    expression

    main:
    FIND_TADS(ready('find_tads', plan, []))
    LINK_GENES(ready('link_genes', plan, [dynamic, activity, genes, expression, FIND_TADS.out.tads]))

    units = LINK_GENES.out.units
    candidates = LINK_GENES.out.candidates
    steps = [FIND_TADS.out, LINK_GENES.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    units
    candidates
    to_report
    results
}

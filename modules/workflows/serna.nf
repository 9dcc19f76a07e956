include { CLASSIFY_CELL_TYPES } from '../steps/classify_cell_types'
include { ENRICH_STATES } from '../steps/enrich_states'
include { FIND_CELL_STATES } from '../steps/find_cell_states'
include { STITCH_ENHANCERS } from '../steps/stitch_enhancers'
include { TRACE_MARKERS } from '../steps/trace_markers'
include { allOf ; ready } from '../tasks'

// Super-enhancers, and the cell states behind them.
workflow SERNA {
    take:
    plan
    counts
    genes
    expression

    main:
    STITCH_ENHANCERS(ready('stitch_enhancers', plan, [counts, genes, expression]))
    stitched = [STITCH_ENHANCERS.out.loci, STITCH_ENHANCERS.out.sample_table, STITCH_ENHANCERS.out.all_signal]
    FIND_CELL_STATES(ready('find_cell_states', plan, [stitched]))
    TRACE_MARKERS(ready('trace_markers', plan, [stitched, genes, expression]))
    ENRICH_STATES(ready('enrich_states', plan, [STITCH_ENHANCERS.out.loci, FIND_CELL_STATES.out.state_enhancers, genes]))
    CLASSIFY_CELL_TYPES(ready('classify_cell_types', plan, [stitched]))

    steps = [STITCH_ENHANCERS.out, FIND_CELL_STATES.out, TRACE_MARKERS.out, ENRICH_STATES.out, CLASSIFY_CELL_TYPES.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    to_report
    results
}

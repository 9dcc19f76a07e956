/*
 * One workflow per analysis. Each takes the output of PLAN and what earlier workflows have made,
 * and emits that together with what it makes. A step comes after every step whose products it reads.
 */

include { ASSESS_SAMPLE } from './steps/assess_sample'
include { BIN_SIGNAL } from './steps/bin_signal'
include { BINARISE_MARKS } from './steps/binarise_marks'
include { CLASSIFY_CELL_TYPES } from './steps/classify_cell_types'
include { CLUSTER_ENHANCERS } from './steps/cluster_enhancers'
include { COMPARE_CONDITIONS } from './steps/compare_conditions'
include { COMPARE_COUNTS } from './steps/compare_counts'
include { COUNT_ENHANCERS } from './steps/count_enhancers'
include { COUNT_READS } from './steps/count_reads'
include { COUNT_RNA } from './steps/count_rna'
include { ENRICH_GENE_SETS } from './steps/enrich_gene_sets'
include { ENRICH_MOTIFS } from './steps/enrich_motifs'
include { ENRICH_STATES } from './steps/enrich_states'
include { FIND_CELL_STATES } from './steps/find_cell_states'
include { FIND_SPECIFIC_MARKS } from './steps/find_specific_marks'
include { FIND_TADS } from './steps/find_tads'
include { GATHER_QUALITY } from './steps/gather_quality'
include { IMPORT_MODEL } from './steps/import_model'
include { LINK_GENES } from './steps/link_genes'
include { LIST_SITES } from './steps/list_sites'
include { NORMALISE_SAMPLE } from './steps/normalise_sample'
include { OVERLAP_SPECIFIC_PEAKS } from './steps/overlap_specific_peaks'
include { PREDICT_ENHANCERS } from './steps/predict_enhancers'
include { READ_GENES } from './steps/read_genes'
include { RELATE_ELEMENTS_TO_GENES } from './steps/relate_elements_to_genes'
include { SEGMENT_GENOME } from './steps/segment_genome'
include { STITCH_ENHANCERS } from './steps/stitch_enhancers'
include { TRACE_MARKERS } from './steps/trace_markers'
include { TRAIN_HMM } from './steps/train_hmm'
include { TRANSFORM_EXPRESSION } from './steps/transform_expression'
include { WRITE_REPORT } from './steps/write_report'
include { products ; ready ; relayLog ; requireAll } from './tasks'

// Every task of a plan. Emits [name, file] for each product, such as `targets/tads.bed`.
workflow REGUNITS {
    take:
    plan

    main:
    made = channel.empty()
    made = PREPARE(plan, made)
    made = CRUP(plan, made)
    made = CSRE(plan, made)
    made = SERNA(plan, made)
    made = ENRICH(plan, made)
    made = REPORT(plan, made)
    made.subscribe { _meta, paths -> relayLog(paths[0]) }
    requireAll(plan, made)

    emit:
    results = products(made)
}

// What the analyses share: genes, binned tracks, their quality, and expression.
workflow PREPARE {
    take:
    plan
    made

    main:
    made = made.mix(READ_GENES(ready('read_genes', plan, made)))
    made = made.mix(COUNT_READS(ready('count_reads', plan, made)))
    made = made.mix(BIN_SIGNAL(ready('bin_signal', plan, made)))
    made = made.mix(ASSESS_SAMPLE(ready('assess_sample', plan, made)))
    made = made.mix(COUNT_RNA(ready('count_rna', plan, made)))
    made = made.mix(TRANSFORM_EXPRESSION(ready('transform_expression', plan, made)))

    emit:
    made
}

// Enhancers, their differences between conditions and their target genes.
workflow CRUP {
    take:
    plan
    made

    main:
    made = made.mix(IMPORT_MODEL(ready('import_model', plan, made)))
    made = made.mix(NORMALISE_SAMPLE(ready('normalise_sample', plan, made)))
    made = made.mix(PREDICT_ENHANCERS(ready('predict_enhancers', plan, made)))
    made = made.mix(LIST_SITES(ready('list_sites', plan, made)))
    made = made.mix(COUNT_ENHANCERS(ready('count_enhancers', plan, made)))
    made = made.mix(COMPARE_COUNTS(ready('compare_counts', plan, made)))
    made = made.mix(COMPARE_CONDITIONS(ready('compare_conditions', plan, made)))
    made = made.mix(CLUSTER_ENHANCERS(ready('cluster_enhancers', plan, made)))
    made = made.mix(FIND_TADS(ready('find_tads', plan, made)))
    made = made.mix(LINK_GENES(ready('link_genes', plan, made)))

    emit:
    made
}

// Cell type-specific regulatory elements.
workflow CSRE {
    take:
    plan
    made

    main:
    made = made.mix(BINARISE_MARKS(ready('binarise_marks', plan, made)))
    made = made.mix(FIND_SPECIFIC_MARKS(ready('find_specific_marks', plan, made)))
    made = made.mix(TRAIN_HMM(ready('train_hmm', plan, made)))
    made = made.mix(SEGMENT_GENOME(ready('segment_genome', plan, made)))
    made = made.mix(OVERLAP_SPECIFIC_PEAKS(ready('overlap_specific_peaks', plan, made)))
    made = made.mix(RELATE_ELEMENTS_TO_GENES(ready('relate_elements_to_genes', plan, made)))

    emit:
    made
}

// Super-enhancers and the cell states behind their RNA.
workflow SERNA {
    take:
    plan
    made

    main:
    made = made.mix(STITCH_ENHANCERS(ready('stitch_enhancers', plan, made)))
    made = made.mix(FIND_CELL_STATES(ready('find_cell_states', plan, made)))
    made = made.mix(TRACE_MARKERS(ready('trace_markers', plan, made)))
    made = made.mix(ENRICH_STATES(ready('enrich_states', plan, made)))
    made = made.mix(CLASSIFY_CELL_TYPES(ready('classify_cell_types', plan, made)))

    emit:
    made
}

// Motifs and gene sets of what the analyses found.
workflow ENRICH {
    take:
    plan
    made

    main:
    made = made.mix(ENRICH_MOTIFS(ready('enrich_motifs', plan, made)))
    made = made.mix(ENRICH_GENE_SETS(ready('enrich_gene_sets', plan, made)))

    emit:
    made
}

// Quality tables, MultiQC files and the page.
workflow REPORT {
    take:
    plan
    made

    main:
    made = made.mix(GATHER_QUALITY(ready('gather_quality', plan, made)))
    made = made.mix(WRITE_REPORT(ready('write_report', plan, made)))

    emit:
    made
}

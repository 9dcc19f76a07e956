include { COUNT_ENHANCERS } from '../steps/count_enhancers'
include { DESCRIBE_SITES } from '../steps/describe_sites'
include { IMPORT_COUNTS } from '../steps/import_counts'
include { MEASURE_GC } from '../steps/measure_gc'
include { WRITE_COVERAGE } from '../steps/write_coverage'
include { allOf ; ready } from '../tasks'

// The table of sites × samples, counted from tracks or given by the user, and coverage on its scale.
workflow SITES {
    take:
    plan
    tracks
    spike_in
    assessment
    probability
    sites
    genes

    main:
    MEASURE_GC(ready('measure_gc', plan, []))
    COUNT_ENHANCERS(ready('count_enhancers', plan, [tracks, spike_in, assessment, probability, sites, genes, MEASURE_GC.out.gc]))
    IMPORT_COUNTS(ready('import_counts', plan, [genes, MEASURE_GC.out.gc]))
    DESCRIBE_SITES(ready('describe_sites', plan, [COUNT_ENHANCERS.out.counts, IMPORT_COUNTS.out.counts]))
    WRITE_COVERAGE(ready('write_coverage', plan, [tracks, assessment, COUNT_ENHANCERS.out.counts]))

    counted = COUNT_ENHANCERS.out.counts
    imported = IMPORT_COUNTS.out.counts
    described = DESCRIBE_SITES.out.sites
    steps = [MEASURE_GC.out, COUNT_ENHANCERS.out, IMPORT_COUNTS.out, DESCRIBE_SITES.out, WRITE_COVERAGE.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    counted
    imported
    described
    to_report
    results
}

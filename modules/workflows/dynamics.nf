include { CLUSTER_ENHANCERS } from '../steps/cluster_enhancers'
include { COMPARE_CONDITIONS } from '../steps/compare_conditions'
include { COMPARE_COUNTS } from '../steps/compare_counts'
include { COUNT_ENHANCERS } from '../steps/count_enhancers'
include { allOf ; ready } from '../tasks'

// The sites that differ between conditions.
workflow DYNAMICS {
    take:
    plan
    tracks
    probability
    sites

    main:
    COUNT_ENHANCERS(ready('count_enhancers', plan, [tracks, probability, sites]))
    COMPARE_COUNTS(ready('compare_counts', plan, [COUNT_ENHANCERS.out.candidates, COUNT_ENHANCERS.out.normalisation]))
    COMPARE_CONDITIONS(ready('compare_conditions', plan, [probability]))
    CLUSTER_ENHANCERS(ready('cluster_enhancers', plan, [probability, COUNT_ENHANCERS.out.candidates, COUNT_ENHANCERS.out.normalisation, COMPARE_COUNTS.out.count_tests, COMPARE_CONDITIONS.out.differences]))

    counts = COUNT_ENHANCERS.out.counts
    normalisation = COUNT_ENHANCERS.out.normalisation
    dynamic = CLUSTER_ENHANCERS.out.enhancers
    activity = CLUSTER_ENHANCERS.out.activity
    steps = [COUNT_ENHANCERS.out, COMPARE_COUNTS.out, COMPARE_CONDITIONS.out, CLUSTER_ENHANCERS.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    counts
    normalisation
    dynamic
    activity
    to_report
    results
}

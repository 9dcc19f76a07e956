include { CLUSTER_ENHANCERS } from '../steps/cluster_enhancers'
include { COMPARE_CONDITIONS } from '../steps/compare_conditions'
include { COMPARE_COUNTS } from '../steps/compare_counts'
include { LIST_CHANGES } from '../steps/list_changes'
include { allOf ; ready } from '../tasks'

// The sites that differ between conditions.
workflow DYNAMICS {
    take:
    plan
    counted
    imported
    probability

    main:
    COMPARE_COUNTS(ready('compare_counts', plan, [counted, imported]))
    COMPARE_CONDITIONS(ready('compare_conditions', plan, [probability]))
    CLUSTER_ENHANCERS(ready('cluster_enhancers', plan, [counted, probability, COMPARE_COUNTS.out.count_tests, COMPARE_CONDITIONS.out.differences]))
    LIST_CHANGES(ready('list_changes', plan, [counted, imported, COMPARE_COUNTS.out.count_tests, CLUSTER_ENHANCERS.out.dynamic_sites]))

    count_tests = COMPARE_COUNTS.out.count_tests
    changed = LIST_CHANGES.out.changed
    steps = [COMPARE_COUNTS.out, COMPARE_CONDITIONS.out, CLUSTER_ENHANCERS.out, LIST_CHANGES.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    count_tests
    changed
    to_report
    results
}

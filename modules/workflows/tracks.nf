include { BIN_SIGNAL } from '../steps/bin_signal'
include { COUNT_READS } from '../steps/count_reads'
include { allOf ; ready } from '../tasks'

// Each library in bins of 100 bp.
workflow TRACKS {
    take:
    plan

    main:
    COUNT_READS(ready('count_reads', plan, []))
    BIN_SIGNAL(ready('bin_signal', plan, []))

    counted = COUNT_READS.out.track
    binned = BIN_SIGNAL.out.track
    steps = [COUNT_READS.out, BIN_SIGNAL.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    counted
    binned
    to_report
    results
}

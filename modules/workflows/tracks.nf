include { BIN_SIGNAL } from '../steps/bin_signal'
include { COUNT_READS } from '../steps/count_reads'
include { MEASURE_SPIKE_IN } from '../steps/measure_spike_in'
include { allOf ; ready } from '../tasks'

// Each library in bins of 100 bp, and the amount of spike-in in each sample.
workflow TRACKS {
    take:
    plan

    main:
    COUNT_READS(ready('count_reads', plan, []))
    BIN_SIGNAL(ready('bin_signal', plan, []))
    MEASURE_SPIKE_IN(ready('measure_spike_in', plan, [COUNT_READS.out.track, BIN_SIGNAL.out.track]))

    counted = COUNT_READS.out.track
    binned = BIN_SIGNAL.out.track
    spike_in = MEASURE_SPIKE_IN.out.spike_in
    steps = [COUNT_READS.out, BIN_SIGNAL.out, MEASURE_SPIKE_IN.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    counted
    binned
    spike_in
    to_report
    results
}

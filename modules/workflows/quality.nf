include { ASSESS_SAMPLE } from '../steps/assess_sample'
include { GATHER_QUALITY } from '../steps/gather_quality'
include { allOf ; ready } from '../tasks'

// A verdict on each sample, and the tables that compare them.
workflow QUALITY {
    take:
    plan
    tracks

    main:
    ASSESS_SAMPLE(ready('assess_sample', plan, [tracks]))
    GATHER_QUALITY(ready('gather_quality', plan, [ASSESS_SAMPLE.out.assessment, ASSESS_SAMPLE.out.profiles]))

    assessment = ASSESS_SAMPLE.out.assessment
    steps = [ASSESS_SAMPLE.out, GATHER_QUALITY.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    assessment
    to_report
    results
}

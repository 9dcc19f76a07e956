include { WRITE_REPORT } from '../steps/write_report'
include { allOf ; ready } from '../tasks'

// The page, which reads the tables of every analysis and the findings of every task.
workflow REPORT {
    take:
    plan
    to_report

    main:
    WRITE_REPORT(ready('write_report', plan, [to_report]))

    report = WRITE_REPORT.out.report
    results = allOf([WRITE_REPORT.out])

    emit:
    report
    results
}

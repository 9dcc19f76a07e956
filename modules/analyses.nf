/*
 * What feeds what. Each analysis has a workflow in workflows/, and each of its calls names the
 * outputs that the step reads. The plan says which tasks there are; a step without any is idle.
 *
 * An analysis emits all its files twice, as `to_report` and as `results`. With one channel for both,
 * Nextflow's graph would show the report feeding itself.
 */

include { CSRE } from './workflows/csre'
include { DYNAMICS } from './workflows/dynamics'
include { ENHANCERS } from './workflows/enhancers'
include { ENRICHMENT } from './workflows/enrichment'
include { GENES } from './workflows/genes'
include { QUALITY } from './workflows/quality'
include { REPORT } from './workflows/report'
include { SERNA } from './workflows/serna'
include { SITES } from './workflows/sites'
include { TARGETS } from './workflows/targets'
include { TRACKS } from './workflows/tracks'
include { relayLog } from './logs'
include { mixed ; products } from './tasks'

workflow REGUNITS {
    take:
    plan // from PLAN or PLAN_FILES

    main:
    GENES(plan)
    TRACKS(plan)
    tracks = [TRACKS.out.counted, TRACKS.out.binned]
    QUALITY(plan, tracks)
    ENHANCERS(plan, tracks, TRACKS.out.spike_in, QUALITY.out.assessment, GENES.out.genes)
    SITES(plan, tracks, TRACKS.out.spike_in, QUALITY.out.assessment, ENHANCERS.out.probability, ENHANCERS.out.sites, GENES.out.genes)
    DYNAMICS(plan, SITES.out.counted, SITES.out.imported, ENHANCERS.out.probability)
    TARGETS(plan, tracks, [SITES.out.counted, SITES.out.imported], DYNAMICS.out.count_tests, DYNAMICS.out.changed, GENES.out.genes, GENES.out.expression)
    ENRICHMENT(plan, [SITES.out.counted, SITES.out.imported], SITES.out.described, DYNAMICS.out.count_tests, DYNAMICS.out.changed, GENES.out.genes, GENES.out.expression, TARGETS.out.units, TARGETS.out.candidates, TARGETS.out.enhancer_genes)
    CSRE(plan, tracks, TRACKS.out.spike_in, QUALITY.out.assessment, GENES.out.genes, GENES.out.expression)
    SERNA(plan, [SITES.out.counted, SITES.out.imported], GENES.out.genes, GENES.out.expression)

    analyses = [GENES.out, TRACKS.out, QUALITY.out, ENHANCERS.out, SITES.out, DYNAMICS.out, TARGETS.out, ENRICHMENT.out, CSRE.out, SERNA.out]
    REPORT(plan, toReport(analyses))
    results = gathered(plan, analyses + [REPORT.out])

    emit:
    results // [name, file] for each product, such as `targets/tads.bed`
}

def toReport(analyses) {
    return analyses.collect { analysis -> analysis.to_report }
}

// A join drops what it cannot match, and a site may ignore failed tasks. Neither may pass unseen.
def gathered(plan, analyses) {
    def made = mixed(analyses.collect { analysis -> analysis.results })
    made.subscribe { _meta, paths -> relayLog(paths) }
    def results = products(made)
    results.map { name, _path -> name }.toList().map { names -> [names.toSet()] }.combine(plan).subscribe { names, planned ->
        def missing = planned.jobs.collectMany { step, jobs ->
            jobs.findAll { job -> !names.containsAll(job.meta.outputs.values()) }.collect { job -> "${step} (${job.meta.id})" }
        }
        if (missing) {
            error("${missing.size()} planned tasks gave no result, among them ${missing.take(5).join(', ')}.")
        }
    }
    return results
}

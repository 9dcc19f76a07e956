#!/usr/bin/env nextflow

include { REGUNITS } from './modules/analyses'
include { claim ; closingWords ; publish ; release } from './modules/outdir'
include { help ; settingsOf } from './modules/params'
include { PLAN } from './modules/plan'
include { fitToSite } from './modules/site'

workflow {
    if (params.help) {
        log.info(help())
    }
    else {
        def run = workflow
        def settings = settingsOf(params)
        fitToSite(params)
        def outdir = claim(params.outdir, params.publish_dir_mode)
        workflow.onComplete = {
            release(outdir)
            log.info(run.preview ? '' : closingWords(outdir.path, run))
        }

        PLAN(channel.value(settings))
        REGUNITS(PLAN.out.plan)
        publish(outdir, PLAN.out.plan, REGUNITS.out.results)
    }
}

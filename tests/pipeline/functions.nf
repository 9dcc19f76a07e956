// Calls functions of the pipeline that a whole run here cannot reach. No process runs.

include { headerOnly } from '../../modules/headers'
include { place } from '../../modules/outdir'
include { fitToBatch } from '../../modules/site'

workflow {
    def here = workflow.launchDir
    def cases = new groovy.json.JsonSlurperClassic().parseText(here.resolve('sites.json').text)
    cases.each { _name, site -> fitToBatch(site.config, site.params) }
    here.resolve('fitted.json').text = groovy.json.JsonOutput.toJson(cases)

    ['copy', 'copyNoFollow', 'link', 'symlink', 'rellink', 'move'].each { mode ->
        def draft = here.resolve("drafts/deep/${mode}")
        def target = here.resolve("results/${mode}")
        place(here.resolve("made/${mode}"), draft, target, mode)
        draft.moveTo(target)
    }

    here.resolve('bams').listFiles().each { bam ->
        def header = headerOnly(bam)
        if (header) {
            here.resolve("headers/${bam.name}").setBytes(header)
        }
    }
}

// Another pipeline, which makes BAM files and describes them as nf-core/chipseq does.

include { REGUNITS } from '../../modules/analyses'
include { PLAN_FILES } from '../../modules/sheet'

process ALIGN {
    input:
    tuple val(meta), path(reads, stageAs: 'reads')

    output:
    tuple val(meta), path('*.bam'), path('*.bai')

    script:
    """
    cp reads ${meta.id}.bam
    touch ${meta.id}.bam.bai
    """
}

workflow {
    def chip = ['H3K27ac', 'H3K4me1', 'H3K4me3'].collect { mark ->
        [id: 'stem_1.' + mark, sample: 'stem_1', condition: 'stem', antibody: mark, control: 'stem_1.Input', single_end: true]
    }
    def input = [id: 'stem_1.Input', antibody: '', control: '', single_end: true]
    ALIGN(channel.fromList(chip + [input]).map { meta -> [meta, file("${params.reads}/${meta.id}.bam")] })

    PLAN_FILES(ALIGN.out, channel.value([analyses: 'crup']))
    REGUNITS(PLAN_FILES.out.plan)
    REGUNITS.out.results.view { name, path -> "${name} is at ${path}" }
}

include { BINARISE_MARKS } from '../steps/binarise_marks'
include { DESCRIBE_ELEMENTS } from '../steps/describe_elements'
include { FIND_SPECIFIC_MARKS } from '../steps/find_specific_marks'
include { OVERLAP_SPECIFIC_PEAKS } from '../steps/overlap_specific_peaks'
include { RELATE_ELEMENTS_TO_GENES } from '../steps/relate_elements_to_genes'
include { SEGMENT_GENOME } from '../steps/segment_genome'
include { TRAIN_HMM } from '../steps/train_hmm'
include { allOf ; ready } from '../tasks'

// Cell type-specific regulatory elements.
workflow CSRE {
    take:
    plan
    tracks
    spike_in
    assessment
    genes
    expression

    main:
    BINARISE_MARKS(ready('binarise_marks', plan, [tracks, assessment]))
    FIND_SPECIFIC_MARKS(ready('find_specific_marks', plan, [BINARISE_MARKS.out.calls, spike_in]))
    TRAIN_HMM(ready('train_hmm', plan, [FIND_SPECIFIC_MARKS.out.matrix]))
    SEGMENT_GENOME(ready('segment_genome', plan, [FIND_SPECIFIC_MARKS.out.matrix, TRAIN_HMM.out.model]))
    DESCRIBE_ELEMENTS(ready('describe_elements', plan, [SEGMENT_GENOME.out.elements, SEGMENT_GENOME.out.states, FIND_SPECIFIC_MARKS.out.marks, BINARISE_MARKS.out.calls, genes]))
    segmentation = [SEGMENT_GENOME.out.elements, SEGMENT_GENOME.out.states, SEGMENT_GENOME.out.spans]
    OVERLAP_SPECIFIC_PEAKS(ready('overlap_specific_peaks', plan, [segmentation, FIND_SPECIFIC_MARKS.out.peaks]))
    RELATE_ELEMENTS_TO_GENES(ready('relate_elements_to_genes', plan, [segmentation, genes, expression]))

    steps = [BINARISE_MARKS.out, FIND_SPECIFIC_MARKS.out, TRAIN_HMM.out, SEGMENT_GENOME.out, DESCRIBE_ELEMENTS.out, OVERLAP_SPECIFIC_PEAKS.out, RELATE_ELEMENTS_TO_GENES.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    to_report
    results
}

include { IMPORT_MODEL } from '../steps/import_model'
include { LIST_SITES } from '../steps/list_sites'
include { NORMALISE_SAMPLE } from '../steps/normalise_sample'
include { PREDICT_ENHANCERS } from '../steps/predict_enhancers'
include { allOf ; ready } from '../tasks'

// Each sample's enhancers, and the sites that the samples are compared at.
workflow ENHANCERS {
    take:
    plan
    tracks
    spike_in
    assessment
    genes

    main:
    IMPORT_MODEL(ready('import_model', plan, []))
    NORMALISE_SAMPLE(ready('normalise_sample', plan, [tracks, IMPORT_MODEL.out.model]))
    PREDICT_ENHANCERS(ready('predict_enhancers', plan, [tracks, spike_in, assessment, genes, IMPORT_MODEL.out.model, NORMALISE_SAMPLE.out.normalised]))
    LIST_SITES(ready('list_sites', plan, [tracks, genes, PREDICT_ENHANCERS.out.peaks, PREDICT_ENHANCERS.out.probability]))

    probability = PREDICT_ENHANCERS.out.probability
    sites = LIST_SITES.out.sites
    steps = [IMPORT_MODEL.out, NORMALISE_SAMPLE.out, PREDICT_ENHANCERS.out, LIST_SITES.out]
    to_report = allOf(steps)
    results = allOf(steps)

    emit:
    probability
    sites
    to_report
    results
}

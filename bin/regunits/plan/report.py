"""The report, which reads the tables of every analysis that was planned."""

from regunits.plan.enhancers import compared_mark
from regunits.plan.study import GENOME, INPUT_FINDINGS, LIBRARIES, PARAMETERS, SAMPLES, Study
from regunits.plan.task import FINDINGS, SCRATCH, SUMMARY, File, Out

_UNITS = "targets/regulatory_units.tsv"
_SERNA_FIGURES = {
    "super_enhancers": "ranking",
    "sample_correlation": "correlation",
    "sample_states": "states",
    **{table: table for table in ("gene_sets", "markers", "classification")},
}
# The figures that are drawn from each table.
_FIGURES = {
    "qc/libraries.tsv": ["reads", "fingerprints"],
    "qc/correlation.tsv": ["sample_correlation", "sample_pca"],
    "dynamics/enhancer_counts.tsv": ["enhancer_counts", "enhancer_profiles"],
    "dynamics/dynamic_enhancers.tsv": ["dynamic_enhancers", "volcanoes"],
    _UNITS: ["loci", "links"],
    "enrichment/motifs.tsv": ["motifs"],
    "enrichment/gene_sets.tsv": ["gene_sets"],
    **{
        f"csre/{t}.tsv": [f"csre_{t}"] for t in ("emissions", "features", "expression", "gene_sets")
    },
    "csre/recovery.tsv": ["csre_selection"],
    **{
        f"{folder}/{table}.tsv": [f"{folder}_{figure}"]
        for folder in ("serna", "super_enhancers")
        for table, figure in _SERNA_FIGURES.items()
    },
}


def plan(study: Study) -> None:
    products = [file for task in study.tasks for _, file in task.outputs]
    published = [file for file in products if not file.startswith(SCRATCH)]
    tables = [file for file in published if file.endswith((".tsv", ".peaks.bed", "/tads.bed"))]
    h3k27ac = {}
    if _UNITS in products:
        tables += [f for f in products if f.startswith(("scratch/probability/", "scratch/genes"))]
        h3k27ac = {
            sample.name: sample.tracks().get(compared_mark(study)) for sample in study.samples
        }
    study.add(
        "write_report",
        "all",
        results={file: File(file) for file in (GENOME, SAMPLES, LIBRARIES, PARAMETERS, *tables)},
        h3k27ac=h3k27ac,
        tracks=[file for file in published if file.endswith((".bw", ".bed", ".bedpe"))],
        found=[INPUT_FINDINGS, *(File(file) for file in products if file.startswith(FINDINGS))],
        findings=None,
        all_findings=Out("qc/findings.tsv"),
        report=Out("report.html"),
        figures={name: Out(f"figures/{name}.svg") for t in tables for name in _FIGURES.get(t, [])},
        session=Out("igv_session.xml"),
        summary=Out(SUMMARY),
    )

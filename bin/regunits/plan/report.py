"""The report, which reads the tables of every analysis that was planned."""

from collections.abc import Iterator

from regunits.options.report import Report
from regunits.plan import csre, dynamics, enrichment, serna, targets
from regunits.plan.coverage import coverage_of, coverage_track_of
from regunits.plan.enhancers import compared_mark, peaks_of
from regunits.plan.genes import GENES
from regunits.plan.quality import quality_table
from regunits.plan.study import (
    COMPARISONS,
    GENOME,
    INPUT_FINDINGS,
    LIBRARIES,
    PARAMETERS,
    SAMPLES,
    Study,
)
from regunits.plan.task import FINDINGS, SCRATCH, SUMMARY, File, Out

REPORT = File("report.html")
ALL_FINDINGS = File("qc/findings.tsv")
SESSION = File("igv_session.xml")
SHADED_DOMAINS = File("targets/tads_shaded.bed")


def plan(study: Study) -> None:
    products = [file for task in study.tasks for _, file in task.outputs]
    mark, made = compared_mark(study), set(products)
    read = (GENOME, SAMPLES, COMPARISONS, LIBRARIES, PARAMETERS, *_read(study, products, mark))
    figures = [name for path, names in _figures(study).items() if path in made for name in names]
    study.add(
        "write_report",
        "all",
        results={file: File(file) for file in read},
        mark=mark or None,
        tracks=list(_browser_tracks(products)),
        found=[INPUT_FINDINGS, *(File(file) for file in products if file.startswith(FINDINGS))],
        findings=None,
        all_findings=Out(ALL_FINDINGS),
        report=Out(REPORT),
        figures={name: Out(f"figures/{name}.svg") for name in figures},
        session=Out(SESSION),
        domains=Out(SHADED_DOMAINS) if targets.TADS in made else None,
        summary=Out(SUMMARY),
        options=study.options(Report),
    )


def _read(study: Study, products: list[str], mark: str) -> Iterator[str]:
    """Every published table, and a few other files. The largest table comes as arrays instead."""
    others = {
        *(dynamics.COUNT_TESTS, GENES, targets.TADS, *(peaks_of(s.name) for s in study.samples)),
        *(path for c in study.conditions for path in (coverage_of(c, mark), coverage_track_of(c))),
    }
    for file in products:
        is_table = file.endswith(".tsv") and not file.startswith(SCRATCH)
        if file in others or (is_table and file != dynamics.ALL_ENHANCERS):
            yield file


def _figures(study: Study) -> dict[File, list[str]]:
    """The figures that are saved if the run makes a product."""
    similarity = ["sample_correlation", "sample_pca"]
    figures = {
        quality_table("libraries"): ["reads", "fingerprints"],
        quality_table("correlation"): similarity,
        dynamics.NORMALISED_COUNTS: similarity,
        **{peaks_of(s.name): ["enhancer_counts", "enhancer_profiles"] for s in study.samples},
        dynamics.CHANGED_ENHANCERS: ["changed_enhancers", "volcanoes", "ma_plots"],
        targets.UNITS: ["loci", "links"],
        enrichment.FACTORS: ["factors", "factor_activity"],
        enrichment.MOTIFS: ["motifs"],
        enrichment.GENE_SETS: ["gene_sets"],
        csre.EMISSIONS: ["csre_emissions"],
        csre.FEATURES: ["csre_features"],
        csre.EXPRESSION_SPECIFICITY: ["csre_expression"],
        csre.GENE_SETS: ["csre_gene_sets"],
        csre.RECOVERY: ["csre_selection"],
    }
    for folder in serna.FOLDERS:
        own = serna.products(folder)
        names = {
            own.loci: "ranking",
            own.correlation: "correlation",
            own.sample_states: "states",
            own.condition_states: "condition_states",
            own.gene_sets: "gene_sets",
            own.markers: "markers",
            own.classification: "classification",
        }
        figures |= {path: [f"{folder}_{name}"] for path, name in names.items()}
    return figures


def _browser_tracks(products: list[str]) -> Iterator[str]:
    """IGV tells tracks by their base names, so no two may share one."""
    in_place = {targets.TADS: SHADED_DOMAINS}
    doubles = {own.bed for own in map(serna.products, serna.FOLDERS) if own.bed != own.browser_bed}
    for file in products:
        published = not file.startswith(SCRATCH)
        if published and file.endswith((".bw", ".bed", ".bedpe")) and file not in doubles:
            yield str(in_place.get(File(file), file))  # a name, and not a file to read

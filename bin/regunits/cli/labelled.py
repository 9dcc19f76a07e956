"""What `train` and `evaluate` start from: one sample's tracks, and sites of known class."""

import logging
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from regunits import intervals
from regunits.annotation import Annotation
from regunits.cli.step import run_step
from regunits.enhancers import sites
from regunits.enhancers.levels import WINDOW, half_windows, sequenced
from regunits.enhancers.peaks import off_limits
from regunits.enhancers.rings import REACH
from regunits.errors import InputError, a_few, raise_all
from regunits.genome import Genome
from regunits.io.bed import read_bed
from regunits.io.genes import read_genes
from regunits.io.headers import describe
from regunits.io.marks import read_marks
from regunits.io.matrix import read_matrix
from regunits.io.sheet import files_of, read_sheet
from regunits.io.sites import read_accessible, read_sites
from regunits.model import MAIN_MARKS
from regunits.options.counting import ChipCounting
from regunits.options.expression import Expression
from regunits.options.training import KnownSample
from regunits.plan.counting import plan as plan_counting
from regunits.plan.design import group_samples, name_libraries, study_genome
from regunits.plan.enhancers import mark_grid
from regunits.plan.study import Sample, Study
from regunits.targets.expression import gene_table
from regunits.track import Track

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelled:
    """`sites` has `chrom start end label bin`, in genome order."""

    marks: dict[str, Track]  # the main one first
    controls: dict[str, Track]
    sites: pd.DataFrame
    accessible: pd.DataFrame | None
    blacklist: pd.DataFrame | None
    transcripts: pd.DataFrame | None

    @property
    def fingerprint(self) -> int:
        """Tells whether a model was trained on these reads."""
        return zlib.crc32(next(iter(self.marks.values())).values.data)


def find_sample(known: KnownSample) -> tuple[Sample, Genome]:
    needed = ["input"] if known.sites else ["input", "enhancers", "accessible", "gtf", "expression"]
    if missing := [f"--{name}" for name in needed if not getattr(known, name)]:
        raise InputError(f"Give {', '.join(missing)}. See --help.")
    sheet = Path(str(known.input)).absolute()
    rows = read_sheet(sheet, str(sheet))
    names = list(dict.fromkeys(row.sample for row in rows))
    if (name := known.sample or names[0]) not in names or not (known.sample or len(names) == 1):
        raise InputError(f"name one of its samples ({a_few(names)}) with --sample.", sheet)
    rows = [row for row in rows if row.sample == name]
    headers = {file: describe(Path(file), file) for file in files_of(rows)}
    raise_all([header["problem"] for header in headers.values() if "problem" in header])
    libraries = name_libraries(headers)
    [sample] = group_samples(rows, libraries, str(sheet))
    by_name = sorted(libraries.values(), key=lambda library: library.name)
    return sample, study_genome(by_name, known.exclude_sequences)


def read_labelled(
    sample: Sample,
    genome: Genome,
    marks: tuple[str, ...],
    known: KnownSample,
    counting: ChipCounting,
    expression: Expression,
) -> Labelled:
    """Small files are read first, so that a mistake in them shows before reads are counted."""
    if not marks:
        raise InputError(f"The sample needs one of {', '.join(MAIN_MARKS)} as reads or signal.")
    if not set(marks) <= set(sample.tracks()):
        raise InputError(f"The model needs {', '.join(marks)}.\n{mark_grid([sample], marks)}")

    def read(reader: Callable[[Path], pd.DataFrame], path: Path | None) -> pd.DataFrame | None:
        return intervals.on_genome(reader(path), genome, path) if path else None

    accessible, blacklist = read(read_accessible, known.accessible), read(read_bed, known.blacklist)
    table = read(lambda path: read_sites(path, sites.LABELS), known.sites)
    annotation = read_genes(known.gtf) if known.gtf else None
    if derive := table is None:
        candidates = read(read_bed, known.enhancers)
        genes = _genes_with_fpkm(sample, genome, annotation, known, expression)
        table = sites.label_sites(candidates, accessible, genes, known.active_fpkm)
    tracks, controls = _count(sample, genome, marks, counting, known.cpus)
    usable = ~off_limits(genome, blacklist, REACH)
    usable &= np.repeat(sequenced(map(half_windows, tracks.values())), WINDOW)[: len(usable)]
    if derive:
        others = sites.background_sites(
            np.flatnonzero(usable), genome, candidates, genes, known.seed
        )
        table = pd.concat([table, others])
    table = intervals.in_genome_order(table.sort_values("label"), genome)
    table["bin"], stop = intervals.bin_ranges(table, genome)
    table = table[(table["bin"] < stop) & usable.take(table["bin"], mode="clip")]
    transcripts = annotation.on(genome).transcripts if annotation else None
    return Labelled(tracks, controls, table, accessible, blacklist, transcripts)


def require_sites(table: pd.DataFrame, least: dict[str, int], purpose: str) -> None:
    counts = table["label"].value_counts().sort_index()
    found = ", ".join(f"{n:,} {label}" for label, n in counts.items()) or "none"
    few = [f"{n} {label}" for label, n in least.items() if counts.get(label, 0) < n]
    if few or len(counts) < 2:
        raise InputError(
            f"Too few sites for {purpose}, which needs {' and '.join(few) or 'other classes too'}. "
            f"Where the sample has reads there are: {found}. An active promoter must lie in a "
            "peak of --accessible and be above --active_fpkm. Are all files of one assembly?"
        )
    log.info(f"Sites for {purpose}: {found}.")


def _genes_with_fpkm(
    sample: Sample,
    genome: Genome,
    annotation: Annotation | None,
    known: KnownSample,
    options: Expression,
) -> pd.DataFrame:
    """The genes on the genome, with the `least` and `most` FPKM of any replicate."""
    assert annotation and known.expression
    matrix = read_matrix(known.expression, missing=True)
    numbers, conditions = (
        pd.DataFrame(matrix.values, columns=matrix.samples),
        {sample.name: sample.condition},
    )
    try:
        only = len(matrix.samples) == 1
        table = gene_table(matrix.text, numbers, annotation, conditions, only, options)
        if table.kind == "log":
            raise InputError(
                f"its values look like logarithms ({table.reason}). Give counts, FPKM or TPM, or "
                "say which they are with --expression_values."
            )
    except InputError as error:
        raise InputError(str(error), known.expression) from None
    annotation = annotation.on(genome, known.gtf)
    fpkm = table.values.reindex(annotation.genes["gene_id"]).to_numpy(float)
    if table.kind == "counts":
        exons = intervals.merge(annotation.exons.assign(chrom=annotation.exons["gene"]))
        length = (exons["end"] - exons["start"]).groupby(exons["chrom"]).sum().to_numpy()
        fpkm = fpkm * 1e9 / np.outer(length, table.values.sum())
    return annotation.genes.assign(least=fpkm.min(axis=1), most=fpkm.max(axis=1))


def _count(
    sample: Sample, genome: Genome, marks: tuple[str, ...], options: ChipCounting, cpus: int
) -> tuple[dict[str, Track], dict[str, Track]]:
    chip, own = ({m: by[m] for m in marks if m in by} for by in (sample.chip, sample.controls))
    texts = {name: str(value) for name, value in vars(options).items()}
    study = Study([replace(sample, chip=chip, controls=own)], genome, texts, {})
    plan_counting(study)
    with TemporaryDirectory() as folder:
        for task in study.tasks:
            run_step(task.step, task.command(lambda file: Path(folder, file)), cpus)
        tracks, controls = (
            {mark: [Path(folder, file) for file in pool] for mark, pool in by.items()}
            for by in (sample.tracks(), sample.control_tracks())
        )
        found, inputs = read_marks(marks, tracks, controls, genome)
        distinct = {id(track): track for track in (*found.values(), *inputs.values())}
        whole = {key: Track(genome, t.values[:], t.unit) for key, t in distinct.items()}
    return {m: whole[id(t)] for m, t in found.items()}, {m: whole[id(t)] for m, t in inputs.items()}

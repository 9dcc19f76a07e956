"""Checks the user's own sites: `--regions`, or the rows of `--counts`."""

from typing import TYPE_CHECKING

from regunits.errors import InputError, a_few, counted
from regunits.findings import note
from regunits.genome import Genome, natural_key
from regunits.io.design import SPIKE_IN
from regunits.options.study import Scope
from regunits.plan import spike_in
from regunits.plan.genes import annotation_of
from regunits.plan.study import Study
from regunits.sequence_names import not_excluded

if TYPE_CHECKING:
    import pandas as pd

# Chosen by judgement, for telling sites of another assembly by the genes.
_SHIFTS = (-90_000, -40_000, 40_000, 90_000)  # bp; places as rich in genes, but at random
_LEAST_BY_CHANCE, _LIKE_CHANCE = 30, (0.6, 2.0)
_MANY_GENES, _BEYOND_GENES = 200, 500_000  # in a whole chromosome, whose last lies near its end


def plan(study: Study) -> None:
    """Also settles the genome, which a study of counts takes from its table."""
    from regunits.io.counts import read_counts, read_sites

    if study.file("counts") and study.file("regions"):
        raise InputError("Give --counts or --regions, not both: a table of counts has its regions.")
    option = "counts" if study.file("counts") else "regions"
    if option == "counts":
        regions, values = read_counts(
            study.staged[option], [sample.name for sample in study.samples]
        )
    elif study.file(option):
        regions = read_sites(study.staged[option])
    else:
        spike_in.set_apart(study, study.all_sequences)
        return
    source = study.texts[option]
    reach = regions.groupby("chrom")["end"].max().to_dict()
    wanted = not_excluded(reach, study.options(Scope).exclude_sequences)
    if not study.genome.names:
        study.genome = Genome.of({name: reach[name] for name in sorted(wanted, key=natural_key)})
    spike_in.set_apart(study, reach if option == "counts" else study.all_sequences)
    if option == "counts" and study.spike_in.names:
        sums = values[regions["chrom"].isin(study.spike_in.names)].sum(axis=0)
        if empty := [sample.name for sample, n in zip(study.samples, sums, strict=True) if not n]:
            raise InputError(f"--spike_in: {a_few(empty)} has no reads on those sequences.", source)
        study.sample_columns[SPIKE_IN] = list(map(str, sums))
    _check_sequences(study, regions[regions["chrom"].isin(wanted)], source)


def _check_sequences(study: Study, regions: "pd.DataFrame", source: str) -> None:
    from regunits.intervals import on_genome

    reach = (regions.groupby("chrom")["start"].max() + 1).to_dict()
    kept = on_genome(regions, study.genome, source)
    if kept.empty:
        raise InputError("none of its regions lies on the study's sequences.", source)
    if study.exact_lengths:
        spellings = study.genome.spellings(reach)
        study.genome.check_reach("a region starts", reach, spellings, source)
    known = Genome.of(study.all_sequences or reach).spellings(reach)
    if len(unknown := regions.loc[~regions["chrom"].isin(list(known)), "chrom"]):
        lost = f"{counted(len(unknown), 'region')} on {a_few(unknown.unique())}"
        note("regions", source, f"{source}: left out {lost}, as the reads have no such sequence.")
    if annotation := annotation_of(study):
        _check_against_genes(kept, annotation.on(study.genome).genes, source)


def _check_against_genes(regions: "pd.DataFrame", genes: "pd.DataFrame", source: str) -> None:
    """Active sites seek out start sites, and lists of enhancers avoid them. Chance does neither."""
    from regunits.dynamics.sites import points
    from regunits.intervals import covered

    def on_start_sites(shift: int) -> int:
        starts = points(genes.assign(tss=(genes["tss"] + shift).clip(0)), "tss")
        return int((covered(regions, starts) > 0).sum())

    by_chance = sum(map(on_start_sites, _SHIFTS)) / len(_SHIFTS)
    low, high = _LIKE_CHANCE
    if by_chance < _LEAST_BY_CHANCE or not low < on_start_sites(0) / by_chance < high:
        return
    fault = "its regions lie on the start sites of --gtf no more and no less often than by chance"
    ends = genes.groupby("chrom")["end"].agg(["max", "size"]).query("size >= @_MANY_GENES")["max"]
    beyond = regions["start"] - regions["chrom"].map(ends) > _BEYOND_GENES
    if beyond.any():
        where = a_few(regions.loc[beyond, "chrom"].unique())
        raise InputError(
            f"{fault}, and far beyond the last gene of {where}. Use files of one assembly.", source
        )
    note(
        "assembly",
        source,
        f"{source}: {fault}. If the two are of different assemblies, the genes are wrong.",
    )

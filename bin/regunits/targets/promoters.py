"""What a study shows of its genes: which are expressed, and from which start sites."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.intervals import origins, overlaps
from regunits.sample_names import condition_of

FLANK = 1000  # bases on each side of a start site that are its promoter; chosen by judgement
# Over half of all coding genes are expressed in any cell, so this quantile of their promoters is an
# active one. A promoter with a tenth of that signal is active too. Both chosen by judgement.
_TYPICAL_QUANTILE, _ACTIVE_SHARE = 2 / 3, 0.1
_NEIGHBOURHOOD = 1_000_000  # bases from a site, within which a study is taken to cover the genes


@dataclass(frozen=True)
class Expression:
    """`table` is genes × columns on a log2 scale; NaN where a gene is absent.

    `conditions` has those of the columns that are named after a sample or a condition.
    """

    table: pd.DataFrame
    conditions: dict[str, str]

    @classmethod
    def of(
        cls, table: pd.DataFrame | None, genes: pd.DataFrame, samples: dict[str, str]
    ) -> "Expression":
        """From `gene_id` and a column per sample. Without a table there are no columns."""
        values = (genes[["gene_id"]] if table is None else table).set_index("gene_id")
        names = list(dict.fromkeys(samples.values()))
        found = {name: samples.get(name) or condition_of(name, names) for name in values.columns}
        return cls(values.reindex(genes["gene_id"]), {s: c for s, c in found.items() if c})

    def means(self, levels: Sequence[str]) -> np.ndarray:
        """Genes × levels: the mean of each condition's columns, or NaN."""
        means = np.full((len(self.table), len(levels)), np.nan)
        for column, level in enumerate(levels):
            if own := [name for name, condition in self.conditions.items() if condition == level]:
                means[:, column] = self.table[own].to_numpy(float).mean(axis=1)
        return means


@dataclass(frozen=True)
class PromoterSignal:
    """A mark at each row of `Annotation.start_sites`, × conditions. NaN is not measured.

    It says nothing unless typical promoters exceed `background`: a list of enhancers has none.
    """

    values: np.ndarray
    background: float


@dataclass(frozen=True)
class Promoters:
    """`starts` has the active start sites of each gene, or all if none is known to be.

    Its columns are `gene chrom tss divergent`. `silent` is genes × conditions. `coding` and
    `openness` are per gene; the latter is the rank of its promoter's accessibility, or NaN.
    """

    genes: pd.DataFrame
    starts: pd.DataFrame
    coding: np.ndarray
    silent: np.ndarray
    openness: np.ndarray

    @classmethod
    def of(
        cls,
        annotation: Annotation,
        sites: pd.DataFrame,
        expression: np.ndarray,
        signals: Sequence[PromoterSignal] = (),
        accessibility: PromoterSignal | None = None,
    ) -> "Promoters":
        """`expression` is from `Expression.means`. `accessibility` is also among `signals`."""
        genes, starts, coding = annotation.genes, annotation.start_sites(), _coding(annotation)
        gene, usual = starts["gene"].to_numpy(), coding & _near(genes, sites)
        known, expressed = ~np.isnan(expression), expression > _silence(expression)
        active = np.zeros(len(starts), bool)
        for signal in signals:
            best = _best_of_gene(signal.values, gene)
            typical = _typical(best[usual], signal.background)
            known, expressed = (
                known | ~np.isnan(typical),
                expressed | (best > _ACTIVE_SHARE * typical),
            )
            active |= (signal.values > _ACTIVE_SHARE * typical).any(axis=1)
        preferred = active | ~_best_of_gene(active, gene)[gene]
        starts = starts.assign(divergent=_divergent(starts, coding[gene]))[preferred]
        openness = _openness(accessibility, gene, usual)
        return cls(genes, starts.reset_index(drop=True), coding, known & ~expressed, openness)


def flanked(starts: pd.DataFrame, flank: int = FLANK) -> pd.DataFrame:
    """`chrom start end` around each `tss`."""
    tss = starts["tss"]
    return starts[["chrom"]].assign(start=(tss - flank).clip(0), end=tss + flank + 1)


def signal_of_sites(
    starts: pd.DataFrame, sites: pd.DataFrame, levels: np.ndarray
) -> PromoterSignal:
    """Without reads, a promoter has the level of the strongest site on it."""
    start, site = overlaps(flanked(starts), sites)
    values = np.zeros((len(starts), levels.shape[1]))
    np.maximum.at(values, start, levels[site])
    return PromoterSignal(values, 0)


def _silence(expression: np.ndarray) -> float:
    """The value up to which a gene is silent: a little of the way from no reads to a typical gene.

    No reads come to the least value, if several genes share that. A filtered table has none.
    """
    zero = np.fmin.reduce(expression, axis=None, initial=np.inf)
    above = expression[expression > zero + 1e-6]
    if np.isclose(expression, zero).any(axis=1).sum() < 2 or not len(above):
        return -np.inf
    return zero + _ACTIVE_SHARE * (np.median(above) - zero)


def _coding(annotation: Annotation) -> np.ndarray:
    """Annotations differ threefold in their other genes. If none is known to code, all count."""
    transcripts, coding = annotation.transcripts, annotation.genes["biotype"] == "protein_coding"
    with_cds = transcripts.loc[transcripts["cds_end"] > transcripts["cds_start"], "gene"]
    found = coding.to_numpy() | (np.bincount(with_cds, minlength=len(coding)) > 0)
    return found | ~found.any()


def _near(genes: pd.DataFrame, sites: pd.DataFrame) -> np.ndarray:
    """Whether each gene has a site in its neighbourhood, as many have not in an excerpt."""
    of_genes, of_sites = origins(genes, sites)
    summits = np.sort(of_sites + sites["summit"].to_numpy())
    return _count_near(summits, of_genes + genes["tss"].to_numpy(), _NEIGHBOURHOOD) > 0


def _count_near(points: np.ndarray, at: np.ndarray, reach: int) -> np.ndarray:
    return points.searchsorted(at + reach, "right") - points.searchsorted(at - reach)


def _best_of_gene(values: np.ndarray, gene: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(values, np.flatnonzero(np.diff(gene, prepend=-1)))


def _typical(best: np.ndarray, background: float) -> np.ndarray:
    """The signal of an active promoter in each condition; NaN where promoters do not stand out."""
    if not len(best):
        return np.full(best.shape[1], np.nan)
    typical = np.quantile(best, _TYPICAL_QUANTILE, axis=0)
    return np.where(typical > background, typical, np.nan)


def _divergent(starts: pd.DataFrame, coding: np.ndarray) -> np.ndarray:
    """Whether a coding gene starts close by on the other strand, as by many housekeeping genes."""
    at, reverse = (
        origins(starts)[0] + starts["tss"].to_numpy(),
        (starts["strand"] == "-").to_numpy(),
    )
    found = np.zeros(len(starts), bool)
    for strand in (reverse, ~reverse):
        found[strand] = _count_near(np.sort(at[~strand & coding]), at[strand], FLANK) > 0
    return found


def _openness(signal: PromoterSignal | None, gene: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The share of the `usual` genes whose promoter is less open, each at its most open."""
    if signal is not None:
        best = _best_of_gene(signal.values, gene)
        typical = _typical(best[usual], signal.background)
        if not np.isnan(typical).all():
            most = np.fmax.reduce(best / typical, axis=1)
            return np.sort(most[usual]).searchsorted(most) / usual.sum()
    return np.full(len(usual), np.nan)

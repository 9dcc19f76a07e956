"""One scan of every site for every motif, which yields all that the tests need."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regunits.count_model import PROMOTER_SITE
from regunits.enrichment.background import UNKNOWN, Background, encode
from regunits.enrichment.clumps import overlap_chances
from regunits.enrichment.families import families
from regunits.enrichment.matched import UNCHANGED
from regunits.enrichment.scan import Scanner
from regunits.enrichment.scores import Scores
from regunits.enrichment.sites import Sites
from regunits.motif import Motif
from regunits.motif_sites import COMPOSITION, MotifSites
from regunits.options.enrichment import Motifs

_MIN_COST = 500  # a site's tallies take as much memory as this many bases
_SITES_AT_ONCE = 1000
_MOST_SHARED = 0.25  # of a site's length, with the independent site before it; by judgement


@dataclass(frozen=True)
class Survey:
    found: MotifSites
    clusters: list[str]
    cluster: np.ndarray  # each site's number among `clusters`, or `UNCHANGED`
    hit_sums: np.ndarray  # `Sites.sums` × cluster × motif
    overlaps: np.ndarray  # from `overlap_chances`
    best_hits: pd.DataFrame  # from `Sites.best_hits`, of the sites in clusters

    @classmethod
    def empty(cls) -> "Survey":
        motifs = pd.DataFrame(columns=["id", "name", "length", "family"])
        sites = pd.DataFrame(columns=[*COMPOSITION, "independent"], dtype=float)
        found, nothing = MotifSites(motifs, sites, np.zeros((0, 0), np.uint8)), np.zeros(0)
        return cls(found, [], nothing, nothing, nothing, pd.DataFrame())


def survey(
    sites: pd.DataFrame,
    motifs: Sequence[Motif],
    options: Motifs,
    threads: int = 1,
    progress: Callable[[int], object] = lambda sites: None,
) -> Survey:
    """`sites` has `chrom start end kind group`, and `sequence` as bytes, in the genome's order.

    `group` is a changed site's cluster, or else missing. Motifs too short to be as rare as
    `motif_alpha` are left out.
    """
    sequences = sites["sequence"].to_numpy()
    background = Background.of(_encoded(sequences), options.motif_background == "reversible")
    scored = ((motif, Scores.of(motif, background, options.motif_alpha)) for motif in motifs)
    scores = {motif: score for motif, score in scored if score.hit_rate}
    if not scores or sites.empty:
        return Survey.empty()
    cluster, clusters = pd.factorize(sites["group"], sort=True)
    scanner = Scanner(list(scores.values()))
    overlaps = (
        overlap_chances(scanner, background, threads) if len(clusters) else np.zeros((0, 2, 2))
    )
    presence = np.zeros((len(scores), len(sites)), np.uint8)

    def examine(rows: np.ndarray) -> tuple[int, np.ndarray, pd.DataFrame] | None:
        changed = cluster[rows[0]] != UNCHANGED
        scanned = Sites.of(sequences[rows], scanner, weak=changed)  # for the paper's test
        presence[:, rows] = scanned.presence
        progress(len(rows))
        if not changed:
            return None
        best = scanned.best_hits(overlaps, options)
        return cluster[rows[0]], scanned.sums(), best.assign(site=rows[best["site"]])

    sums, best_hits = np.zeros((3, len(clusters), len(scores))), []
    with ThreadPoolExecutor(threads) as pool:
        pieces = _pieces(sequences, cluster, scanner.piece_size)
        for number, piece_sums, best in filter(None, pool.map(examine, pieces)):
            sums[:, number] += piece_sums
            best_hits.append(best)
    named = pd.DataFrame([(m.id, m.name, len(m)) for m in scores], columns=["id", "name", "length"])
    found = MotifSites(named.assign(family=families(list(scores))), _described(sites), presence)
    placed = pd.concat(best_hits) if best_hits else pd.DataFrame()
    return Survey(found, list(clusters), cluster, sums, overlaps, placed)


def _encoded(sequences: np.ndarray) -> Iterator[np.ndarray]:
    for first in range(0, len(sequences), _SITES_AT_ONCE):
        yield encode(sequences[first : first + _SITES_AT_ONCE])


def _pieces(sequences: np.ndarray, cluster: np.ndarray, size: int) -> list[np.ndarray]:
    """Rows of one cluster, as many at a time as hold about `size` bases."""
    cost = pd.Series(map(len, sequences)).clip(lower=_MIN_COST)
    piece = cost.groupby(cluster).cumsum() // size
    return [np.asarray(rows) for rows in cost.groupby([cluster, piece]).indices.values()]


def _described(sites: pd.DataFrame) -> pd.DataFrame:
    """`COMPOSITION` and `independent`."""
    sequences, counts = sites["sequence"].to_numpy(), []
    for part, dna in enumerate(_encoded(sequences)):
        sizes = np.fromiter(map(len, sequences[part * _SITES_AT_ONCE :][:_SITES_AT_ONCE]), int) + 1
        c, g = dna == 1, dna == 2
        kinds = dna != UNKNOWN, c | g, c & np.roll(g, -1)
        counts.append([np.add.reduceat(k, sizes.cumsum() - sizes, dtype=np.int32) for k in kinds])
    known, strong, cpg = np.hstack(counts).clip([[1], [0], [0]])
    return sites[[]].assign(
        gc=strong / known,
        cpg=cpg / known,
        log_length=np.log(known),
        promoter=sites["kind"] == PROMOTER_SITE,
        independent=_independent(sites),
    )


def _independent(sites: pd.DataFrame) -> np.ndarray:
    """As many sites as share little DNA, since overlapping ones would tell one thing twice."""
    places = sites[["chrom", "start", "end"]].reset_index(drop=True)
    kept, last = np.zeros(len(sites), bool), ("", 0, 0)
    for row, chrom, start, end in places.sort_values(["chrom", "end", "start"]).itertuples():
        if chrom != last[0] or last[2] - start <= _MOST_SHARED * (end - max(start, last[1])):
            kept[row], last = True, (chrom, start, end)
    return kept

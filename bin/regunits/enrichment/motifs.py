"""Motif enrichment in clusters of enhancers, by motifcounter's method (Ramisch 2019, §5.12)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regunits.enrichment import FDR
from regunits.enrichment.clumps import log_p_values
from regunits.enrichment.matched import MatchedTest
from regunits.enrichment.survey import Survey
from regunits.motif import BASES, Motif
from regunits.statistics import benjamini_hochberg

COLUMNS = [
    *("group", "id", "name", "fold", "p_value", "q_value", "log10_p", "hits", "expected"),
    *("log10_p_capped", "fold_vs_others", "q_vs_others", "specific", "family"),
]
HIT_COLUMNS = [
    *("chrom", "start", "end", "enhancer_id", "group", "id", "name"),
    *("strand", "score", "hits", "p_value"),
]


def cluster_table(scanned: Survey) -> pd.DataFrame:
    """`COLUMNS`: a row per cluster and motif, best first."""
    if not scanned.clusters:
        return pd.DataFrame(columns=COLUMNS)
    motifs = scanned.found.motifs
    fold_vs_others, p_vs_others = MatchedTest(scanned.found).run(
        scanned.cluster, len(scanned.clusters)
    )
    q_vs_others = benjamini_hochberg(p_vs_others.ravel()).reshape(p_vs_others.shape)
    tables = []
    for number, name in enumerate(scanned.clusters):
        hits, expected, capped = scanned.hit_sums[:, number]
        log_p, log_p_capped = (
            log_p_values(counted, expected, np.arange(len(motifs)), scanned.overlaps)
            for counted in (hits, capped)
        )
        # Real DNA has more hits of half of all motifs than any Markov chain, so only the
        # comparison with other real DNA can set a motif apart.
        specific = q_vs_others[number] <= FDR
        table = motifs.assign(
            group=name,
            fold=hits / np.where(expected > 0, expected, np.nan),
            p_value=np.exp(log_p),
            q_value=benjamini_hochberg(np.exp(log_p)),
            log10_p=log_p / np.log(10),
            hits=hits.astype(np.int64),
            expected=expected,
            log10_p_capped=log_p_capped / np.log(10),
            fold_vs_others=fold_vs_others[number],
            q_vs_others=q_vs_others[number],
            specific=specific,
            order=np.where(specific, p_vs_others[number], np.inf),
        )
        tables.append(table.sort_values(["order", "log10_p_capped", "id"]))
    return pd.concat(tables, ignore_index=True)[COLUMNS]


def placed_hits(scanned: Survey, sites: pd.DataFrame) -> pd.DataFrame:
    """`HIT_COLUMNS`: best hits with their places in the genome, a site's strongest first."""
    if not scanned.clusters:
        return pd.DataFrame(columns=HIT_COLUMNS)
    hits = scanned.best_hits.sort_values(["site", "score", "motif"], ascending=[True, False, True])
    owners = sites[["chrom", "start", "id", "group"]].rename(columns={"id": "enhancer_id"})
    hits = hits.join(owners.reset_index(drop=True), on="site")
    hits = hits.join(scanned.found.motifs, on="motif")
    start = hits["start"] + hits["offset"]
    return hits.assign(start=start, end=start + hits["length"])[HIT_COLUMNS].reset_index(drop=True)


def logos(motifs: Sequence[Motif]) -> pd.DataFrame:
    """`id position A C G T`: the motifs' base frequencies."""
    rows = [
        (motif.id, position, *frequencies)
        for motif in motifs
        for position, frequencies in enumerate(motif.frequencies.round(4).tolist(), 1)
    ]
    return pd.DataFrame(rows, columns=["id", "position", *BASES])

"""Regulatory units: which candidate pairs are reported, in what order, and on what evidence."""

import numpy as np
import pandas as pd

from regunits.intervals import nearest, overlaps
from regunits.options.targets import Linking
from regunits.targets.candidates import around, start_sites
from regunits.targets.covariation import MIN_POINTS, Covariation, Point, q_values

LIKELY = 0.5  # a unit above this probability is more likely true than false
CONFIDENT = 0.1  # the q-value up to which links rank first
_CLEAR_CHANGE = 0.5  # log2; with two samples, a gene that moves this much needs no high score
_NEARNESS = (1, 4)  # an enhancer's nearest candidate, the next three, and the rest
_PROMOTER_FLANK = 2_500
_DISTANCES = {
    "< 10 kb": 1e4,
    "10-50 kb": 5e4,
    "50-100 kb": 1e5,
    "100-500 kb": 5e5,
    "≥ 500 kb": np.inf,
}


def basis_of(points: list[Point]) -> str:
    """What links rest on."""
    return "correlation" if len(points) >= MIN_POINTS else "direction" if points else "score"


def covarying(
    pairs: pd.DataFrame,
    covariation: Covariation,
    spans: pd.DataFrame,
    genes: pd.DataFrame,
    threshold: float,
    seed: int,
) -> pd.DataFrame:
    """The pairs whose `strength` reaches the threshold, with their `q_value`."""
    strength = covariation.between(pairs["enhancer"].to_numpy(), pairs["gene"].to_numpy())
    pairs = pairs.assign(strength=strength)[~np.isnan(strength)]
    # Near genes are targets more often, which their q-values show if they are judged apart.
    place = pairs.groupby("enhancer")["distance"].rank(method="min")
    q = np.empty(len(pairs))
    for rows in pairs.groupby(np.searchsorted(_NEARNESS, place)).indices.values():
        q[rows] = q_values(covariation, pairs.iloc[rows], spans, genes, threshold, seed)
    return pairs.assign(q_value=q)[pairs["strength"] >= threshold]


def reported(pairs: pd.DataFrame, basis: str, options: Linking) -> np.ndarray:
    """Without a correlation: each enhancer's best gene, high scores and clear changes."""
    if basis == "correlation":
        return np.ones(len(pairs), bool)
    best = pairs.groupby("enhancer")["score"].transform("max")
    enough = pairs["score"] >= best.clip(upper=options.min_link_score)
    return (enough | (pairs["strength"] >= _CLEAR_CHANGE)).to_numpy()


def on_loops(
    pairs: pd.DataFrame,
    enhancers: pd.DataFrame,
    genes: pd.DataFrame,
    anchors: tuple[pd.DataFrame, pd.DataFrame],
) -> np.ndarray:
    """Whether a loop has one anchor on the enhancer and the other on the gene's promoter."""
    promoters = start_sites(genes, _PROMOTER_FLANK)
    key = pairs["enhancer"].to_numpy(np.int64) * len(genes) + pairs["gene"].to_numpy()
    found = np.zeros(len(pairs), bool)
    for one, other in (anchors, anchors[::-1]):
        left = pd.DataFrame(dict(zip(("enhancer", "loop"), overlaps(enhancers, one), strict=True)))
        right = pd.DataFrame(dict(zip(("gene", "loop"), overlaps(promoters, other), strict=True)))
        joined = left.merge(right)
        found |= np.isin(key, joined["enhancer"] * len(genes) + joined["gene"])
    return found


def ranked(pairs: pd.DataFrame) -> pd.DataFrame:
    """Confident links first; then those on a loop; then by score / q-value."""
    q = pairs["q_value"].fillna(1).to_numpy()
    # Below a tenth of the bound, a smaller q-value no longer makes up for a lower score.
    priority = pairs["score"].to_numpy() / q.clip(CONFIDENT / 10)
    return pairs.iloc[np.lexsort((-priority, ~pairs["loop"].to_numpy(), q > CONFIDENT))]


def describe(
    pairs: pd.DataFrame,
    enhancers: pd.DataFrame,
    genes: pd.DataFrame,
    spans: pd.DataFrame,
    points: list[Point],
) -> pd.DataFrame:
    """The published table. `pairs` may end with columns of observed/expected contact."""
    pairs, basis = pairs.reset_index(drop=True), basis_of(points)
    closest, _ = nearest(around(enhancers, 0), start_sites(genes))
    enhancer, span, gene, near = (
        table.iloc[rows].reset_index(drop=True)
        for table, rows in (
            (enhancers, pairs["enhancer"]),
            (spans, pairs["enhancer"]),
            (genes, pairs["gene"]),
            (genes, closest[pairs["enhancer"]]),
        )
    )
    nearest_distance = (near["tss"] - enhancer["summit"]).abs()
    # A gene is not passed over as the nearest for another that starts just as near.
    is_nearest = pairs["distance"] <= nearest_distance
    by_means = any(point.chip != point.rna for point in points)
    evidence = (
        pd.Series(basis + ",condition_means" * by_means, pairs.index, object)
        + np.where(span["in_domain"], ",tad", ",window")
        + np.where(pairs["mapped"], ",hic", "")
        + np.where(pairs["loop"], ",loop", "")
    )
    table = enhancer[["chrom", "start", "end"]].assign(
        enhancer_id=enhancer["id"],
        gene_id=gene["gene_id"],
        gene_name=gene["gene_name"],
        distance=pairs["distance"],
        correlation=pairs["strength"] if basis == "correlation" else np.nan,
        q_value=pairs["q_value"],
        score=pairs["score"],
        evidence=evidence,
        cluster=enhancer["cluster"],
        active_in=enhancer["active_in"],
        tss=gene["tss"],
        strand=gene["strand"],
        in_gene=(enhancer["start"] < gene["end"]) & (gene["start"] < enhancer["end"]),
        nearest_gene=near["gene_name"].mask(is_nearest, gene["gene_name"]),
        nearest_distance=nearest_distance,
    )
    return table.join(pairs.filter(regex="^observed_expected"))


def summarise(units: pd.DataFrame) -> pd.DataFrame:
    """`measure class count`: totals, distances, genes per enhancer and enhancers per gene."""
    counts = {
        "total": {
            "units": len(units),
            "enhancers": units["enhancer_id"].nunique(),
            "genes": units["gene_id"].nunique(),
        },
        "units": {
            f"q ≤ {CONFIDENT}": (units["q_value"] <= CONFIDENT).sum(),
            "enhancer in its gene": units["in_gene"].sum(),
            "nearest gene": (units["distance"] <= units["nearest_distance"]).sum(),
        },
        "distance": dict(
            zip(
                _DISTANCES,
                np.histogram(units["distance"], [0, *_DISTANCES.values()])[0],
                strict=True,
            )
        ),
        "genes per enhancer": _multiplicity(units["enhancer_id"]),
        "enhancers per gene": _multiplicity(units["gene_id"]),
    }
    rows = [(measure, *item) for measure, classes in counts.items() for item in classes.items()]
    return pd.DataFrame(rows, columns=["measure", "class", "count"])


def _multiplicity(ids: pd.Series) -> dict[str, int]:
    times = np.bincount(ids.value_counts().to_numpy().clip(max=5), minlength=6)[1:]
    return dict(zip(["1", "2", "3", "4", "≥ 5"], times, strict=True))

"""How well enhancers are told from other sites, and peaks placed (Ramisch 2019, §2.2)."""

import numpy as np
import pandas as pd
from sklearn import metrics

from regunits import intervals
from regunits.binned import Binned
from regunits.enhancers.promoters import Promoters
from regunits.enhancers.sites import ENHANCER, INACTIVE_ENHANCER, PAPER_MIX
from regunits.enhancers.windows import windows_around


def weights(labels: np.ndarray) -> np.ndarray:
    """Weights that make enhancers 10% of a test set, and the rest a mix like the paper's."""
    classes, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
    mix = PAPER_MIX | {INACTIVE_ENHANCER: 0.02}
    share, others = np.array([mix[label] for label in classes]), classes != ENHANCER
    share[others] *= (1 - mix[ENHANCER]) / share[others].sum()
    return (share / counts)[index]


def area_under_pr(labels: np.ndarray, probability: np.ndarray) -> float:
    positive, weight = labels == ENHANCER, weights(labels)
    return float(metrics.average_precision_score(positive, probability, sample_weight=weight))


def baseline(sites: pd.DataFrame, track: Binned, promoters: Promoters | None) -> float:
    """The AUC-PR of a mark's plain mean over 1.1 kb, with 0 at `promoters`. Sites are in order."""
    bins = sites["bin"].to_numpy()
    mean = windows_around(track.values, bins, 5, track.genome.offsets()).mean(axis=0)
    distal = ~promoters.hold(bins) if promoters else True
    return area_under_pr(sites["label"].to_numpy(str), mean * distal)


def curves(labels: np.ndarray, probability: np.ndarray) -> pd.DataFrame:
    """`cutoff recall precision false_positive_rate`, by falling cutoff."""
    false, true, cutoff = metrics.roc_curve(
        labels == ENHANCER, probability, sample_weight=weights(labels), drop_intermediate=False
    )
    table = pd.DataFrame({"cutoff": cutoff, "recall": true, "false_positive_rate": false})[1:]
    hits = PAPER_MIX[ENHANCER] * table["recall"]
    misses = (1 - PAPER_MIX[ENHANCER]) * table["false_positive_rate"]
    return table.assign(precision=hits / (hits + misses))


def distances(regions: pd.DataFrame, targets: pd.DataFrame) -> np.ndarray:
    """From the middle of each region to the middle of the nearest target, in bp; else infinite."""
    a, b = (
        table.assign(start=(table["start"] + table["end"]) // 2) for table in (regions, targets)
    )
    nearest, _ = intervals.nearest(a.assign(end=a["start"] + 1), b.assign(end=b["start"] + 1))
    there = np.append(b["start"].to_numpy(float), np.inf)[nearest]
    return np.abs(a["start"].to_numpy() - there)


def resolution(peaks: pd.DataFrame, accessible: pd.DataFrame | None) -> pd.DataFrame:
    """`cutoff peaks median_distance` to an accessible `summit`, of the peaks from a cutoff up."""
    rows = []
    if accessible is not None:
        summits = accessible.assign(start=accessible["summit"], end=accessible["summit"])
        distance, percent = distances(peaks, summits), np.floor(100 * peaks["probability"])
        for least in np.unique(percent)[::-1]:
            above = distance[percent >= least]
            rows.append((least / 100, len(above), np.median(above)))
    return pd.DataFrame(rows, columns=["cutoff", "peaks", "median_distance"])


def summary(
    sites: pd.DataFrame, probability: np.ndarray, peaks: pd.DataFrame, cutoff: float
) -> dict[str, float]:
    """The areas, the share of each class that is called, and how far summits lie from centres."""
    labels = sites["label"].to_numpy(str)
    positive = labels == ENHANCER
    found = {
        "auc_pr": area_under_pr(labels, probability),
        "auc_roc": metrics.roc_auc_score(positive, probability, sample_weight=weights(labels)),
    }
    for label in np.unique(labels):
        found[f"{label}_sites"] = np.sum(labels == label)
        found[f"{label}_called"] = np.mean(probability[labels == label] >= cutoff)
    in_peak = sites[positive & (intervals.covered(sites, peaks) > 0)]
    off_centre = np.median(distances(in_peak, peaks)) if len(in_peak) else np.nan
    return found | {"peaks": len(peaks), "median_summit_to_enhancer_centre": off_centre}

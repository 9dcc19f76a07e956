"""Correlation and hierarchical clustering of samples."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from regunits.serna.nmf import distances
from regunits.statistics import standardised

TREE_COLUMNS = ["left", "right", "height", "samples"]


def cluster_samples(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    """The samples in the tree's order, their Pearson correlations in that order, and the tree.

    As in the paper, this is single linkage of the Euclidean distances between rows of the
    correlation matrix. The tree is a SciPy linkage whose leaves are numbered in the tree's order.
    """
    if not levels.size:
        return np.zeros(0, int), np.zeros((0, 0)), pd.DataFrame(columns=TREE_COLUMNS)
    unit = standardised(levels, axis=0)
    correlation = np.clip((unit.T @ unit).astype(np.float64), -1, 1)
    if len(correlation) < 2:
        return np.zeros(1, int), correlation, pd.DataFrame(columns=TREE_COLUMNS)
    joins = linkage(squareform(distances(np.nan_to_num(correlation)), checks=False), "single")
    order = leaves_list(joins)
    renumbered = np.r_[np.argsort(order), len(order) + np.arange(len(joins))]
    joins[:, :2] = renumbered[joins[:, :2].astype(int)]
    tree = pd.DataFrame(joins, columns=TREE_COLUMNS)
    whole = dict.fromkeys(tree.columns.drop("height"), int)
    return order, correlation[np.ix_(order, order)], tree.astype(whole)

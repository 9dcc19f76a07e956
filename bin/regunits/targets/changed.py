"""The changed enhancers of a study, from their candidate genes to the table of units."""

from itertools import permutations

import numpy as np
import pandas as pd

from regunits.count_model import SiteCounts
from regunits.design import Comparison
from regunits.dynamics.patterns import within_range
from regunits.targets import units
from regunits.targets.contacts import PairContacts
from regunits.targets.covariation import Covariation, shared_points
from regunits.targets.linker import Linker
from regunits.targets.promoters import Expression

CHANGE_COLUMNS = ["cluster", "dynamic", "comparison", "log2_fold_change"]
_PSEUDOCOUNT = 5  # fragments, which tame the logarithm of an empty site; chosen by judgement


class Changed:
    """`candidates` are the pairs of `Linker.in_domains` whose gene expression does not rule out.

    `changes` has the `id` and `CHANGE_COLUMNS` of each changed site.
    """

    def __init__(
        self, changes: pd.DataFrame, table: SiteCounts, expression: Expression, linker: Linker
    ) -> None:
        self.linker, self.expression, self.levels = linker, expression, table.design.levels
        rows = pd.Index(table.sites["id"]).get_indexer(pd.Index(changes["id"]))
        counts = table.by_site.normalised()[rows].astype(float)
        means = pd.DataFrame(table.design.means(counts), columns=self.levels).add_prefix("mean_")
        self.active = _active(means.to_numpy(), changes["cluster"])
        self.spans, self.means = linker.spans.iloc[rows].reset_index(drop=True), list(means)
        described = changes[CHANGE_COLUMNS].assign(
            active_in=[",".join(np.compress(on, self.levels)) for on in self.active],
            in_domain=self.spans["in_domain"],
        )
        sites = table.sites.iloc[rows].reset_index(drop=True)
        self.enhancers = pd.concat([sites, described, means], axis=1)

        eligible, self.covariation = expression.table.notna().all(axis=1).to_numpy(), None
        if points := shared_points(table.design, expression.conditions):
            logs = np.log2(counts + _PSEUDOCOUNT)
            self.covariation = Covariation.of(logs, table.design, expression.table, points)
            eligible = self.covariation.measured
        pairs = linker.in_domains(rows)
        pairs = pairs[eligible[pairs["gene"]]]
        self.candidates = pairs.assign(enhancer=pd.Index(rows).get_indexer(pd.Index(pairs["site"])))

    def units(
        self, contacts: PairContacts, loops: tuple[pd.DataFrame, pd.DataFrame] | None, seed: int
    ) -> pd.DataFrame:
        """`contacts` are those of the candidates."""
        linker, pairs, promoters = self.linker, self.candidates, self.linker.promoters
        score = np.zeros(len(pairs))
        for column, name in enumerate(self.levels):
            np.maximum(score, linker.probability(pairs, column, contacts.of(name)), out=score)
        change = self.enhancers["log2_fold_change"].to_numpy(float)[pairs["enhancer"]]
        pairs = pairs.assign(score=score, change=change, row=np.arange(len(pairs)))
        pairs = units.weighed(
            pairs, self.covariation, self.spans, promoters.genes, linker.options, seed
        )
        enhancer = pairs["enhancer"].to_numpy()
        active = dict(zip(self.levels, self.active[enhancer].T, strict=True))
        ratios = contacts.rows(pairs["row"].to_numpy()).ratios(active)
        pairs = pairs.assign(
            **ratios,
            mapped=~np.isnan(ratios["observed_expected"]) if ratios else False,
            loop=units.on_loops(pairs, self.enhancers, promoters.starts, loops) if loops else False,
            gene_log2_fold_change=self._gene_changes(enhancer, pairs["gene"].to_numpy()),
        )
        basis = units.basis_of(self.covariation)
        return units.describe(
            units.ranked(pairs), self.enhancers, promoters.genes, basis, self.means
        )

    def _gene_changes(self, enhancer: np.ndarray, gene: np.ndarray) -> np.ndarray:
        """In the comparison that the enhancer's own change is given for."""
        numbered = permutations(enumerate(self.levels), 2)
        columns = {Comparison(a, b).name: (i, j) for (i, a), (j, b) in numbered}
        sides = np.array([columns[name] for name in self.enhancers["comparison"].tolist()], int)
        first, second = sides.reshape(-1, 2)[enhancer].T
        means = self.expression.means(self.levels)
        return means[gene, second] - means[gene, first]


def _active(means: np.ndarray, cluster: pd.Series) -> np.ndarray:
    """Enhancers × conditions: those in which its cluster lies in the upper half of its range."""
    profiles = pd.DataFrame(within_range(np.sqrt(means)) if means.size else means)
    return (profiles.groupby(cluster.to_numpy()).transform("mean") >= 0.5).to_numpy(bool)

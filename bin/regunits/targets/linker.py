"""Pairs of sites and genes, and the probability that each is a link in each condition."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from regunits.errors import InputError
from regunits.intervals import expand_ranges, origins
from regunits.options.targets import Linking
from regunits.targets import link_model
from regunits.targets.candidates import pairs_within, search_spans, territories
from regunits.targets.contacts import PairContacts
from regunits.targets.link_model import CONTACT, Model, log_odds
from regunits.targets.promoters import FLANK, Promoters

MAX_PAIRS = 10_000_000  # that are kept; a limit of memory
_SITES_AT_ONCE = 5_000  # so that their pairs stay in the processor's cache
_LINKS_AT_ONCE = 1_000_000  # pairs × conditions; a limit of memory
_SILENT = 0.1  # the chance that a gene which seems silent is expressed; chosen by judgement
_HALF_CONTACT, _NEIGHBOURHOOD = 5_000, 500_000  # bases; chosen after trials on the CRISPR pairs


class Linker:
    """A table of pairs has the row numbers `site`, `gene` and `start` (of `promoters.starts`), the
    `tss`, its `distance`, and `log_odds`, the part of the model that all conditions share.

    `sites` has `chrom start end id summit kind`. `levels` has the `relative` activity,
    accessibility or both, each sites × conditions.
    """

    def __init__(
        self,
        sites: pd.DataFrame,
        levels: dict[str, np.ndarray],
        promoters: Promoters,
        tads: pd.DataFrame | None,
        model: Model,
        options: Linking,
    ) -> None:
        self.sites, self.promoters, self.model, self.options = sites, promoters, model, options
        self.spans = search_spans(sites, tads, options)
        genes, starts = promoters.genes[promoters.coding], promoters.starts
        self._origin, of_starts, of_genes = origins(sites, starts, genes)
        self._summit = self._origin + sites["summit"].to_numpy()
        self._gene, self._tss = starts["gene"].to_numpy(), of_starts + starts["tss"].to_numpy()
        self._territory = territories(self._gene, self._tss)

        coding = np.sort(of_genes + genes["tss"].to_numpy())
        self._before_site = coding.searchsorted(self._summit)
        self._before_promoter = coding.searchsorted(self._tss - FLANK)
        self._through_promoter = coding.searchsorted(self._tss + FLANK)
        self.site_features = {"competition": np.log(_total_contact(self._summit, coding))}
        self.start_features = {
            "divergent": starts["divergent"].to_numpy(float),
            "openness": link_model.openness_feature(promoters.openness[self._gene]),
        }
        self.level_features = {name: link_model.level_feature(v) for name, v in levels.items()}
        self._of_site = model["intercept"] + log_odds(model, self.site_features)
        self._of_start = log_odds(model, self.start_features)
        self._of_levels = log_odds(model, self.level_features)

    def pair_features(self, site: np.ndarray, start: np.ndarray) -> dict[str, np.ndarray]:
        """The distance, and the number of coding genes that start in between."""
        before = self._before_site[site]
        between = np.maximum(
            self._before_promoter[start] - before, before - self._through_promoter[start]
        )
        return {
            "distance": link_model.distance_feature(np.abs(self._tss[start] - self._summit[site])),
            "between": np.log1p(between.clip(0), dtype=np.float32),
        }

    def in_domains(self, rows: np.ndarray) -> pd.DataFrame:
        """These sites with every gene of their `spans`."""
        low, high = self.spans["start"].to_numpy(), self.spans["end"].to_numpy()
        return self._table(self._pairs(rows, low, high))

    def plausible(self, rows: np.ndarray) -> pd.DataFrame:
        """These sites with their `best` gene, and the others that may reach the least probability.

        Genes are sought in the window as well as the domain, whose borders do not stop every link.
        """
        window = search_spans(self.sites, None, self.options)
        low = np.minimum(self.spans["start"], window["start"]).to_numpy()
        high = np.maximum(self.spans["end"], window["end"]).to_numpy()
        highest = self._of_levels.max(axis=1, initial=-np.inf)
        by_contact = abs(self.model.get(CONTACT, 0)) * link_model.MOST_LOG_CONTACT
        needed = logit(self.options.min_link_probability) - highest - by_contact
        expressed = np.where(self.promoters.silent.all(axis=1), _SILENT, 1)[self._gene]

        def thinned() -> Iterator[dict[str, np.ndarray]]:
            most = np.full(len(self.sites), -np.inf)
            for pairs in self._pairs(rows, low, high):
                site = pairs["site"]
                merit = expit(pairs["log_odds"] + highest[site]) * expressed[pairs["start"]]
                np.maximum.at(most, site, merit)
                pairs["best"] = merit == most[site]
                kept = np.flatnonzero(pairs["best"] | (pairs["log_odds"] >= needed[site]))
                yield {name: column[kept] for name, column in pairs.items()}

        return self._table(thinned())

    def probability(
        self, pairs: pd.DataFrame, condition: int, contact: np.ndarray | None = None
    ) -> np.ndarray:
        """`contact` is the observed and expected count of each pair (2 × pairs)."""
        total = pairs["log_odds"].to_numpy() + self._of_levels[pairs["site"].to_numpy(), condition]
        if contact is not None:
            total += self.model[CONTACT] * link_model.contact_feature(*contact)
        silent = self.promoters.silent[pairs["gene"].to_numpy(), condition]
        return expit(total) * np.where(silent, _SILENT, 1)

    def links(
        self, pairs: pd.DataFrame, active: np.ndarray, conditions: list[str], contacts: PairContacts
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Blocks of the `plausible` pairs to list: their row, condition's number and probability.

        `active` is sites × conditions.
        """
        for first in range(
            0, len(pairs) * bool(conditions), step := _LINKS_AT_ONCE // (len(conditions) + 1)
        ):
            some, mapped = pairs[first : first + step], contacts.rows(slice(first, first + step))
            chances = np.column_stack(
                [self.probability(some, k, mapped.of(name)) for k, name in enumerate(conditions)]
            )
            enough = (chances >= self.options.min_link_probability) | some[["best"]].to_numpy()
            pair, condition = np.nonzero(enough & active[some["site"]])
            yield pair + first, condition, chances[pair, condition]

    def ends(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """`chrom summit tss` of each pair."""
        return (
            self.sites[["chrom", "summit"]].iloc[pairs["site"]].assign(tss=pairs["tss"].to_numpy())
        )

    def _pairs(
        self, rows: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> Iterator[dict[str, np.ndarray]]:
        reach, rows = (
            self.options.max_link_distance,
            rows[self._summit[rows].argsort(kind="stable")],
        )
        low = np.maximum(self._origin + low, self._summit - reach)
        high = np.minimum(self._origin + high, self._summit + reach + 1)
        for some in np.array_split(rows, len(rows) // _SITES_AT_ONCE + 1):
            span = low[some], high[some]
            site, start = pairs_within(self._summit[some], span, self._tss, self._territory)
            site = some[site]
            own = log_odds(self.model, self.pair_features(site, start))
            total = own + self._of_site[site] + self._of_start[start]
            yield {"site": site, "start": start, "log_odds": total}

    def _table(self, parts: Iterator[dict[str, np.ndarray]]) -> pd.DataFrame:
        """Sorted by site and gene."""
        kept, total = [], 0
        for part in parts:
            if (total := total + len(part["site"])) > MAX_PAIRS:
                raise InputError(
                    f"There are more than {MAX_PAIRS:,} enhancer-gene pairs. Give smaller domains, "
                    "lower --link_window or --max_link_distance, or raise --min_link_probability."
                )
            kept.append(part)
        columns = {
            name: np.concatenate([part.pop(name) for part in kept]) for name in list(kept[0])
        }
        order = columns["site"].argsort(kind="stable")
        columns = {name: columns.pop(name)[order] for name in list(columns)}
        site, start = columns["site"], columns["start"]
        columns["gene"] = self._gene[start].astype(np.int32)
        columns["tss"] = self._tss[start] - self._origin[site]
        columns["distance"] = np.abs(self._tss[start] - self._summit[site]).astype(np.int32)
        return pd.DataFrame(columns, copy=False)


def _total_contact(summits: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each site's contact with all the promoters around it, which falls as 1 / distance."""

    def contact(distance: np.ndarray | int) -> np.ndarray | float:
        return _HALF_CONTACT / (distance + _HALF_CONTACT)

    totals = []
    for some in np.array_split(summits, len(summits) // _SITES_AT_ONCE + 1):
        site, start = expand_ranges(
            *starts.searchsorted([some - _NEIGHBOURHOOD, some + _NEIGHBOURHOOD])
        )
        totals.append(np.bincount(site, contact(np.abs(starts[start] - some[site])), len(some)))
    return np.concatenate(totals) + contact(_NEIGHBOURHOOD)

"""The hits of every motif in each of some sites, and the best of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regunits.enrichment.background import UNKNOWN, encode
from regunits.enrichment.clumps import log_p_values
from regunits.enrichment.scan import Scanner
from regunits.enrichment.scores import GRANULARITY
from regunits.jit import kernel
from regunits.motif_sites import CERTAIN
from regunits.options.enrichment import Motifs

# The likelihood ratio of each score, up to one that makes the presence certain in any site.
_ODDS = np.exp(np.arange(0, 40, GRANULARITY)).astype(np.float32)
_NO_HIT = -(1 << 60)
_LOW_BITS = (1 << 32) - 1


@dataclass(frozen=True, eq=False)
class Sites:
    """Each array is motif × site."""

    hits: np.ndarray
    odds: np.ndarray  # the likelihood ratios of the strong hits, summed
    best: np.ndarray  # the best hit, as its score times 2³², less twice its offset and its strand
    places: np.ndarray  # where the motif fits, on both strands
    hit_rates: np.ndarray  # per motif

    @classmethod
    def of(cls, sequences: Sequence[bytes] | np.ndarray, scanner: Scanner, weak: bool) -> "Sites":
        """Without the `weak` hits, only `presence` is right."""
        dna = encode(sequences)
        sizes = np.array([len(sequence) + 1 for sequence in sequences])
        owner = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        shape = len(scanner.lengths), len(sizes)
        hits, odds = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        best = np.full(shape, _NO_HIT)
        _tally(*scanner.scan(dna, weak), owner, _ODDS, hits, odds, best)
        best += 2 * (sizes.cumsum() - sizes)
        return cls(hits, odds, best, 2 * _places(dna, owner, scanner.lengths), scanner.hit_rates)

    @cached_property
    def expected(self) -> np.ndarray:
        """The hits, if the site were background DNA."""
        return self.hit_rates[:, None] * self.places

    @property
    def presence(self) -> np.ndarray:
        """The chance that the site holds a real instance of the motif, from 0 to `CERTAIN`.

        It is the posterior of MEME's model of zero or one occurrence per sequence (Bailey and Elkan
        1995), from even odds. A good match outweighs many poor ones, and a repeat counts once.
        """
        return np.rint(CERTAIN * self.odds / (self.odds + self.places.clip(1))).astype(np.uint8)

    def sums(self) -> np.ndarray:
        """Of each motif over the sites: hits, expected hits and capped hits.

        The cap lies four Poisson deviations and two hits above a site's expectation, so that one
        repeat cannot speak for its cluster. It was chosen on 32 CTCF peaks.
        """
        capped = np.minimum(self.hits, np.ceil(self.expected + 4 * np.sqrt(self.expected) + 2))
        return np.array([term.sum(axis=1) for term in (self.hits, self.expected, capped)])

    def best_hits(self, overlaps: np.ndarray, options: Motifs) -> pd.DataFrame:
        """For each site, the best hit of the motifs that score highest or are most enriched."""
        log_p = np.zeros(self.hits.shape)

        def test(cells: np.ndarray) -> None:
            motif = cells.nonzero()[0]
            log_p[cells] = log_p_values(self.hits[cells], self.expected[cells], motif, overlaps)

        strongest = _lowest(-self.best, options.motif_hits) & (self.hits > 0)
        test(strongest | (self.hits > self.expected))
        enriched = _lowest(log_p, options.motif_hits) & (np.exp(log_p) <= options.motif_hit_p)
        motif, site = cells = ((strongest | enriched) & (self.hits > 0)).nonzero()
        place = -self.best[cells] & _LOW_BITS
        return pd.DataFrame(
            {
                "site": site,
                "motif": motif,
                "offset": place >> 1,
                "strand": np.where(place & 1, "-", "+"),
                "score": ((self.best[cells] + place) >> 32) * GRANULARITY,
                "hits": self.hits[cells],
                "p_value": np.exp(log_p[cells]),
            }
        )


@kernel
def _tally(
    matrix: np.ndarray,
    start: np.ndarray,
    score: np.ndarray,
    strong: np.ndarray,
    owner: np.ndarray,
    odds_of_score: np.ndarray,
    hits: np.ndarray,
    odds: np.ndarray,
    best: np.ndarray,
) -> None:
    for i in range(len(matrix)):
        cell = np.uint64(matrix[i] >> 1), np.uint64(owner[np.uint64(start[i])])
        hits[cell] += 1
        odds[cell] += strong[i] * odds_of_score[min(max(score[i], 0), len(odds_of_score) - 1)]
        best[cell] = max(best[cell], (np.int64(score[i]) << 32) - 2 * start[i] - (matrix[i] & 1))


def _places(dna: np.ndarray, owner: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Motif × site: the places where the motif fits between unknown bases."""
    ends = np.flatnonzero(dna == UNKNOWN)
    runs = np.diff(ends, prepend=-1) - 1
    distinct, which = np.unique(lengths, return_inverse=True)
    return np.array([np.bincount(owner[ends], (runs - n + 1).clip(0)) for n in distinct])[which]


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    """Marks the `count` lowest of each column; of equals, the first."""
    marked = np.zeros(values.shape, bool)
    left = values.T.astype(float, order="C")
    columns = np.arange(len(left))
    for _ in range(count):
        rows = left.argmin(axis=1)
        marked[rows, columns], left[columns, rows] = True, np.inf
    return marked

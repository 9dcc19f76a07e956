"""First guesses for training, and how many states the data can hold."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from regunits.chromatin import Hmm
from regunits.csre.chain import distinct_rows

# Chosen by judgement.
_MIN_PATTERN_BINS = 10  # a rarer combination of marks gets no state
_BINS_PER_PARAMETER = 5
# Developed on ChromHMM's sample data and on simulations.
_SPLITS_PER_STATE = 4  # groups that are made, before they are joined again
_ALIKE = 0.97  # the cosine above which two groups' next marks are in the same proportions


def capacity(matrix: csr_array, cell_types: int) -> tuple[int, str]:
    """The most states that bins × marks can tell apart and estimate, and what limits them."""
    marked, marks = int(np.count_nonzero(np.diff(matrix.indptr))), matrix.shape[1]
    # K states have about K (K + marks) parameters. Each cell type may still have its own state.
    estimable = (np.sqrt(marks**2 + 4 * marked / _BINS_PER_PARAMETER) - marks) / 2
    estimable = max(int(estimable), cell_types + 1)
    repeats = np.bincount(distinct_rows(matrix)[1])[1:]
    patterns = 1 + int((repeats >= _MIN_PATTERN_BINS).sum())
    if patterns < estimable:
        return patterns, f"only {patterns} combinations of marks occur in ten bins or more"
    return estimable, f"only {marked:,} bins have a specific mark"


@dataclass(frozen=True)
class _Group:
    """Bins that share a state, with how often their marks, and the next bins' marks, are on."""

    size: int
    here: np.ndarray  # R
    ahead: np.ndarray  # R
    pairs: csr_array  # R here × R ahead

    @classmethod
    def of(cls, here: csr_array, ahead: csr_array) -> "_Group":
        return cls(here.shape[0], here.sum(axis=0), ahead.sum(axis=0), csr_array(here.T @ ahead))

    def __sub__(self, part: "_Group") -> "_Group":
        pairs = zip(vars(self).values(), vars(part).values(), strict=True)
        return _Group(*(whole - some for whole, some in pairs))

    def gains(self) -> np.ndarray:
        """By how much a split on each mark lowers the entropy of the next bins' marks."""
        marks, seen = np.flatnonzero(self.here >= _MIN_PATTERN_BINS), np.flatnonzero(self.ahead)
        on, ahead, pairs = (
            self.here[marks, None],
            self.ahead[seen],
            self.pairs[marks].toarray()[:, seen],
        )
        after = _entropy(pairs, on) + _entropy(ahead - pairs, self.size - on)
        gains = np.zeros(len(self.here))
        gains[marks] = (_entropy(ahead, self.size) - after).sum(axis=1)
        return gains


def _entropy(ones: np.ndarray, total: np.ndarray | int) -> np.ndarray:
    """Of `total` coin flips with this many `ones`, in nats."""
    whole, heads, tails = (n * np.log(np.maximum(n, 1)) for n in (total, ones, total - ones))
    return whole - heads - tails


def _beyond_chance(marks: int) -> float:
    """Splitting like bins gains up to about half a nat per mark."""
    return marks / 2 + 5


def entropy_start(matrix: csr_array, states: int) -> Hmm:
    """Group the bins by what their marks tell about the next bin, and make each group a state.

    Noise in single bins tells nothing about the next, so it wins no state. Where fewer groups
    than `states` tell all there is, the rest start as shades of the background: as further
    specific states they would only cut the true elements into pieces.
    """
    here = matrix.astype(np.float64)
    ahead = here[np.arange(1, here.shape[0] + 1).clip(max=here.shape[0] - 1)]
    labels = _split(here, ahead, _SPLITS_PER_STATE * states)
    labels = _join(np.bincount(labels), _sums(labels, ahead), states)[labels]
    sizes = np.bincount(labels)
    k = len(sizes)
    emission = _sums(labels, ahead) / sizes[:, None]
    moves = np.bincount(labels[:-1] * k + labels[1:], minlength=k * k).reshape(k, k) + 1.0
    moves /= moves.sum(axis=1, keepdims=True)
    copied = np.r_[np.arange(k), np.full(states - k, sizes.argmax())]
    shade = np.r_[np.ones(k), np.linspace(0.2, 0.8, states - k)]
    moves = moves[np.ix_(copied, copied)] / np.bincount(copied)[copied]
    return _softened(emission[copied] * shade[:, None], (moves + np.eye(states)) / 2, matrix)


def _split(here: csr_array, ahead: csr_array, most: int) -> np.ndarray:
    """A group per bin. Groups are split on one mark at a time, the greatest gain first."""
    by_mark, marks = here.tocsc(), here.shape[1]
    groups, labels = [_Group.of(here, ahead)], np.zeros(here.shape[0], np.int64)
    gains = [groups[0].gains()]
    while len(groups) < most and np.max(gains, initial=0) > _beyond_chance(marks):
        parent, mark = np.unravel_index(np.argmax(gains), np.shape(gains))
        bins = by_mark.indices[by_mark.indptr[mark] : by_mark.indptr[mark + 1]]
        bins = bins[labels[bins] == parent]
        labels[bins] = len(groups)
        groups.append(_Group.of(here[bins], ahead[bins]))
        groups[parent] -= groups[-1]
        gains.append(groups[-1].gains())
        gains[parent] = groups[parent].gains()
    return labels


def _join(sizes: np.ndarray, sums: np.ndarray, most: int) -> np.ndarray:
    """A new label for each group, given the `sums` of the marks that follow its bins.

    Groups followed by the same marks in the same proportions are one state, seen through
    different dropouts. Beyond those, the pairs that lose least are joined until `most` are left.
    """
    sizes, sums = sizes[:, None].astype(float), sums.copy()
    joined, live = np.arange(len(sizes)), np.ones(len(sizes), bool)

    def compare(g: int) -> tuple[np.ndarray, np.ndarray]:
        loss = _entropy(sums + sums[g], sizes + sizes[g]).sum(axis=1) - own - own[g]
        others = live & (np.arange(len(sizes)) != g)
        same = (direction @ direction[g] > _ALIKE) | (loss < _beyond_chance(sums.shape[1]))
        return np.where(others, loss, np.inf), others & same

    def directions(g: slice | int) -> np.ndarray:
        excess = sums[g] / sizes[g] - background
        return excess / np.linalg.norm(excess, axis=-1, keepdims=True).clip(1e-12)

    background = sums[0] / sizes[0]
    own, direction = _entropy(sums, sizes).sum(axis=1), directions(slice(None))
    loss, alike = map(np.array, zip(*map(compare, range(len(sizes))), strict=True))
    while alike.any() or live.sum() > most:
        cheapest = (np.where(alike, loss, np.inf) if alike.any() else loss).argmin()
        keep, drop = sorted(divmod(int(cheapest), len(sizes)))
        sizes[keep] += sizes[drop]
        sums[keep] += sums[drop]
        own[keep], direction[keep] = _entropy(sums[keep], sizes[keep]).sum(), directions(keep)
        joined[joined == drop], live[drop] = keep, False
        loss[drop] = loss[:, drop] = np.inf
        alike[drop] = alike[:, drop] = False
        loss[keep], alike[keep] = loss[:, keep], alike[:, keep] = compare(keep)
    return np.unique(joined, return_inverse=True)[1]


def _sums(labels: np.ndarray, rows: csr_array) -> np.ndarray:
    """Groups × marks."""
    members = csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
    return (members.T @ rows).toarray()


def random_start(matrix: csr_array, states: int, rng: np.random.Generator) -> Hmm:
    """An empty state, and states that resemble marked bins drawn at random."""
    patterns, pattern = distinct_rows(matrix)
    # Exponential waiting times draw patterns by their frequency, without replacement.
    waits = rng.exponential(1 / np.bincount(pattern)[1:])
    emission = patterns[np.r_[0, 1 + np.argsort(waits)[: states - 1]]].toarray()
    k = len(emission)
    moves = 0.8 * np.eye(k) + 0.2 * rng.dirichlet(np.ones(k), k)
    return _softened(emission * rng.uniform(0.4, 0.9, emission.shape), moves, matrix)


def _softened(emission: np.ndarray, transition: np.ndarray, matrix: csr_array) -> Hmm:
    """EM never leaves a probability of 0 or 1, and is slow to leave one close by."""
    k = len(emission)
    average = np.bincount(matrix.indices, minlength=matrix.shape[1]) / matrix.shape[0]
    return Hmm(np.full(k, 1 / k), 0.98 * transition + 0.02 / k, 0.9 * emission + 0.1 * average)

"""Every hit of many motifs in DNA, without scoring every motif at every place.

Few words of eight bases can be part of a hit of a given motif. These seeds are listed once. The
DNA's places are then sorted by word, and a motif is scored only where one of its seeds lies.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regunits.enrichment.background import UNKNOWN
from regunits.enrichment.scores import GRANULARITY, Scores
from regunits.jit import kernel
from regunits.motif import MAX_MOTIF_LENGTH

_SEED = 8  # bases; the most whose words can be numbered in 16 bits
_BLOCK = 4  # bases scored by one look-up, which also takes in the base before them
_NEVER = -(1 << 14)  # the score of a block with an unknown base; no other can make up for it
# A strong hit has these log-odds, in all and in its seed. Weaker ones are most of a scan's work,
# and told no more about the changes of real studies.
_STRONG, _STRONG_SEED = round(5 / GRANULARITY), round(1 / GRANULARITY)


class Hits(NamedTuple):
    matrix: np.ndarray  # 2 × the motif's number, plus 1 on the reverse strand
    start: np.ndarray
    score: np.ndarray
    strong: np.ndarray


class Scanner:
    def __init__(self, motifs: Sequence[Scores]) -> None:
        weights = [strand for motif in motifs for strand in (motif.forward, motif.reverse)]
        self._thresholds = np.repeat([motif.threshold for motif in motifs], 2)
        offsets, seeds, strong = zip(*map(_seeds, weights, self._thresholds), strict=True)
        self._offsets = np.array(offsets)
        self._all_seeds = *_packed(seeds), np.concatenate(strong)
        few = _packed([own[chosen] for own, chosen in zip(seeds, strong, strict=True)])
        self._strong_seeds = *few, np.ones(len(few[0]), bool)
        self._tables = _packed([_block_tables(strand) for strand in weights])
        self.lengths = np.array([len(motif.forward) for motif in motifs])
        self.hit_rates = np.array([motif.hit_rate for motif in motifs])

    @property
    def piece_size(self) -> int:
        """The bases to scan at once: they fit the processor's cache, and their hits fit memory."""
        return int(min(2**19, 2**20 / self.hit_rates.sum(), 2**29 / len(self.lengths)))

    def scan(self, dna: np.ndarray, weak: bool = True) -> Hits:
        """The hits in encoded DNA, by matrix and in no order of place, perhaps less the `weak`."""
        margin = MAX_MOTIF_LENGTH + _SEED
        padded = np.pad(dna, margin, constant_values=UNKNOWN)
        places = np.flatnonzero(padded != UNKNOWN).astype(np.uint32)
        words = _words(padded % 4, 4, _SEED)[places]
        index = (
            places[np.argsort(words, kind="stable")],
            _bounds(np.bincount(words, None, 4**_SEED)),
        )
        blocks = _words(padded, 5, _BLOCK + 1)
        seeds = self._all_seeds if weak else self._strong_seeds
        thresholds = self._thresholds if weak else self._thresholds.clip(_STRONG)
        motifs = (*seeds, *self._tables, self._offsets, thresholds)
        room, found = 0, int(4 * self.hit_rates.sum() * len(dna)) + 1
        while found > room:
            room = found
            hits = np.empty((3, room + 1), np.int32)
            found = _scan(blocks, *index, *motifs, hits)
        kind, start, score = hits[:, :found]
        return Hits(kind >> 1, start - margin, score, (kind & 1 > 0) & (score >= _STRONG))


def _bounds(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(sizes))


def _packed(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate(arrays), _bounds([len(array) for array in arrays])


def _words(dna: np.ndarray, letters: int, length: int) -> np.ndarray:
    """The number that the word at each place spells."""
    words = np.zeros(len(dna) - length + 1, np.uint16)
    for position in range(length):
        words = words * letters + dna[position : position + len(words)]
    return words


def _word_scores(first: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The score of every word, from those of its first base and of each step to the next."""
    scores = first
    for step in steps:
        scores = (scores.reshape(-1, len(first), 1) + step).ravel()
    return scores


def _seeds(weights: np.ndarray, threshold: int) -> tuple[int, np.ndarray, np.ndarray]:
    """The motif's most telling stretch, and the words there that the best flanks make a hit.

    Also whether each of those words can be the seed of a strong hit.
    """
    weights = np.concatenate([weights, np.zeros((max(_SEED - len(weights), 0), 4, 4), int)])
    telling = weights.max(axis=(1, 2)) - weights.mean(axis=(1, 2))
    offset = int(np.convolve(telling, np.ones(_SEED), "valid").argmax())
    before, after = np.zeros((2, 4), int)
    for step in weights[: offset + 1]:
        before = (before[:, None] + step).max(axis=0)
    for step in weights[: offset + _SEED - 1 : -1]:
        after = (step + after).max(axis=1)
    steps = weights[offset + 1 : offset + _SEED].astype(np.int16)
    steps[-1] += after
    # Two halves that share the fourth base: far fewer sums than growing all words base by base.
    left = _word_scores(before.astype(np.int16), steps[:3]).reshape(-1, 4, 1)
    right = _word_scores(np.zeros(4, np.int16), steps[3:]).reshape(4, -1)
    highest = (left + right).ravel()
    words = np.flatnonzero(highest >= threshold).astype(np.uint16)
    flanks = after.max() + before.max() - weights[offset].max()
    return offset, words, highest[words] >= max(_STRONG, flanks + _STRONG_SEED)


def _block_tables(weights: np.ndarray) -> np.ndarray:
    """For each block of the motif, the score of every word of five letters, unknown included."""
    steps = np.zeros((len(weights) + -len(weights) % _BLOCK, 5, 5), np.int32)
    steps[: len(weights), :4, :4] = weights
    steps[0, UNKNOWN] = steps[0, 0]
    steps[: len(weights), :, UNKNOWN] = _NEVER
    blocks = steps.reshape(-1, _BLOCK, 5, 5)
    tables = np.array([_word_scores(np.zeros(5, np.int32), block) for block in blocks])
    return tables.clip(_NEVER).astype(np.int16)


@kernel
def _scan(
    blocks: np.ndarray,
    places: np.ndarray,
    word_bounds: np.ndarray,
    seeds: np.ndarray,
    seed_bounds: np.ndarray,
    strong: np.ndarray,
    tables: np.ndarray,
    table_bounds: np.ndarray,
    offsets: np.ndarray,
    thresholds: np.ndarray,
    hits: np.ndarray,
) -> int:
    """The number of hits. They are written while there is room; the last column is spare."""
    found, spare = 0, hits.shape[1] - 1
    for matrix in range(len(offsets)):
        first, stop = table_bounds[matrix], table_bounds[matrix + 1]
        offset, threshold = offsets[matrix], thresholds[matrix]
        for seed in range(seed_bounds[matrix], seed_bounds[matrix + 1]):
            word, kind = seeds[seed], 2 * matrix + strong[seed]
            for entry in range(word_bounds[word], word_bounds[word + 1]):
                # Unsigned indices spare the check for counting from the end.
                start = places[np.uint64(entry)] - offset
                score = 0
                for block in range(stop - first):
                    spelled = blocks[np.uint64(start - 1 + _BLOCK * block)]
                    score += tables[np.uint64(first + block), spelled]
                # Writing always, and moving on only after a hit, is faster than a branch.
                slot = np.uint64(min(found, spare))
                hits[0, slot], hits[1, slot], hits[2, slot] = kind, start, score
                found += score >= threshold
    return found

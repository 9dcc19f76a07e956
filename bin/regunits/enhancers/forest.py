"""Forest inference over many bins at once.

A tree only asks on which side of a threshold a value lies, so each track becomes one byte per
bin: its rank among the thresholds. Every split is then evaluated for a whole block of bins, with
no branch, which the processor does for dozens of bins in one instruction.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regunits.jit import kernel
from regunits.model import Coded, Feature, Forest

_BYTE = 255  # the thresholds that one row of ranks tells apart, and a leaf's full vote
_BLOCK = 2048  # bins whose partial results stay in the first-level cache
_CACHE_LINE = 64


class Engine:
    """A forest, prepared for tracks that have the given `levels`."""

    def __init__(self, forest: Forest, levels: Mapping[str, np.ndarray]) -> None:
        self.reach = forest.reach
        self._full_vote = _BYTE * forest.trees
        self._tables: list[tuple[str, np.ndarray]] = []  # per row: its track, each level's rank
        tracks, offsets = map(np.array, zip(*forest.features, strict=True))
        leaf = forest.feature < 0
        row = np.zeros(len(leaf), int)
        byte = np.where(leaf, np.rint(forest.value * _BYTE), 0)
        for track in np.unique(tracks[forest.feature[~leaf]]):
            nodes = ~leaf & (tracks[forest.feature] == track)
            thresholds, rank = np.unique(forest.value[nodes], return_inverse=True)
            row[nodes], byte[nodes] = len(self._tables) + rank // _BYTE, rank % _BYTE
            for i in range(0, len(thresholds), _BYTE):
                ranks = thresholds[i : i + _BYTE].searchsorted(levels[track])
                self._tables.append((track, ranks.astype(np.uint8)))
        shift = offsets[forest.feature] + self.reach
        self._splits = _splits(leaf, np.column_stack([row, shift]), byte)

    def probability(self, codes: Mapping[str, np.ndarray]) -> np.ndarray:
        """The mean vote for each bin, without the `reach` bins at either end of `codes`."""
        length = len(next(iter(codes.values())))
        ranks = np.empty((len(self._tables) or 1, length), np.uint8)
        for row, (track, table) in zip(ranks, self._tables, strict=False):
            table.take(codes[track], out=row, mode="clip")
        votes = np.zeros(max(length - 2 * self.reach, 0), np.uint32)
        _vote(self._splits, ranks, _aligned(int(self._splits[:, 3].max()) + 2), votes)
        return votes / self._full_vote


def engine_for(forest: Forest, tracks: Mapping[str, Coded]) -> Engine:
    return Engine(forest, {name: track.levels for name, track in tracks.items()})


def _splits(leaf: np.ndarray, place: np.ndarray, byte: np.ndarray) -> np.ndarray:
    """From nodes in post-order: row of ranks, shift, threshold, stack slot, is-root, two sides.

    A side is a leaf's vote, so that leaves need no pass of their own, or -1 for a subtree.
    """
    # Subtrees wait on a stack for their split. A tree is whole when no later node reaches
    # down to its slot, so each tree's result is taken off and the next starts at slot 0.
    height = np.cumsum(np.where(leaf, 1, -1))
    lowest_ahead = np.minimum.accumulate(np.append(height[1:], 1 + len(leaf))[::-1])[::-1]
    root = height < lowest_ahead
    slot = height - 1 - (np.cumsum(root) - root)
    node, by_slot = np.arange(len(leaf)), np.argsort(slot, kind="stable")
    left = np.empty_like(node)
    left[by_slot] = np.roll(by_slot, 1)  # the last node to have held the same slot
    side = np.where(leaf, byte, -1)
    # A tree of one leaf is a split with that leaf on both sides.
    sides = (side[np.where(leaf, node, child)] for child in (left, node - 1))
    return np.column_stack([place, byte, slot, root, *sides])[~leaf | root].astype(np.int32)


def _aligned(rows: int) -> np.ndarray:
    """Rows of `_BLOCK` bytes that start on cache lines, so that no store straddles two."""
    memory = np.empty(rows * _BLOCK + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][: rows * _BLOCK].reshape(rows, _BLOCK)


@kernel
def _vote(splits: np.ndarray, ranks: np.ndarray, stack: np.ndarray, votes: np.ndarray) -> None:
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    for first in range(0, len(votes), _BLOCK):
        start, n = np.uint64(first), np.uint64(min(_BLOCK, len(votes) - first))
        for k in range(len(splits)):
            row, at = np.uint64(splits[k, 0]), start + np.uint64(splits[k, 1])
            threshold, left = np.uint8(splits[k, 2]), np.uint64(splits[k, 3])
            right = left + np.uint64(1)
            left_vote, right_vote = splits[k, 5], splits[k, 6]
            for i in range(n):
                low = stack[left, i] if left_vote < 0 else np.uint8(left_vote)
                high = stack[right, i] if right_vote < 0 else np.uint8(right_vote)
                stack[left, i] = low if ranks[row, at + i] <= threshold else high
            if splits[k, 4]:
                for i in range(n):
                    votes[start + i] += stack[left, i]


def from_sklearn(classifier: Any, features: tuple[Feature, ...]) -> Forest:
    """A fitted two-class forest, with its leaves rounded as `Engine` rounds them."""
    trees = []
    for tree in (estimator.tree_ for estimator in classifier.estimators_):
        leaf = tree.children_left < 0
        positive = tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1)
        value = np.where(leaf, np.rint(positive * _BYTE) / _BYTE, tree.threshold)
        feature = np.where(leaf, -1, tree.feature)
        trees.append((tree.children_left, tree.children_right, feature, value))
    return Forest.of(features, trees)

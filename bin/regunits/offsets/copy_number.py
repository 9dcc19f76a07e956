"""How each library's background rises and falls along the genome.

Copy number is the main cause, but whatever acts on whole stretches, such as the GC content of
isochores, is measured with it. A running median follows steps exactly and ignores lone peaks.
"""

from dataclasses import dataclass

import numpy as np

from regunits.offsets.windows import running_median

# Chosen by judgement, so that a level is known to a few per cent at a usual depth.
_LEAST_WINDOWS, _LEAST_FRAGMENTS = 10, 25  # in a block
_CONTROL_BLOCKS = 5  # about 100 kb, the size of a focal amplification
_CHIP_BLOCKS = 15  # about 300 kb, more than the raised background around a super-enhancer
_SIGMAS = 3
STEP_REACH = 2  # blocks, within which a step may be misplaced
STEP = 1.4  # the least change in copy number: just under three copies for two


@dataclass(frozen=True)
class Blocks:
    """Runs of equally many quiet windows: `windows` is blocks × windows."""

    windows: np.ndarray

    @classmethod
    def of(cls, quiet: np.ndarray, fragments_per_window: float) -> "Blocks":
        windows = np.flatnonzero(quiet)
        size = int(max(_LEAST_WINDOWS, _LEAST_FRAGMENTS / max(fragments_per_window, 1e-9)))
        size = min(size, len(windows))
        return cls(windows[: len(windows) // size * size].reshape(-1, size))

    def holding(self, windows: np.ndarray) -> np.ndarray:
        borders = (self.windows[:-1, -1] + self.windows[1:, 0]) / 2
        return borders.searchsorted(windows)


@dataclass(frozen=True)
class Regional:
    """A block's background in a sample is `depth` × `shared` × `bias` (blocks × samples).

    The bias is 1 in the sample that is nearest to its usual level there.
    """

    depth: np.ndarray
    shared: np.ndarray
    bias: np.ndarray

    def side(self, block: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """For places in these blocks: near a step, the block on the side that fits their counts.

        A step is placed only to within a block or two, and a wrong side would pass for a change.
        """
        near = (block[:, None] + [0, -STEP_REACH, STEP_REACH]).clip(0, len(self.bias) - 1)
        logs = np.log(self.bias)
        ahead, behind = (np.roll(logs, shift, axis=0) for shift in (-STEP_REACH, STEP_REACH))
        rows = np.flatnonzero((np.ptp(ahead - behind, axis=1) > np.log(STEP))[block])
        observed = np.log((counts[rows] + 0.5) / self.depth)
        near[rows, 0] = near[
            rows, np.var(observed[:, None] - logs[near[rows]], axis=2).argmin(axis=1)
        ]
        return near[:, 0]


def regional_levels(chip: np.ndarray, control: np.ndarray) -> Regional:
    """From the fragments of blocks × samples. A sample without a control has zeros there.

    The controls show copy number finely. The ChIPs' own background then corrects what the
    controls do not share with them, which is everything if there are none.
    """
    bias = np.ones(chip.shape, np.float32)
    if (has_control := control.any(axis=0)).sum() > 1:
        own = control[:, has_control]
        bias[:, has_control] = _deviations(own, bias[:, has_control], _CONTROL_BLOCKS)
    if chip.shape[1] > 1:
        bias *= _deviations(chip, bias, _CHIP_BLOCKS)
    shared = running_median(_shared(chip, bias), _CHIP_BLOCKS)
    level = bias * np.maximum(shared / (np.median(shared) or 1), 1e-3)[:, None]
    usual = np.clip(1, level.min(axis=1), level.max(axis=1))
    return Regional(_depths(chip, level), usual, level / usual[:, None])


def _depths(counts: np.ndarray, level: np.ndarray) -> np.ndarray:
    return np.maximum(counts.sum(axis=0, dtype=float), 0.5) / level.sum(axis=0, dtype=float)


def _shared(counts: np.ndarray, bias: np.ndarray) -> np.ndarray:
    return counts.sum(axis=1) / (bias @ _depths(counts, bias).astype(np.float32))


def _deviations(counts: np.ndarray, known: np.ndarray, width: int) -> np.ndarray:
    """How many times each sample has the reads that the others, and the `known` bias, suggest."""
    shared, deviations = _shared(counts, known), np.empty(counts.shape, np.float32)
    for sample, depth in enumerate(_depths(counts, known)):
        expected = np.float32(depth) * known[:, sample] * shared
        raw = np.log((counts[:, sample] + 0.5) / (expected + 0.5))
        smooth = running_median(raw, width)
        # Neighbours differ by noise alone. A median has π/2 times the variance of a mean.
        noise = np.mean(np.diff(raw, prepend=raw[0]) ** 2) / 2 * (np.pi / 2) / min(width, len(raw))
        deviations[:, sample] = np.exp(_shrunk(smooth - np.median(smooth), noise))
    return deviations


def _shrunk(values: np.ndarray, noise: float) -> np.ndarray:
    """Empirical Bayes estimates: an even genome gets zeros, and a rare large change stays."""
    variance = np.maximum(np.mean(values**2), (values / _SIGMAS) ** 2)
    return values * np.maximum(1 - noise / np.maximum(variance, 1e-12), 0)

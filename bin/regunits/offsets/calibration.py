"""The offsets of a study, put together from its libraries' windows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from regunits.count_model import CountModel
from regunits.design import Design
from regunits.enhancers.levels import WINDOW
from regunits.offsets import gc
from regunits.offsets.copy_number import Blocks, Regional, regional_levels
from regunits.offsets.efficiency import site_efficiency, strongest
from regunits.offsets.shifts import Shifts
from regunits.offsets.windows import Windows

_LEAST_WINDOWS = 25  # of background, which an excerpt of a few kb lacks; chosen by judgement
_HELD_BYTES = 400_000_000  # 75 libraries of a mammal; further ones are read a second time
_MOST_PEAKS = 50_000  # a limit of memory
# Of the sites; their stronger half aligns the libraries. Chosen on ten people's lymphoblasts.
_STRONGEST, _LEAST_STRONGEST = 0.4, 800


class Libraries:
    """The ChIPs of a study as fragments per window, read one at a time by `read(sample)`."""

    def __init__(self, read: Callable[[int], np.ndarray], samples: int) -> None:
        self._read, self._held, self.total = read, [], np.zeros(0, np.float32)
        for sample in range(samples):
            windows = read(sample)
            self.total = self.total + windows if sample else windows
            if (sample + 1) * windows.nbytes <= _HELD_BYTES:
                self._held.append(windows)

    def __getitem__(self, sample: int) -> np.ndarray:
        return self._held[sample] if sample < len(self._held) else self._read(sample)

    @cached_property
    def windows(self) -> Windows:
        return Windows.of(self.total)


@dataclass(frozen=True)
class Background:
    """What the libraries' quiet windows tell. `curves` is samples × GC contents."""

    blocks: Blocks
    regional: Regional
    curves: np.ndarray

    def model(
        self, counts: np.ndarray, bins: np.ndarray, window: np.ndarray, content: np.ndarray
    ) -> CountModel:
        """Of places of so many `bins`, in these windows, with this GC content. Efficiency is 1."""
        block, depth = self.regional.side(self.blocks.holding(window), counts), self.regional.depth
        bias = self.regional.bias[block] * gc.gc_bias(self.curves, content)
        background = depth / self.blocks.windows.shape[1] / WINDOW
        return CountModel(
            counts, bias, bins * self.regional.shared[block], background, np.ones(len(depth))
        )


def calibrate_reads(
    counts: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    libraries: Libraries,
    control: Callable[[int], np.ndarray | None],
    promoters: np.ndarray,
    gc_per_bin: np.ndarray | None,
    design: Design,
) -> tuple[CountModel, Background | None]:
    """`counts` is places × samples, and the places reach from bin `first` to bin `stop`.

    `control(sample)` gives that control's fragments per window, if there is one. `promoters` are
    the windows that hold steady when enhancers change wholesale.
    """
    total = libraries.total
    windows, samples = libraries.windows, len(design.samples)
    if windows.quiet.sum() < _LEAST_WINDOWS:
        return CountModel.plain(counts, np.ones(samples)), None
    in_window, in_place = (np.full(n, gc.UNKNOWN, np.uint8) for n in (len(total), len(first)))
    if gc_per_bin is not None:
        in_window = gc.gc_of_windows(gc_per_bin, len(total))
        in_place = gc.gc_of_ranges(gc_per_bin, first.astype(int), np.ceil(stop).astype(int))
    blocks = Blocks.of(windows.quiet, total[windows.quiet].mean() / samples)
    in_block, promoters = in_window[blocks.windows], promoters[windows.enriched[promoters]]

    def evened(fragments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The library's GC curve, and its blocks' sums without that bias."""
        quiet, curve = fragments[blocks.windows], np.zeros(gc.UNKNOWN + 1)
        if gc_per_bin is not None:
            curve = gc.background_curve(quiet.ravel(), in_block.ravel())
            quiet = quiet * np.exp(-curve, dtype=np.float32)[in_block]
        return curve, quiet.sum(axis=1)

    in_chip, in_control = np.zeros((2, len(blocks.windows), samples), np.float32)
    curves, depth = np.empty((samples, gc.UNKNOWN + 1)), np.empty(samples)
    at_promoters = np.empty((len(promoters), samples), np.float32)
    for sample in range(samples):
        fragments = libraries[sample]
        at_promoters[:, sample], depth[sample] = (
            fragments[promoters],
            max(fragments.sum(dtype=float), 1),
        )
        curves[sample], in_chip[:, sample] = evened(fragments)
        if (own := control(sample)) is not None:
            in_control[:, sample] = evened(own)[1]

    found = Background(blocks, regional_levels(in_chip, in_control), curves)
    sites = found.model(counts, stop - first, (first + stop) // (2 * WINDOW), in_place)
    anchors = found.model(
        at_promoters, np.full(len(promoters), WINDOW), promoters, in_window[promoters]
    )
    # Weak sites follow their uneven background, and would understate a better ChIP.
    signal = _shared_signal(sites)
    signal = strongest(signal, design, max(int(_STRONGEST * len(signal)), _LEAST_STRONGEST))
    efficiency = site_efficiency(signal, _shared_signal(anchors), depth, design)
    return replace(sites, efficiency=efficiency), found


def calibrate_peaks(
    read: Callable[[int], np.ndarray], design: Design
) -> tuple[np.ndarray, CountModel]:
    """For a mark that has no sites: some of its enriched windows, and their model."""
    if not design.samples:
        return np.zeros(0, np.int64), CountModel.plain(np.zeros((0, 0)), np.zeros(0))
    libraries = Libraries(read, len(design.samples))
    peaks = np.flatnonzero(libraries.windows.enriched)
    peaks = peaks[:: len(peaks) // _MOST_PEAKS + 1]
    counts = np.column_stack([libraries[sample][peaks] for sample in range(len(design.samples))])
    span = peaks * WINDOW, (peaks + 1) * WINDOW
    return peaks, calibrate_reads(
        counts, *span, libraries, lambda _: None, peaks[:0], None, design
    )[0]


def _shared_signal(model: CountModel) -> np.ndarray:
    """Of the places that no sample has lost; only of the peaks, if those are under a third."""
    kept = ~model.deleted.any(axis=1)
    peaks = kept & model.above_background(np.ones((model.counts.shape[1], 1)))[:, 0]
    return model.signal[peaks if 3 * peaks.sum() < kept.sum() else kept]


def with_yardstick(
    model: CountModel,
    units: np.ndarray,
    background: np.ndarray,
    spike_in: np.ndarray | None,
    design: Design,
) -> tuple[CountModel, pd.DataFrame]:
    """The model scaled by any spike-in, and the `libraries` of `SiteCounts`."""
    level = np.zeros(len(units))
    if spike_in is not None and len(units):
        level = np.log(model.efficiency * units / spike_in)
        scaled = model.efficiency * np.exp(design.members @ -Shifts.of(level, design).mean)
        model = replace(model, efficiency=scaled / scaled.mean())
    elif background.any():
        level = np.log(model.efficiency / background)
    spike_in = np.full(len(units), np.nan) if spike_in is None else spike_in
    return model, pd.DataFrame({"signal_per_fragment": units, "spike_in": spike_in, "level": level})

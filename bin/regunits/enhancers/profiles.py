"""The mean signal of each mark around a sample's peaks."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from regunits.binned import Binned
from regunits.enhancers.windows import windows_around
from regunits.genome import BIN_SIZE

_REACH = 30  # bins


def mean_profiles(marks: Mapping[str, Binned], summits: np.ndarray) -> pd.DataFrame:
    """`mark position signal`, in the track's own unit per bin. No summits give no rows."""
    position = np.arange(-_REACH, _REACH + 1) * BIN_SIZE
    rows = []
    for mark, track in marks.items() if len(summits) else ():
        windows = windows_around(track.values, summits, _REACH, track.genome.offsets())
        means = windows.mean(axis=1, dtype=float)
        rows += [(mark, *row) for row in zip(position, means, strict=True)]
    return pd.DataFrame(rows, columns=["mark", "position", "signal"])

"""Counts that describe a study's regulatory units."""

import numpy as np
import pandas as pd

from regunits.targets.units import CONFIDENT, LIKELY

_DISTANCES = {
    "< 10 kb": 1e4,
    "10-50 kb": 5e4,
    "50-100 kb": 1e5,
    "100-500 kb": 5e5,
    "≥ 500 kb": np.inf,
}


def summarise(units: pd.DataFrame) -> pd.DataFrame:
    """`measure class count`: totals, distances, genes per enhancer and enhancers per gene."""
    counts = {
        "total": {
            "units": len(units),
            "enhancers": units["enhancer_id"].nunique(),
            "genes": units["gene_id"].nunique(),
        },
        "units": {
            f"probability > {LIKELY}": (units["probability"] > LIKELY).sum(),
            f"q ≤ {CONFIDENT}": (units["q_value"] <= CONFIDENT).sum(),
            "enhancer in its gene": units["in_gene"].sum(),
            "nearest gene": (units["distance"] <= units["nearest_distance"]).sum(),
        },
        "distance": dict(
            zip(
                _DISTANCES,
                np.histogram(units["distance"], [0, *_DISTANCES.values()])[0],
                strict=True,
            )
        ),
        "genes per enhancer": _multiplicity(units["enhancer_id"]),
        "enhancers per gene": _multiplicity(units["gene_id"]),
    }
    rows = [(measure, *item) for measure, classes in counts.items() for item in classes.items()]
    return pd.DataFrame(rows, columns=["measure", "class", "count"])


def _multiplicity(ids: pd.Series) -> dict[str, int]:
    times = np.bincount(ids.value_counts().to_numpy().clip(max=5), minlength=6)[1:]
    return dict(zip(["1", "2", "3", "4", "≥ 5"], times, strict=True))

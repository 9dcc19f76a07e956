"""Write the sites, their raw and normalised counts, and each sample's factors as tables."""

from typing import Annotated

import numpy as np
import pandas as pd

from regunits.count_model import PLACE, WEAK
from regunits.io.site_counts import read_site_counts
from regunits.io.tables import read_samples, write_table
from regunits.steps import OPTIONAL, Output, SamplesFile, SiteCountsFile


def run(
    *,
    counts: SiteCountsFile,
    samples: SamplesFile,
    counted: Annotated[list[str], "A sample that gets a column, empty if it failed QC", OPTIONAL],
    sites: Annotated[Output, "Every site with its kind, nearest gene and condition means"],
    raw: Annotated[Output, "Raw counts of the sites that are not weak"],
    normalised: Annotated[Output, "Normalised counts of every site"],
    normalisation: Annotated[Output, "Background and efficiency of the samples that passed QC"],
) -> None:
    table = read_site_counts(counts)
    design, model = table.design, table.by_site
    conditions = {
        s: c for s, c in read_samples(samples).items() if s in {*counted, *design.samples}
    }

    def per_sample(values: pd.DataFrame) -> pd.DataFrame:
        named = values.set_axis(design.samples, axis=1).reindex(columns=list(conditions))
        return pd.concat([table.sites[PLACE], named], axis=1)

    values = pd.DataFrame(model.counts * table.libraries["signal_per_fragment"].to_numpy(float))
    whole = [
        name
        for name, column in values.items()
        if np.allclose(column, column.round(), rtol=1e-6, atol=1e-3)
    ]
    values[whole] = values[whole].round().astype(np.int64)
    write_table(per_sample(values)[table.sites["kind"] != WEAK], raw)
    write_table(per_sample(pd.DataFrame(model.normalised())), normalised, digits=4)
    described = table.sites.assign(distance=table.sites["distance"].where(lambda d: d >= 0))
    means = table.condition_means(list(dict.fromkeys(conditions.values())))
    write_table(pd.concat([described, means], axis=1), sites, digits=4)
    factors = {
        "sample": design.samples,
        "condition": design.conditions,
        "signal_per_fragment": table.libraries["signal_per_fragment"],
        "background": model.background,
        "efficiency": model.efficiency,
        "spike_in": table.libraries["spike_in"],
    }
    write_table(pd.DataFrame(factors), normalisation)

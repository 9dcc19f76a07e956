#!/usr/bin/env python3
"""Fit the link model to the CRISPR screens of K562 (see docs/methods/targets.md).

The tested elements are linked as a study's sites would be, so the features are the product's own.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from regunits.dynamics.sites import given_sites, start_sites
from regunits.io.genes import read_genes
from regunits.options.enhancers import PromoterZone
from regunits.options.targets import Linking
from regunits.targets import link_model
from regunits.targets.activity import density, relative
from regunits.targets.link_model import ACCESSIBILITY, ACTIVITY, CONTACT
from regunits.targets.linker import Linker
from regunits.targets.promoters import Promoters

SCREENS = "crispr/EPCrisprBenchmark_combined_data.training_K562.GRCh38.tsv.gz"
RE2G_FEATURES = "links/re2g_features.hg38.tsv.gz"  # for the map and the promoters' DNase
GENES = "annotation/hg38.refGene.txt.gz"
SIGNALS = {ACTIVITY: "H3K27ac.RPM.expandedRegion", ACCESSIBILITY: "DHS.RPM"}
ALWAYS = ["distance", "between", "competition", "divergent"]
FEATURES = {ACTIVITY: [ACTIVITY], ACCESSIBILITY: [ACCESSIBILITY, "openness"], CONTACT: [CONTACT]}
DEEP_MAP = 1000  # expected reads per bin: the average map has no counting noise


def tested_pairs(data: Path) -> pd.DataFrame:
    """The screens' table with a column per feature, for the genes that the annotation has."""
    tested = pd.read_csv(data / SCREENS, sep="\t")
    tested = tested.rename(columns={"chromStart": "start", "chromEnd": "end"})
    place = ["chrom", "start", "end"]
    tested["site"] = tested.groupby(place).ngroup()
    elements = tested.groupby("site").first()
    annotation = read_genes(data / GENES)
    regions = elements[place].assign(id="")
    sites = given_sites(regions, start_sites(annotation), PromoterZone.promoter_distance)
    levels = {
        name: relative(density(elements[[column]].to_numpy(), sites), sites)
        for name, column in SIGNALS.items()
    }
    promoters = Promoters.of(annotation, sites, np.full((len(annotation.genes), 1), np.nan))
    everywhere = Linking(link_window=Linking.max_link_distance)
    linker = Linker(sites, levels, promoters, None, {"intercept": 0}, everywhere)
    pairs = linker.in_domains(np.arange(len(sites))).sort_values("distance", kind="stable")
    pairs["measuredGeneSymbol"] = annotation.genes["gene_name"].to_numpy()[pairs["gene"]]
    pairs = pairs.drop_duplicates(key := ["site", "measuredGeneSymbol"])
    tested = tested.merge(pairs[[*key, "start"]].rename(columns={"start": "promoter"}), on=key)

    site, start = tested["site"].to_numpy(), tested["promoter"].to_numpy()
    features = linker.pair_features(site, start)
    features |= {name: values[site] for name, values in linker.site_features.items()}
    features |= {name: values[start] for name, values in linker.start_features.items()}
    features |= {name: values[site, 0] for name, values in linker.level_features.items()}
    return tested.assign(**features | _from_re2g(tested, data))


def _from_re2g(tested: pd.DataFrame, data: Path) -> dict[str, np.ndarray]:
    """That table has zeros for the genes that its authors could not match, which are unknown."""
    table = pd.read_csv(data / RE2G_FEATURES, sep="\t").drop_duplicates("name").set_index("name")
    table = table.query("normalizedDNase_prom > 0").reindex(tested["name"])
    contact, distance = table["3DContactAvgHicTrack2"], np.log(table["distanceToTSS"])
    known = (contact > 0).to_numpy()
    decay = np.polynomial.Polynomial.fit(distance[known], np.log(contact[known]), 3)
    ratio = contact / np.exp(decay(distance))
    counts = np.where(known, [ratio / ratio[known].mean(), np.ones(len(table))], 0) * DEEP_MAP
    return {
        CONTACT: link_model.contact_feature(*counts),
        "openness": link_model.openness_feature(table["normalizedDNase_prom"].to_numpy()),
    }


def combinations() -> Iterator[list[str]]:
    for marks in [ACTIVITY], [ACCESSIBILITY], [ACTIVITY, ACCESSIBILITY]:
        yield from (marks, [*marks, CONTACT])


def fit(pairs: pd.DataFrame, inputs: list[str]) -> tuple[dict[str, float], np.ndarray]:
    """The model, and each pair's probability from a fit without its chromosome."""
    names = ALWAYS + [name for given in inputs for name in FEATURES[given]]
    x, y = pairs[names].to_numpy(float), pairs["Regulated"].to_numpy()
    regression = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    held_out = cross_val_predict(
        regression, x, y, groups=pairs["chrom"], cv=LeaveOneGroupOut(), method="predict_proba"
    )
    values = np.append(regression.fit(x, y).intercept_, regression.coef_).round(3).tolist()
    return dict(zip(["intercept", *names], values, strict=True)), held_out[:, 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of reference data")
    parser.add_argument("--output", type=Path, default=link_model.COEFFICIENTS)
    arguments = parser.parse_args()
    pairs, models = tested_pairs(arguments.data), {}
    true = pairs["Regulated"]
    print(f"{len(pairs):,} pairs, {true.sum()} true. With each chromosome held out:")
    for inputs in combinations():
        models[name := link_model.name_of(inputs)], probability = fit(pairs, inputs)
        classes = pd.cut(probability, [0, 0.02, 0.1, 0.5, 1])
        sums = pairs.assign(p=probability).groupby(classes)[["p", "Regulated"]].sum()
        counts = ", ".join(f"{c}: {p:.0f}/{n}" for c, p, n in sums.itertuples())
        precision = average_precision_score(true, probability)
        print(f"{name}: average precision {precision:.3f}; expected/observed {counts}")
    arguments.output.write_text(json.dumps(models, indent=2) + "\n")


if __name__ == "__main__":
    main()

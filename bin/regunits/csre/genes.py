"""Elements and genes: features, distance to a TSS, proximal genes and their expression."""

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.enrichment.gene_sets import over_representation
from regunits.intervals import covered, nearest, overlaps
from regunits.options.csre import CsreGenes
from regunits.options.enrichment import GeneSets
from regunits.sample_names import condition_of
from regunits.statistics import rank_sum_test

FEATURES = ["promoter", "5'UTR", "3'UTR", "exon", "intron", "intergenic"]
_QUARTILES = ["lower_quartile", "median", "upper_quartile"]


def gene_transcripts(annotation: Annotation) -> pd.DataFrame:
    """The coding transcripts, as in the paper; all of them if the annotation names none."""
    transcripts = annotation.transcripts
    coding = transcripts["cds_start"] < transcripts["cds_end"]
    return transcripts[coding] if coding.any() else transcripts


def eligible_genes(annotation: Annotation, spans: pd.DataFrame) -> pd.DataFrame:
    """The genes that could have been proximal, which are what proximal ones are compared with."""
    transcripts = gene_transcripts(annotation)
    return annotation.genes.iloc[np.unique(transcripts["gene"][covered(transcripts, spans) > 0])]


def _around_tss(transcripts: pd.DataFrame, reach: int) -> pd.DataFrame:
    tss = transcripts["tss"]
    return transcripts.assign(start=(tss - reach).clip(lower=0), end=tss + reach + 1)


def features_of(regions: pd.DataFrame, annotation: Annotation, promoter: int) -> np.ndarray:
    """For each region, the index of the first of `FEATURES` that it overlaps."""
    transcripts = gene_transcripts(annotation)
    exons = annotation.exons.join(
        transcripts[["strand", "cds_start", "cds_end"]], on="transcript", how="inner"
    )
    coding = exons[exons["cds_start"] < exons["cds_end"]]
    left = coding.assign(end=np.minimum(coding["end"], coding["cds_start"]))
    right = coding.assign(start=np.maximum(coding["start"], coding["cds_end"]))
    minus = coding["strand"] == "-"
    five, three = pd.concat([left[~minus], right[minus]]), pd.concat([right[~minus], left[minus]])
    parts = [_around_tss(transcripts, promoter), five, three, exons, transcripts]
    touched = [covered(regions, part[part["start"] < part["end"]]) > 0 for part in parts]
    return np.argmax([*touched, np.ones(len(regions), bool)], axis=0)


def context(
    elements: pd.DataFrame, random: pd.DataFrame, annotation: Annotation, promoter: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each state's features, and its intergenic elements' distances to a TSS, beside `random`'s.

    Only random regions that are intergenic too are compared, as others are bound to be closer.
    """
    regions = pd.concat([elements, random], ignore_index=True)
    feature = features_of(regions, annotation, promoter)
    intergenic = feature == FEATURES.index("intergenic")
    distance = np.full(len(regions), -1)
    distance[intergenic] = nearest(
        regions[intergenic], _around_tss(gene_transcripts(annotation), 0)
    )[1]

    features, distances = [], []
    for name, real in elements.groupby("name", observed=True).indices.items():
        moved = real + len(elements)
        counts, expected = (np.bincount(feature[r], minlength=len(FEATURES)) for r in (real, moved))
        for label, n, chance in zip(FEATURES, counts, expected, strict=True):
            fold = n / chance if chance else np.nan
            features.append((name, label, n, n / len(real), chance / len(real), fold))
        ours, theirs = (distance[rows][distance[rows] >= 0] for rows in (real, moved))
        if len(ours):
            distances.append((name, *_compare(ours, theirs)))
    return (
        pd.DataFrame(
            features, columns=["name", "feature", "elements", "share", "random_share", "fold"]
        ),
        pd.DataFrame(distances, columns=["name", *_comparison_columns("elements", "random")]),
    )


def proximal_genes(
    elements: pd.DataFrame, annotation: Annotation, options: CsreGenes
) -> pd.DataFrame:
    """`name gene`: one element of that state covers enough of a transcript and its promoter."""
    transcripts = gene_transcripts(annotation)
    promoters = _around_tss(transcripts, options.csre_promoter)
    reach = transcripts.assign(
        start=np.minimum(transcripts["start"], promoters["start"]),
        end=np.maximum(transcripts["end"], promoters["end"]),
    )
    long = elements[elements["end"] - elements["start"] >= options.csre_proximal]
    i, j = overlaps(long, reach)
    a, b = long.iloc[i].reset_index(drop=True), reach.iloc[j].reset_index(drop=True)
    shared = np.minimum(a["end"], b["end"]) - np.maximum(a["start"], b["start"])
    pairs = pd.DataFrame({"name": a["name"], "gene": b["gene"]})[shared >= options.csre_proximal]
    return pairs.drop_duplicates().sort_values(["name", "gene"], ignore_index=True)


def enriched_sets(
    proximal: dict[str, set[str]], eligible: pd.DataFrame, sets: pd.DataFrame, options: GeneSets
) -> pd.DataFrame:
    """A long gene is likelier to hold an element, so the test is told each one's length."""
    genes = eligible.assign(sites=eligible["end"] - eligible["start"])
    return over_representation(proximal, eligible["gene_name"], sets, options, genes)


def specificity_scores(expression: pd.DataFrame, conditions: dict[str, str]) -> pd.DataFrame:
    """Genes × cell types: z-scores of mean expression. Genes that do not vary have none.

    A column is a sample of `conditions`, or is named after a cell type.
    """
    cell_types = set(conditions.values())
    owner = {
        name: conditions.get(name) or condition_of(name, cell_types) for name in expression.columns
    }
    means = expression.T.groupby(owner).mean().T
    spread = means.std(axis=1)
    return means.sub(means.mean(axis=1), axis=0).div(spread, axis=0)[spread > 1e-9]


def expression_specificity(
    proximal: dict[str, set[str]], owners: dict[str, list[str]], scores: pd.DataFrame
) -> pd.DataFrame:
    """Each state's proximal genes against those proximal to no state of that cell type."""
    rows = []
    for name, genes in proximal.items():
        for cell_type in (cell_type for cell_type in owners[name] if cell_type in scores):
            taken = set().union(*(proximal[n] for n in proximal if cell_type in owners[n]))
            z = scores[cell_type].dropna()
            ours, others = z[z.index.isin(genes)], z[~z.index.isin(taken)]
            if len(ours):
                rows.append((name, cell_type, *_compare(ours.to_numpy(), others.to_numpy())))
    return pd.DataFrame(rows, columns=["name", "cell_type", *_comparison_columns("genes", "other")])


def _comparison_columns(count: str, rest: str) -> list[str]:
    return [count, *_QUARTILES, *(f"{rest}_{name}" for name in (count, *_QUARTILES)), "p_value"]


def _compare(ours: np.ndarray, theirs: np.ndarray) -> tuple[float, ...]:
    """Size and quartiles of both samples, then the two-sided Wilcoxon rank-sum p-value."""

    def summary(values: np.ndarray) -> tuple[float, ...]:
        return len(values), *np.quantile(values if len(values) else [np.nan], [0.25, 0.5, 0.75])

    return *summary(ours), *summary(theirs), rank_sum_test(ours, theirs)

"""What the columns of the page's tables mean, in plain words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from regunits.report.figures import Card


@dataclass(frozen=True)
class Term:
    """A column without a `label` is exported but not shown. A cell links to the card it `opens`.

    The first click on a heading puts the `best` values first.
    """

    label: str
    meaning: str = ""
    best: Literal["high", "low"] = "high"
    opens: Card = ""
    form: Literal["", "bases", "share", "list"] = ""


_CHANGE = (
    "1 is twice as much in the comparison's first-named condition, −1 is half as much. Any "
    "background is taken off, so it can exceed the ratio of the means."
)
_SITE = Term("site", "Its id in every table of this run.", opens="site")

TERMS = {
    **dict.fromkeys(["start", "end", "gene_id", "tss", "summit"], Term("")),
    "chrom": Term("place", "Counted from 1, as genome browsers do.", opens="place"),
    "id": _SITE,
    "enhancer_id": _SITE,
    "gene_name": Term("gene", opens="gene"),
    "genes": Term("genes", opens="gene", form="list"),
    "sample": Term("sample"),
    "condition": Term("condition"),
    "mark": Term("mark"),
    "rank": Term("rank", "1 is the strongest.", "low"),
    "distance": Term("distance", "To the gene's start site.", "low", form="bases"),
    "comparison": Term("comparison", "B_vs_A asks what B has gained or lost against A."),
    "log2_fold_change": Term("log2 change", _CHANGE),
    "gene_log2_fold_change": Term("gene's log2 change", "That of the gene's expression."),
    "p_value": Term("p", "How often chance alone would give such a result.", "low"),
    "q_value": Term(
        "q", "The share of false calls to expect among rows with this q or less.", "low"
    ),
    "fold": Term("fold", "How many times more is found than chance would give."),
    # Sites
    "kind": Term(
        "kind",
        "enhancer; weak, which has signal but no called peak; promoter; or site, where enhancers "
        "and promoters cannot be told apart.",
    ),
    "cluster": Term("cluster", "The conditions in which the site is most active."),
    "dynamic": Term("dynamic", "It switches on or off, and does not only change by degree."),
    # Links
    "probability": Term("probability", "The chance that silencing the site lowers the gene."),
    "score": Term("score", "That probability from activity and distance, before expression."),
    "correlation": Term("r", "The correlation of the site's activity with the gene's expression."),
    "evidence": Term(
        "evidence",
        "What the link rests on: the score alone, or the direction or correlation of expression. "
        "It lies in a domain (tad) or a window around the site; hic and loop are measured "
        "contacts; promoter means that the site holds the gene's start.",
    ),
    "variant": Term("variant"),
    # Quality
    "verdict": Term("verdict", "Whether the library is enriched and looks like its mark."),
    "fragments": Term("fragments", "Those that passed the filters."),
    "enriched_share": Term("enriched", "The share of the signal in enriched places.", form="share"),
    "replicate_correlation": Term("r with replicates", "The mean correlation with its replicates."),
    "efficiency": Term("efficiency", "Signal per unit of activity. Counts are divided by it."),
    "background": Term("background", "Fragments per 100 bp where nothing is enriched."),
    "spike_in": Term("spike-in", "The library's spike-in reads."),
    # Cell type-specific elements
    "cell_types": Term("cell types", "The conditions that alone have the marks there."),
    "cell_type": Term("cell type"),
    "marks": Term("marks"),
    "elements": Term("elements", "Stretches of the genome in that state."),
    "median_length": Term("median length", form="bases"),
    "posterior": Term("certainty", "The model's mean probability of that state there."),
    "observed": Term("observed", "Overlap with the specific peaks."),
    "expected": Term("expected", "The same for shuffled elements."),
    # Super-enhancers
    "state": Term("state", "A cell state: a set of super-enhancers that rise and fall together."),
    "enhancers": Term("enhancers", "How many were stitched into the locus."),
    "strongest_in": Term("strongest in", "The condition with the most signal."),
    "is_super": Term("super", "Whether the locus is a super-enhancer."),
    "log2_fold": Term("log2 lead", "How far the locus is stronger here than in any other state."),
    # Gene sets
    "group": Term("group", "The cluster or state that was tested."),
    "overlap": Term("found", "The group's genes that are in the set."),
    "set_size": Term("set size", "The set's genes that could have been found."),
}
NEAREST_GENE = Term(
    "nearest gene", "The one whose start is nearest. It need not be the target.", opens="gene"
)


LOCUS_TERMS = {"gene_name": Term("gene", "The gene that the locus was assigned to.", opens="gene")}


def mean_terms(columns: dict[str, str]) -> dict[str, Term]:
    """For the columns of each condition's mean, which `columns` names by condition."""
    meaning = "The condition's mean signal, normalised."
    return {column: Term(condition, meaning) for condition, column in columns.items()}


def prefixed_means(conditions: Iterable[str]) -> dict[str, Term]:
    return mean_terms({name: f"mean_{name}" for name in conditions})

"""Over-representation of gene sets in groups of genes (Ramisch 2019, §5.13)."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from os import PathLike

import numpy as np
import pandas as pd

from regunits.enrichment.target_genes import locus_p_values
from regunits.errors import InputError, a_few
from regunits.options.enrichment import GeneSets
from regunits.statistics import benjamini_hochberg, hypergeometric_tail

COLUMNS = [
    *("group", "id", "name", "fold", "p_value", "q_value"),
    *("overlap", "group_size", "set_size", "background_size", "genes"),
]
MIN_MATCH = 0.2  # of the genes, below which sets are of another species; chosen by judgement
_VERSION = re.compile(r"^(ENS[A-Z]*\d+)\.\d+$")


def _key(gene: str) -> str:
    """What spellings of a gene share: case and the version of an Ensembl id do not count."""
    return _VERSION.sub(r"\1", gene.upper())


def _members(sets: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """For each gene of each set, the set's row and an index into the distinct spellings."""
    codes, spellings = pd.factorize(np.array(list(chain.from_iterable(sets["genes"])), object))
    return np.repeat(np.arange(len(sets)), sets["genes"].map(len)), codes, list(spellings)


def in_symbols(sets: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """The sets, with each member that is a `gene_id` of `genes` replaced by its `gene_name`."""
    symbols = dict(zip(map(_key, genes["gene_id"]), genes["gene_name"], strict=True))
    symbols |= {_key(name): name for name in genes["gene_name"]}
    ours = {gene: symbols.get(_key(gene), gene) for gene in set(chain(*sets["genes"]))}
    return sets.assign(genes=[[ours[gene] for gene in listed] for listed in sets["genes"]])


def check_match(sets: pd.DataFrame, genes: pd.DataFrame, source: str | PathLike[str]) -> str:
    """A line for the log on how well the sets match the annotation's `genes`; stops if badly.

    Either may be the smaller: an annotation of one chromosome, or a handful of sets.
    """
    theirs = list(dict.fromkeys(chain(*in_symbols(sets, genes)["genes"])))
    ours = set(genes["gene_name"])
    found = len(ours.intersection(theirs))
    if found < MIN_MATCH * min(len(theirs), len(ours)):
        raise InputError(
            f"only {found:,} of its {len(theirs):,} genes are in the annotation. It has "
            f"{a_few(gene for gene in theirs if gene not in ours)} where the annotation has "
            f"{a_few(genes['gene_name'])}. Use gene sets of this species, by symbol or gene id.",
            source,
        )
    return f"{found:,} of the gene sets' {len(theirs):,} genes are in the annotation."


def over_representation(
    groups: Mapping[str, Collection[str]],
    universe: Iterable[str],
    sets: pd.DataFrame,
    options: GeneSets,
    genes: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Fisher's exact test of each group against the rest of `universe`, best sets first.

    `sets` is from `read_gmt`, perhaps through `in_symbols`. A set's size is that within the
    universe. The q-value is over all of a group's tests, but only sets that share a gene with the
    group get a row.

    With `genes`, as `locus_p_values` takes them, a set gets the larger p-value of the two tests,
    and the q-value is over the tests of all groups.
    """
    if not groups:
        return pd.DataFrame(columns=COLUMNS)
    spelled = {_key(gene): gene for gene in sorted(universe)}
    background = pd.Index(sorted(spelled), dtype=object)
    pairs = _pairs(sets, background)
    size = pairs.groupby("set")["gene"].transform("size")
    pairs = pairs[size.between(options.min_set_size, options.max_set_size)]
    symbols = np.array([spelled[key] for key in background], object)
    keys = [[_key(gene) for gene in group] for group in groups.values()]
    tables = [
        _test(background.isin(own), pairs, symbols, sets).assign(group=name, order=order)
        for order, (name, own) in enumerate(zip(groups, keys, strict=True))
    ]
    table = pd.concat(tables, ignore_index=True)
    if genes is not None and len(table):
        genes = genes.set_index(genes["gene_name"].map(_key).to_numpy())
        genes = genes[~genes.index.duplicated()]
        chosen = np.array([genes.index.isin(own) for own in keys])
        by_locus = locus_p_values(chosen, genes, _pairs(sets, genes.index), len(sets))
        table["p_value"] = np.maximum(table["p_value"], by_locus[table["order"], table["set"]])
        table["q_value"] = benjamini_hochberg(table["p_value"])
    table = table[table["overlap"] > 0].sort_values(["order", "p_value", "id"], ignore_index=True)
    return table[COLUMNS]


def _pairs(sets: pd.DataFrame, keys: pd.Index) -> pd.DataFrame:
    """`set gene`, sorted: the rows of each set and of each of its members among `keys`."""
    owner, codes, spellings = _members(sets)
    gene = keys.get_indexer(pd.Index([_key(gene) for gene in spellings], dtype=object))[codes]
    pairs = pd.DataFrame({"set": owner, "gene": gene})[gene >= 0].drop_duplicates()
    return pairs.sort_values(["set", "gene"])


def _test(
    chosen: np.ndarray, pairs: pd.DataFrame, symbols: np.ndarray, sets: pd.DataFrame
) -> pd.DataFrame:
    """`chosen` marks the group's genes in the background; `pairs` are sorted by set."""
    gene = pairs["gene"].to_numpy()
    tested, owner, sizes = np.unique(pairs["set"], return_inverse=True, return_counts=True)
    overlap = np.bincount(owner[chosen[gene]], minlength=len(tested))
    drawn, shared = int(chosen.sum()), symbols[gene[chosen[gene]]].tolist()
    p_values = hypergeometric_tail(overlap, sizes, drawn, len(chosen))
    return (
        sets[["id", "name"]]
        .iloc[tested]
        .assign(
            set=tested,
            fold=overlap * len(chosen) / (sizes * max(drawn, 1)),
            p_value=p_values,
            q_value=benjamini_hochberg(p_values),
            overlap=overlap,
            group_size=drawn,
            set_size=sizes,
            background_size=len(chosen),
            genes=[
                ",".join(shared[e - n : e]) for e, n in zip(overlap.cumsum(), overlap, strict=True)
            ],
        )
    )

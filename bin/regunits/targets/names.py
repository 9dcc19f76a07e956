"""Which genes a table's rows stand for."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.errors import InputError, a_few
from regunits.genome import plain_name
from regunits.intervals import nearest
from regunits.sample_names import as_r_spells

# An accession, bare or with a version, `_PAR_Y`, `gene:` or a symbol attached.
_ACCESSION = re.compile(r"(?<![A-Za-z])(ENS[A-Z]*\d{6,}|[NX][MR]_\d+)")
_VERSION = re.compile(r"\.\d+$")
_SEPARATOR = re.compile(r"[|:;,()\s]+|__")
_JOINED_ID = re.compile(r"^[A-Za-z]+\d{7,}(\.\d+)?[_-]|[_-][A-Za-z]+\d{7,}(\.\d+)?$")
_CAGE_PEAK = re.compile(
    r"^(?P<chrom>.+):(?P<start>\d{1,12})\.\.(?P<end>\d{1,12}),(?P<strand>[+-])$"
)
_PEAK_REACH = 500  # bases from a start site, as in FANTOM5


def match_genes(names: Iterable[str], genes: pd.DataFrame) -> np.ndarray:
    """The row of `genes` for each name, or -1.

    By id, symbol, accession, NCBI GeneID, as R respells a symbol, or by a part of a joined name.
    """
    names = list(names)
    ids, symbols = genes["gene_id"].tolist(), genes["gene_name"].tolist()
    ncbi_ids = list(genes.get("ncbi_id", [""] * len(ids)))
    # Where genes share a key, the one with the plainest id wins: chrX's, not its _PAR_Y copy.
    order = sorted(range(len(ids)), key=lambda row: (len(ids[row]), row), reverse=True)
    true_ids = [_VERSION.sub("", id) * (id != s) for id, s in zip(ids, symbols, strict=True)]
    rules: list[tuple[list[str], Callable[[str], str], Callable[[str], list[str]] | None]] = [
        (ids, str, None),
        (symbols, str, None),
        (ids, _accession, None),
        (ncbi_ids, str, None),
        (symbols, as_r_spells, None),
        (true_ids, str, _possible_ids),
        (ncbi_ids, str, _SEPARATOR.split),
        (symbols, str, _possible_symbols),
    ]
    rows = np.full(len(names), -1)
    for known, key, parts in rules:
        if not len(pending := np.flatnonzero(rows < 0)):
            break
        row_of = {key(known[row]): row for row in order if known[row]}
        keys = (parts(names[i]) if parts else [key(names[i])] for i in pending)
        rows[pending] = [next((row_of[k] for k in tried if k in row_of), -1) for tried in keys]
    return rows


def _possible_ids(name: str) -> list[str]:
    """`FBgn0031208` of `FBgn0031208_CG11023` or of `CG11023|FBgn0031208.2`."""
    cuts = [found.start() for found in re.finditer("[_-]", name[:100])]
    parts = [*_SEPARATOR.split(name), *(name[:i] for i in cuts), *(name[i + 1 :] for i in cuts)]
    return [_VERSION.sub("", part) for part in parts if not part.isdecimal()]


def _possible_symbols(name: str) -> list[str]:
    """Symbols hold dashes and underscores, which part them only from a long id: not in A1BG-AS1."""
    return [*_SEPARATOR.split(name), _JOINED_ID.sub("", name)]


def _accession(name: str) -> str:
    found = _ACCESSION.search(name)
    return found[0] if found else name.removeprefix("gene:").removeprefix("gene-")


def match_peaks(names: pd.Series, transcripts: pd.DataFrame) -> np.ndarray:
    """For each CAGE peak such as `chr1:100..120,+`, the gene that starts there, or -1."""
    place = names.str.extract(_CAGE_PEAK).dropna()
    peaks = place.assign(chrom=place["chrom"].map(plain_name) + place["strand"])
    sites = pd.DataFrame({"chrom": transcripts["chrom"].map(plain_name) + transcripts["strand"]})
    sites = sites.assign(start=transcripts["tss"], end=transcripts["tss"] + 1)
    site, gap = nearest(peaks.astype({"start": np.int64, "end": np.int64}), sites)
    genes = np.where((site >= 0) & (gap <= _PEAK_REACH), transcripts["gene"].to_numpy()[site], -1)
    return pd.Series(genes, peaks.index).reindex(names.index, fill_value=-1).to_numpy()


def identify_genes(text: pd.DataFrame, annotation: Annotation, min_share: float) -> np.ndarray:
    """`match_genes` on whichever text column fits best; too few matches are an error.

    Either side may be a part of the other, so the share is that of the smaller one.
    """
    genes, best = annotation.genes, np.full(len(text), -1)
    chosen = text.iloc[:, 0]
    if _CAGE_PEAK.match(text.iloc[0, 0]):
        best = match_peaks(text.iloc[:, 0], annotation.transcripts)
        if np.mean(best >= 0) >= min_share / 2:  # half of all peaks lie away from known starts
            return best
    for _, names in text.items():
        rows = match_genes(names, genes)
        # An earlier column keeps its place against a near tie: ids are surer than symbols.
        if _distinct(rows) > 1.05 * _distinct(best):
            best, chosen = rows, names
        if _distinct(best) > 0.95 * min(len(text), len(genes)):
            break
    if _distinct(best) < max(min_share * min(len(text), len(genes)), 1):
        numbers = chosen.str.isdecimal().all()
        hint = " NCBI GeneIDs need NCBI's annotation, or a column of symbols." if numbers else ""
        raise InputError(
            f"only {(best >= 0).sum():,} of its {len(text):,} genes are in --gtf. It has "
            f"{a_few(chosen[best < 0])}; --gtf has the ids {a_few(genes['gene_id'], 2)} "
            f"and the symbols {a_few(genes['gene_name'], 2)}. Give the annotation that the table "
            f"was made with, or lower --min_gene_match.{hint}"
        )
    return best


def _distinct(rows: np.ndarray) -> int:
    return len(np.unique(rows[rows >= 0]))

"""Gene annotation: GTF, GFF3, refGene/genePred or BED, told apart by content."""

import re
import zipfile
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from pathlib import Path

from regunits.annotation import Annotation
from regunits.errors import InputError
from regunits.io.genes.gff3 import read_gff3
from regunits.io.genes.gtf import read_gtf
from regunits.io.genes.stored import load_genes, save_genes
from regunits.io.genes.ucsc import read_bed_genes, read_gene_pred
from regunits.io.text import text_lines
from regunits.io.workbook import is_workbook

__all__ = ["read_genes", "read_genes_once", "save_genes"]

_FIRST_LINES = 1000
_FEATURE = re.compile(r'(?:[^\t]*\t){3}(?:"?\d[^\t]*\t){2}[^\t]*\t"?[-+.?]"?\t"?[.012]"?\t(.*)')
_GFF3_ATTRIBUTE = re.compile(r'[\s"]*[^\s=;"]+=')
_GENE_PRED = re.compile(r'([^\t]*\t){2,3}"?[-+.]"?(\t"?\d[^\t]*){5}\t')
_WITHOUT_TABS = {
    "GTF or GFF3": re.compile(r'[ ,;"](exon|gene)([ ,;"]+\d+){2}[ ,;"]+\.'),
    "genePred": re.compile(r'^([^\t ,;]+[ ,;]){2,3}"?[-+]([ ,;"]+\d+){6}'),
}


def read_genes(path: Path) -> Annotation:
    """The genes of a user's file, plain or compressed, or of one that `save_genes` wrote."""
    if zipfile.is_zipfile(path) and not is_workbook(path):
        return load_genes(path)
    return _reader_for(path)(path)


def read_genes_once(path: Path) -> Annotation:
    """`read_genes`, remembered: the checks and the step that share a process share the work."""
    return _remembered(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _remembered(path: Path, modified: int) -> Annotation:
    """`modified` only keys the cache, so that an edited file is read again."""
    return read_genes(path)


def _reader_for(path: Path) -> Callable[[Path], Annotation]:
    lines = list(islice((line for line in text_lines(path) if line[0] != "#"), _FIRST_LINES))
    attributes = [found[1] for line in lines if (found := _FEATURE.match(line))]
    if attributes:
        return read_gff3 if any(map(_GFF3_ATTRIBUTE.match, attributes)) else read_gtf
    if any(map(_GENE_PRED.match, lines)):
        return read_gene_pred
    for kind, pattern in _WITHOUT_TABS.items():
        if any(map(pattern.search, lines)):
            raise InputError(f"this looks like {kind}, but tabs do not separate its columns.", path)
    if any(re.search(r"\d\W+\d", line) for line in lines):
        return read_bed_genes
    raise InputError("no genes found. Give a GTF, GFF3, refGene/genePred or BED file.", path)

"""GFF3: a row names its parent, so that exons lead to transcripts and those to genes."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from regunits.annotation import SPAN, Annotation
from regunits.io.genes.features import PART_KINDS, features
from regunits.io.genes.models import Models, Naming, ncbi_id
from regunits.io.text import text_lines

_MODEL = re.compile(r"(gene|gene_segment|RNA|transcript|CDS)$")
_TRANSCRIPT = ("RNA", "transcript")
_LEAF = re.compile(r"UTR|codon|intron|match")
_PARENT = re.compile(r"Parent=(?<![^\s;]Parent=)([^;\n]*)")
_CHROMOSOME = re.compile(r";Name=([^;]+).*;genome=(chromosome|mitochondrion|chloroplast)")
_TOLD = re.compile(
    r";\s*(ID|Parent|Derives_from|Name|gene|geneID|gene_(?:id|name|type|biotype)|biotype|symbol"
    r"|locus|sequence_name)=([^;\n]*)"
)

Key = tuple[str, str]  # a sequence and an ID
Records = dict[Key, dict[str, str]]  # attributes, and the row's `source`, `type` and `ncbi_id`


def read_gff3(path: Path) -> Annotation:
    models = Models(path)
    records: Records = {}
    numbers: dict[Key, tuple[int, str]] = {}  # each model's number and strand
    parents: set[tuple[str, str | None]] = set()  # whatever another row belongs to
    synonyms = {}
    for chrom, source, type_, start, end, strand, attributes in features(text_lines(path), path):
        kind = SPAN
        owners: list[str] = []
        if type_ in PART_KINDS and (found := _PARENT.search(attributes)):
            kind, owners = PART_KINDS[type_], found[1].strip().split(",")
            parents.add((chrom, owners[0]))
        elif type_ == "region" and (found := _CHROMOSOME.search(attributes)):
            synonyms[chrom] = found[1]
        elif not _LEAF.search(type_):
            told = {key: value.strip() for key, value in _TOLD.findall(";" + attributes)}
            if id := told.get("ID") or told.get("Name"):
                told |= {"source": source, "type": type_, "ncbi_id": ncbi_id(attributes)}
                records[chrom, id] = told
                parents.add((chrom, told.get("Parent")))
                owners = [id] if _MODEL.search(type_) else []
        for owner in owners:
            model, _ = numbers.setdefault((chrom, owner), (len(numbers), strand))
            models.parts.extend((model, kind, start, end))
    genes = {key: told for key, told in records.items() if _is_gene(told) and key in parents}
    curators = {(chrom, told["source"]) for (chrom, _), told in genes.items()}
    curated = {chrom for chrom, _ in curators}
    with_transcripts = {(chrom, told.get("Parent")) for (chrom, _), told in records.items()}
    dropped = []
    for (chrom, id), (model, strand) in numbers.items():
        root = _root(records, chrom, id)
        told = records.get((chrom, root), {})
        is_gene = id == root and (chrom, id) in with_transcripts
        models.add(_naming(root, told), chrom, strand, is_gene)
        is_other = chrom in curated and told and (chrom, told["source"]) not in curators
        if _is_product(records, chrom, id) or (is_other and _is_evidence(told, strand)):
            dropped.append(model)
    return replace(models.annotation(without=dropped), synonyms=synonyms)


def _is_gene(told: dict[str, str]) -> bool:
    return told.get("type", "").endswith("gene")


def _is_product(records: Records, chrom: str, id: str) -> bool:
    """A protein or a mature miRNA is made from a transcript, and so is none itself."""
    told = records.get((chrom, id), {})
    origin = records.get((chrom, told.get("Derives_from") or told.get("Parent", "")), {})
    if told.get("type") in ("protein", "polypeptide"):
        return True
    return not _is_gene(told) and origin.get("type", "").endswith(_TRANSCRIPT)


def _is_evidence(told: dict[str, str], strand: str) -> bool:
    """Beside its genes, WormBase lists other programs' predictions and genetic map positions."""
    if _is_gene(told):
        return strand not in ("+", "-")
    return not told.keys() & {"gene_id", "geneID", "gene_name", "gene"}


def _root(records: Records, chrom: str, id: str) -> str:
    """The top of a feature's family: its gene, though not the operon that holds the gene."""
    seen = set()
    while id not in seen and (parent := records.get((chrom, id), {}).get("Parent")):
        parent = parent.split(",")[0]
        above = records.get((chrom, parent))
        if above and _is_gene(records[chrom, id]) and not _is_gene(above):
            break
        seen.add(id)
        id = parent
    return id


def _naming(id: str, told: dict[str, str]) -> Naming:
    """As the GTF of the same source names the gene."""

    def first(*keys: str) -> str:
        return unquote(next(filter(None, map(told.get, keys)), ""))

    stated = first("gene_id", "geneID")
    name = first("gene_name", "gene", "symbol")
    if _is_gene(told):
        name = name or first("locus", "sequence_name", "Name")  # the first two are WormBase's
    elif not stated:  # else this is a transcript that names its gene, as gffread writes it
        name = name or first("Name")
    gene_id = stated or unquote(re.sub("^(gene[:-]|Gene:)", "", id))
    return Naming(gene_id, name, first("gene_type", "gene_biotype", "biotype"), first("ncbi_id"))

"""Genes, their transcripts and their exons, whichever kind of file they came from."""

from dataclasses import dataclass, field, replace
from os import PathLike

import numpy as np
import pandas as pd

from regunits.genome import Genome, natural_key
from regunits.intervals import cluster

# What a stretch of a gene model is: an exon, coding sequence, or the model's whole extent.
EXON, CDS, SPAN = range(3)
MODEL_COLUMNS = ["gene_id", "gene_name", "biotype", "ncbi_id", "chrom", "strand", "is_gene"]
PART_COLUMNS = ["model", "kind", "start", "end"]
# Transcripts that share only a symbol are copies of a gene if they lie further apart than this.
# Chosen by judgement.
MAX_GAP_IN_GENE = 50_000
_STRANDS = len("+-.")
_NONE = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Annotation:
    """Three tables in genome order. The columns `gene` and `transcript` are row numbers.

    genes        gene_id gene_name chrom start end strand tss biotype ncbi_id
    transcripts  gene chrom start end strand tss cds_start cds_end
    exons        gene transcript chrom start end

    `gene_id` is unique, and stands in for a missing `gene_name`. `strand` is +, - or ".". `tss` is
    the first transcribed base. Every gene has a transcript, and every transcript an exon. Without
    coding sequence, `cds_start` and `cds_end` both equal `end`. `synonyms` are second names that
    the file gives its sequences, as NCBI's GFF3 says that NC_000001.11 is chromosome 1.
    """

    genes: pd.DataFrame
    transcripts: pd.DataFrame
    exons: pd.DataFrame
    synonyms: dict[str, str] = field(default_factory=dict)

    @classmethod
    def assemble(cls, models: pd.DataFrame, parts: pd.DataFrame) -> "Annotation":
        """From a file's gene models (`MODEL_COLUMNS`) and their stretches (`PART_COLUMNS`).

        A model is a transcript or, with `is_gene`, the file's own record of a whole gene.
        """
        transcripts = _with_extents(models, parts)
        transcripts = transcripts.assign(gene=_loci(transcripts))
        genes_named = _names(transcripts)
        # A gene's own record stands in for a transcript only where it has none.
        alone = transcripts.groupby("gene")["is_gene"].transform("all")
        transcripts = transcripts[alone | ~transcripts["is_gene"]]
        genes = _genes(transcripts, genes_named)
        transcripts = transcripts.assign(gene=genes.index.get_indexer(transcripts["gene"]))
        transcripts = transcripts.sort_values(["gene", "start", "end", "cds_start", "cds_end"])
        columns = ["gene", "chrom", "start", "end", "strand", "tss", "cds_start", "cds_end"]
        return cls(
            genes.reset_index(drop=True),
            _with_tss(transcripts)[columns].reset_index(drop=True),
            _exons(transcripts, parts),
        )

    def start_sites(self) -> pd.DataFrame:
        """Each gene's distinct start sites, as intervals of one base.

        The columns are `gene chrom start end strand tss`. `genes` has only the outermost site.
        """
        sites = self.transcripts.drop_duplicates(["gene", "tss"])
        sites = sites.sort_values(["gene", "tss"], ignore_index=True)
        sites = sites.assign(start=sites["tss"], end=sites["tss"] + 1)
        return sites[["gene", "chrom", "start", "end", "strand", "tss"]]

    def spellings(
        self, genome: Genome, source: str | PathLike[str] | None = None
    ) -> dict[str, str]:
        """The genome's name for each of our sequences that it holds. See `Genome.spellings`."""
        genes = self.genes["chrom"].value_counts(sort=False).to_dict()
        direct = genome.spellings(genes)
        tried = {name: name if name in direct else self.synonyms.get(name, name) for name in genes}
        found = genome.spellings({tried[name]: n for name, n in genes.items()}, source)
        return {name: found[other] for name, other in tried.items() if other in found}

    def on(self, genome: Genome, source: str | PathLike[str] | None = None) -> "Annotation":
        """The genes on the genome's sequences, in its spelling. An empty genome keeps all."""
        if not genome.names:
            return self
        spellings = self.spellings(genome, source)
        genes, transcripts, exons = (
            table.assign(chrom=table["chrom"].map(spellings).astype(str))[
                table["chrom"].isin(list(spellings))
            ]
            for table in (self.genes, self.transcripts, self.exons)
        )
        exons["transcript"] = transcripts.index.get_indexer(exons["transcript"])
        for table in (transcripts, exons):
            table["gene"] = genes.index.get_indexer(table["gene"])
        return replace(
            self,
            genes=genes.reset_index(drop=True),
            transcripts=transcripts.reset_index(drop=True),
            exons=exons.reset_index(drop=True),
        )


def _with_tss(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(tss=np.where(table["strand"] == "-", table["end"] - 1, table["start"]))


def _least(values: np.ndarray, model: np.ndarray, models: int) -> np.ndarray:
    """Each model's least value, or `_NONE`. Models are numbered, which spares pandas' grouping."""
    least = np.full(models, _NONE)
    np.minimum.at(least, model, values)
    return least


def _with_extents(models: pd.DataFrame, parts: pd.DataFrame) -> pd.DataFrame:
    """Models without parts are left out."""
    model, kind, start, end = (parts[column].to_numpy() for column in PART_COLUMNS)

    def extents(rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        owners = model[rows]
        return _least(start[rows], owners, len(models)), -_least(-end[rows], owners, len(models))

    (first, last), (cds_first, cds_last) = extents(slice(None)), extents(kind == CDS)
    is_coding = cds_first < _NONE
    return models.assign(
        start=first,
        end=last,
        cds_start=np.where(is_coding, cds_first, last),
        cds_end=np.where(is_coding, cds_last, last),
    )[first < _NONE]


def _loci(models: pd.DataFrame) -> np.ndarray:
    """A label per gene: models of one id on one strand that lie together.

    A gene's own record spans its transcripts, and so holds them together however far apart. So
    does an id that is given beside a symbol, and therefore is not one.
    """
    same_id = models.groupby(["gene_id", "chrom"], sort=False)
    has_record = same_id["is_gene"].transform("any")
    name, id, strand = (models[c].to_numpy(object) for c in ("gene_name", "gene_id", "strand"))
    has_symbol = (name != "") & (name != id)
    strands = np.where(has_record, 0, pd.factorize(strand)[0])
    spans = {
        "chrom": same_id.ngroup() * _STRANDS + strands,
        "start": models["start"].mask(has_symbol & ~has_record, 0),
        "end": models["end"],
    }
    return cluster(pd.DataFrame(spans), MAX_GAP_IN_GENE)


def _names(models: pd.DataFrame) -> pd.DataFrame:
    """Each gene's name, biotype and GeneID: from its own record, else from any transcript."""
    ranked = models.sort_values("is_gene", ascending=False, kind="stable")
    told = ranked[["gene_name", "biotype", "ncbi_id"]]
    return told.mask(told.to_numpy(object) == "").groupby(ranked["gene"]).first()


def _genes(transcripts: pd.DataFrame, names: pd.DataFrame) -> pd.DataFrame:
    genes = transcripts.groupby("gene").agg(
        gene_id=("gene_id", "first"),
        chrom=("chrom", "first"),
        start=("start", "min"),
        end=("end", "max"),
        strand=("strand", "first"),
        transcripts=("end", "size"),
    )
    genes["gene_name"] = names["gene_name"].fillna(genes["gene_id"]).astype(str)
    genes[["biotype", "ncbi_id"]] = names[["biotype", "ncbi_id"]].fillna("").astype(str)
    sequences = pd.Index(sorted(genes["chrom"].unique(), key=natural_key))
    genes["sequence"] = sequences.get_indexer(genes["chrom"])
    genes = genes.sort_values(["sequence", "start", "end", "gene_id", "strand"])
    genes["gene_id"] = _unique_ids(genes)
    columns = ["gene_id", "gene_name", "chrom", "start", "end", "strand", "tss", "biotype"]
    return _with_tss(genes)[[*columns, "ncbi_id"]]


def _unique_ids(genes: pd.DataFrame) -> pd.Series:
    """Of the loci that share an id, the main one keeps it; the rest get `_2`, `_3` and so on.

    The main one is on the sequence with most genes: chrX, not chrY; chr6, not an alt haplotype.
    """
    crowd = genes.groupby("sequence")["end"].transform("size")
    ids = genes["gene_id"].iloc[np.lexsort((-genes["transcripts"], -crowd))]
    while not ids.is_unique:
        copy = ids.groupby(ids).cumcount()
        ids = ids.mask(copy > 0, ids + "_" + (copy + 1).astype(str))
    return ids


def _exons(transcripts: pd.DataFrame, parts: pd.DataFrame) -> pd.DataFrame:
    """A transcript without exons takes its coding stretches, or failing those its extent."""
    model, kind, start, end = (parts[column].to_numpy() for column in PART_COLUMNS)
    transcript = transcripts.index.get_indexer(pd.Index(model))
    best = _least(kind, model, model.max() + 1)[model]
    rows = np.flatnonzero((transcript >= 0) & (kind == best))
    rows = rows[np.argsort((transcript[rows] << 36) + start[rows], kind="stable")]
    owners = transcripts[["gene", "chrom"]].iloc[transcript[rows]].reset_index(drop=True)
    exons = owners.assign(transcript=transcript[rows], start=start[rows], end=end[rows])
    return exons[["gene", "transcript", "chrom", "start", "end"]]

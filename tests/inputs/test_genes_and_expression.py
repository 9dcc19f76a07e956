"""The example's genes and expression as other sources write them, in both drivers."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest

from both_drivers import analysed
from example_files import GENES, UNITS, read, saved, sheet_of
from regunits.io.genes import read_genes
from studies import analyse

SAMPLES = ["stem_1", "progenitor_1", "neuron_1"]
LINK = ["enhancer_id", "gene", "distance", "correlation"]


def genes():
    """The example's genes, each with its number and its exons."""
    annotation = read_genes(GENES["gtf"])
    for row, gene in enumerate(annotation.genes.itertuples()):
        exons = annotation.exons[annotation.exons["gene"] == row]
        yield int(gene.gene_id[4:]), gene, list(zip(exons["start"], exons["end"], strict=True))


def feature(gene, kind, start, end, attributes):
    fields = gene.chrom, ".", kind, start + 1, end, ".", gene.strand, ".", attributes
    return "\t".join(map(str, fields)) + "\n"


def ensembl():
    """No `gene` rows and no `gene_name`; empty and quoted attributes; a spike-in."""
    for n, gene, exons in genes():
        about = f'gene_id "ENSG{n:011}"; transcript_id "ENST{n:011}"; tag ""; note "a; b";'
        yield from (feature(gene, "exon", *exon, about)[3:] for exon in exons)
    yield 'ERCC-00002\tERCC\texon\t1\t1061\t0.000000\t+\t.\tgene_id "ERCC-00002";\n'


def gencode():
    yield "##provider: GENCODE\n"
    for n, gene, exons in genes():
        about = f'gene_id "ENSG{n:011}.7"; gene_name "Gene{n}"; level 2;'
        yield feature(gene, "gene", gene.start, gene.end, about)
        yield from (feature(gene, "exon", *e, f'{about} transcript_id "T{n}.1";') for e in exons)


def ncbi():
    yield "##gff-version 3\n"
    for n, gene, exons in genes():
        about = f"gene=Gene{n};Dbxref=GeneID:{n};description=a%2C b"
        yield feature(gene, "gene", gene.start, gene.end, f"ID=gene-Gene{n};Name=Gene{n};{about}")
        yield feature(gene, "mRNA", gene.start, gene.end, f"ID=rna-{n};Parent=gene-Gene{n};{about}")
        yield from (feature(gene, "exon", *exon, f"Parent=rna-{n};{about}") for exon in exons)


def ucsc():
    for n, gene, exons in genes():
        lists = ("".join(f"{position}," for position in side) for side in zip(*exons, strict=True))
        place = gene.chrom, gene.strand, *[gene.start, gene.end] * 2, len(exons), *lists
        yield (
            "\t".join(map(str, (0, f"NM_{n}", *place, 0, f"Gene{n}", "cmpl", "cmpl", "0,"))) + "\n"
        )


def nf_core(counts):
    """Fractional counts, and versions that the genes lack."""
    table = counts.add(np.arange(len(counts)) % 3 / 10, axis=0)
    table.insert(0, "gene_name", [f"Gene{n}" for n in counts.index])
    return table.rename(index="ENSG{:011}.3".format).rename_axis("gene_id").to_csv(sep="\t")


def feature_counts(counts):
    """Paths for columns, no versions, and an empty copy of a gene on Y."""
    table = counts.rename(index="ENSG{:011}".format, columns="/work/star/{}.sorted.bam".format)
    table.loc[f"{table.index[0]}_PAR_Y"] = 0
    about = {"Chr": "chr1;chr1", "Start": "1;9", "End": "5;20", "Strand": "+;+", "Length": 1400}
    table = pd.DataFrame(about, table.index).join(table).rename_axis("Geneid")
    return "# Program:featureCounts v2.0.3\n" + table.to_csv(sep="\t")


def symbols(counts):
    return counts.rename(index="Gene{}".format).to_csv(sep=" ", index_label=False, quoting=2)


def per_million(counts):
    return symbols(counts * 1e6 / counts.sum())


def logged(counts):
    return symbols(np.log2(counts * 1e6 / counts.sum() + 1))


def links(outdir):
    units = read(outdir / UNITS)
    units["gene"] = [int(re.search(r"\d+", gene)[0]) for gene in units["gene_id"]]
    return units[LINK].sort_values(LINK, ignore_index=True)


@pytest.fixture(scope="module")
def study(demo_results, tmp_path_factory):
    """Its folder, its options, and the links that the example's own files give."""
    folder = tmp_path_factory.mktemp("study")
    sheet = sheet_of(*SAMPLES, results=demo_results).assign(control="")
    options = saved(sheet, folder) | {"analyses": "crup"}
    read(GENES["expression"], index_col=0)[SAMPLES].to_csv(folder / "clean.csv")
    clean = analyse(options | GENES, folder / "clean", expression=folder / "clean.csv")
    return folder, options, links(clean)


def analysed_with(study, annotation, table):
    folder, options, _ = study
    counts = pd.read_csv(GENES["expression"], sep="\t", index_col=0)[SAMPLES]
    gtf, expression = folder / f"{annotation.__name__}.gz", folder / f"{table.__name__}.txt"
    gtf.write_bytes(gzip.compress("".join(annotation()).encode()))
    expression.write_text(table(counts.rename(index=lambda name: int(name[4:]))))
    return analysed(folder, options | {"gtf": gtf, "expression": expression})


@pytest.mark.parametrize(
    ("annotation", "table"), [(ensembl, nf_core), (gencode, feature_counts), (ncbi, symbols)]
)
def test_each_flavour_gives_the_same_links(study, annotation, table):
    found, wanted = analysed_with(study, annotation, table), study[2]
    assert len(wanted) > 30
    assert links(found.outdir).equals(wanted)
    assert found.times_said(r"--gtf has 21[56] of 21[56] rows \(100%\)") == 1


@pytest.mark.parametrize(("table", "verdict"), [(per_million, "normalised"), (logged, "log")])
def test_normalised_or_logged_values_are_not_taken_for_counts(study, table, verdict):
    found, wanted = analysed_with(study, ucsc, table), study[2]
    assert found.times_said(f"values are taken as {verdict}") == 1
    assert not (found.outdir / "targets/gene_counts.tsv").exists()
    assert len(links(found.outdir).merge(wanted, on=LINK[:3])) > 0.8 * len(wanted)

"""Reading genes, and finding motifs, factors and gene sets, on seeded simulated data."""

from collections.abc import Callable, Iterator
from pathlib import Path

import lightmotif
import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from benchmarks.measure import REGUNITS, Result, call, command
from regunits.count_model import SITE
from regunits.enrichment.factors import factor_table
from regunits.enrichment.gene_sets import over_representation
from regunits.io.motifs import jaspar_vertebrates
from regunits.io.tables import write_table
from regunits.motif import BASES
from regunits.motif_sites import COMPOSITION, MotifSites
from regunits.options.enrichment import GeneSets

PIECE = 500_000  # lightmotif is three times as fast on pieces as on 20 Mb at once
# GENCODE's attributes, which make a row about 480 bytes long.
ROW = (
    'chr{chrom}\tHAVANA\t{type}\t{start}\t{end}\t.\t+\t.\tgene_id "ENSG{gene:011}.5"; '
    'transcript_id "ENST{gene:09}{isoform:02}.2"; gene_type "protein_coding"; '
    'gene_name "GENE{gene}"; transcript_type "protein_coding"; transcript_name "GENE{gene}-201"; '
    'exon_number 1; exon_id "ENSE00002234944.1"; level 2; protein_id "ENSP00000493376.2"; '
    'transcript_support_level "1"; hgnc_id "HGNC:14825"; tag "basic"; tag "Ensembl_canonical"; '
    'havana_gene "OTTHUMG00000000961.2"; havana_transcript "OTTHUMT00000362751.1";\n'
)


def run(scratch: Path) -> Iterator[Result]:
    yield from _genes(scratch)
    yield from _motifs(scratch)
    yield _factors()
    yield _gene_sets()


def _genes(scratch: Path) -> Iterator[Result]:
    gtf, no_reads = scratch / "genes.gtf", scratch / "empty.sam"
    no_reads.write_text("@SQ\tSN:chr1\tLN:1000\nr\t0\tchr1\t1\t60\t1M\t*\t0\t0\tA\tI\n")
    for genes in (600, 60_000):
        _write_gtf(gtf, genes)
        ours = command(REGUNITS, "read_genes", "--gtf", gtf, "--genes", scratch / "genes.npz")
        theirs = command("featureCounts", "-a", gtf, "-o", scratch / "counts.txt", no_reads)
        work = f"Read a GTF of {genes:,} genes, {gtf.stat().st_size / 1e6:,.0f} MB"
        yield Result(work, ours, "featureCounts on one read", theirs)
    gtf.unlink()


def _write_gtf(path: Path, genes: int) -> None:
    """Four transcripts a gene, and on average 50 rows."""
    rng = np.random.default_rng(1)
    with path.open("w") as stream:
        for gene in range(genes):
            first = 1 + gene % 3000 * 50_000
            for isoform, exons in enumerate(rng.integers(2, 12, 4).tolist()):
                parts = [("transcript", first, first + exons * 2000)]
                for start in range(first, first + exons * 2000, 2000):
                    parts += [("exon", start, start + 200), ("CDS", start, start + 150)]
                ids = {"chrom": 1 + gene // 3000, "gene": gene, "isoform": isoform}
                row = ROW.format(type="%s", start="%d", end="%d", **ids)
                stream.writelines(row % part for part in parts[:-1])


def _motifs(scratch: Path) -> Iterator[Result]:
    rng = np.random.default_rng(2)
    dna = rng.choice(np.frombuffer(b"ACGT", np.uint8), 20_000_000, p=[0.28, 0.22, 0.22, 0.28])
    fasta, table = scratch / "genome.fa", scratch / "enhancers.tsv"
    fasta.write_bytes(b">chr1\n" + np.insert(dna, range(50, len(dna) + 1, 50), 10).tobytes())
    names = "enrichment", "hits", "matrices", "families", "motif_sites"
    outputs = [f"--{name}={scratch / name}" for name in names]
    step = [REGUNITS, "enrich_motifs", "--enhancers", table, "--fasta", fasta, "--threads", 1]
    for count, every in ((100, 1), (10_000, 1), (10_000, 10)):
        number = np.arange(count)
        places = {"chrom": "chr1", "start": number * 2000, "end": (number + 1) * 2000}
        sites = pd.DataFrame({**places, "id": number, "kind": SITE})
        write_table(sites, scratch / "sites.tsv")
        write_table(sites.assign(cluster=number % 7)[::every], table)
        ours = command(
            *step, "--sites", scratch / "sites.tsv", *outputs, repeats=2 if count == 100 else 1
        )
        sequence = dna[: count * 2000].tobytes().decode()
        work = f"879 motifs over {len(sequence) / 1e6:g} Mb, {1 / every:.0%} of it in changed sites"
        yield Result(work, ours, "lightmotif, hits only", call(_lightmotif(sequence)))


def _lightmotif(sequence: str) -> Callable[[], None]:
    matrices = []
    for motif in jaspar_vertebrates():
        counts = dict(zip(BASES, (motif.frequencies.T * 1000).astype(int).tolist(), strict=True))
        forward = lightmotif.CountMatrix(counts).normalize(10).log_odds()
        matrices += [forward, forward.reverse_complement()]

    def scan() -> None:
        thresholds = [matrix.score(0.001) for matrix in matrices]
        for start in range(0, len(sequence), PIECE):
            striped = lightmotif.stripe(sequence[start : start + PIECE])
            for matrix, threshold in zip(matrices, thresholds, strict=True):
                matrix.calculate(striped).threshold(threshold)

    return scan


def _factors() -> Result:
    rng, count, names = np.random.default_rng(4), 150_000, np.arange(879).astype(str)
    sites = pd.DataFrame(rng.random((count, len(COMPOSITION))), columns=COMPOSITION)
    presence = rng.integers(0, 256, (len(names), count), np.uint8)
    motifs = pd.DataFrame({"id": names, "name": names, "family": names})
    found = MotifSites(motifs, sites.assign(independent=True), presence)
    change, mean = rng.normal(size=(1, count)), rng.lognormal(4, 1, (1, count))

    def with_numpy() -> None:
        design = np.column_stack([sites, np.ones((count, 2))])
        for row in presence:
            design[:, -1] = row
            np.linalg.lstsq(design, change[0], rcond=None)

    ours = call(lambda: factor_table(found, ["B_vs_A"], change, mean))
    work = "Factors of one comparison, 150,000 sites × 879 motifs"
    return Result(work, ours, "numpy.linalg.lstsq per motif", call(with_numpy))


def _gene_sets() -> Result:
    rng = np.random.default_rng(3)
    genes = np.array([f"GENE{i}" for i in range(20_000)], object)
    members = [rng.choice(genes, size, False).tolist() for size in rng.integers(5, 200, 10_000)]
    sets = pd.DataFrame({"id": np.arange(len(members)).astype(str), "name": "", "genes": members})
    groups = {str(group): set(rng.choice(genes, 500, False)) for group in range(10)}

    def with_scipy() -> None:
        for group in groups.values():
            overlaps = np.array([len(group.intersection(listed)) for listed in members])
            hypergeom.sf(overlaps - 1, len(genes), list(map(len, members)), len(group))

    places = {"chrom": "chr1", "tss": np.arange(len(genes)) * 80_000}
    placed = pd.DataFrame({"gene_name": genes, "sites": rng.geometric(0.2, len(genes)), **places})
    ours = call(lambda: over_representation(groups, genes, sets, GeneSets(), placed))
    return Result("10,000 gene sets in 10 groups", ours, "scipy.stats.hypergeom", call(with_scipy))

"""The example: stem cells become neurons on a 6 Mb genome, with every kind of input."""

import gzip
from pathlib import Path

import numpy as np

from regunits.genome import Genome
from regunits.io.tables import write_table
from regunits.simulate.assays import enhancer_counts
from regunits.simulate.landscape import Landscape, plant
from regunits.simulate.study import write_study

SEED = 2027
OPTIONS = {
    **{"input": "samples.csv", "gtf": "genes.gtf", "expression": "expression.tsv"},
    **{"tads": "tads.bed", "fasta": "genome.fa.gz", "gene_sets": "sets.gmt", "erna": "erna.tsv"},
}
# A binding site in the enhancers of each condition: POU5F1::SOX2, RFX and NEUROD.
_SITES = {"stem": "CATTGTTATGCAAAT", "progenitor": "CGTTGCCATGGCAACG", "neuron": "TGAACAGATGGT"}
FACTORS = {"stem": "POU5F1", "progenitor": "RFX2", "neuron": "NEUROD1"}


def write_demo(folder: Path) -> dict[str, Path]:
    """Write the example, and return the options that name its files."""
    genome = Genome.of({"chr1": 3_500_000, "chr2": 2_500_000})
    landscape = plant(genome, list(_SITES), 2, SEED, 30, 35, dynamic_share=0.45, tad_size=200_000)
    _name_factors(landscape)
    write_study(landscape, folder, SEED, depth=0.6, reads={"paired": False, "bases": False})
    paths = {option: folder / name for option, name in OPTIONS.items()}
    write_table(enhancer_counts(landscape, SEED), paths["erna"])
    paths["fasta"].write_bytes(gzip.compress(_fasta(landscape), 6, mtime=0))
    paths["gene_sets"].write_text(_gene_sets(landscape))
    return paths


def _name_factors(landscape: Landscape) -> None:
    """The strongest target gene of each condition becomes the factor that binds its site."""
    genes, enhancers = landscape.genes, landscape.enhancers
    for condition, factor in FACTORS.items():
        targets = genes["gene_id"].isin(enhancers["target"][enhancers["active_in"] == condition])
        genes.loc[genes["strength"][targets].idxmax(), "gene_name"] = factor


def _fasta(landscape: Landscape) -> bytes:
    """Random bases around the enhancers, and N elsewhere to keep the file small."""
    rng = np.random.default_rng(SEED)
    sequences = {name: np.full(size, b"N") for name, size in landscape.genome.sizes.items()}
    for enhancer in landscape.enhancers.itertuples():
        bases = rng.choice([b"A", b"C", b"G", b"T"], 3000)
        site = np.array(list(_SITES.get(enhancer.active_in, "")), "S1")
        for start in np.arange(1300, 1700, 100) + rng.integers(0, 60, 4):
            conserved = rng.random(len(site)) < 0.88
            bases[start : start + len(site)][conserved] = site[conserved]
        sequences[enhancer.chrom][enhancer.summit - 1500 : enhancer.summit + 1500] = bases
    lines = []
    for name, sequence in sequences.items():
        lines += [f">{name}".encode(), *sequence.view("S100")]
    return b"\n".join([*lines, b""])


def _gene_sets(landscape: Landscape) -> str:
    """A set with the targets of each condition, among sets drawn at random."""
    rng = np.random.default_rng(SEED)
    names, enhancers = landscape.genes.set_index("gene_id")["gene_name"], landscape.enhancers
    sets = {f"Random set {i + 1}": set(rng.choice(names, 15)) for i in range(12)}
    for condition in _SITES:
        targets = set(enhancers.loc[enhancers["active_in"] == condition, "target"]) - {""}
        sets[f"Planted {condition} programme"] = {*names[list(targets)], *rng.choice(names, 4)}
    return "".join("\t".join([name, "simulated", *sorted(s)]) + "\n" for name, s in sets.items())

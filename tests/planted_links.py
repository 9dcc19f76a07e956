"""Studies with planted target genes among decoys that follow the conditions just as well."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.count_model import CountModel, SiteCounts
from regunits.design import Comparison, Design
from regunits.dynamics.sites import start_sites, with_nearest_gene
from regunits.options.targets import Linking
from regunits.targets.changed import Changed
from regunits.targets.contacts import PairContacts
from regunits.targets.link_model import ACTIVITY, bundled_model
from regunits.targets.linker import Linker
from regunits.targets.promoters import Expression
from regunits.targets.study import levels_and_promoters

TAD_SIZE = 1_000_000


def annotation_of(genes, further_starts=()):
    """A transcript per gene, and one more for each (gene's row, tss)."""
    starts = [*enumerate(genes["tss"]), *further_starts]
    rows, tss = zip(*starts, strict=True)
    transcripts = genes.iloc[list(rows)].assign(gene=rows, tss=tss, cds_start=0, cds_end=0)
    return Annotation(pd.DataFrame({"biotype": "", **genes}), transcripts, transcripts[:0])


@dataclass
class Planted:
    """`enhancers` has the counts of each sample. All of them count as changed."""

    enhancers: pd.DataFrame
    genes: pd.DataFrame
    expression: pd.DataFrame | None
    tads: pd.DataFrame | None
    conditions: dict
    truth: set = field(default_factory=set)
    covariates: dict = field(default_factory=dict)

    def changed(self, **options):
        annotation, samples = annotation_of(self.genes), list(self.conditions)
        sites = with_nearest_gene(self.enhancers.assign(kind="enhancer"), start_sites(annotation))
        model = CountModel.plain(self.enhancers[samples].to_numpy(float), np.ones(len(samples)))
        design = Design(samples, list(self.conditions.values()), self.covariates)
        table = SiteCounts(sites, np.arange(len(sites)), model, design, pd.DataFrame())
        rna = Expression.of(self.expression, self.genes, self.conditions)
        levels, promoters = levels_and_promoters(table, ACTIVITY, {}, annotation, rna, None)
        linker = Linker(
            sites, levels, promoters, self.tads, bundled_model(levels), Linking(**options)
        )
        name = Comparison(*next(pairwise(design.levels))).name
        changes = sites[["id"]].assign(
            cluster="", dynamic=True, comparison=name, log2_fold_change=3
        )
        return Changed(changes, table, rna, linker)

    def units(self, **options):
        return self.changed(**options).units(PairContacts({}), None, seed=1)

    def is_true(self, units):
        pairs = zip(units["enhancer_id"], units["gene_id"], strict=True)
        return np.array([pair in self.truth for pair in pairs], bool)


def plant_links(
    seed=0,
    conditions=3,
    replicates=2,
    tads=300,
    genes_per_tad=8,
    enhancers_per_tad=1.0,
    with_target=0.8,
    decoys=0.03,
    one_way=False,
    nearest=0.0,
    donor=0.0,
):
    """`decoys` is the share of genes that copy an activity pattern.

    A share `nearest` of the targets is the nearest gene; the others lie anywhere in the domain.
    With `one_way`, all enhancers and decoys are on in the last condition only.
    """
    rng = np.random.default_rng(seed)
    samples = {f"c{c}_{r}": f"c{c}" for c in range(conditions) for r in range(replicates)}

    def patterns(n):
        codes = (
            np.full(n, 1 << conditions - 1) if one_way else rng.integers(1, 2**conditions - 1, n)
        )
        return (codes[:, None] >> np.arange(conditions) & 1).repeat(replicates, axis=1)

    def noise(n, spread):
        return rng.normal(0, spread, (n, len(samples)))

    def places(tad):
        return [f"chr{t % 5 + 1}" for t in tad], tad // 5 * TAD_SIZE + rng.integers(
            5000, TAD_SIZE - 5000, len(tad)
        )

    n_genes, n_enhancers = tads * genes_per_tad, round(tads * enhancers_per_tad)
    chrom, tss = places(np.arange(n_genes) // genes_per_tad)
    gene_ids = np.array([f"G{i}" for i in range(n_genes)])
    genes = pd.DataFrame({"gene_id": gene_ids, "gene_name": gene_ids, "chrom": chrom})
    genes = genes.assign(start=tss, end=tss + 3000, strand="+", tss=tss)

    home, active = rng.integers(0, tads, n_enhancers), patterns(n_enhancers)
    chrom, summit = places(home)
    ids = np.array([f"E{i}" for i in range(n_enhancers)])
    enhancers = pd.DataFrame(
        {"chrom": chrom, "start": summit - 550, "end": summit + 550, "id": ids}
    )
    enhancers["summit"] = summit
    enhancers[list(samples)] = 2 ** (5 + 3 * active + noise(n_enhancers, 0.2))

    effect = patterns(n_genes) * (rng.random(n_genes) < decoys)[:, None]
    drivers = np.flatnonzero(rng.random(n_enhancers) < with_target)
    closest = abs(tss.reshape(tads, -1)[home] - summit[:, None]).argmin(axis=1)
    anywhere = rng.integers(0, genes_per_tad, n_enhancers)
    chosen = np.where(rng.random(n_enhancers) < nearest, closest, anywhere)
    targets = (home * genes_per_tad + chosen)[drivers]
    targets, first = np.unique(targets, return_index=True)
    effect[targets] = active[drivers[first]]
    levels = 8 + effect * rng.uniform(1, 3, (n_genes, 1)) + noise(n_genes, 0.15)
    if donor:  # as if a gene shared a donor's genotype with each enhancer of its domain
        shared = np.tile(rng.normal(0, donor, (tads, replicates)), conditions)
        levels += shared.repeat(genes_per_tad, axis=0)
        enhancers[list(samples)] *= 2 ** shared[home]
    expression = genes[["gene_id"]].join(pd.DataFrame(levels, columns=list(samples)))

    start = np.arange(tads) // 5 * TAD_SIZE
    domains = pd.DataFrame({"chrom": places(np.arange(tads))[0], "start": start})
    truth = set(zip(ids[drivers[first]], gene_ids[targets], strict=True))
    domains = domains.assign(end=start + TAD_SIZE)
    return Planted(enhancers, genes, expression, domains, samples, truth)

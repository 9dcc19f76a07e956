"""Factors of real studies, and of changes that are dealt to real DNA at random."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from regunits.cli.run import run
from regunits.enrichment.factors import factor_table
from regunits.enrichment.matched import UNCHANGED, MatchedTest
from regunits.enrichment.survey import survey
from regunits.findings import collected
from regunits.io.fasta import read_regions
from regunits.io.motifs import jaspar_vertebrates
from regunits.io.tables import read_table
from regunits.options.enrichment import Motifs
from regunits.statistics import benjamini_hochberg

CHR22 = "genome/hg38.chr22.fa.gz"


def gains(folder, counts, fasta, sheet):
    (folder / "sheet.csv").write_text("\n".join(sheet))
    options = {"input": folder / "sheet.csv", "counts": counts, "fasta": fasta, "analyses": "crup"}
    with patch("regunits.plan.report.plan"):
        run(options, folder / "out")
    return read_table(folder / "out/enrichment/factors.tsv").query("effect > 0").iloc[0]


def test_tp53_leads_the_gains_after_nutlin(data, tmp_path):
    sheet = ["sample,condition", *(f"{c}_{i},{c}" for c in ("DMSO", "Nutlin") for i in (1, 2))]
    counts = data / "replicates/p53_nutlin_chr22/counts.hg38.tsv.gz"
    assert gains(tmp_path, counts, data / CHR22, sheet)["motif"] == "TP53"


def test_ap1_leads_in_stimulated_t_cells_though_most_sites_lack_their_dna(data, tmp_path):
    counts = data / "replicates/tcell_atac/peak_counts.hg38.tsv.gz"
    samples = pd.read_csv(counts, sep="\t", nrows=0).columns[3:]
    rows = sorted(([name, *name.split("_")[1:]] for name in samples), key=lambda r: r[1] == "S")
    sheet = ["sample,condition,donor", *(",".join(r) for r in rows if "TeffNaive" in r[0])]
    held = data / "motifs/chr21_ctcf/chr21_15000000_19999999.fa.gz"
    [bases], _ = read_regions(held, [("chr21_slice", 0, 5_000_000)])
    fasta = tmp_path / "chr21.fa"
    fasta.write_bytes(b">chr21\n" + (b"N" * 14_999_999 + bases).ljust(32_000_000, b"N"))
    with collected() as findings:
        best = gains(tmp_path, counts, fasta, sheet)
    assert (best["comparison"], best["family"]) == ("S_vs_U", "FOS/JUN/MAF")
    assert best["p_value"] < 1e-9
    assert best["q_value"] <= 0.05
    assert any("of 13,730 sites" in finding.message for finding in findings)


def test_changes_dealt_to_unrelated_dna_seldom_report_anything(data):
    """Sites overlap, noise has heavy tails, and changes follow GC content and come in domains."""
    rng, count = np.random.default_rng(1), 1500
    start = rng.integers(17e6, 50e6, count // 3).repeat(3) + rng.integers(0, 8000, count)
    sites = pd.DataFrame({"chrom": "chr22", "start": np.sort(start)})
    sites["end"] = sites["start"] + rng.lognormal(6.5, 0.6, count).astype(int)
    sequences, _ = read_regions(data / CHR22, sites.itertuples(index=False))
    sites = sites.assign(sequence=sequences, kind="site", group=None)
    found = survey(sites, jaspar_vertebrates(), Motifs()).found
    matched, gc, reports = MatchedTest(found), found.sites["gc"].to_numpy(), 0
    for _ in range(100):
        gained = rng.random(1100)[sites["start"] // 50_000] < gc**3
        mean = rng.lognormal(1 + 4 * gc, 1)
        change = 2 * gained + rng.standard_t(4, count) * np.sqrt(1 / mean + 0.04)
        factors = factor_table(found, ["B_vs_A"], change[None], mean[None])
        _, p_values = matched.run(np.where(gained, 0, UNCHANGED), 1)
        reports += min(factors["q_value"].min(), benjamini_hochberg(p_values[0]).min()) <= 0.05
    assert reports <= 10

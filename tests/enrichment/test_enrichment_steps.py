import logging

import numpy as np
import pytest

from regunits.cli.main import main
from regunits.genome import Genome
from regunits.io.tables import read_table
from regunits.plan import enrichment, genes
from regunits.plan.dynamics import CHANGED_ENHANCERS, SITE_COUNTS
from regunits.plan.study import Sample, Study
from regunits.plan.targets import UNITS
from regunits.plan.task import Out

BED = "".join(f"chr1\t{i * 100}\t{i * 100 + 50}\tG{i}\t0\t+\n" for i in range(9))
FASTA = ">chr1\n" + "ACGT" * 250 + "\n"
GMT = "S\tset\tg1\tg2\tg3\tg4\tg5\n"
MOTIF = ">GATTACAG\tplanted\t5\n" + "".join(
    " ".join(str(int(base == letter)) for base in "ACGT") + "\n" for letter in "GATTACAG"
)
HEADER = "chrom\tstart\tend\tid\tcluster\n"


def written(folder, texts):
    for name, text in texts.items():
        (folder / name).write_text(text)
    return {name: folder / name for name in texts}


def planned(folder, exact=True, **texts):
    paths = written(folder, texts)
    study = Study([], Genome.of({"1": 1000}), {k: str(path) for k, path in paths.items()}, paths)
    study.exact_lengths = exact
    genes.plan(study)
    made = SITE_COUNTS, CHANGED_ENHANCERS, UNITS
    study.add("earlier", "steps", outputs=[Out(path) for path in made])
    enrichment.plan(study)
    return study


def test_good_inputs_are_planned_and_aliases_told_once(tmp_path, caplog):
    caplog.set_level(logging.INFO, "regunits")
    study = planned(tmp_path, gtf=BED, fasta=FASTA, gene_sets=GMT, motifs=MOTIF)
    assert not study.problems
    assert {"read_genes", "enrich_motifs", "find_factors", "enrich_gene_sets"} < {
        task.step for task in study.tasks
    }
    assert caplog.text.count("gtf: reading chr1 as 1") == 1


def test_what_is_left_out_names_its_option(tmp_path):
    remedies = " ".join(planned(tmp_path).skipped.values())
    assert "--fasta" in remedies
    assert "--gene_sets" in remedies


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"gtf": BED.replace("chr1", "2L")}, "share no name"),
        ({"gtf": BED + "chr1\t5000\t6000\n"}, "chr1:5,001, but 1 has only 1,000 bp"),
        ({"gtf": "nonsense", "gene_sets": GMT}, "no genes found"),
        ({"gtf": BED, "gene_sets": GMT.replace("g", "10")}, "only 0 of its 5 genes"),
        ({"fasta": FASTA.replace("chr1", "2L")}, "share no name"),
        ({"fasta": ">other\nAC\n" + FASTA + "A"}, "1,001 bp here but 1,000 bp"),
        ({"motifs": "nonsense"}, "no motif found"),
    ],
)
def test_problems_are_found_before_any_work(tmp_path, texts, cause):
    [problem] = planned(tmp_path, **texts).problems
    assert cause in problem


def test_lengths_that_are_not_exact_are_not_compared(tmp_path):
    assert not planned(tmp_path, False, gtf=BED + "chr1\t5000\t6000\n", fasta=FASTA + "A").problems


@pytest.mark.parametrize(("start", "stops"), [(990, False), (1000, True)])
def test_counts_beyond_any_sequence_of_the_fasta_stop_the_plan(tmp_path, start, stops):
    counts = f"chrom\tstart\tend\ta\n1\t0\t99\t5\n2\t{start}\t1200\t7\n"
    paths = written(tmp_path, {"fasta": FASTA + FASTA.replace("chr1", "chr2"), "counts": counts})
    texts = {option: str(path) for option, path in paths.items()}
    study = Study([Sample("a", "A")], Genome.of({"1": 99, "2": 1200}), texts, paths, False)
    study.add("earlier", "steps", counts=Out(SITE_COUNTS))
    enrichment.plan(study)
    assert ["2 has only 1,000 bp here" in problem for problem in study.problems] == [True] * stops


def step(name, folder, outputs, **texts):
    paths = written(folder, texts) | {output: folder / output for output in outputs}
    main([name, *(f"--{flag}={path}" for flag, path in paths.items())])
    return [read_table(paths[output]) for output in outputs]


def enrich_motifs(folder, rows, length=2008):
    bases = "".join(np.random.default_rng(1).choice(list("acgt"), 2000))
    fasta = f">chr1\n{bases[:700]}GATTACAG{bases[700:]}\n"
    outputs = ["enrichment", "hits", "matrices"]
    more = {"fasta": fasta, "motifs": MOTIF, "genome": f"1\t{length}\n"}
    return step("enrich_motifs", folder, outputs, enhancers=HEADER + rows, **more)


def test_motif_hits_are_placed_and_an_absent_scaffold_is_left_out(tmp_path):
    table, hits, matrices = enrich_motifs(tmp_path, "1\t500\t1500\te1\tNA\nUn\t0\t99\te2\t01\n")
    assert table[["group", "id"]].to_numpy().tolist() == [["NA", "planted"]]
    assert hits.iloc[0, :4].tolist() == ["1", 700, 708, "e1"]
    assert "".join(matrices[list("ACGT")].idxmax(axis=1)) == "GATTACAG"


def test_no_enhancers_give_headers(tmp_path):
    assert all(table.empty and "id" in table for table in enrich_motifs(tmp_path, ""))


def test_an_enhancer_beyond_its_sequence_stops(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        enrich_motifs(tmp_path, "1\t500\t1500\te1\ta\n1\t5000\t6000\te2\ta\n")
    assert "does not hold the sites e2" in capsys.readouterr().err


def test_a_fasta_of_another_assembly_stops(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        enrich_motifs(tmp_path, "1\t500\t1500\te1\ta\n", length=3000)
    assert "2,008 bp here but 3,000 bp" in capsys.readouterr().err


@pytest.mark.parametrize("linked", [0, 3])
def test_targets_are_compared_with_the_candidates(tmp_path, linked):
    rows = ["enhancer_id\tgene_id\tgene_name\n", *(f"e1\tI{i}\tG{i}\n" for i in range(1, 11))]
    [table] = step(
        "enrich_gene_sets",
        tmp_path,
        ["enrichment"],
        enhancers=HEADER + "1\t0\t9\te1\tup\n1\t20\t29\te2\tdown\n",
        units="".join(rows[: 1 + linked]),
        candidates="".join(rows),
        gene_sets=GMT,
    )
    expected = [["up", "S", 2, pytest.approx(10 / 120, 1e-5)]] if linked else []
    assert table[["group", "id", "fold", "p_value"]].to_numpy().tolist() == expected

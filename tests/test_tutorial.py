"""The commands of docs/tutorial.md run, and give what the page says."""

import re
import shlex

import pytest

from regunits.cli.main import main
from regunits.io.tables import read_table
from studies import ROOT


def test_the_tutorial_holds(tmp_path, monkeypatch):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    (tmp_path / "samples.csv").write_text(re.search(r"```csv\n(.*?)```", page, re.S)[1])
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"```sh\nregunits (.*?)```", page, re.S):
        words = shlex.split(command.replace("\\\n", ""))
        main(words + ["--cpus=1"] * (words[0] == "run"))

    def table(name):
        return read_table(tmp_path / f"results/{name}.tsv")

    assert table("qc/findings").empty
    changed = len(table("dynamics/changed_enhancers")) / len(table("dynamics/sites"))
    assert changed == pytest.approx(1 / 3, abs=0.05)
    unit = table("targets/regulatory_units").query("gene_name == 'POU5F1'").iloc[0]
    assert (unit["cluster"], round(unit["distance"], -4)) == ("stem", 20_000)
    assert unit["nearest_gene"] != "POU5F1"
    assert unit["probability"] == pytest.approx(0.7, abs=0.1)
    factor = table("enrichment/factors").iloc[0]
    assert (factor["family"], factor["factor"]) == ("POU", "POU5F1")
    assert factor["effect"] < 0 < 0.05 - factor["q_value"]
    assert (tmp_path / "POU5F1.pdf").read_bytes().startswith(b"%PDF")

"""The files of a run, as the report reads them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regunits.annotation import Annotation
from regunits.count_model import PROMOTER_SITE, SITE, mean_columns
from regunits.design import Comparison
from regunits.errors import InputError
from regunits.findings import Finding
from regunits.genome import Genome
from regunits.io.bed import read_bed
from regunits.io.dynamics import read_count_tests
from regunits.io.genes.stored import load_genes
from regunits.io.likeliest_links import read_likeliest_links
from regunits.io.tables import read_genome, read_samples, read_table
from regunits.marks import ACCESSIBILITY
from regunits.model import MAIN_MARKS
from regunits.palette import condition_colours
from regunits.plan.dynamics import (
    ALL_SITES,
    CHANGED_ENHANCERS,
    COUNT_TESTS,
    NORMALISATION,
    NORMALISED_COUNTS,
)
from regunits.plan.genes import GENES
from regunits.plan.study import GENOME, PARAMETERS, SAMPLES
from regunits.plan.targets import ENHANCER_GENES, TADS
from regunits.plan.task import SUMMARY
from regunits.report.figures import GREY
from regunits.report.problems import GLOBAL_SHIFT, cost_power

SIGNIFICANT = 0.05  # the q-value up to which the report names a factor, a motif or a gene set
_CHANGE = ["cluster", "dynamic", "comparison", "log2_fold_change", "q_value"]


@dataclass
class Results:
    """`files` maps a path under the results folder to where that file is now.

    `mark` is the one whose counts were compared, or "" if that is not known.
    """

    files: dict[str, Path]
    mark: str = ""
    findings: list[Finding] = field(default_factory=list)
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def of_folder(cls, folder: Path) -> "Results":
        """The published files of a finished run."""
        files = {path.relative_to(folder).as_posix(): path for path in folder.glob("*/*")}
        if SUMMARY not in files:
            raise InputError("this is not the --outdir of a finished run.", folder)
        return cls(files)

    def __contains__(self, path: str) -> bool:
        return path in self.files

    def __getitem__(self, path: str) -> pd.DataFrame:
        return self.table(path)

    def table(self, path: str, text: Iterable[str] = ()) -> pd.DataFrame:
        """One that the run did not make has no rows. `text` is as in `read_table`."""
        if path not in self._tables:
            found = read_table(self.files[path], text) if path in self else pd.DataFrame()
            self._tables[path] = found
        return self._tables[path]

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return json.loads(self.files[PARAMETERS].read_bytes())

    @property
    def options(self) -> dict[str, Any]:
        return self.parameters["options"]

    @cached_property
    def genome(self) -> Genome:
        return read_genome(self.files[GENOME])

    @cached_property
    def samples(self) -> dict[str, str]:
        """Each sample's condition."""
        return read_samples(self.files[SAMPLES])

    @cached_property
    def colours(self) -> dict[str, str]:
        """Each condition's colour."""
        return condition_colours(dict.fromkeys(self.samples.values()))

    def colour_of(self, sample: str) -> str:
        return self.colours.get(self.samples.get(sample, ""), GREY)

    @property
    def signal(self) -> str:
        """What was compared, for a sentence."""
        return f"{self.mark} signal" if self.mark in ACCESSIBILITY else self.mark or "signal"

    def presumption(self, of: str) -> list[str]:
        """A sentence, unless the compared mark is known to show active enhancers."""
        text = f"{of} presumes that {self.mark or 'the table'} measures enhancer activity."
        return [] if self.mark in MAIN_MARKS else [text]

    @cached_property
    def noun(self) -> str:
        """What the sites may be called."""
        kinds = set(self.sites["kind"].unique()) if len(self.sites) else set()
        return "active site" if kinds & {SITE, PROMOTER_SITE} else "enhancer"

    @cached_property
    def sites(self) -> pd.DataFrame:
        """Every site with its change, the clearest first. The index has its row in the files."""
        sites, changed = self[ALL_SITES], self[CHANGED_ENHANCERS]
        if changed.empty:
            return sites
        sites = sites.join(changed.set_index("id")[_CHANGE], on="id").fillna({"cluster": ""})
        return sites.sort_values("q_value", kind="stable")

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Normalised, in the order of `sites`, for the samples that passed QC."""
        counts = self[NORMALISED_COUNTS]
        passed = [name for name in self.samples if name in counts and counts[name].notna().any()]
        return counts.loc[self.sites.index, passed]

    @cached_property
    def mean_columns(self) -> dict[str, str]:
        """The column of `sites` for each condition that has a sample in `counts`."""
        counted = [own for name, own in self.samples.items() if name in self[NORMALISED_COUNTS]]
        passed = {self.samples[name] for name in self.counts}
        return {name: own for name, own in mean_columns(counted).items() if name in passed}

    @cached_property
    def tests(self) -> tuple[list[Comparison], dict[str, np.ndarray]]:
        """See `read_count_tests`. The sites are in the order of the files."""
        return read_count_tests(self.files[COUNT_TESTS]) if COUNT_TESTS in self else ([], {})

    @cached_property
    def links(self) -> pd.DataFrame:
        path = self.files.get(ENHANCER_GENES)
        return read_likeliest_links(path) if path else pd.DataFrame()

    @cached_property
    def annotation(self) -> Annotation | None:
        """With the file's own sequence names."""
        return load_genes(self.files[GENES]) if GENES in self else None

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Those on the study's sequences, in its spelling. The index is the annotation's."""
        if not self.annotation:
            return pd.DataFrame()
        genes = self.annotation.genes
        if not self.genome.names:
            return genes
        chrom = genes["chrom"].map(self.annotation.spellings(self.genome))
        return genes.assign(chrom=chrom)[chrom.notna()]

    @cached_property
    def domains(self) -> pd.DataFrame:
        columns = ["chrom", "start", "end"]
        given = TADS in self and self.files[TADS].stat().st_size
        return read_bed(self.files[TADS])[columns] if given else pd.DataFrame(columns=columns)

    @property
    def spiked(self) -> bool:
        factors = self[NORMALISATION]
        return len(factors) > 0 and bool(factors["spike_in"].notna().any())

    @property
    def shift(self) -> Finding | None:
        """The global shift that the comparisons of sites met, if any."""
        shifts = (finding for finding in self.findings if finding.kind == GLOBAL_SHIFT)
        names = [pair.name for pair in self.tests[0]]
        return next((own for own in shifts if any(name in own.subject for name in names)), None)

    @property
    def doubtful(self) -> bool:
        """Whether flaws of the data may hide a true change. A measured shift is no flaw."""
        measured = self.shift if self.shift and self.spiked else None
        return cost_power(finding for finding in self.findings if finding != measured)

    def negative(self, claim: str, sought: str) -> str:
        """`claim` says that none of what was `sought` exists, which flawed data cannot show."""
        if not self.doubtful:
            return claim
        return f"Whether there are {sought} is not known, as the data's problems may hide them."

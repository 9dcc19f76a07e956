"""Files in, files out. Each module is one step, and its `run` function is its command line.

The module's docstring is the help. Each keyword parameter of `run` becomes a flag:

    Annotated[Path, "help"]                   an input file; with `| None = None`, an optional one
    Annotated[list[Path], "help"]             --flag FILE, repeated
    Annotated[dict[str, Path], "help"]        --flag NAME=FILE, repeated
    Annotated[dict[str, list[Path]], "help"]  the same, where a name may come again
    Annotated[list[Path], "help", OPTIONAL]   any of those three, if it may be empty
    Annotated[Output, "help"]                 a file to write
    Annotated[dict[str, Output], "help"]      files to write, by name
    Annotated[str, "help"]                    likewise int, float, bool and list[str]
    a class from `regunits.options`           all the options of that group
    Settings                                  every option of a run, as typed
    threads: int                              the cores that the driver grants

What several steps read is described once, below: write `genes: GenesFile`, or `GenesFile | None`.

An input is required unless it has a default or is marked `OPTIONAL`. Where optional inputs depend
on each other, the step raises an `InputError` that names the missing flag.

A step writes every `Output`. The runner hands it temporary paths and moves them into place when
the step succeeds, so outputs are whole or absent.
"""

from pathlib import Path
from typing import Annotated, NewType

from regunits.findings import Finding

Output = NewType("Output", Path)
Settings = NewType("Settings", dict[str, str])
OPTIONAL = "optional"

# The study.
GenomeFile = Annotated[Path, "The study's sequence names and lengths"]
SamplesFile = Annotated[Path, "Table of sample, condition and covariates"]
ComparisonsFile = Annotated[Path, "Table of the conditions to compare: first, second"]
BlacklistFile = Annotated[Path, "Regions to leave out, as BED"]
GenesFile = Annotated[Path, "GTF, GFF3, genePred or BED, or what read_genes made of one"]
GeneSetsFile = Annotated[Path, "Gene sets as GMT"]
ExpressionFile = Annotated[Path, "Genes × samples, from transform_expression"]

# Sites and their changes.
GcFile = Annotated[Path, "GC content, from measure_gc"]
SpikeInFile = Annotated[Path, "The table from measure_spike_in"]
SiteCountsFile = Annotated[Path, "Sites × samples, from count_enhancers or import_counts"]
CountTestsFile = Annotated[Path, "The arrays from compare_counts"]
ChangedFile = Annotated[Path, "The changed sites, from list_changes"]

# Cell type-specific elements.
MatrixFile = Annotated[Path, "The specificity matrix, from find_specific_marks"]
ElementsFile = Annotated[Path, "Elements, from segment_genome"]
StatesFile = Annotated[Path, "States, from segment_genome"]
SpansFile = Annotated[Path, "The segmented stretches, from segment_genome"]

# Super-enhancers.
LociFile = Annotated[Path, "Stitched loci, from stitch_enhancers"]
LocusSamplesFile = Annotated[Path, "The table of samples from stitch_enhancers"]
LocusSignalFile = Annotated[Path, "The array file of signals from stitch_enhancers"]

Seed = Annotated[int, "Seed of the random choices"]


def with_names(findings: list[Finding], names: dict[str, str]) -> list[Finding]:
    """The findings, with each path of `names` replaced by what the user calls that file."""

    def renamed(text: str) -> str:
        for path in sorted(names, key=len, reverse=True):
            text = text.replace(path, names[path])
        return text

    return [Finding(kind, renamed(subject), renamed(text)) for kind, subject, text in findings]

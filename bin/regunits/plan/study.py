"""What the planners know about a study, and where they leave their tasks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from regunits.design import Comparison
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.sheet import Row
from regunits.options.declare import parse_group
from regunits.plan.task import FINDINGS, File, Out, Task, file_name, task

Group = TypeVar("Group")
Format = Literal[
    "bam", "cram", "sam", "fragments", "bigwig", "bedgraph", "track", "peaks", "binary", "contacts"
]

# Small tables that come with the plan.
GENOME = File("pipeline_info/genome.sizes")  # see `read_genome`
SAMPLES = File("pipeline_info/samples.tsv")  # sample, condition, covariates; see `read_design`
COMPARISONS = File("pipeline_info/comparisons.tsv")  # first second
SPIKE_IN_GENOME = File("pipeline_info/spike_in.sizes")
LIBRARIES = File("pipeline_info/libraries.tsv")  # sample condition mark library control format
PARAMETERS = File("pipeline_info/parameters.json")  # options, skipped parts, versions
INPUT_FINDINGS = File(f"{FINDINGS}check_inputs.json")  # those of the checks

SPIKE_IN_LEVELS = File("scratch/spike_in.tsv")  # from `measure_spike_in`, for many planners


@dataclass(frozen=True)
class Library:
    """One file of the sheet, however many rows name it. `header` is from `io.headers`."""

    name: str
    file: File
    header: dict[str, Any] = field(compare=False)

    @property
    def format(self) -> Format:
        return self.header["format"]

    @property
    def has_track(self) -> bool:
        """Whether it can be binned, as reads and signal can but peaks and binary files cannot."""
        return self.format not in ("peaks", "binary", "contacts")

    @property
    def track(self) -> File:
        return self.file if self.format == "track" else File(f"tracks/{self.name}.npz")


@dataclass(frozen=True)
class Sample:
    """Libraries by mark. Several for one mark are pooled. Binary files have the mark ""."""

    name: str
    condition: str
    chip: dict[str, list[Library]] = field(default_factory=dict)
    controls: dict[str, list[Library]] = field(default_factory=dict)
    rna: list[Library] = field(default_factory=list)
    hic: list[Library] = field(default_factory=list)

    def tracks(self) -> dict[str, list[File]]:
        return _tracks(self.chip)

    def control_tracks(self) -> dict[str, list[File]]:
        return _tracks(self.controls)


def _tracks(libraries: dict[str, list[Library]]) -> dict[str, list[File]]:
    binned = {mark: pool for mark, pool in libraries.items() if pool[0].has_track}
    return {mark: [library.track for library in pool] for mark, pool in binned.items()}


@dataclass
class Study:
    """Planners read the inputs from here, and `add` tasks or say why they `skip` some."""

    samples: list[Sample]  # grouped by condition, in the order of results
    genome: Genome  # empty if the sheet names no files
    texts: dict[str, str]  # the options as typed
    staged: dict[str, Path]  # where this step can open the file that an option names
    exact_lengths: bool = True  # if not, sequences end where the files' data end
    rows: list[Row] = field(default_factory=list)
    all_sequences: dict[str, int] = field(default_factory=dict)  # of the files, excluded or not
    spike_in: Genome = field(default_factory=lambda: Genome.of({}))
    sample_columns: dict[str, list[str]] = field(default_factory=dict)  # further ones of `SAMPLES`
    comparisons: list[Comparison] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def conditions(self) -> dict[str, list[Sample]]:
        groups: dict[str, list[Sample]] = {}
        for sample in self.samples:
            groups.setdefault(sample.condition, []).append(sample)
        return groups

    def options(self, group: type[Group]) -> Group:
        return parse_group(group, self.texts)

    def file(self, option: str) -> File | None:
        """The user's file for an option such as `gtf`, to hand to a task."""
        return File(self.texts[option]) if option in self.texts else None

    def requested(self, analysis: str) -> bool:
        """Whether `--analyses` names it. If so, inputs that do not allow it are an error."""
        return analysis in self._named_analyses()

    def allowed(self, analysis: str) -> bool:
        return not self._named_analyses() or self.requested(analysis)

    def _named_analyses(self) -> list[str]:
        return self.texts.get("analyses", "").lower().replace(",", " ").split()

    def add(self, step: str, id: str, /, **arguments: Any) -> None:
        findings = Out(f"{FINDINGS}{step}/{file_name(id)}.json")
        self.tasks.append(task(step, id, **{"findings": findings} | arguments))

    def product(self, path: str) -> File | None:
        """The product at `path`, if a task planned so far writes it."""
        written = (output for planned in self.tasks for _, output in planned.outputs)
        return File(path) if path in written else None

    def skip(self, part: str, remedy: str) -> None:
        """Tell the log and the report what is left out, and what would switch it on."""
        self.skipped[part] = remedy

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Note an `InputError` and carry on, so that the user sees all problems at once."""
        try:
            yield
        except InputError as error:
            self.problems.append(str(error))

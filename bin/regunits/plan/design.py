"""From the sheet's rows and the files' headers to samples, libraries and a genome."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from regunits.errors import InputError, a_few, raise_all
from regunits.genome import Genome, natural_key, not_excluded
from regunits.io.sheet import Row
from regunits.marks import CONTROL, HIC, RNA
from regunits.plan.sharing import USEFUL_MARKS, share_controls, share_study_marks
from regunits.plan.study import Library, Sample
from regunits.plan.task import File

log = logging.getLogger(__name__)

MAX_SAMPLES = 5_000
MAX_SEQUENCES = 2_000_000
_ROUNDING = 1000  # bp by which whole bins may overhang a sequence
_READS = ("bam", "cram", "sam")


def name_libraries(headers: dict[str, dict[str, Any]]) -> dict[str, Library]:
    """A library per file, named after it, and after its folders too where that is not enough."""
    parts = {file: re.sub(r"[^\w/.+-]", "_", file.partition("?")[0]).split("/") for file in headers}
    names = {file: re.sub(r"\.\w+(\.b?gz)?$", "", path[-1]) for file, path in parts.items()}
    for depth in (2, 3, 4):
        uses = Counter(name.casefold() for name in names.values())
        for number, file in enumerate(sorted(names), 1):
            if uses[names[file].casefold()] > 1:
                prefix = parts[file][-depth:][0] if depth < 4 else number
                names[file] = f"{prefix}.{names[file]}"
    return {file: Library(names[file].lstrip("."), File(file), headers[file]) for file in headers}


def group_samples(rows: list[Row], libraries: dict[str, Library], sheet: str) -> list[Sample]:
    """Samples by condition, as these first appear, and then by name."""
    order = {condition: i for i, condition in enumerate(dict.fromkeys(r.condition for r in rows))}
    by_sample = defaultdict(list)
    for row in sorted(rows, key=lambda r: (order[r.condition], natural_key(r.sample), r.mark)):
        by_sample[row.sample].append(row)
    if len(by_sample) > MAX_SAMPLES:
        raise InputError(f"has {len(by_sample):,} samples; the limit is {MAX_SAMPLES:,}.", sheet)
    samples = [_sample(own, libraries) for own in by_sample.values()]
    inputs = {name: _pool(own, libraries, CONTROL) for name, own in by_sample.items()}
    samples = share_study_marks(share_controls(samples, inputs))
    faults = [InputError(f, sheet, r.line) for r in rows if r.file for f in _misfits(r, libraries)]
    faults += [InputError(fault, sheet) for sample in samples for fault in _mixed_pools(sample)]
    raise_all([str(fault) for fault in faults])
    _note_shared_files(rows)
    return samples


def _pool(
    rows: list[Row], libraries: dict[str, Library], mark: str, column: str = "file"
) -> list[Library]:
    files = {getattr(row, column) for row in rows if row.mark == mark} - {""}
    return sorted((libraries[file] for file in files), key=lambda library: library.name)


def _sample(rows: list[Row], libraries: dict[str, Library]) -> Sample:
    pool = partial(_pool, rows, libraries)
    marks = dict.fromkeys(row.mark for row in rows if row.file)
    chip = {mark: pool(mark) for mark in marks if mark not in (RNA, HIC, CONTROL)}
    # An `Input` row is the control of the sample's marks that name none.
    controls = {mark: found for mark in chip if (found := pool(mark, "control") or pool(CONTROL))}
    return Sample(rows[0].sample, rows[0].condition, chip, controls, pool(RNA), pool(HIC))


def _misfits(row: Row, libraries: dict[str, Library]) -> Iterator[str]:
    """Files whose format does not suit their row."""
    file = libraries[row.file]
    if row.mark == RNA and file.format not in _READS:
        yield "an RNA row needs BAM, CRAM or SAM. Give a table of counts with --expression."
    elif (row.mark == HIC) != (file.format == "contacts"):
        yield f"the mark {HIC} goes with .cool, .mcool and .hic files, and only with those."
    elif not row.mark and file.format != "binary":
        yield "`mark` is empty. Only ChromHMM binary files name their own marks."
    elif row.mark and file.format == "binary":
        yield "a ChromHMM binary file names its own marks. Leave `mark` empty."
    if row.control and not libraries[row.control].has_track:
        yield "a control must be reads or a signal track."
    elif row.control == row.file and row.mark != CONTROL:
        yield "the file is its own control. Name the Input there, or leave `control` empty."


def _mixed_pools(sample: Sample) -> Iterator[str]:
    def kind(library: Library) -> str:
        if library.format in _READS or library.header.get("unit") == "fragments":
            return "reads"
        return "signal" if library.has_track else library.format

    for mark, pool in [*sample.chip.items(), *sample.controls.items()]:
        if len(kinds := sorted(set(map(kind, pool)))) > 1:
            yield f"{sample.name} {mark} cannot pool {' with '.join(kinds)}. Keep one kind."


def _note_shared_files(rows: list[Row]) -> None:
    """One mark for one condition's samples, or for every condition, is a way to share it."""
    users = defaultdict(list)
    for row in rows:
        if row.file and row.mark not in (CONTROL, HIC):
            users[row.file].append(row)
    groups = (1, len({row.condition for row in rows}))

    def is_odd(own: list[Row]) -> bool:
        marks, conditions = {row.mark for row in own}, {row.condition for row in own}
        return len(marks) > 1 or not marks <= set(USEFUL_MARKS) or len(conditions) not in groups

    names = [sorted({f"{r.sample} {r.mark}" for r in own}) for own in users.values() if is_odd(own)]
    if shared := [" = ".join(own) for own in names if len(own) > 1]:
        log.warning("Some rows name the same file: %s. Is that meant?", a_few(shared))


def study_genome(libraries: list[Library], exclude: str) -> Genome:
    """The sequences of all files, less the excluded ones, spelled as the alignments spell them."""
    stated = [library for library in libraries if library.header["exact_lengths"]]
    others = [library for library in libraries if not library.header["exact_lengths"]]
    stated.sort(key=lambda library: library.format not in _READS)
    sizes = _stated_sizes(stated)
    _extend(sizes, others, may_grow=not stated)
    kept = {name: sizes[name] for name in not_excluded(sizes, exclude)}
    if sizes and not kept:
        raise InputError(f"--exclude_sequences leaves none of the sequences ({a_few(sizes)}).")
    if len(kept) > MAX_SEQUENCES:
        raise InputError(f"The genome has {len(kept):,} sequences; the limit is {MAX_SEQUENCES:,}.")
    return Genome.of({name: kept[name] for name in sorted(kept, key=natural_key)})


def _stated_sizes(libraries: list[Library]) -> dict[str, int]:
    """The union of the headers' sequences, which must agree in length."""
    sizes: dict[str, int] = {}
    problems, seen = [], set()
    for library in libraries:
        theirs = Genome.of(library.header["sequences"])
        if theirs in seen:
            continue
        seen.add(theirs)
        known = Genome.of(sizes)
        try:
            if sizes:
                known.check_assembly(theirs, library.file)
        except InputError as error:
            problems.append(str(error))
            continue
        matched = known.spellings(theirs.names)
        sizes |= {name: length for name, length in theirs.sizes.items() if name not in matched}
    raise_all(problems)
    return sizes


def _extend(sizes: dict[str, int], libraries: list[Library], may_grow: bool) -> None:
    """Fit in files that give only how far their data reach, rounded up to whole bins."""
    told_aliases = False
    for library in libraries:
        reach, known = library.header["sequences"], Genome.of(sizes)
        ours = known.spellings(reach)
        # Binary files hold one sequence each, so those of one study need share no name.
        if sizes and library.format != "binary" and not (ours and told_aliases):
            known.spellings(reach, library.file)
            told_aliases |= any(theirs != name for theirs, name in ours.items())
        if may_grow:
            for name, end in reach.items():
                sizes[ours.get(name, name)] = max(end, sizes.get(ours.get(name, name), 0))
        else:
            least = {name: end - _ROUNDING for name, end in reach.items()}
            known.check_reach("it still has data", least, ours, library.file)

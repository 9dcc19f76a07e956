"""Rows of a sheet from nf-core results, a folder of alignments, or CRUP's info files."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from regunits.draft.names import Guess, guess
from regunits.errors import InputError
from regunits.genome import natural_key
from regunits.io.sheet import canonical_mark
from regunits.io.text import text_lines
from regunits.marks import CONTROL
from regunits.sample_names import library_name

Draft = tuple[str, str, str, Path, Path | None]  # the sheet's columns

# The final alignments of nf-core/chipseq and of nf-core/cutandrun.
_NF_CORE_BAMS = ("*.mLb.clN.sorted.bam", "*.target.markdup.sorted.bam")
_INFO_COLUMNS = ["feature", "bam_file", "bam_file_input"]


def draft_rows(source: Path) -> list[Draft]:
    if source.is_file():
        return list(_from_info_file(source))
    final = (found for pattern in _NF_CORE_BAMS if (found := list(source.rglob(pattern))))
    files = next(final, None) or [*source.rglob("*.bam"), *source.rglob("*.cram")]
    if not files:
        raise InputError("found no BAM or CRAM file. Give a folder, or a CRUP info file.", source)
    return list(_from_alignments(sorted(files, key=lambda f: natural_key(str(f))), source))


def _from_alignments(files: list[Path], folder: Path) -> Iterator[Draft]:
    names = {file: library_name(file.stem) for file in files}
    if len(set(names.values())) < len(names):  # the folders tell them apart
        names = {f: "_".join([*f.relative_to(folder).parts[:-1], n]) for f, n in names.items()}
    antibodies, named_controls = _upstream_sheet(folder / "pipeline_info/samplesheet.valid.csv")
    guesses = {file: guess(name, antibodies.get(name, "")) for file, name in names.items()}
    by_name = {name: file for file, name in names.items()}
    named = {file: _named_control(name, named_controls, by_name) for file, name in names.items()}
    controls = {f: g for f, g in guesses.items() if g.mark == CONTROL or f in named.values()}
    for file, chip in guesses.items():
        if file not in controls:
            control = None if chip.mark == "RNA" else named[file] or _likely_control(chip, controls)
            yield chip.sample, chip.condition, chip.mark, file, control


def _upstream_sheet(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The antibody and the control of each library, as nf-core recorded them."""
    if not path.is_file():
        return {}, {}
    rows = {
        re.sub(r"_T\d+$", "", row.get("sample") or row.get("id") or ""): row
        for row in csv.DictReader(text_lines(path))
    }
    antibodies = {name: row.get("antibody") or "" for name, row in rows.items()}
    return antibodies, {name: row["control"] for name, row in rows.items() if row.get("control")}


def _named_control(name: str, controls: dict[str, str], files: dict[str, Path]) -> Path | None:
    """chipseq names a library; cutandrun names a group, whose like-numbered replicate serves."""
    if name not in controls:
        return None
    control, replicate = controls[name], name.rpartition("_")[2]
    spellings = (control, f"{control}_{replicate}", f"{control}_R1")
    return next((files[spelling] for spelling in spellings if spelling in files), None)


def _likely_control(chip: Guess, controls: dict[Path, Guess]) -> Path | None:
    """The sample's own control, else its condition's, else one that belongs to no condition."""
    for wanted in (chip.sample, chip.condition, "sample"):
        for field in ("sample", "condition"):
            for file, control in controls.items():
                if getattr(control, field) == wanted:
                    return file
    return None


def _from_info_file(path: Path) -> Iterator[Draft]:
    """One sample, named after the file."""
    lines = [line.strip() for line in text_lines(path) if line.strip()]
    header, *rows = [line.split("\t" if "\t" in line else None) for line in lines] or [[]]
    if header[:2] != _INFO_COLUMNS[:2] or any(len(row) < 2 for row in rows):
        raise InputError(f"a CRUP info file has the columns {' '.join(_INFO_COLUMNS)}.", path)
    about = guess(re.sub(r"[._-]?info", "", path.stem) or "sample")

    def locate(file: str) -> Path:
        """CRUP reads paths from the working folder; many users keep them beside the info file."""
        return Path(file) if Path(file).exists() else path.parent / file

    for mark, file, *control in rows:
        input_ = locate(control[0]) if control else None
        yield about.sample, about.condition, canonical_mark(mark), locate(file), input_

"""Rows of a sheet from nf-core results, a folder of reads, or CRUP's info files."""

import csv
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from regunits.draft.names import Guess, as_control, guess, mark_in
from regunits.errors import InputError, a_few
from regunits.genome import natural_key
from regunits.io.delimiters import sniff, split
from regunits.io.sheet import canonical_mark
from regunits.io.text import text_lines
from regunits.marks import ACCESSIBILITY, ATAC, CONTROL, RNA
from regunits.sample_names import library_name

Draft = tuple[str, str, str, Path, Path | None]  # the sheet's columns

log = logging.getLogger(__name__)

_ALIGNMENTS = re.compile(r"\.(bam|cram)$")
_READS_AS_TEXT = re.compile(r"(\.tagAlign|[._]?fragments\.(bed|tsv)|\.bed(?=\.gz))(\.gz)?$")
# The final alignments of nf-core's chipseq and atacseq, cutandrun, and rnaseq, each with the
# earlier stages and the merged replicates that lie beside them.
_NF_CORE = {
    ".mLb.clN.sorted.bam": re.compile(r"\.(Lb|mLb|mRp)\."),
    ".target.markdup.sorted.bam": re.compile(r"[./](target|spikein)[./]"),
    ".markdup.sorted.bam": re.compile(r"(?<!markdup)\.sorted\.bam$|\.Aligned\."),
}
_RNASEQ_FOLDERS = {"star_salmon", "star_rsem"}
_INFO_COLUMNS = ["feature", "bam_file", "bam_file_input"]


def draft_rows(source: Path) -> list[Draft]:
    if source.is_file():
        return list(_from_info_file(source))
    found = sorted(source.rglob("*.*"), key=lambda file: natural_key(str(file)))
    files = [file for file in found if _ALIGNMENTS.search(file.name)]
    files = files or [file for file in found if _READS_AS_TEXT.search(file.name)]
    if not files:
        message = "found no BAM, CRAM or fragment file. Give a folder, or a CRUP info file."
        raise InputError(message, source)
    return list(_from_reads(_without_earlier_stages(files, source), source))


def in_one_spelling(rows: list[Draft]) -> list[Draft]:
    """`CONTROL` in one folder is `Control` in another, and a sheet takes only one of them."""
    first = {name.casefold(): name for row in reversed(rows) for name in row[:2]}
    return [(first[row[0].casefold()], first[row[1].casefold()], *row[2:]) for row in rows]


def _without_earlier_stages(files: list[Path], folder: Path) -> list[Path]:
    for ending, stage in _NF_CORE.items():
        if any(file.name.endswith(ending) for file in files):
            others = (file for file in files if not file.name.endswith(ending))
            earlier = [file for file in others if stage.search(f"/{file.relative_to(folder)}")]
            if earlier:
                named = a_few(file.name for file in earlier)
                log.info(f"Taking nf-core's *{ending}, and not {len(earlier)} others: {named}")
            return [file for file in files if file not in earlier]
    return files


def _from_reads(files: list[Path], folder: Path) -> Iterator[Draft]:
    """Every file gets a row, or is the control of one."""
    names = {f: library_name(_READS_AS_TEXT.sub("", _ALIGNMENTS.sub("", f.name))) for f in files}
    if len(set(names.values())) < len(names):  # the folders tell them apart
        names = {f: "_".join([*f.relative_to(folder).parts[:-1], n]) for f, n in names.items()}
    antibodies, named_controls = _upstream_sheet(folder / "pipeline_info/samplesheet.valid.csv")
    assay = ATAC if _is_atacseq(folder) else ""
    marks = {f: mark_in(name) or assay or _folders_mark(f, folder) for f, name in names.items()}
    guesses = {f: guess(name, antibodies.get(name) or marks[f]) for f, name in names.items()}
    by_name = {name: file for file, name in names.items()}
    named = {file: _named_control(name, named_controls, by_name) for file, name in names.items()}
    inputs = {f: g for f, g in guesses.items() if g.mark == CONTROL or f in named.values()}
    # A file that is merely called "control" serves only where the ChIP's own mark is known.
    perhaps = {f: c for f, g in guesses.items() if not g.mark and (c := as_control(names[f]))}
    controls = {
        file: named[file] or _likely_control(chip, inputs | perhaps if chip.mark else inputs)
        for file, chip in guesses.items()
        if file not in inputs and (named[file] or chip.mark not in (RNA, *ACCESSIBILITY))
    }
    used = set(controls.values())
    for file, about in guesses.items():
        if file not in used:
            yield about.sample, about.condition, about.mark, file, controls.get(file)


def _is_atacseq(folder: Path) -> bool:
    """atacseq names its files as chipseq does, but alone runs ataqv and merges replicates."""
    versions = folder.glob("pipeline_info/*versions*")
    if any("nf-core/atacseq" in line for file in versions for line in text_lines(file)):
        return True
    return any(next(folder.rglob(sign), None) for sign in ("ataqv", "*.mRp.clN.*"))


def _folders_mark(file: Path, source: Path) -> str:
    """The mark in the name of the nearest folder that has one, up to `source` itself."""
    folders = [*file.relative_to(source).parts[-2::-1], source.resolve().name]
    marks = (RNA if name in _RNASEQ_FOLDERS else mark_in(name) for name in folders)
    # Any folder may be called "input".
    return next((mark for mark in marks if mark not in ("", CONTROL)), "")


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
    delimiter = sniff(lines, lambda rows: sum(len(row) > 1 for row in rows), "\t ") or "\t"
    header, *rows = [split(line, delimiter) for line in lines] or [[]]
    if header[:2] != _INFO_COLUMNS[:2] or any(len(row) < 2 for row in rows):
        raise InputError(f"a CRUP info file has the columns {' '.join(_INFO_COLUMNS)}.", path)
    about = guess(re.sub(r"[._-]?info", "", path.stem) or "sample")

    def locate(file: str) -> Path:
        """CRUP reads paths from the working folder; many users keep them beside the info file."""
        return Path(file) if Path(file).exists() else path.parent / file

    for mark, file, *control in rows:
        input_ = locate(control[0]) if control else None
        yield about.sample, about.condition, canonical_mark(mark), locate(file), input_

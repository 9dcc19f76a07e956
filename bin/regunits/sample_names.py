"""Which sample or condition a column of a user's table is named after."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from regunits.errors import InputError, a_few

_ALIGNMENT_FILE = re.compile(r"\.(bam|cram|sam)$", re.IGNORECASE)
# What HOMER's annotatePeaks.pl appends to the path of a tag directory.
_TAG_DIRECTORY = re.compile(r"/? Tag Count in .*")
_REPLICATE = re.compile(r"( (rna|seq|rnaseq|rep|replicate|r|\d+|[a-z]))+")
# What aligners, filters and nf-core append to a library's name.
_PROCESSING = re.compile(
    r"(?:[._-](?:mLb|clN|mkD|target|markdup|dedup|rmdup|nodup|sorted|sort|filtered|final))+$"
)
_ASSAY = re.compile(
    r"(h\d[ab]?[kr]|(?<![a-z])k)\d+(me\d|ac|ub)|(?<![a-z])(atac|dnase)(.?seq)?(?![a-z])", re.I
)


def library_name(stem: str) -> str:
    """A file's name without what aligners and filters append."""
    return _PROCESSING.sub("", stem)


def as_r_spells(name: str) -> str:
    dotted = re.sub(r"[^\w.]", ".", name)
    return dotted if re.match(r"[^\W\d_]|\.(?!\d)", dotted) else f"X{dotted}"


def match_samples(columns: list[str], samples: Iterable[str]) -> dict[str, str]:
    """The sample of each column that names one: exactly, as R respells it, or as a file name."""
    samples = list(samples)
    found = {column: column for column in set(columns).intersection(samples)}
    for fits in (_respelled, _in_other_style, _as_library, _in_file_name):
        taken = set(found.values())
        free = [sample for sample in samples if sample not in taken]
        claims = defaultdict(list)
        for column in (column for column in columns if column not in found and free):
            if len(fitting := fits(column, free)) > 1:
                raise InputError(f"column {column} could be {' or '.join(fitting)}. Rename it.")
            for sample in fitting:
                claims[sample].append(column)
        for sample, claimants in claims.items():
            if len(claimants) > 1:
                raise InputError(
                    f"columns {a_few(claimants)} could each be the sample {sample}. "
                    "Give one of them that name."
                )
            found[claimants[0]] = sample
    return found


def _respelled(column: str, samples: list[str]) -> list[str]:
    return [sample for sample in samples if as_r_spells(sample) == column]


def _in_other_style(column: str, samples: list[str]) -> list[str]:
    return [sample for sample in samples if _words(sample) == _words(column)]


def _as_library(column: str, samples: list[str]) -> list[str]:
    """`WT_H3K27ac_REP1.mLb.clN.sorted.bam` is `WT_REP1`, and also `WT_1`, as `draft` calls it."""
    name = _TAG_DIRECTORY.sub("", column).rpartition("/")[2]
    library = _bare(library_name(_ALIGNMENT_FILE.sub("", name)))
    return [sample for sample in samples if library and _bare(sample) == library]


@lru_cache(maxsize=1 << 16)
def _bare(name: str) -> str:
    return re.sub(r"\b(rep|replicate|r) (?=\d)", "", _words(_ASSAY.sub("", name)))


def _in_file_name(column: str, samples: list[str]) -> list[str]:
    """featureCounts names columns by path: the longest sample in the last part that has one."""
    if not (_ALIGNMENT_FILE.search(column) or _TAG_DIRECTORY.search(column)):
        return []
    for part in reversed(_TAG_DIRECTORY.sub("", column).split("/")):
        inside = [sample for sample in samples if f" {_words(sample)} " in f" {_words(part)} "]
        if inside:
            longest = max(map(len, inside))
            return [sample for sample in inside if len(sample) == longest]
    return []


def condition_of(column: str, conditions: Iterable[str]) -> str | None:
    """The one condition that a column such as `LIF` or `LIF_rna_2` is named after."""
    conditions = list(conditions)
    if column in conditions:
        return column
    spelled = {_words(column), _words(re.sub(r"^X(?=[\d._])", "", column))}
    fitting = [
        condition
        for condition in conditions
        for words in spelled
        if words.startswith(start := _words(condition))
        and (words == start or _REPLICATE.fullmatch(words.removeprefix(start)))
    ]
    lengths = [len(_words(condition)) for condition in fitting]
    longest = {c for c, length in zip(fitting, lengths, strict=True) if length == max(lengths)}
    return longest.pop() if len(longest) == 1 else None


@lru_cache(maxsize=1 << 16)  # each column is held against each sample
def _words(name: str) -> str:
    """`wt rep 1` for `WT.rep1` and `wt_rep-1`. A sign that may carry meaning stays a word."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+|\+|(?<![^\W_])-|-(?![^\W_])", name.casefold()))

"""What the common assemblies call their sequences. Options import this, so it stays light."""

import re
from collections.abc import Iterable

from regunits.errors import InputError

_MITOCHONDRION = (
    "M|MT|Mito|MtDNA|(dmel_)?mitochondri(on|a|al)(_genome)?"
    # RefSeq: human, mouse, rat, zebrafish, fly, worm, yeast and Arabidopsis.
    r"|NC_0(12920|05089|01665|02333|24511|01328|01224|37304)\.\d"
)
_PLASTID = r"Pt|Pltd|chloroplast|plastid|NC_000932\.\d"

# The default of --exclude_sequences.
EXCLUDED_SEQUENCES = "|".join(
    [
        rf"^(chr)?({_MITOCHONDRION}|{_PLASTID}|EBV|NC_007605(\.\d)?)$|^chrC$",
        "_(alt|fix|decoy|hap[0-9]+)$",  # UCSC's haplotypes and patches
        "^CHR_(HS|HG|MG|ALT_)|^(HSCHR|ALT_CTG)|MMCHR|_PATCH$",  # Ensembl's
        "^(hs37d5|HLA-|ERCC-|phiX)|spike",
    ]
)

# The chromosomes of human and mouse in RefSeq, which numbers them in a row.
_REFSEQ = {
    f"nc_{first + i:06}": str(name)
    for first, autosomes in ((1, 22), (67, 19))
    for i, name in enumerate([*range(1, autosomes + 1), "x", "y"])
}
# UCSC's chrUn_KI270302v1 and chr1_gl000191_random are Ensembl's KI270302.1 and GL000191.1.
_SCAFFOLD = re.compile(r"(?:[^_]+_)?([a-z]{2}\d{6})(?:[v.]\d+)?(?:_random|_alt|_fix)?")
_ORGANELLES = {"m": re.compile(_MITOCHONDRION, re.I), "c": re.compile(_PLASTID, re.I)}


def plain_name(name: str) -> str:
    """What `chr1`, `Chr01`, `1` and `NC_000001.11` have in common; likewise `chrM` and `MT`."""
    name = re.sub(r"^(chr(om(osome)?)?[_-]?)?(0+(?=\d+$))?", "", name.lower())
    if scaffold := _SCAFFOLD.fullmatch(name):
        return scaffold[1]
    organelles = (plain for plain, pattern in _ORGANELLES.items() if pattern.fullmatch(name))
    return next(organelles, _REFSEQ.get(name.partition(".")[0], name))


def not_excluded(names: Iterable[str], pattern: str) -> list[str]:
    """The sequence names that `--exclude_sequences` leaves."""
    try:
        excluded = re.compile(pattern or "^$", re.IGNORECASE)
    except re.error as error:
        raise InputError(f"--exclude_sequences is not a regular expression: {error}.") from None
    names = list(names)
    lettered = _lettered_chromosomes(names) if pattern == EXCLUDED_SEQUENCES else set()
    return [name for name in names if name in lettered or not excluded.search(name)]


def _lettered_chromosomes(names: list[str]) -> set[str]:
    """Some yeasts letter their chromosomes. After A and B, C is no chloroplast; likewise M."""
    held = set(names)
    return {
        name
        for name in names
        for before, letter in (("AB", "C"), ("KL", "M"))
        if name.endswith(letter) and all(name[:-1] + other in held for other in before)
    }

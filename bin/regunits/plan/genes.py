"""Checks `--gtf` against the study, and plans its reading."""

import logging
from typing import TYPE_CHECKING

from regunits.plan.study import Study
from regunits.plan.task import File, Out

if TYPE_CHECKING:
    from regunits.annotation import Annotation


log = logging.getLogger(__name__)

GENES = File("pipeline_info/genes.npz")  # every gene of the file; see `Annotation.on`


def plan(study: Study) -> None:
    if not study.file("gtf"):
        return
    with study.checking():
        annotation = annotation_of(study)
        if annotation and (annotation.genes["strand"] == ".").all():
            log.warning("The genes have no strand, so each is taken to start at its lower end.")
        if annotation and study.genome.names:
            _check_sequences(annotation, study)
    study.add("read_genes", "genes", gtf=study.file("gtf"), genes=Out(GENES))


def annotation_of(study: Study) -> "Annotation | None":
    """All the genes of `--gtf`, with the file's own sequence names. None without the option."""
    if "gtf" not in study.staged:
        return None
    from regunits.io.genes import read_genes_once

    return read_genes_once(study.staged["gtf"])


def _check_sequences(annotation: "Annotation", study: Study) -> None:
    source = study.texts["gtf"]
    spellings = annotation.spellings(study.genome, source)
    if study.exact_lengths:
        # Starts, because a gene may run over the origin of a circular sequence.
        reach = annotation.genes.groupby("chrom", sort=False)["start"].max() + 1
        study.genome.check_reach("a gene starts", reach.to_dict(), spellings, source)

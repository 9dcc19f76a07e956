"""List the sites to compare: every sample's enhancer peaks, and weaker sites beside them."""

from pathlib import Path
from typing import Annotated

from regunits.enhancers import catalogue
from regunits.io.bed import read_bed
from regunits.io.tables import read_genome, write_table
from regunits.io.tracks import has_failed, read_pooled, read_track
from regunits.options.enhancers import Candidates
from regunits.quality.coverage import Coverage, combine
from regunits.steps import Output


def run(
    *,
    genome: Annotated[Path, "Sequence names and lengths"],
    peaks: Annotated[list[Path], "A sample's enhancer peaks"],
    probability: Annotated[dict[str, Path], "A sample's probability track"],
    h3k4me3: Annotated[dict[str, list[Path]], "A sample's H3K4me3 track"],
    sites: Annotated[Output, "The sites: chrom start end summit kind"],
    options: Candidates,
) -> None:
    sequences = read_genome(genome)
    usable = [name for name, path in probability.items() if not has_failed(path)]
    promoter_mark = combine(Coverage.of(read_pooled(h3k4me3[s], sequences)).windows for s in usable)
    probabilities = (read_track(probability[name]) for name in usable)
    weak = catalogue.weak_peaks(probabilities, sequences, options.weak_probability)
    found = catalogue.sites_to_test(map(read_bed, peaks), weak, promoter_mark, sequences)
    kind = found.pop("called").map({True: "enhancer", False: "weak"})
    write_table(found.assign(summit=(found["start"] + found["end"]) // 2, kind=kind), sites)

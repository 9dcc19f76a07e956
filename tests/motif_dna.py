"""Motifs and DNA for the tests of enrichment."""

import numpy as np
import pandas as pd

from regunits.enrichment.background import Background, encode
from regunits.motif import Motif

BACKGROUND = Background.of([encode([b"AATTCAGGCATTTAGCAAATG" * 9])], reversible=False)


def random_motif(length):
    return Motif(f"M{length}", "", np.random.default_rng(length).dirichlet([0.3] * 4, length))


def word_motif(word):
    return Motif(word, word, np.eye(4)[encode([word.encode()])[:-1]])


def enhancers_of(sequences, groups="all"):
    number = np.arange(len(sequences))
    start = number * 10_000
    places = {"start": start, "end": start + list(map(len, sequences)), "id": number.astype(str)}
    return pd.DataFrame(
        {"chrom": "1", "group": groups, "kind": "site", "sequence": sequences, **places}
    )


def random_sequences(count, length, seed=1):
    dna = BACKGROUND.sample(count, length, np.random.default_rng(seed))
    return np.frombuffer(b"ACGTN", np.uint8)[dna].tobytes().split(b"N")[:-1]

import numpy as np
import pytest

from regunits.design import Design
from regunits.quality.columns import usable_columns

DESIGN = Design(list("abcd"), list("AABB"))


@pytest.mark.parametrize(
    ("depth", "signal", "usable"),
    [
        ([1, 1, 1, 0.1], [1, 1, 1, 0.2], "abcd"),
        ([1, 1, 1, 0.01], 1, "abc"),
        ([1, 1, 0.01, 0.01], 1, "abcd"),
        ([1, 1, 0.0002, 0.0002], 1, "ab"),
        (1, [1, 1, 1, 0], "abc"),
        (1, [1, 1, 0, 0], "abcd"),
    ],
)
def test_a_column_fails_beside_its_replicates_and_a_condition_only_if_empty(depth, signal, usable):
    rng = np.random.default_rng(1)
    activity = rng.lognormal(3, 1.5, (2000, 1))
    counts = rng.poisson((20 + activity * np.broadcast_to(signal, 4)) * depth)
    assert "".join(np.compress(usable_columns(counts, np.ones(2000), DESIGN), [*"abcd"])) == usable

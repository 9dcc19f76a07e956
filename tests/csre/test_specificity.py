from functools import partial

import numpy as np
import pytest

from regunits import findings
from regunits.chromatin import Calls, CellMark
from regunits.csre.binarise import call_track
from regunits.csre.copies import Copies, telling_mark
from regunits.csre.scaling import Scales
from regunits.csre.specificity import allowed_carriers, count_carriers, specific_bins, stack
from regunits.genome import Genome
from regunits.options.csre import CsreCalling, CsreContrast
from regunits.track import Track

BINS = 200_000
OWN = (np.arange(BINS) + 100) % 2000 < 6  # the first cell type's own peaks


def sequenced(depths, efficiencies, copies=(1, 1, 1)):
    """Cell types that share a thousand peaks of every strength."""
    rng = np.random.default_rng(5)
    shared = rng.lognormal(1.5, 0.8, BINS // 200).repeat(200) * (np.arange(BINS) % 200 < 6)
    for i, (depth, efficiency) in enumerate(zip(depths, efficiencies, strict=True)):
        level = copies[i] * (1 + efficiency * (shared + 15 * OWN * (i == 0)))
        counts = rng.poisson(depth * level.repeat(2))
        track = Track(Genome.of({"chr1": 200 * BINS}), counts.astype("u2"))
        calls = call_track(track, 1, np.zeros(BINS, bool), CsreCalling())
        yield lambda calls=calls: calls


def specific(cells, limit=1, copies=None, **options):
    carriers = count_carriers(cells)
    scales = Scales.of(cells, carriers) if cells[0]().strength is not None else None
    return specific_bins(cells, carriers, limit, CsreContrast(**options), scales, copies)


def false_bins(found):
    return (~OWN[np.concatenate(found)]).sum()


def test_a_mark_stays_where_at_most_s_cell_types_have_it():
    present = np.random.default_rng(1).random((9, 500)) < 0.25
    cells = [lambda row=row: Calls(row, "binary") for row in present]
    for row, found in zip(present, specific(cells, 2), strict=True):
        assert np.array_equal(found, np.flatnonzero(row & (present.sum(axis=0) <= 2)))


@pytest.mark.parametrize(
    ("depths", "efficiencies"),
    [((0.7, 0.7, 0.7), (1, 1, 1)), ((0.5, 5, 0.5), (1, 1, 1)), ((0.7, 0.7, 0.7), (1, 3, 1))],
)
def test_neither_depth_nor_efficiency_nor_chance_makes_shared_peaks_specific(depths, efficiencies):
    cells = list(sequenced(depths, efficiencies))
    guarded = specific(cells)
    assert false_bins(specific(cells, csre_min_fold=0)) > 500
    assert false_bins(guarded) < 10
    assert OWN[guarded[0]].sum() > 0.9 * OWN.sum()


@pytest.mark.parametrize(
    ("efficiencies", "lower"),
    [
        ((1, 1.2, 0.9), []),
        ((1, 0.2, 1), ["m in B"]),
        ((1, 0.15), ["m in B"]),
        ((0.3, 1), ["m in A"]),
    ],
)
def test_a_mark_that_is_lower_everywhere_is_a_finding_and_makes_nothing_specific(
    efficiencies, lower
):
    cells = list(sequenced([2] * len(efficiencies), efficiencies))
    found = specific(cells)
    assert false_bins(found) < 10
    assert OWN[found[0]].sum() > 0.4 * OWN.sum()
    with findings.collected() as noted:
        Scales.of(cells, count_carriers(cells)).note_global_shifts("m", [*"ABC"][: len(cells)])
    assert [(f.kind, f.subject) for f in noted] == [("global_shift", name) for name in lower]


def test_a_cell_type_without_any_peak_says_nothing_against_the_other():
    assert not len(np.concatenate(specific(list(sequenced((1, 1), (1, 0))))))


def test_extra_copies_make_nothing_specific_and_hide_no_peak():
    arms = np.repeat([1, 5, 1, 1, 0.4, 1, 2, 1, 1, 1], BINS // 10)
    cells = dict(zip("ABC", sequenced((1, 1, 1), (1, 1, 1), (1, arms, 1)), strict=True))
    bounds = partial(Copies.of(cells, {}, 200).bounds, list(cells))
    found = specific(list(cells.values()), copies=bounds)
    assert false_bins(specific(list(cells.values()))) > 500
    assert false_bins(found) < 10
    assert OWN[found[0]].sum() > 0.85 * OWN.sum()


def test_the_domains_of_broad_marks_are_not_taken_for_copy_number():
    assert telling_mark(["H3K27me3", "H3K27ac", "Input"]) == "H3K27ac"
    assert telling_mark(["H3K9me2", "Input"]) == "Input"
    assert telling_mark(["H3K9me2", "CTCF", "Input"]) == "CTCF"
    assert telling_mark(["H3K27me3", "H2AK119ub"]) == ""


def test_p_value_tracks_of_unequal_depth_are_compared_on_one_scale():
    peaks = np.repeat(np.tile([0.3, 0.3, 1.0, 0.3, 9.0, 0.3], 50), 10).astype("f4")
    deep = 4 * peaks
    deep[:10] = 30
    cells = [lambda s=s: Calls(s >= 2, "log10p", 2, s) for s in (deep, peaks, peaks)]
    assert specific(cells)[0].tolist() == list(range(10))


@pytest.mark.parametrize(
    ("s", "cell_types", "measured", "allowed"),
    [(1, 3, 3, 1), (1, 3, 2, 0), (1, 4, 3, 0), (2, 5, 4, 1), (2, 5, 3, 0), (2, 9, 7, 1)],
)
def test_cell_types_without_data_use_up_the_allowance(s, cell_types, measured, allowed):
    assert allowed_carriers(s, cell_types, measured) == allowed


def test_the_matrix_spans_what_is_marked_and_knows_its_coordinates():
    genome = Genome.of({"a": 2000, "empty": 1000, "b": 2000})
    marked, blocked = np.isin(np.arange(25), [2, 5, 17, 18]), np.isin(np.arange(25), [0, 3, 24])
    specific = {CellMark("y", "m"): np.array([5, 17]), CellMark("x", "m"): np.array([2])}
    data = stack(specific, marked, blocked, genome, 200, 1)
    assert data.matrix.toarray().T.tolist() == [[1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0]]
    assert data.blocked.tolist() == [1]
    assert [list(part) for part in data.locate(np.array([3, 4]))] == [["a", "b"], [1000, 400]]

import numpy as np
import pytest

from keepsight.features.histograms import DIRECTIONS, GREYS
from keepsight.methods.meanshift.parts import SCORE
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.templates import Templates, variants_for
from tests.methods.meanshift.scenes import START
from tests.methods.meanshift.test_climb import OFFSETS, TEMPLATE, window_on


def kinds(**settings):
    return [
        "occluded" if any(covered) else "relit" if relight else "sheared" if shears[0] else "own"
        for covered, relight, shears in variants_for(MeanShift(**settings))
    ]


def test_the_groups_that_are_on_take_turns():
    assert kinds() == ["own", "occluded", "relit", "sheared"]
    assert kinds(relit=False) == ["own", "occluded", "sheared", "occluded"]
    assert kinds(relit=False, occluded=False, transformed=False) == ["own"]
    assert len(kinds(templates=100)) == 100


def test_copies_are_covered_or_relit_and_renewed_at_a_rate():
    where = window_on(START).cells, np.zeros(SCORE + 1)
    templates = Templates(OFFSETS, MeanShift()).renewed(range(3), *where, TEMPLATE, 1.0)
    own, occluded, relit, _ = templates.descriptors
    left = OFFSETS[:, 0] < 0
    assert np.array_equal(occluded, TEMPLATE * left[:, None])
    assert np.array_equal(relit[:, GREYS + 2 : DIRECTIONS], TEMPLATE[:, GREYS : DIRECTIONS - 2])
    assert np.array_equal(relit[:, :GREYS], TEMPLATE[:, :GREYS])
    renewed = templates.renewed([0], *where, 3 * TEMPLATE, 0.25)
    assert renewed.descriptors[0] == pytest.approx(1.5 * TEMPLATE)
    assert np.array_equal(own, TEMPLATE)

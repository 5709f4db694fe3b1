import numpy as np
import pytest

from keepsight.features.histograms import DIRECTIONS, GREYS
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.templates import Templates, variants_for
from tests.methods.meanshift.test_climb import OFFSETS, TEMPLATE


def kinds(**settings):
    return [
        "occluded" if v.likeness < 1 else "relit" if v.relight else "sheared" if v.shear else "own"
        for v in variants_for(OFFSETS, MeanShift(**settings))
    ]


def test_the_groups_that_are_on_take_turns():
    assert kinds() == ["own", "occluded", "relit", "sheared"]
    assert kinds(relit=False) == ["own", "occluded", "sheared", "occluded"]
    assert kinds(relit=False, occluded=False, transformed=False) == ["own"]
    assert len(kinds(templates=100)) == 100


def test_copies_are_covered_or_relit_and_renewed_at_a_rate():
    templates = Templates(OFFSETS, MeanShift())
    for index in range(3):
        templates.renew(index, TEMPLATE, 1.0)
    own, occluded, relit, _ = templates.descriptors
    left = OFFSETS[:, 0] < 0
    assert np.array_equal(occluded, TEMPLATE * left[:, None])
    assert np.array_equal(relit[:, GREYS + 2 : DIRECTIONS], TEMPLATE[:, GREYS : DIRECTIONS - 2])
    assert np.array_equal(relit[:, :GREYS], TEMPLATE[:, :GREYS])
    templates.renew(0, 3 * TEMPLATE, 0.25)
    assert own == pytest.approx(1.5 * TEMPLATE)

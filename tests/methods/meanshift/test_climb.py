import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.features.histograms import BINS, DIRECTIONS
from keepsight.methods.meanshift import parts
from keepsight.methods.meanshift.climb import centre_of, climb
from keepsight.methods.meanshift.parts import SCORE, describe, part_offsets
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.survey import best_places, gather
from keepsight.methods.meanshift.window import Layout, Window
from tests.methods.meanshift.scenes import START, scene

OFFSETS = part_offsets(6, 6)


def window_on(target):
    return Window.around(scene(target), START, Layout.of(START, MeanShift(), 0.35), 0.67)


def described(cells, places, offsets=OFFSETS):
    descriptors = np.empty((len(places), len(offsets), BINS), np.float32)
    describe(cells, offsets, places, descriptors)
    return descriptors


TEMPLATE = described(window_on(START).cells, np.zeros((1, SCORE + 1)))[0]


@given(st.floats(-2, 2), st.floats(-2, 2))
def test_a_part_is_the_root_of_a_histogram_under_the_epanechnikov_kernel(x, y):
    cells = np.random.default_rng(0).uniform(1, 2, (9, 9, BINS)).astype(np.float32)
    down, across = np.mgrid[-4:5, -4:5]
    height = 1 - ((across - x) ** 2 + (down - y) ** 2) / parts.RADIUS**2
    rounding = np.linspace(-parts.SOFTNESS, parts.SOFTNESS, 999)
    kernel = np.maximum(height[..., None] + rounding, 0).mean(-1)
    tones, edges = np.split(np.einsum("yx,yxb->b", kernel, cells), [DIRECTIONS])
    expected = np.r_[0.6 * tones / tones.sum(), 0.4 * edges / edges.sum()]
    (roots,) = described(cells, np.array([[x, y, 0, 0, 0, 0]]), part_offsets(1, 1))[0]
    assert roots**2 == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize(
    "mode",
    [
        START.at(105, 116),
        START.at(94.5, 121),
        START.scaled(1.1, 1.1),
        START._replace(x=103, angle=0.1),
    ],
)
def test_the_iteration_climbs_to_a_known_mode(mode):
    window, before, after = window_on(mode), np.zeros((1, SCORE + 1)), np.zeros((1, SCORE + 1))
    climb(window.cells, OFFSETS, TEMPLATE, 0.0, np.ones(4), 0, before)
    assert not before[0, :SCORE].any()
    for _ in range(10):  # past the step at which it would count as still
        climb(window.cells, OFFSETS, TEMPLATE, 0.0, np.ones(4), 10, after)
    found = window.pose_at(after[0])
    assert after[0, SCORE] > before[0, SCORE]
    assert found.distance(mode) < 0.5
    assert found[2:4] == pytest.approx(mode[2:4], rel=0.03)
    assert found.angle == pytest.approx(mode.angle, abs=0.025)


def test_the_coarse_grid_has_the_coefficients_and_descriptors_of_its_places():
    window = window_on(START.at(124, 104))
    grid, scores = window.survey(TEMPLATE, 0.25)
    places, gathered = np.empty((5, SCORE + 1)), np.empty((5, *TEMPLATE.shape), np.float32)
    best_places(scores, 0.0, 0.0, 0.0, np.inf, places)
    gather(grid, scores, places, gathered)
    assert window.pose_at(places[0]) == pytest.approx(START.at(124, 104))
    assert gathered == pytest.approx(described(window.cells, places), abs=1e-6)
    assert places[:, SCORE] == pytest.approx(0.25 + (gathered * TEMPLATE).sum((1, 2)), abs=1e-5)
    best_places(scores, 6.0, -4.0, 3.0, np.inf, places)
    assert np.hypot(*(places[:, :2] - (6, -4)).T).min() >= 3


@pytest.mark.parametrize(("by_score", "x"), [(False, 0.4), (True, 0.8 * 0.6 / 1.6)])
def test_the_centre_leaves_out_weak_candidates_and_other_modes(by_score, x):
    candidates, centre = np.zeros((4, SCORE + 1)), np.full(SCORE + 1, np.nan)
    candidates[:, 0], candidates[:, SCORE] = (0.8, 0, -0.5, 5), (0.6, 1, 0.3, 0.95)
    centre_of(candidates, 0.5, 10.0, by_score, centre)
    assert centre[:2] == pytest.approx((x, 0))

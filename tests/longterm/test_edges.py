import numpy as np
import pytest
from skimage import draw, filters

from keepsight.longterm.redetection import edges
from keepsight.longterm.redetection.edges import MASS, MAX_LINKS, NO_GROUP, X, Y


def trace(brightness):
    """The thin edges, the groups, and the affinity of each linked pair."""
    patch = np.zeros((3, *brightness.shape), np.float32)
    patch[0] = filters.gaussian(brightness.astype(float), 0.7)
    gradients, thin = np.zeros_like(patch), np.empty_like(patch[0])
    labels, pixels = np.empty(thin.shape, np.int32), np.empty((thin.size, 2), np.int32)
    groups = np.empty((thin.size, edges.BOTTOM + 1), np.float32)
    edges.measure_gradients(patch, gradients)
    edges.thin_edges(gradients, thin)
    count, length = edges.group_edges(thin, gradients, labels, pixels, groups)
    links = np.empty((count, MAX_LINKS), np.int32)
    affinities = np.empty(links.shape, np.float32)
    edges.link_groups(labels, pixels[:length], groups[:count], links, affinities)
    pairs = {(g, links[g, s]): affinities[g, s] for g, s in np.argwhere(links != NO_GROUP)}
    return thin, groups[:count], pairs


def test_step_height_is_sobels_on_grey():
    patch = np.zeros((3, 20, 30), np.float32)
    patch[0] = np.random.default_rng(0).random((20, 30))
    gradients = np.zeros_like(patch)
    edges.measure_gradients(patch, gradients)
    expected = np.hypot(filters.sobel_h(patch[0]), filters.sobel_v(patch[0]))
    assert gradients[0, 1:-1, 1:-1] == pytest.approx(expected[1:-1, 1:-1], abs=1e-5)


def test_a_soft_step_thins_to_one_line_and_one_group():
    thin, groups, pairs = trace(np.tile(np.tanh((np.arange(40) - 17) / 3), (30, 1)))
    assert set(np.nonzero(thin)[1]) == {17}
    assert len(groups) == 1
    assert groups[0, [X, Y, MASS]] == pytest.approx((17, 14.5, thin.sum()), rel=1e-4)
    assert not pairs


def test_the_arcs_of_a_circle_continue_one_another():
    picture = np.zeros((60, 60))
    picture[draw.disk((30, 30), 20)] = 1
    _, groups, pairs = trace(picture)
    assert 6 <= len(groups) <= 16
    assert all(pairs[other, one] == affinity for (one, other), affinity in pairs.items())
    for group in range(len(groups)):
        assert sum(affinity > 0.6 for (one, _), affinity in pairs.items() if one == group) >= 2


def test_sides_that_meet_at_a_right_angle_barely_do():
    picture = np.zeros((60, 60))
    picture[15:45, 15:45] = 1
    _, groups, pairs = trace(picture)
    sides = set(np.argsort(groups[:, MASS])[-4:])
    assert groups[list(sides), MASS].sum() > 0.9 * groups[:, MASS].sum()
    corners = [affinity for pair, affinity in pairs.items() if set(pair) <= sides]
    assert corners == pytest.approx([0.25] * 8, abs=0.05)

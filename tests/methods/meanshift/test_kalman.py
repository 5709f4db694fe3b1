import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.methods.meanshift.kalman import advance, estimate
from tests.methods.meanshift.scenes import START, follow, picture, scene, started


def circling(count, turn=0.06):
    """Poses on a circle, 4.8 pixels apart."""
    return [START.at(160 - 80 * np.cos(a), 120 - 80 * np.sin(a)) for a in turn * np.arange(count)]


@given(st.lists(st.floats(-3, 3), min_size=5, max_size=5).map(np.array))
def test_the_jacobian_is_the_slope_of_the_motion(state):
    moved, jacobian = advance(state)
    slopes = [(advance(state + nudge)[0] - moved) / 1e-6 for nudge in np.eye(5) * 1e-6]
    assert jacobian == pytest.approx(np.transpose(slopes), abs=1e-4)


def test_it_finds_the_rate_of_turn_on_a_path_with_gaps():
    path = circling(20)
    path[0] = path[7] = path[8] = None
    _, _, across, down, turn = estimate(path)
    assert (np.hypot(across, down), turn) == pytest.approx((4.8, 0.06), rel=0.1)


def test_it_carries_a_turning_target_through_an_occlusion():
    path = circling(38)
    method = started(path[0])
    follow(method, map(picture, path[1:20]), path[0])
    guesses = [method.miss(scene()) for _ in path[20:]]
    straight_on = np.add(path[19][:2], 18 * np.subtract(path[19][:2], path[18][:2]))
    assert path[-1].distance(START.at(*straight_on)) > 45
    assert max(guess.distance(true) for guess, true in zip(guesses, path[20:], strict=True)) < 10
    assert method.locate(scene(path[-1]), guesses[-1]).pose.distance(path[-1]) < 2


def test_it_stops_guessing_in_the_end_and_forgets_a_jump():
    method = started()
    assert [method.miss(scene()) for _ in range(30)][-1] is None
    for pose in START, START.at(250, 60):
        follow(method, [picture(pose)] * 2, pose)
        assert method.miss(scene()).distance(pose) < 1


def test_it_can_be_switched_off():
    assert started(kalman=False).miss(scene()) is None

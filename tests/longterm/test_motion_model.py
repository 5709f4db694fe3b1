from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight import Tracker
from keepsight.core.box import Pose
from keepsight.longterm.motion import Motion, correct, predict
from keepsight.longterm.parameters import LongTermParameters
from keepsight.settings import settings_for
from tests.scenes import draw

START = Pose(100, 120, 48, 48)
STATES = st.lists(st.floats(-3, 3), min_size=5, max_size=5).map(np.array)
ROOT = np.random.default_rng(0).normal(size=(5, 5))
COVARIANCE = ROOT @ ROOT.T


def moved(state, time):
    state = state.copy()
    predict(state, np.eye(5), time, 0.0, 0.0)
    return state


@given(STATES, st.floats(0, 3))
def test_the_covariance_moves_by_the_slope_of_the_motion(state, time):
    slopes = [(moved(state + step, time) - moved(state, time)) / 1e-7 for step in np.eye(5) * 1e-7]
    jacobian, covariance = np.transpose(slopes), COVARIANCE.copy()
    predict(state, covariance, time, 2.0, 3.0)
    expected = jacobian @ COVARIANCE @ jacobian.T + np.diag([0, 0, 4, 4, 9]) * time
    assert covariance == pytest.approx(expected, rel=1e-3, abs=1e-2)


@given(STATES)
def test_a_measurement_is_taken_in_as_the_textbook_has_it(state):
    gain = COVARIANCE[:, :2] @ np.linalg.inv(COVARIANCE[:2, :2] + 0.25 * np.eye(2))
    expected, covariance = state + gain @ ((1, 2) - state[:2]), COVARIANCE.copy()
    correct(state, covariance, 1.0, 2.0, 0.5)
    assert state == pytest.approx(expected)
    assert covariance == pytest.approx(COVARIANCE - gain @ COVARIANCE[:2])


def along(path):
    motion = Motion.starting(path[0], replace(LongTermParameters(), longest_coast=20))
    for pose in path[1:]:
        motion = motion.updated(pose, 1.0)
    return motion


def test_it_carries_a_target_round_a_bend_and_stops_in_the_end():
    path = [START.at(160 - 80 * np.cos(a), 120 - 80 * np.sin(a)) for a in 0.06 * np.arange(48)]
    motion = along(path[:30])
    straight_on = np.add(path[29][:2], 18 * np.subtract(path[29][:2], path[28][:2]))
    assert path[-1].distance(START.at(*straight_on)) > 45
    assert motion.carried(18).distance(path[-1]) < 10
    assert motion.carried(20) == motion.carried(500)


def test_a_jump_says_nothing_of_the_velocity():
    far = START.at(300, 60)
    assert along([START] * 5 + [far]).carried(10) == far


@pytest.mark.parametrize("method", ["correlation", "meanshift"])
@pytest.mark.parametrize("kalman", [True, False])
def test_a_lost_target_is_carried_on_frame_by_frame(method, kalman):
    poses = [START.at(60 + 6 * n, 120) for n in range(34)]
    tracker = Tracker(draw(poses[0]), poses[0].box, settings_for(method, kalman=kalman))
    assert all(tracker.update(draw(pose)) for pose in poses[1:20])
    guesses = [tracker.update(draw(None)).box.centre[0] for _ in poses[20:]]
    assert np.diff(guesses[-8:]) == pytest.approx([6 * kalman] * 7, abs=1.5)

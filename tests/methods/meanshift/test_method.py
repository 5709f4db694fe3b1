import math
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.settings import CommonSettings
from tests.methods.meanshift.scenes import START, follow, picture, scene, started, started_on

PATH = [START.at(100 + 3.3 * step, 120 - 1.2 * step) for step in range(1, 25)]
PICTURES = [picture(pose) for pose in PATH]
CHANGES = {"parts": 3, "starts": 0, "steps": 1, "templates": 9, "pool": 120}
CHANGES |= {"learning_rate": 0.3, "ridge": 0.3}
CHANGES |= {each.name: not each.default for each in fields(MeanShift) if each.type is bool}
for each in fields(CommonSettings):
    CHANGES.pop(each.name, None)  # these matter only while the target is lost


def worst_error(matches):
    return max(match.pose.distance(true) for match, true in zip(matches, PATH, strict=True))


@pytest.mark.parametrize("regression", [True, False])
class TestHolds:
    def test_a_moving_target(self, regression):
        matches = follow(started(regression=regression), PICTURES)
        assert worst_error(matches) < 1.5
        assert all(0.6 < match.strength < 1.1 for match in matches)

    def test_a_grey_target(self, regression):
        first, *greys = (pixels[..., 1] for pixels in [picture(START), *PICTURES])
        method = started_on(first, START, regression=regression)
        assert worst_error(follow(method, greys)) < 1.5

    @pytest.mark.parametrize(("gain", "lift"), [(0.4, 0), (0.7, 75)])
    def test_a_relit_target(self, regression, gain, lift):
        relit = [(pixels * gain + lift).astype(np.uint8) for pixels in PICTURES]
        matches = follow(started(regression=regression), relit)
        assert worst_error(matches) < 2
        assert matches[0].strength > 0.5

    def test_a_half_covered_target(self, regression):
        covered = np.array(PICTURES)
        for pixels, pose in zip(covered[4:], PATH[4:], strict=True):
            pixels[round(pose.y) :] = (40, 90, 200)
        assert worst_error(follow(started(regression=regression), covered)) < 5


@pytest.mark.parametrize(("name", "value"), CHANGES.items())
def test_each_setting_changes_the_track_and_keeps_the_target(name, value):
    matches = follow(started(**{name: value}), PICTURES)
    assert matches != follow(started(), PICTURES)
    assert worst_error(matches) < 5
    assert all(match.strength > 0.4 for match in matches)


def test_a_lower_threshold_averages_more_templates_candidates():
    best, mean = (follow(started(regression=False, threshold=t), PICTURES) for t in (1.0, 0.0))
    assert mean[0].strength < best[0].strength
    assert worst_error(mean) < 5


@pytest.mark.parametrize(("growth", "turn"), [(1.01, 0), (0.99, 0), (1, 0.04)])
def test_it_follows_size_and_angle(growth, turn):
    poses = [START.scaled(growth**n, growth**n)._replace(angle=turn * n) for n in range(50)]
    found = follow(started(), map(picture, poses))[-1].pose
    assert found.side == pytest.approx(poses[-1].side, rel=0.12)
    assert found.angle == pytest.approx(poses[-1].angle, abs=0.25)


def test_a_long_thin_box_is_not_turned_by_noise():
    strip = Pose(160, 120, 280, 6)
    pictures = [np.roll(picture(), (n, n), (0, 1)) for n in range(8)]
    method = started_on(pictures[0], strip)
    assert all(abs(match.pose.angle) < 0.01 for match in follow(method, pictures[1:], strip))


def test_a_repeated_frame_does_not_drift():
    found = follow(started(), [picture(START)] * 1000)[-1]
    assert found.pose.distance(START) < 0.5
    assert found.pose.side == pytest.approx(START.side, rel=0.01)
    assert found.strength == pytest.approx(1, abs=0.05)


def test_strength_is_low_off_the_target():
    method = started()
    on, off = method.score(scene(START), [START, START.at(220, 70)])
    assert on > 0.9
    assert off < 0.2
    assert method.locate(scene(), START).strength < 0.3


def test_scan_finds_the_target_at_the_edge_of_its_reach():
    method = started()
    away = START.at(100 + method.reach[0] * 48 / 2, 120 - method.reach[1] * 48 / 2)
    best, *others = method.scan(scene(away), START)
    assert best.pose.distance(away) < 3
    assert all(other.strength < best.strength / 2 for other in others)


def test_second_templates_propose_a_place_but_teach_nothing():
    def after_a_miss(count):
        method = started(second_templates=count, starts=0)
        before = method.score(scene(START), [START, PATH[9]])
        method = method.miss(scene(PATH[0]), START)
        assert method.score(scene(START), [START, PATH[9]]) == before
        assert method.locate(scene(), START).strength < 0.3
        return method.locate(scene(START.at(111, 120)), START).pose.distance(START.at(111, 120))

    assert after_a_miss(2) < 2 < after_a_miss(0)


def test_a_correction_learns_a_new_look_at_once():
    method, elsewhere = started(), START.at(230, 150)
    method = method.correct(scene(START), elsewhere)
    found = method.locate(scene(START), elsewhere.at(238, 145))
    assert found.pose.distance(elsewhere) < 1.5
    assert found.strength > 0.7


@given(st.floats(-50, 400), st.floats(2, 900), st.floats(2, 900), st.integers(1, 8), st.booleans())
def test_any_box_gives_finite_results_even_on_black(x, width, height, parts, black):
    frame, pose = Frame.of(PICTURES[0] * (not black)), Pose(x, 100, width, height)
    method = started_on(PICTURES[0] * (not black), pose, parts=parts)
    matches = [*follow(method, [PICTURES[1] * (not black)] * 2, pose), *method.scan(frame, pose)]
    assert all(math.isfinite(value) for pose, strength in matches for value in (*pose, strength))


def test_some_histogram_must_be_on():
    with pytest.raises(ValueError, match="cannot all be off"):
        MeanShift(colour=False, texture=False, directions=False)

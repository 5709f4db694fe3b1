"""Never sure of the wrong thing: cuts, walls, exits, crossings, twins, covers and odd frames."""

import cv2
import numpy as np
import pytest

from keepsight.core.box import Pose
from tests.scenes import SIZE, STRANGER, TARGET, draw, follow, overlaps, paste, stroll, texture


@pytest.mark.parametrize("seed", range(3))
def test_a_cut_is_a_loss_from_its_first_frame(frames, poses, method, seed):
    elsewhere = texture(50 + seed, SIZE, (190, 110, 80))
    assert not any(follow(frames + [elsewhere] * 12, poses[0].box, method)[len(frames) :])


def test_a_target_that_outlasts_a_cut_stays_visible(poses, method):
    pictures = (draw(pose, ground=n // 12) for n, pose in enumerate(poses))
    assert all(follow(pictures, poses[0].box, method))


def test_a_box_that_settles_on_the_background_is_lost(method):
    """The target fades away, so slowly that each frame looks like the last."""
    poses = [Pose(60 + 4 * min(n, 50), 150, 56, 48) for n in range(190)]
    shares = np.clip((170 - np.arange(190)) / 110, 0, 1)
    pictures = (
        cv2.addWeighted(draw(p), s, draw(None), 1 - s, 0)
        for p, s in zip(poses, shares, strict=True)
    )
    sightings = follow(pictures, poses[0].box, method)
    assert all(sightings[:90])
    assert not any(sightings[172:])


LEAVING = [Pose(150 - 6 * n, 150, 48, 48) for n in range(32)]


def test_it_is_lost_once_half_of_it_has_left(method):
    sightings = follow(map(draw, LEAVING), LEAVING[0].box, method)
    assert all(sightings[:22])
    assert not any(sightings[26:])


@pytest.mark.parametrize("cut", [False, True])
def test_after_an_exit_nothing_in_mid_picture_is_taken_unless_there_was_a_cut(method, cut):
    similar = cv2.addWeighted(TARGET, 0.75, STRANGER, 0.25, 0), Pose(250, 170, 48, 48)
    later = [draw(None)] * 8 + [draw(None, similar, ground=int(cut))] * 20
    sightings = follow([*map(draw, LEAVING), *later], LEAVING[0].box, method)
    assert any(sightings[len(LEAVING) :]) == cut


@pytest.mark.parametrize("speed", [2.5, 3.5])
def test_a_crossing_is_settled_by_the_targets_course(method, speed):
    similar = cv2.addWeighted(TARGET, 0.6, texture(9, tint=(190, 110, 80)), 0.4, 0)
    poses = [Pose(240 + speed * (n - 40), 150, 40, 70) for n in range(80)]
    pictures = (draw(pose, (similar, pose.at(480 - pose.x, 154))) for pose in poses)
    sightings = follow(pictures, poses[0].box, method)
    assert all(sightings[-10:])
    assert overlaps(sightings, poses)[-10:].min() > 0.6


@pytest.mark.parametrize("seed", range(3))
def test_among_identical_dots_no_neighbour_is_taken(method, seed):
    rng = np.random.default_rng(seed)
    homes = np.array([(45 + 58 * a, 45 + 52 * b) for a in range(5) for b in range(4)])
    swings = np.arange(70)[:, None, None] * rng.uniform(0.04, 0.15, (20, 2))
    dots = homes + 15 * np.sin(rng.uniform(0, 6, (20, 2)) + swings)

    def picture(n):
        canvas = np.full((250, 320), 210, np.uint8)
        for x, y in np.delete(dots[n], [6] * (30 <= n < 42), 0):
            cv2.circle(canvas, (round(16 * x - 8), round(16 * y - 8)), 80, 40, -1, cv2.LINE_AA, 4)
        return canvas

    sightings = follow(map(picture, range(70)), (*dots[0, 6] - 7, 14, 14), method)
    assert all(sightings[:30])
    assert all(
        np.hypot(*(s.box.centre - at)) < 8 for s, at in zip(sightings, dots[:, 6], strict=True) if s
    )


def test_a_slow_cover_is_a_loss(method):
    pose, sheet = Pose(240, 150, 60, 60), texture(8, (200, 120), (90, 90, 200))

    def picture(n):
        canvas = draw(pose)
        edge = round(195 + 0.8 * n)
        canvas[90:210, 170:edge] = sheet[:, : edge - 170]
        return canvas

    sightings = follow(map(picture, range(150)), pose.box, method)
    assert all(sightings[:25])
    assert not any(sightings[110:])


@pytest.mark.parametrize("marked", [False, True])
def test_only_a_ball_with_markings_turns(method, marked):
    def picture(n):
        canvas, centre = draw(None), (60 + 5 * n, 100 + 2 * n)
        cv2.circle(canvas, centre, 16, (240, 130, 40), -1, cv2.LINE_AA)
        if marked:
            paste(canvas, TARGET, Pose(centre[0] + 0.5, centre[1] + 0.5, 22, 22, np.radians(n)))
        return canvas

    sightings = follow(map(picture, range(60)), (44, 84, 33, 33), method)
    assert all(sightings)
    assert sightings[-1].angle == pytest.approx(59 * marked, abs=20 if marked else 3)


@pytest.mark.parametrize("odd", [0, 65535, "half"])
@pytest.mark.parametrize("kind", [np.uint16, np.float32])
def test_one_odd_frame_does_no_lasting_harm(frames, poses, method, kind, odd):
    deep = [(7500 + frame[..., 1].astype(int)).astype(kind) for frame in frames]
    deep[8][: 160 if odd == "half" else None] = 65535 if odd == "half" else odd
    sightings = follow(deep, poses[0].box, method)[14:]
    assert all(sightings)
    assert overlaps(sightings, poses[14:]).min() > 0.8


def test_deep_footage_may_fade_in(method):
    poses = stroll(40)
    pictures = (draw(pose) * np.float32(min(0.1 + n / 25, 1)) for n, pose in enumerate(poses))
    assert follow(pictures, poses[0].box, method)[-1].box.overlap(poses[-1].box) > 0.7

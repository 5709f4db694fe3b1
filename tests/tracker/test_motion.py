"""Accuracy on generated motion with exact truth."""

import math

import numpy as np
import pytest

from keepsight.core.box import Pose
from tests.scenes import MOTIONS, SPRITE, START, draw, errors, follow, overlaps, paste, texture


@pytest.mark.parametrize("motion", MOTIONS)
def test_centre_size_and_angle_are_exact(motion):
    poses = MOTIONS[motion]
    sightings = follow(map(draw, poses), poses[0].box)
    assert all(sightings)
    centre, size, angle = errors(sightings, poses)
    assert centre < 0.3
    assert size < 0.02
    assert angle < 2


@pytest.mark.parametrize("motion", MOTIONS)
def test_mean_shift_holds_them_too(motion):
    poses = MOTIONS[motion]
    sightings = follow(map(draw, poses), poses[0].box, "meanshift")
    assert all(sightings)
    # Its angle falls behind a fast spin, which changes the upright box.
    assert overlaps(sightings, poses).mean() > (0.72 if motion == "spin" else 0.85)


def test_a_rigid_target_may_change_shape():
    poses = [START.scaled(0.993**n, 1) for n in range(70)]
    assert overlaps(follow(map(draw, poses), START.box), poses)[-1] > 0.85


def test_a_still_frame_does_not_drift(method):
    sightings = follow([draw(START)] * 1000, START.box, method)
    assert all(sightings)
    assert max(math.dist(seen.box.centre, START[:2]) for seen in sightings) < 0.5
    assert sightings[-1].box[2:] == pytest.approx(START[2:4], rel=0.01)


def test_a_fine_pattern_on_a_large_target_does_not_jitter(method):
    ground = texture(5, (1920, 1080), contrast=20)
    sprite = np.zeros((600, 1000, 3), np.uint8)
    paste(sprite, texture(1, (SPRITE, SPRITE), (170, 120, 100), 30), Pose(500, 300, 1000, 600))
    sprite = (sprite + 30 * np.sin(np.arange(1000) * 1.9)[:, None]).clip(0, 255).astype(np.uint8)

    def frame(n):
        picture = ground.copy()
        picture[200 + n : 800 + n, 300 + 3 * n : 1300 + 3 * n] = sprite
        return picture

    sightings = follow(map(frame, range(25)), (300, 200, 1000, 600), method)
    errors = [np.subtract(s.box.centre, (800 + 3 * n, 500 + n)) for n, s in enumerate(sightings)]
    assert np.abs(np.diff(errors, axis=0)).mean() < {"correlation": 2, "meanshift": 8}[method]


def test_a_camera_jerk_is_followed_within_three_frames(method):
    world = draw(Pose(400, 300, 40, 40), size=(800, 600))
    corners = [(150, 130)] * 8 + [(290, 190)] * 4
    sightings = follow(
        [world[y : y + 320, x : x + 480] for x, y in corners], (230, 150, 40, 40), method
    )
    assert sightings[10]
    assert sightings[10].box.overlap(Pose(110, 110, 40, 40).box) > 0.7

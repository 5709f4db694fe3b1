"""Accuracy may not fall below what has been reached.

The floors lie about 0.03 under the measured mean overlap: trackers are chaotic, and processors
round differently.
"""

import cv2
import numpy as np
import pytest

from keepsight.core.box import Pose
from keepsight.core.box import overlaps as overlaps_with
from keepsight.evaluation.datasets import find_clips
from tests.scenes import COVER, draw, follow, overlaps, texture

GENERATED = {"correlation": 0.94, "meanshift": 0.87}
REAL = {"correlation": 0.74, "meanshift": 0.72}
CLIPS = "Couple", "Crossing", "Dog", "Human7", "Man", "Subway", "Toy"


def ordeal(seed):
    """A target that wanders, swells, sways and changes its look, behind a post, in grain."""
    rng = np.random.default_rng(seed)
    looks = [texture(10 * seed + n, tint=(150, 120, 100)) for n in range(2)]
    speeds, phases = rng.uniform(0.04, 0.09, 4), rng.uniform(0, 6, 2)
    frames, poses = [], []
    for n in range(100):
        x, y = (240, 160) + (150, 80) * np.sin(speeds[:2] * n + phases)
        zoom, angle = np.sin(speeds[2:] * n) * (0.25, 0.4)
        poses.append(Pose(x, y, 44 * (1 + zoom), 60 * (1 + zoom), angle))
        look = cv2.addWeighted(looks[0], 1 - n / 130, looks[1], n / 130, 0)
        frame = draw(None, (look, poses[-1]), ground=seed)
        if n:
            frame[:, 232:248] = np.tile(COVER[:, :16], (3, 1, 1))[:320]
        frames.append(cv2.add(frame, rng.integers(0, 12, frame.shape, np.uint8)))
    return frames, poses


def test_on_generated_clips(method):
    runs = (
        overlaps(follow(frames, poses[0].box, method), poses)
        for frames, poses in map(ordeal, range(4))
    )
    assert np.mean([*runs]) > GENERATED[method]


def track(entry, method):
    clip = entry.read()
    truth = clip.truth - clip.shift
    sightings = follow(clip.arrays(), truth[0], method)
    return sightings, overlaps_with(np.array([sighting.box for sighting in sightings]), truth)


def test_on_real_clips(footage, method):
    means = [track(entry, method)[1].mean() for entry in find_clips(footage / "otb", CLIPS)]
    assert np.mean(means) > REAL[method]


@pytest.mark.parametrize("name", ["Jogging-1", "Jogging-2", "Girl2"])
def test_long_occlusions_are_held_to_the_end(footage, name):
    sightings, overlap = track(*find_clips(footage / "otb", [name]), "correlation")
    assert not all(sightings)
    assert all(sightings[-20:])
    assert overlap[-20:].mean() > 0.5

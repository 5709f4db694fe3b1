"""Generated pictures with exact truth: a textured target on a textured ground."""

import math
from functools import cache

import cv2
import numpy as np

from keepsight import Tracker
from keepsight.core.box import Pose

SIZE = 480, 320
SPRITE = 128


@cache
def texture(seed, size=(SPRITE, SPRITE), tint=(128, 128, 128), contrast=45):
    """Blotches of several sizes around one colour."""
    rng = np.random.default_rng(seed)
    layers = (rng.normal(size=(size[1] // grain + 2, size[0] // grain + 2, 3)) for grain in (8, 20))
    noise = sum(cv2.resize(layer, size, interpolation=cv2.INTER_CUBIC) for layer in layers)
    noise = 0.6 * noise.mean(2, keepdims=True) * 3**0.5 + 0.25 * noise
    picture = np.clip(tint + contrast * noise, 0, 255).astype(np.uint8)
    picture.flags.writeable = False
    return picture


TARGET = texture(1, tint=(190, 110, 80))
COVER = texture(2, tint=(70, 90, 170))
STRANGER = texture(3, tint=(90, 190, 190))


def paste(picture, sprite, pose):
    """Draw a sprite so that it fills a pose, to a fraction of a pixel."""
    sprite = cv2.GaussianBlur(sprite, (0, 0), max(0.4 * SPRITE / pose.side, 0.3))
    corner = np.array(pose.corners[0])
    right, down = ((np.array(pose.corners[i]) - corner) / SPRITE for i in (1, 3))
    matrix = np.column_stack([right, down, corner + (right + down) / 2 - 0.5])
    drawn = np.dstack([sprite, np.full(sprite.shape[:2], 255)]).astype(np.float32)
    drawn = cv2.warpAffine(drawn, matrix, picture.shape[1::-1])
    picture[:] = np.rint(drawn[..., :3] + picture * (1 - drawn[..., 3:] / 255))


def draw(pose, *others, size=SIZE, ground=0):
    """The target at a pose, or nowhere for None, under other (sprite, pose) pairs."""
    picture = texture(100 + ground, size, (100, 125, 100), 25).copy()
    for sprite, place in ((TARGET, pose), *others):
        if place is not None:
            paste(picture, sprite, place)
    return picture


def stroll(count, start=None):
    """Poses along a gentle curve."""
    start = start or Pose(140, 150, 56, 48)
    return [start.at(start.x + 2.3 * n, start.y + 20 * np.sin(n / 9)) for n in range(count)]


START = Pose(240, 160, 64, 52)
MOTIONS = {
    "shift": stroll(90),
    "grow": [START.scaled(1.007**n, 1.007**n) for n in range(90)],
    "shrink": [START.scaled(1.5 * 0.993**n, 1.5 * 0.993**n) for n in range(90)],
    "spin": [START._replace(angle=math.radians(4.5 * n)) for n in range(90)],
    "all at once": [
        pose.scaled(*[1 + 0.25 * math.sin(n / 20)] * 2)._replace(angle=-0.025 * n)
        for n, pose in enumerate(stroll(90))
    ],
}


def follow(frames, box, method="correlation"):
    """A sighting for every frame, the first included."""
    frames = iter(frames)
    tracker = Tracker(next(frames), box, method)
    return [tracker.sighting, *map(tracker.update, frames)]


def overlaps(sightings, poses):
    return np.array([s.box.overlap(pose.box) for s, pose in zip(sightings, poses, strict=True)])


def errors(sightings, poses):
    """The worst errors: of the centre in pixels, a side as a share, and the angle in degrees."""
    rows = []
    for seen, pose in zip(sightings, poses, strict=True):
        sides = math.dist(*seen.corners[:2]), math.dist(*seen.corners[1:3])
        size = np.abs(np.divide(sides, pose[2:4]) - 1).max()
        angle = abs(seen.angle - math.degrees(pose.angle))
        rows.append((math.dist(seen.box.centre, pose[:2]), size, angle))
    return np.max(rows, 0)

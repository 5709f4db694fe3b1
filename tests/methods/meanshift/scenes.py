"""A patterned target on a mottled ground, at any place, size and angle."""

import math

import numpy as np
from PIL import Image

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.methods.meanshift.method import MultiTemplateMeanShift
from keepsight.methods.meanshift.parameters import MeanShiftParameters
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.protocol import Match

SIZE = (320, 240)
START = Pose(100, 120, 48, 48)


def mottled(seed, cells, size, low=0, high=256):
    colours = np.random.default_rng(seed).integers(low, high, (cells[1], cells[0], 3), np.uint8)
    return Image.fromarray(colours).resize(size, Image.Resampling.BICUBIC)


GROUND = mottled(0, (32, 24), SIZE, 70, 160)
TARGET = mottled(1, (5, 5), (64, 64)).convert("RGBA")


def picture(pose=None):
    """An RGB array that shows the target at a pose, or only the ground."""
    image = GROUND.copy()
    if pose:
        cos, sin = math.cos(pose.angle), math.sin(pose.angle)
        axes = np.array([[cos, sin], [-sin, cos]]) * 64 / [[pose.width], [pose.height]]
        affine = np.column_stack([axes, 32 - axes @ pose[:2]]).ravel().tolist()
        layer = TARGET.transform(SIZE, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)
        image.paste(layer, mask=layer)
    return np.array(image)


def scene(pose=None):
    return Frame.of(picture(pose))


def started(pose=START, **settings):
    return started_on(picture(pose), pose, **settings)


def started_on(pixels, pose, **settings):
    frame = Frame.of(pixels)
    return MultiTemplateMeanShift(frame, pose, MeanShift(**settings), MeanShiftParameters())


def follow(method, pictures, pose=START):
    """The match in each picture, learning from every one."""
    matches = []
    for frame in map(Frame.of, pictures):
        seen = method.locate(frame, pose)
        matches.append(Match(seen.pose, seen.strength))
        method, pose = method.learn(frame, seen), seen.pose
    return matches

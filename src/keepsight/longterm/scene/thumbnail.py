"""One small picture of the whole frame, for whatever needs to know the scene."""

import math
from typing import NamedTuple

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.sampling import MAX_COLUMNS, sample
from keepsight.kernels.compiler import Floats

AREA = 104 * 68  # pixels
SHORTEST = 40  # pixels a side


class Thumbnail(NamedTuple):
    """Brightness and two colour differences (3, rows, columns).

    Attributes:
        pixel: The width and height of one of its pixels, in the frame's.
        token: Stands for it in a later frame's cache, without keeping its pixels alive.
    """

    planes: Floats
    pixel: tuple[float, float]
    token: object

    @staticmethod
    def of(frame: Frame) -> "Thumbnail":
        """Trackers that are given the same `Frame` share it."""
        return frame.once(Thumbnail, lambda: _sample(frame))


def _sample(frame: Frame) -> Thumbnail:
    width, height = frame.size
    zoom = math.sqrt(AREA / (width * height))
    columns, rows = (min(max(round(side * zoom), SHORTEST), MAX_COLUMNS) for side in frame.size)
    planes = np.empty((3, rows, columns), np.float32)
    sample(frame, Pose(width / 2, height / 2, width, height), planes)
    return Thumbnail(planes, (width / columns, height / rows), object())

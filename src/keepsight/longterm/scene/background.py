"""What the scene looked like while the target was elsewhere: a few earlier thumbnails."""

import math

import numpy as np
from numpy.typing import NDArray

from keepsight.core.box import Pose
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.longterm.scene.camera import Complexes, Warp
from keepsight.longterm.scene.thumbnail import Thumbnail

KEYFRAMES = 8
POINTS = 9  # along each side of a box, at most
APART = 0.8  # of the distance at which two boxes just touch
ENOUGH_SHOWN = 0.7  # of a box, that a keyframe must show
LEVELS = 127  # a stored value of 1
FACTOR, SHIFT, CENTRE, SIZE = range(4)
"""A keyframe's row: the warp from the scene to it, and the target's place and size in it."""


class Background:
    """Keyframes of one shot, oldest first. When it is full, old ones are thinned more than new."""

    def __init__(self, like: Thumbnail) -> None:
        self._pixels = np.empty((KEYFRAMES, *like.planes.shape), np.int8)
        self._rows = np.empty((KEYFRAMES, SIZE + 1), complex)
        self._times: list[float] = []

    def add(self, thumbnail: Thumbnail, from_scene: Warp, target: Pose, time: float) -> None:
        if len(self._times) == KEYFRAMES:
            times = np.array([*self._times, time])
            spare = 1 + int(np.argmin((times[2:] - times[:-2]) / np.sqrt(time - times[1:-1] + 1)))
            del self._times[spare]
            for table in self._pixels, self._rows:
                table[spare:-1] = table[spare + 1 :]
        slot, box = len(self._times), target.box
        self._pixels[slot] = np.rint(np.clip(thumbnail.planes, -1, 1) * LEVELS)
        self._rows[slot] = *from_scene, complex(*box.centre), complex(box.width, box.height)
        self._times.append(time)

    def change(self, thumbnail: Thumbnail, to_scene: Warp, pose: Pose) -> float:
        """How much a box differs from the nearest of the keyframes with the target elsewhere.

        It is infinite if there is none, or if the target itself looked like that here before.
        """
        count, box = len(self._times), pose.box
        place = complex(*box.centre), complex(box.width, box.height)
        keyframes = self._pixels[:count], self._rows[:count]
        return _least_change(thumbnail.planes, thumbnail.pixel, *to_scene, *place, *keyframes)


@kernel
def _least_change(
    planes: Floats,
    pixel: tuple[float, float],
    factor: complex,
    shift: complex,
    centre: complex,
    size: complex,
    keyframes: NDArray[np.int8],
    rows: Complexes,
) -> float:
    least = own = math.inf
    for index in range(len(keyframes)):
        a = rows[index, FACTOR] * factor
        b = rows[index, FACTOR] * shift + rows[index, SHIFT]
        gap, room = a * centre + b - rows[index, CENTRE], (rows[index, SIZE] + abs(a) * size) / 2
        change = _change(planes, keyframes[index], pixel, (a, b), centre, size)
        if abs(gap.real) > APART * room.real or abs(gap.imag) > APART * room.imag:
            least = min(least, change)
        elif least == math.inf:
            own = min(own, change)
    return least if least < own else math.inf


@inline
def _change(
    planes: Floats,
    keyframe: NDArray[np.int8],
    pixel: tuple[float, float],
    warp: tuple[complex, complex],
    centre: complex,
    size: complex,
) -> float:
    """The mean difference over the middle of a box; infinite if the keyframe shows too little."""
    _, height, width = planes.shape
    across = min(int(size.real / pixel[0]) + 1, POINTS)
    down = min(int(size.imag / pixel[1]) + 1, POINTS)
    difference = mass = whole = 0.0
    for point in range(across * down):
        u, v = (point % across + 0.5) / across - 0.5, (point // across + 0.5) / down - 0.5
        column = math.floor((centre.real + u * size.real) / pixel[0])
        row = math.floor((centre.imag + v * size.imag) / pixel[1])
        weight = 0.3 - u * u - v * v
        if weight > 0 and 0 <= row < height and 0 <= column < width:
            whole += weight
            then = warp[0] * complex((column + 0.5) * pixel[0], (row + 0.5) * pixel[1]) + warp[1]
            x, y = math.floor(then.real / pixel[0]), math.floor(then.imag / pixel[1])
            if 0 <= y < height and 0 <= x < width:
                mass += weight
                for plane in range(3):
                    old = keyframe[plane, y, x] / LEVELS
                    difference += weight * abs(planes[plane, row, column] - old)
    return difference / mass if mass > ENOUGH_SHOWN * whole else math.inf

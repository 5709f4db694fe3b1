"""Template alignment (Lucas-Kanade) to a fixed picture, which cannot drift as filters do.

Gauss-Newton steps on brightness, in the inverse form of Baker and Matthews (2004), give place,
width, height and angle. They are only good while the target still looks as it did.
"""

import math

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.sampling import sample
from keepsight.features.windows import root_hann_square
from keepsight.kernels.compiler import Floats, kernel
from keepsight.kernels.simd import LANES, load, splat, total
from keepsight.methods.correlation.fourier import centred

SIDE = 32  # pixels of the picture
INNER = 0.9  # of the box: its rim is often background
DAMPING = 0.1  # keeps still what the picture does not show, such as a ball's angle
MOST_STEPS = 4
LEAST_FIT, SECOND_FIT = 0.8, 0.9  # correlations, before a step and after one
LEAST_GAIN = 0.1
LONGEST_STEP, CONVERGED = 0.1, 0.003  # in sizes, log sizes and radians


class Template:
    """The target's brightness in a box that is certain."""

    def __init__(self, frame: Frame, pose: Pose) -> None:
        picture = _picture(frame, pose).astype(float)
        down, across = np.gradient(picture)
        x, y = np.meshgrid(centred(SIDE), centred(SIDE))
        fade = root_hann_square(SIDE).astype(float).ravel()
        fade /= fade.sum()
        stretch = pose.width / pose.height
        turn = down * x * stretch - across * y / stretch
        changes = np.reshape(
            [picture, across * SIDE, down * SIDE, across * x, down * y, turn], (6, -1)
        )
        changes -= (changes @ fade)[:, None]
        normal = changes * fade @ changes.T
        self._energy = normal[0, 0] + 1e-9
        normal += np.diag([1e-9, *[DAMPING * self._energy] * 5])
        # Rows: the gain and five moves that explain a patch, its covariance with ours, its mean.
        rows = np.linalg.solve(normal, changes * fade), changes[0] * fade, fade
        self._reading = np.vstack(rows).astype(np.float32)

    def align(self, frame: Frame, pose: Pose) -> tuple[Pose, float]:
        """The pose that fits the picture best near this one, and the correlation there."""
        for step in range(MOST_STEPS):
            gain, *moves, covariance, variance = _read(self._reading, _picture(frame, pose).ravel())
            fit = covariance / math.sqrt(self._energy * variance + 1e-18)
            if fit < (SECOND_FIT if step else LEAST_FIT) or gain < LEAST_GAIN:
                return pose, 0.0
            x, y, wider, taller, turn = (
                min(max(-move / gain, -LONGEST_STEP), LONGEST_STEP) for move in moves
            )
            centre = pose.point(x * pose.width * INNER, y * pose.height * INNER)
            pose = Pose(
                *centre,
                pose.width * math.exp(wider),
                pose.height * math.exp(taller),
                pose.angle + turn,
            )
            if max(abs(x), abs(y), abs(wider), abs(taller), abs(turn)) < CONVERGED:
                break
        return pose, fit


def _picture(frame: Frame, pose: Pose) -> Floats:
    patch = np.empty((SIDE, SIDE), np.float32)
    sample(frame, pose.scaled(INNER, INNER), patch[None])
    return patch


@kernel
def _read(reading: Floats, pixels: Floats) -> list[float]:
    """`reading @ pixels`, but with the variance in place of the last value, their mean."""
    values = [0.0] * len(reading)
    for row in range(len(reading)):
        sums = splat(0)
        for at in range(0, len(pixels), LANES):
            sums += load(reading, (row, at)) * load(pixels, (at,))
        values[row] = total(sums)
    sums = splat(0)
    for at in range(0, len(pixels), LANES):
        deviations = load(pixels, (at,)) - values[-1]
        sums += load(reading, (len(reading) - 1, at)) * deviations * deviations
    values[-1] = total(sums)
    return values

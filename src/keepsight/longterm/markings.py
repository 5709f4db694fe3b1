"""Whether the target has markings to turn by. On a plain ball, any angle would be invented.

A picture of it is split into what looks the same at every angle, and the rest. Markings are the
part of the rest that lasts from frame to frame, which the background sliding by does not.
"""

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.sampling import sample
from keepsight.kernels.compiler import Floats
from keepsight.longterm.parameters import LongTermParameters

SIDE, RINGS = 14, 7  # pixels across the picture, and rings from its centre to its rim
RECHECK_EVERY = 8  # frames, while the markings are clear
REACH = 1.2  # of the target's longer side, across the picture


def _round_patterns() -> tuple[Floats, Floats]:
    """A disc's weights, and an orthonormal basis of rings, which may be a little off centre."""
    across, down = np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2)
    points = (across + 1j * down).ravel()
    weights = np.sqrt(np.maximum(1 - abs(points) ** 2, 0))
    rings = np.maximum(1 - abs(abs(points)[:, None] * (RINGS - 1) - np.arange(RINGS)), 0)
    lopsided = rings[:, 1:] * (points / abs(points))[:, None]
    patterns = np.hstack([np.ones((SIDE**2, 1)), rings[:, 1:], lopsided.real, lopsided.imag])
    return weights.astype(np.float32), np.linalg.qr(patterns * weights[:, None])[0].astype("f")


_WEIGHTS, _ROUND = _round_patterns()


class Markings:
    def __init__(self, frame: Frame, pose: Pose, parameters: LongTermParameters) -> None:
        self._parameters, self._usual = parameters, _picture(frame, pose)
        self._whole = self._oriented = 0.0
        self._frames = 0

    def show_angle(self, frame: Frame, pose: Pose) -> bool:
        """Take in the target at a pose, and say whether its angle can be seen."""
        self._frames += 1
        clear = self._oriented > 2 * self._parameters.least_markings * self._whole
        if clear and self._frames > RECHECK_EVERY and self._frames % RECHECK_EVERY:
            return True
        picture, rate = _picture(frame, pose), self._parameters.markings_rate
        round_now, round_usual = picture @ _ROUND, self._usual @ _ROUND
        oriented = float(np.vdot(picture, self._usual) - np.vdot(round_now, round_usual))
        whole = oriented + float(np.vdot(round_now[:, 1:], round_usual[:, 1:]))
        self._oriented += rate * (oriented - self._oriented)
        self._whole += rate * (whole - self._whole)
        self._usual += rate * (picture - self._usual)
        return self._oriented > self._parameters.least_markings * self._whole


def _picture(frame: Frame, pose: Pose) -> Floats:
    patch, side = np.empty((3, SIDE, SIDE), np.float32), REACH * max(pose.width, pose.height)
    sample(frame, Pose(pose.x, pose.y, side, side, pose.angle), patch)
    return patch.reshape(3, -1) * _WEIGHTS

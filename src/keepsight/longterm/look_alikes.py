"""Things that were in sight together with the target, and so are not the target."""

import numpy as np
from numpy.typing import NDArray

from keepsight.core.box import Pose
from keepsight.kernels.compiler import Floats
from keepsight.kernels.simd import aligned_zeros
from keepsight.longterm.views import LENGTH, best_likeness, gradient_likeness, structure

MOST = 24
THREAT_FADE = 0.002  # each time that one is noted
SAME, MUCH_THE_SAME = 0.8, 0.6  # likeness of gradients, for well and for roughly placed views


class LookAlikes:
    """Their views, and their places: nothing else tells the target from a perfect twin."""

    def __init__(self) -> None:
        self._views = aligned_zeros(MOST, LENGTH)
        self._places = np.zeros(MOST, complex)
        self._threats = np.zeros(MOST)

    def recall(self, view: Floats, pose: Pose) -> tuple[float, float]:
        """The best likeness in structure to any of them, and to any last seen at this place."""
        anywhere, here = structure(best_likeness(view, self._views)), 0.0
        if anywhere > MUCH_THE_SAME and len(near := self._near(pose)):
            here = structure(best_likeness(view, self._views[near]))
        return anywhere, here

    def add(self, view: Floats, pose: Pose, threat: float) -> None:
        """Replace a worse view of the same thing, or else the least threatening one."""
        self._threats *= 1 - THREAT_FADE
        alike = gradient_likeness(view, self._views)
        known = alike.max() > SAME
        slot = alike.argmax() if known else self._threats.argmin()
        if known or threat > self._threats[slot]:
            self._places[slot] = complex(pose.x, pose.y)
        if threat > self._threats[slot]:
            self._views[slot], self._threats[slot] = view, threat

    def keep_up(self, view: Floats, pose: Pose) -> None:
        """Move the place of any that is seen again a little way from it."""
        self._places[self._same_as(view, pose)] = complex(pose.x, pose.y)

    def forget(self, view: Floats, pose: Pose) -> None:
        """Drop any that turns out to be the target."""
        same = self._same_as(view, pose)
        self._views[same], self._threats[same] = 0, 0

    def _same_as(self, view: Floats, pose: Pose) -> NDArray[np.intp]:
        near = self._near(pose)
        return near[gradient_likeness(view, self._views[near]) > MUCH_THE_SAME]

    def _near(self, pose: Pose) -> NDArray[np.intp]:
        return (abs(self._places - complex(pose.x, pose.y)) < 0.7 * pose.side).nonzero()[0]

"""Distractors: things that were in sight together with the target, and so are not the target."""

import numpy as np
from numpy.typing import NDArray

from keepsight.core.box import Pose
from keepsight.kernels.compiler import Floats
from keepsight.kernels.simd import aligned_zeros
from keepsight.longterm.descriptors import LENGTH, best_similarity, gradient_similarity, structure
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.scene.camera import UNMOVED, Warp

CAPACITY = 24
FAR_AWAY = 1e9  # pixels; an endless zoom, as from a moving car, must not overflow


class Distractors:
    """Their descriptors, and their places: nothing else tells the target from a perfect twin."""

    def __init__(self, parameters: LongTermParameters) -> None:
        self._parameters = parameters
        self._descriptors = aligned_zeros(CAPACITY, LENGTH)
        self._places = np.zeros(CAPACITY, complex)
        self._threats = np.zeros(CAPACITY)
        self._rounds = np.zeros(CAPACITY, int)
        self._many = np.zeros(CAPACITY, bool)

    def advance(self, camera: Warp) -> None:
        if camera != UNMOVED:
            self._places = camera.factor * self._places + camera.shift
            self._places[abs(self._places) > FAR_AWAY] = FAR_AWAY

    def similarity(self, descriptor: Floats, pose: Pose) -> tuple[float, float]:
        """The best similarity in structure to any of them, and to any last seen at this place."""
        anywhere, here = structure(best_similarity(descriptor, self._descriptors)), 0.0
        if anywhere > self._parameters.much_the_same and len(near := self._near(pose)):
            here = structure(best_similarity(descriptor, self._descriptors[near]))
        return anywhere, here

    def twin_similarity(self, descriptor: Floats) -> float:
        """The best similarity in structure to a kind that there are several of, and so anywhere."""
        if not self._many.any():
            return 0.0
        return structure(best_similarity(descriptor, self._descriptors[self._many]))

    def add(self, descriptor: Floats, pose: Pose, threat: float, sweep_round: int) -> None:
        """Replace a worse descriptor of the same thing, or else the least threatening one.

        A thing that turns up at two places in one round of the frame is several things.
        """
        self._threats *= 1 - self._parameters.threat_fade
        alike = gradient_similarity(descriptor, self._descriptors)
        known = alike.max() > self._parameters.same_thing
        slot = alike.argmax() if known else self._threats.argmin()
        if known or threat > self._threats[slot]:
            again = self._rounds[slot] == sweep_round and slot not in self._near(pose)
            self._many[slot] = known and (again or self._many[slot])
            self._places[slot], self._rounds[slot] = pose.centre, sweep_round
        if threat > self._threats[slot]:
            self._descriptors[slot], self._threats[slot] = descriptor, threat

    def keep_up(self, descriptor: Floats, pose: Pose) -> None:
        """Move the place of any that is seen again a little way from it."""
        self._places[self._same_as(descriptor, pose)] = pose.centre

    def forget(self, descriptor: Floats, pose: Pose) -> None:
        """Drop any that turns out to be the target."""
        same = self._same_as(descriptor, pose)
        self._descriptors[same], self._threats[same] = 0, 0

    def _same_as(self, descriptor: Floats, pose: Pose) -> NDArray[np.intp]:
        near = self._near(pose)
        alike = gradient_similarity(descriptor, self._descriptors[near])
        return near[alike > self._parameters.much_the_same]

    def _near(self, pose: Pose) -> NDArray[np.intp]:
        distances = abs(self._places - pose.centre)
        return (distances < self._parameters.same_place * pose.side).nonzero()[0]

"""A vote on position from how the target's colours differ from its surroundings.

It follows Staple (Bertinetto et al., 2016), and holds soft targets whose gradients change faster
than a filter can learn. Where colour tells nothing, the vote is flat and changes nothing.
"""

import math
from copy import copy
from typing import Self

import numpy as np

from keepsight.core.box import Box, Pose
from keepsight.core.ramp import ramp
from keepsight.features.colour import (
    BINS,
    Area,
    colour_bins,
    count_colours,
    extent,
    target_likelihood,
)
from keepsight.kernels.compiler import Floats
from keepsight.kernels.simd import aligned_zeros
from keepsight.methods.correlation.fourier import centred, multiply
from keepsight.methods.correlation.position import POINTS, SIDE, PositionFilter

MAP_SIDE = 2 * (SIDE - 1)  # the map has the half-cell steps of a response
SPREAD = 1.1  # target sizes that a vote is averaged over
OWN = 0.91  # the likelihood from which a colour is the target's alone
MARGIN = 0.15  # log size: people draw boxes a little larger than that patch

Shape = tuple[float, float, float, float]
"""A change to a pose: its centre's move in widths and heights, then log width and log height."""


class ColourVote:
    """Works on the patch that a position filter last looked at."""

    def __init__(self, position: PositionFilter) -> None:
        self._down = _averages(position.rows)
        self._across = np.ascontiguousarray(_averages(position.columns).T)[None]
        self._bins = np.zeros((MAP_SIDE, MAP_SIDE), np.int32)
        self._likelihood = aligned_zeros(1, MAP_SIDE, MAP_SIDE)
        self._middle = aligned_zeros(1, POINTS, MAP_SIDE)
        self._vote = aligned_zeros(1, POINTS, POINTS)
        self._counts = aligned_zeros(2, BINS)
        self._histograms = aligned_zeros(2, BINS)

    def copy(self) -> Self:
        twin = copy(self)
        twin._histograms = self._histograms.copy()
        return twin

    def look(self, position: PositionFilter) -> None:
        colour_bins(position.patch[0], self._bins)

    def vote(self) -> Floats:
        """For each point of a response, the mean likelihood of a target there."""
        target_likelihood(self._bins, self._histograms, self._likelihood[0])
        multiply(self._down, self._likelihood, self._middle)
        multiply(self._middle[0], self._across, self._vote)
        return self._vote.reshape(POINTS, POINTS)

    def _area(self, position: PositionFilter, pose: Pose) -> Area:
        x, y, width, height = position.in_cells(pose)
        return MAP_SIDE / 2 + 2 * x, MAP_SIDE / 2 + 2 * y, width, height

    def outline(self, position: PositionFilter, pose: Pose) -> tuple[Shape, float]:
        """How the patch of the target's own colours differs from a pose, and how sure that is.

        It is sure when the patch is sizeable, and much the same at a laxer threshold.
        """
        x, y, across, down = area = self._area(position, pose)
        *own, filled = extent(self._likelihood[0], area, OWN)
        if filled < 0.04:
            return (0.0, 0.0, 0.0, 0.0), 0.0
        *lax, _ = extent(self._likelihood[0], area, OWN - 0.2)
        box = Box(*own)
        sureness = ramp(box.overlap(Box(*lax)), 0.5, 0.8) * ramp(filled, 0, 0.15)
        width, height = 2 * across, 2 * down
        place = (box.centre[0] - x) / width, (box.centre[1] - y) / height
        return (
            *place,
            math.log(box.width / width) + MARGIN,
            math.log(box.height / height) + MARGIN,
        ), sureness

    def learn(self, position: PositionFilter, pose: Pose, rates: tuple[float, float]) -> None:
        """Blend in the colours of the target and of its surroundings, each at its own rate."""
        count_colours(self._bins, self._area(position, pose), self._counts)
        self._histograms += np.array(rates, np.float32)[:, None] * (self._counts - self._histograms)


def _averages(cells: float) -> Floats:
    """The matrix that averages the map over a target this many cells long, at each point."""
    distances = centred(POINTS)[:, None] - centred(MAP_SIDE)
    weights = np.maximum(1 - (distances / (SPREAD * cells)) ** 2, 0)
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)

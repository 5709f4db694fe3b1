"""A vote on position from how the target's colours differ from its surroundings.

It follows Staple (Bertinetto et al., 2016), and holds soft targets whose gradients change faster
than a filter can learn. Where colour tells nothing, the vote is flat and changes nothing.
"""

from typing import NamedTuple, Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.copying import shallow_copy
from keepsight.features.colour import (
    BINS,
    Area,
    Bins,
    colour_bins,
    count_colours,
    target_likelihood,
)
from keepsight.kernels.compiler import Floats
from keepsight.methods.correlation.fourier import centred, product
from keepsight.methods.correlation.parameters import CorrelationParameters
from keepsight.methods.correlation.region import POINTS, SIDE, Region

MAP_SIDE = 2 * (SIDE - 1)  # the map has the half-cell steps of a response


class ColourMap(NamedTuple):
    """For each place in a region, its colour bin, and the likelihood that it is the target's."""

    region: Region
    bins: Bins
    likelihood: Floats

    def area(self, pose: Pose) -> Area:
        x, y, width, height = self.region.in_cells(pose)
        return MAP_SIDE / 2 + 2 * x, MAP_SIDE / 2 + 2 * y, width, height


class ColourModel:
    """Histograms of the target, which covers `columns` x `rows` cells, and of its surroundings."""

    def __init__(self, columns: float, rows: float, parameters: CorrelationParameters) -> None:
        self._parameters = parameters
        self._down = _averages(rows * parameters.vote_spread)
        self._across = np.ascontiguousarray(_averages(columns * parameters.vote_spread).T)[None]
        self._histograms = np.zeros((2, BINS), np.float32)

    def map(self, region: Region) -> ColourMap:
        bins = np.empty((MAP_SIDE, MAP_SIDE), np.int32)
        likelihood = np.empty((MAP_SIDE, MAP_SIDE), np.float32)
        colour_bins(region.patch, bins)
        target_likelihood(bins, self._histograms, likelihood)
        return ColourMap(region, bins, likelihood)

    def vote(self, colours: ColourMap) -> Floats:
        """For each point of a response, the mean likelihood of a target there."""
        middle = product(self._down, colours.likelihood[None])
        return product(middle[0], self._across).reshape(POINTS, POINTS)

    def updated(self, colours: ColourMap, pose: Pose, rates: tuple[float, float]) -> Self:
        """With the colours of the target and of its surroundings blended in, each at its rate."""
        new = shallow_copy(self)
        new._histograms = np.empty_like(self._histograms)
        count_colours(colours.bins, colours.area(pose), self._histograms, rates, new._histograms)
        return new


def _averages(reach: float) -> Floats:
    """The matrix that averages the map over this reach each way, at each point of a response."""
    distances = centred(POINTS)[:, None] - centred(MAP_SIDE)
    weights = np.maximum(1 - (distances / reach) ** 2, 0)
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)

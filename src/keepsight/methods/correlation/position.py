"""The two coupled filters that find the target's position (Eq. 10-14, 23-31 and 34)."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from keepsight.core.box import Pose
from keepsight.core.copying import shallow_copy
from keepsight.core.frame import Frame
from keepsight.features.cells import CELL, patch_side
from keepsight.features.gradients import gradient_cells
from keepsight.features.sampling import sample_many
from keepsight.features.texture import texture_cells
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, aligned_empty, aligned_zeros, highest, load
from keepsight.methods.correlation.fourier import centred, frequencies
from keepsight.methods.correlation.parameters import CorrelationParameters
from keepsight.methods.correlation.peak import Surfaces
from keepsight.methods.correlation.region import POINTS, SIDE, STEP, Region
from keepsight.methods.correlation.settings import Correlation
from keepsight.methods.correlation.solver import Solver, respond

FIRST_ROUNDS = 4  # of ADMM, on a given box
MOST_STRETCH = 2.0  # so that a long, thin target still fits in the region

_HALF = SIDE // 2 + 1
_SURFACES = Surfaces(SIDE, centred(POINTS) * STEP)
_FREQUENCIES = frequencies(SIDE)


class PositionFilter:
    """Both filters, for a target that covers about `cells` x `cells`. They start untrained."""

    def __init__(
        self, shape: Pose, cells: float, settings: Correlation, parameters: CorrelationParameters
    ) -> None:
        self._settings, self._parameters = settings, parameters
        self._used = np.array([settings.gradients, settings.texture], np.float32)
        stretch = (shape.width / shape.height) ** parameters.elongation
        stretch = min(max(stretch, 1 / MOST_STRETCH), MOST_STRETCH)
        self.columns, self.rows = cells * stretch, cells / stretch
        inside = np.outer(_cover(self.rows), _cover(self.columns))
        mask = inside if settings.mask else np.ones((SIDE, SIDE), np.float32)
        self._solver = Solver(SIDE, mask, settings.ridge, settings.coupling, parameters.penalty)
        self._weights = self._given = aligned_zeros(*mask.shape, 2 * LANES)
        self._spectrum = aligned_zeros(_HALF, 2, SIDE, 2 * LANES)

    def region(self, frame: Frame, pose: Pose, *, flat: bool = False) -> Region:
        return Region.around(frame, pose, self.columns, self.rows, flat=flat)

    def respond(self, region: Region) -> Floats:
        """The fused response (POINTS, POINTS)."""
        spectra = np.empty((2, _HALF, 2, SIDE), np.float32)
        respond(region.spectrum, self._spectrum, spectra)
        surfaces = _SURFACES.of(spectra)
        _fuse(surfaces, self._used, self._settings.peak_fusion)
        fused: Floats = surfaces[0]
        return fused

    def score(self, frame: Frame, poses: Sequence[Pose]) -> Floats:
        """The filters' answer to each pose, allowing for a cell of misplacement."""
        rows, columns = self._weights.shape[0] + 2, self._weights.shape[1] + 2
        patches = aligned_empty(len(poses), 3, patch_side(rows), patch_side(columns))
        cells = aligned_empty(len(poses), rows, columns, 2 * LANES)
        across, down = (
            patch_side(columns) / CELL / self.columns,
            patch_side(rows) / CELL / self.rows,
        )
        sample_many(frame, np.array([pose.scaled(across, down) for pose in poses]), patches)
        gradient_cells(patches, cells)
        texture_cells(patches, cells)
        cells -= cells.mean((1, 2), keepdims=True)
        weights = self._weights * np.repeat(self._used / self._used.sum(), LANES)
        places = sliding_window_view(cells, weights.shape, (1, 2, 3))
        answers: Floats = np.einsum("nabcijk,ijk->nabc", places, weights).max((1, 2, 3))
        return answers

    def updated(self, region: Region, pose: Pose, rate: float) -> Self:
        """After a model update on a region, with the target at `pose` in it (Eq. 34)."""
        settings = self._settings
        temporal = settings.temporal_gradients, settings.temporal_texture
        weights = self._blend(region, pose, rate, temporal, settings.admm_rounds)
        if settings.anchor:
            weights += np.float32(rate * self._parameters.first_pull) * (self._given - weights)
        return self._with(weights, self._given)

    def trained(self, region: Region, rate: float) -> Self:
        """After training with no temporal term, on a region around a box that is certain."""
        weights = self._blend(region, region.pose, rate, (0.0, 0.0), FIRST_ROUNDS)
        return self._with(weights, weights)

    def _blend(
        self, region: Region, pose: Pose, rate: float, temporal: tuple[float, float], rounds: int
    ) -> Floats:
        x, y, _, _ = region.in_cells(pose)
        label = np.empty((_HALF, 2, SIDE), np.float32)
        _gaussian_spectrum(_FREQUENCIES, self._parameters.label_width, x, y, label)
        solved = self._solver.solve(region.spectrum, label, self._spectrum, temporal, rounds)
        return self._weights + np.float32(rate) * (solved - self._weights)

    def _with(self, weights: Floats, given: Floats) -> Self:
        new = shallow_copy(self)
        new._weights, new._given = weights, given
        new._spectrum = self._solver.transform.forward(weights)
        return new


def _cover(length: float) -> Floats:
    """How much of each central cell a target of this length covers."""
    cells = 2 * math.ceil(length / 2 - 0.5) + 1
    return np.clip(length / 2 + 0.5 - np.abs(centred(cells)), 0, 1)


@kernel
def _fuse(surfaces: Floats, used: Floats, by_peak: bool) -> None:
    """Leave the weighted mean of both responses in the first (Eq. 29-31)."""
    first, second = surfaces[0].ravel(), surfaces[1].ravel()
    weight, other = used[0], used[1]
    if by_peak:
        weight /= 1 + math.exp(-_highest(first))
        other /= 1 + math.exp(-_highest(second))
    share = np.float32(other / (weight + other))
    for point in range(len(first)):
        first[point] += share * (second[point] - first[point])


@inline
def _highest(values: Floats) -> float:
    tops = load(values, (len(values) - LANES,))
    for at in range(0, len(values) - LANES, LANES):
        tops = max(tops, load(values, (at,)))
    return float(highest(tops))


@kernel
def _gaussian_spectrum(rates: Floats, width: float, x: float, y: float, label: Floats) -> None:
    """The spectrum of a bump of height 1 at (x, y) cells from the centre."""
    for column in range(len(rates)):
        size = 2 * math.pi * width**2 * math.exp(-0.5 * (rates[column] * width) ** 2)
        label[0, 0, column] = size * math.cos(rates[column] * x)
        label[0, 1, column] = -size * math.sin(rates[column] * x)
    for row in range(1, len(label)):
        size = math.exp(-0.5 * (rates[row] * width) ** 2)
        real, imaginary = size * math.cos(rates[row] * y), -size * math.sin(rates[row] * y)
        for column in range(len(rates)):
            label[row, 0, column] = real * label[0, 0, column] - imaginary * label[0, 1, column]
            label[row, 1, column] = real * label[0, 1, column] + imaginary * label[0, 0, column]

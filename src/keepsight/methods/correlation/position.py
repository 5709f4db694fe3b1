"""The two coupled filters that find the target's position (Eq. 10-14, 23-31 and 34).

The search region turns and stretches with the target, so the target always covers the same cells.
"""

import math
from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.cells import CELL, patch_side
from keepsight.features.gradients import gradient_cells
from keepsight.features.sampling import sample, sample_many
from keepsight.features.texture import texture_cells
from keepsight.kernels.compiler import Floats, kernel
from keepsight.kernels.simd import LANES, aligned_zeros, load, splat, store
from keepsight.methods.correlation.fourier import Transform, centred, frequencies
from keepsight.methods.correlation.peak import Surfaces
from keepsight.methods.correlation.settings import Correlation
from keepsight.methods.correlation.solver import Solver, respond

SIDE = 37  # cells across the search region; odd, so that it has a middle cell
LABEL_WIDTH = 0.6  # cells
FIRST_ROUNDS = 4  # of ADMM, on a given box
LOYALTY = 0.02  # of each lesson: a pull back to the filters of the last given box
STEP = 0.5  # cells between the points of a response
POINTS = 63  # along each side of a response


class PositionFilter:
    """Both filters, for a target that covers about `cells` x `cells` of the region."""

    def __init__(self, shape: Pose, cells: float, settings: Correlation) -> None:
        self._settings = settings
        self._used = np.array([settings.gradients, settings.texture], np.float32)
        stretch = min(max((shape.width / shape.height) ** 0.4, 0.5), 2.0)
        self.columns, self.rows = cells * stretch, cells / stretch
        inside = np.outer(_cover(self.rows), _cover(self.columns))
        mask = inside if settings.mask else np.ones((SIDE, SIDE), np.float32)
        self._solver = Solver(SIDE, mask, settings.ridge, settings.coupling)
        self._transform = Transform(SIDE, SIDE, SIDE, 2 * LANES)
        self._surfaces = Surfaces(SIDE, 2, centred(POINTS) * STEP)
        window = np.hanning(SIDE + 2)[1:-1] ** 0.5
        self._window = np.outer(window, window).astype(np.float32)
        self._flat = np.ones_like(self._window)
        self._frequencies = frequencies(SIDE)
        half = SIDE // 2 + 1
        self.patch = aligned_zeros(1, 3, patch_side(SIDE), patch_side(SIDE))
        self._cells = aligned_zeros(1, SIDE, SIDE, 2 * LANES)
        self._sample = aligned_zeros(half, 2, SIDE, 2 * LANES)
        self._label = aligned_zeros(half, 2, SIDE)
        self._responses = aligned_zeros(2, half, 2, SIDE)
        self._spectrum = aligned_zeros(half, 2, SIDE, 2 * LANES)
        self._weights = aligned_zeros(*mask.shape, 2 * LANES)
        self._seen_at = shape

    def copy(self) -> Self:
        twin = copy(self)
        twin._weights, twin._spectrum = self._weights.copy(), self._spectrum.copy()
        return twin

    def look(self, frame: Frame, pose: Pose, flat: bool = False) -> None:
        """Take the sample around a pose that `respond` and `learn` work on.

        A `flat` sample does not fade towards its edge, so all places in it count alike.
        """
        self._seen_at = pose
        cells = patch_side(SIDE) / CELL
        sample(frame, pose.scaled(cells / self.columns, cells / self.rows), self.patch[0])
        gradient_cells(self.patch, self._cells)
        texture_cells(self.patch, self._cells)
        _taper(self._cells[0], self._flat if flat else self._window)
        self._transform.forward(self._cells[0], self._sample)

    def respond(self) -> Floats:
        """The fused response (POINTS, POINTS) to the sample."""
        respond(self._sample, self._spectrum, self._responses)
        surfaces = self._surfaces.of(self._responses)
        shares = self._used.copy()
        if self._settings.peak_fusion:
            shares /= 1 + np.exp(-surfaces.max((1, 2)))
        shares /= shares.sum()
        fused: Floats = surfaces[0] * shares[0] + surfaces[1] * shares[1]
        return fused

    def score(self, frame: Frame, poses: Sequence[Pose]) -> Floats:
        """The filters' answer to each pose, allowing for a cell of misplacement."""
        rows, columns = self._weights.shape[0] + 2, self._weights.shape[1] + 2
        patches = aligned_zeros(len(poses), 3, patch_side(rows), patch_side(columns))
        cells = aligned_zeros(len(poses), rows, columns, 2 * LANES)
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

    def pose_at(self, row: float, column: float) -> Pose:
        """The pose that a point of the response stands for."""
        seen = self._seen_at
        across = (column - POINTS // 2) * STEP * seen.width / self.columns
        down = (row - POINTS // 2) * STEP * seen.height / self.rows
        return seen.at(*seen.point(across, down))

    def within(self, frame_size: tuple[int, int]) -> NDArray[np.bool_]:
        """Which points of the response lie in the frame."""
        origin, right, below = (self.pose_at(*point) for point in ((0, 0), (0, 1), (1, 0)))
        steps, inside = np.arange(POINTS, dtype=np.float32), np.ones((POINTS, POINTS), bool)
        for axis, length in enumerate(frame_size):
            across = origin[axis] - length / 2 + steps * (right[axis] - origin[axis])
            inside &= np.abs(across + steps[:, None] * (below[axis] - origin[axis])) < length / 2
        return inside

    def in_cells(self, pose: Pose) -> tuple[float, float, float, float]:
        """A pose's place from the centre of the sample, and its size, in cells."""
        seen = self._seen_at
        x, y = seen.offset(pose.x, pose.y)
        across, down = self.columns / seen.width, self.rows / seen.height
        return x * across, y * down, pose.width * across, pose.height * down

    def learn(self, pose: Pose, rate: float, afresh: bool = False) -> None:
        """Train on the sample, with the label moved to where the target was found in it."""
        settings = self._settings
        x, y, _, _ = self.in_cells(pose)
        _gaussian_spectrum(self._frequencies, LABEL_WIDTH, x, y, self._label)
        temporal = settings.temporal_gradients, settings.temporal_texture
        temporal, rounds = (
            ((0.0, 0.0), FIRST_ROUNDS) if afresh else (temporal, settings.admm_rounds)
        )
        solved = self._solver.solve(self._sample, self._label, self._spectrum, temporal, rounds)
        self._weights += np.float32(rate) * (solved - self._weights)
        if afresh:
            self._given = self._weights.copy()
        else:
            self._weights += np.float32(rate * LOYALTY) * (self._given - self._weights)
        self._solver.transform.forward(self._weights, self._spectrum)


def _cover(length: float) -> Floats:
    """How much of each central cell a target of this length covers."""
    cells = 2 * math.ceil(length / 2 - 0.5) + 1
    return np.clip(length / 2 + 0.5 - np.abs(centred(cells)), 0, 1)


@kernel
def _taper(cells: Floats, window: Floats) -> None:
    """Take each channel's mean out, and fade the cells towards the edge."""
    for channel in range(0, cells.shape[2], LANES):
        mean, weight = splat(0), np.float32(0)
        for row in range(len(cells)):
            for column in range(cells.shape[1]):
                mean += load(cells, (row, column, channel)) * window[row, column]
                weight += window[row, column]
        mean *= 1 / weight
        for row in range(len(cells)):
            for column in range(cells.shape[1]):
                at = row, column, channel
                store(cells, at, (load(cells, at) - mean) * window[row, column])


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

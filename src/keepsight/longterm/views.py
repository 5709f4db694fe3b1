"""Views: small descriptions of what a box holds, which can be compared with each other.

A view is a vector in four parts, each of length 1: gradients, texture, a palette of brightness
and a palette of colour. Two views' likeness is the four dot products.
"""

from collections.abc import Sequence

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.cells import patch_side
from keepsight.features.colour import palettes
from keepsight.features.gradients import gradient_cells
from keepsight.features.sampling import sample_many
from keepsight.features.texture import texture_cells
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, aligned_zeros, load, splat, store, total

GRADIENTS, TEXTURE, BRIGHTNESS, COLOUR = 0, 1, 2, 3
MOST_AT_ONCE = 8
CELLS = 8
_GRID = CELLS * CELLS * LANES
_STARTS = (0, _GRID, 2 * _GRID, 2 * _GRID + 4 * LANES, 2 * _GRID + 12 * LANES)
LENGTH = _STARTS[-1]
_FADE = np.sqrt(np.outer(*[np.hanning(CELLS + 2)[1:-1]] * 2)).astype(np.float32)
_FADE_SUM = _FADE.sum()

Likeness = tuple[float, ...]


class Viewer:
    """Holds the scratch space for describing boxes."""

    def __init__(self) -> None:
        self._patches = aligned_zeros(MOST_AT_ONCE, 3, patch_side(CELLS), patch_side(CELLS))
        self._cells = aligned_zeros(MOST_AT_ONCE, CELLS, CELLS, 2 * LANES)
        self._palettes = aligned_zeros(MOST_AT_ONCE, 3, 4, LANES)

    def describe(self, frame: Frame, poses: Sequence[Pose]) -> Floats:
        """The views (count, LENGTH) of up to MOST_AT_ONCE poses."""
        patches, views = self._patches[: len(poses)], np.empty((len(poses), LENGTH), np.float32)
        sample_many(frame, np.array(poses, np.float64), patches)
        gradient_cells(patches, self._cells)
        texture_cells(patches, self._cells)
        palettes(patches, self._palettes)
        _pack(self._cells, self._palettes, views)
        return views


@inline
def _pack_cells(cells: Floats, part: int, view: Floats) -> None:
    mean = energy = splat(0)
    for row in range(CELLS):
        for column in range(CELLS):
            mean += load(cells, (row, column, part * LANES)) * (_FADE[row, column] / _FADE_SUM)
    if part == GRADIENTS:  # which directions prevail is part of the likeness
        mean = splat(total(mean) / LANES)
    for row in range(CELLS):
        for column in range(CELLS):
            value = (load(cells, (row, column, part * LANES)) - mean) * _FADE[row, column]
            store(view, (part * _GRID + (row * CELLS + column) * LANES,), value)
            energy += value * value
    gain = 1 / np.sqrt(total(energy) + 1e-3)
    for at in range(part * _GRID, (part + 1) * _GRID, LANES):
        store(view, (at,), load(view, (at,)) * gain)


@kernel
def _pack(cells: Floats, histograms: Floats, views: Floats) -> None:
    for index in range(len(views)):
        for part in range(2):
            _pack_cells(cells[index], part, views[index])
        for plane in range(3):
            for quadrant in range(4):
                share = 1 / (
                    total(load(histograms, (index, plane, quadrant))) * (8 if plane else 4)
                )
                start = 2 * _GRID + (plane * 4 + quadrant) * LANES
                for lane in range(LANES):
                    root = np.sqrt(histograms[index, plane, quadrant, lane] * np.float32(share))
                    views[index, start + lane] = root


@kernel
def best_likeness(view: Floats, others: Floats) -> tuple[float, float, float, float]:
    """For each part, the best likeness of one view to any of some others."""
    gradients = texture = brightness = colour = -1.0
    for index in range(len(others)):
        gradients = max(gradients, _dot(view, others, index, GRADIENTS))
        texture = max(texture, _dot(view, others, index, TEXTURE))
        brightness = max(brightness, _dot(view, others, index, BRIGHTNESS))
        colour = max(colour, _dot(view, others, index, COLOUR))
    return gradients, texture, brightness, colour


@inline
def _dot(view: Floats, others: Floats, index: int, part: int) -> float:
    even = odd = splat(0)  # two sums, so that one product need not wait for the last
    for at in range(_STARTS[part], _STARTS[part + 1], 2 * LANES):
        even += load(view, (at,)) * load(others, (index, at))
        odd += load(view, (at + LANES,)) * load(others, (index, at + LANES))
    return float(total(even + odd))


def structure(seen: Likeness) -> float:
    """The likeness of gradients and texture together."""
    return (seen[GRADIENTS] + seen[TEXTURE]) / 2


def gradient_likeness(view: Floats, others: Floats) -> Floats:
    """The likeness in gradients of one view to each of some others."""
    products: Floats = np.einsum("ij,j->i", others[:, :_GRID], view[:_GRID])
    return products

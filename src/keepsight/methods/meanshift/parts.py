"""The descriptor (Eq. 1, 2): a histogram under an Epanechnikov kernel, for each part of a box.

A descriptor is (parts, BINS). It holds the *roots* of the histograms, each scaled by its share, so
the dot product of two descriptors is the weighted mean of their Bhattacharyya coefficients (Eq. 3).

A *place* is where a box lies among the cells: X and Y in cells from their middle, the logarithm
of its SCALE, its ANGLE in radians, and its SHEAR.
"""

import math
from typing import Any

import numpy as np
from numba import carray
from numpy.typing import NDArray

from keepsight.features.histograms import BINS, DIRECTIONS
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, aligned_empty, load, on_stack, splat, store, total

Doubles = NDArray[np.float64]

X, Y, SCALE, ANGLE, SHEAR, SCORE = range(6)
"""The columns of a table of places."""

SPACING = 2  # cells between parts
RADIUS = 1.6  # of a part's kernel, in cells
SOFTNESS = 0.5  # the kernel's rim is rounded over this much height, or scores ripple between cells
DIRECTION_SHARE = np.float32(0.4)
TONE_SHARE = np.float32(1) - DIRECTION_SHARE  # colour and texture
FLAT = np.float32(0.15)  # the edge votes of a part with nothing in it but noise
WINDOW = 4  # cells along each side of a kernel: one lane for each
KERNEL_ROOM = 3 * LANES
_CORNERS = (0, 3, 12, 15)  # of the window; a kernel seldom reaches them
_WINDOW_CELLS = np.array(np.divmod(np.arange(LANES), WINDOW), np.float32)


def part_offsets(columns: int, rows: int) -> Doubles:
    """The (x, y) of each part from the middle of a grid of them, row by row, in cells."""
    down, across = np.divmod(np.arange(rows * columns), columns)
    return SPACING * np.column_stack([across - (columns - 1) / 2, down - (rows - 1) / 2])


def descriptors_of(cells: Floats, offsets: Doubles, places: Doubles) -> Floats:
    descriptors = aligned_empty(len(places), len(offsets), BINS)
    describe(cells, offsets, places, descriptors)
    return descriptors


@kernel
def describe(cells: Floats, offsets: Doubles, places: Doubles, descriptors: Floats) -> None:
    """Write the descriptor of each place."""
    kernels = carray(on_stack(cells, KERNEL_ROOM), (3, LANES))
    share = np.float32(1 / len(offsets))
    for index in range(len(places)):
        axes = axes_of(places, index)
        for part in range(len(offsets)):
            across, down = moved_part(offsets, part, axes)
            top, left = lay_kernel(
                cells, places[index, X] + across, places[index, Y] + down, kernels
            )
            describe_part(cells, top, left, kernels, share, descriptors[index, part])


@inline
def axes_of(places: Doubles, index: int) -> tuple[float, float, float, float]:
    """Where one cell along the box's own x, and one along its y, lead."""
    zoom = math.exp(places[index, SCALE])
    cos, sin = math.cos(places[index, ANGLE]), math.sin(places[index, ANGLE])
    shear = places[index, SHEAR]
    return zoom * cos, zoom * sin, zoom * (shear * cos - sin), zoom * (cos + shear * sin)


@inline
def moved_part(
    offsets: Doubles, part: int, axes: tuple[float, float, float, float]
) -> tuple[float, float]:
    across, down = offsets[part, 0], offsets[part, 1]
    return across * axes[0] + down * axes[2], across * axes[1] + down * axes[3]


@inline
def squared_motion(change: Doubles, spread: float) -> float:
    """The mean of the squared distances that a change of place moves the parts.

    `spread` is their mean squared distance from the middle of the box.
    """
    shape = change[SCALE] ** 2 + change[ANGLE] ** 2
    return float(change[X] ** 2 + change[Y] ** 2 + spread * shape)


@inline
def lay_kernel(cells: Floats, x: float, y: float, kernels: Floats) -> tuple[int, int]:
    """Return the first row and column of the cells under a kernel at (x, y).

    The rows of `kernels` get, for each of those cells, the kernel k, and its slope g times the
    cell's offset in x and in y.
    """
    rows, columns = cells.shape[:2]
    x = min(max(x + (columns - 1) / 2, 1.0), columns - 2.001)
    y = min(max(y + (rows - 1) / 2, 1.0), rows - 2.001)
    top, left = int(y) - 1, int(x) - 1
    down, across = load(_WINDOW_CELLS, (0,)) - (y - top), load(_WINDOW_CELLS, (1,)) - (x - left)
    height = 1 - (across * across + down * down) * RADIUS**-2
    slope = min(max(height * (0.5 / SOFTNESS) + 0.5, 0), 1)
    store(kernels, (0,), slope * slope * SOFTNESS + max(height - SOFTNESS, 0))
    store(kernels, (1,), slope * across)
    store(kernels, (2,), slope * down)
    return top, left


@inline
def describe_part(
    cells: Floats, top: int, left: int, kernels: Floats, share: Any, roots: Floats
) -> tuple[Any, Any]:
    """Write one part's roots. Return the inverse sums of its tone votes and its direction votes."""
    sums = carray(on_stack(cells, BINS), BINS)
    for first in range(0, BINS, LANES):
        store(sums, (first,), splat(1e-6))  # mean shift divides by every bin
    for cell in range(LANES):
        if cell in _CORNERS and kernels[0, cell] == 0:
            continue
        row, column = top + cell // WINDOW, left + cell % WINDOW
        for first in range(0, BINS, LANES):
            votes = load(cells, (row, column, first)) * kernels[0, cell]
            store(sums, (first,), load(sums, (first,)) + votes)
    tones = splat(0)
    for first in range(0, DIRECTIONS, LANES):
        tones += load(sums, (first,))
    per_tone = np.float32(1) / total(tones)
    per_direction = np.float32(1) / (total(load(sums, (DIRECTIONS,))) + FLAT)
    for first in range(0, BINS, LANES):
        gain = per_tone * TONE_SHARE if first < DIRECTIONS else per_direction * DIRECTION_SHARE
        store(sums, (first,), load(sums, (first,)) * (gain * share))
    for index in range(BINS):
        roots[index] = np.sqrt(sums[index])
    return per_tone, per_direction

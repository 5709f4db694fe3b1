"""Scores on a coarse grid of places: where mean shift starts, and what else looks like the target.

The grid has the spacing of the parts, so every part is described once and serves many places.
"""

import math

import numpy as np
from numba import carray

from keepsight.features.histograms import BINS
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, load, on_stack, splat, store, total
from keepsight.methods.meanshift.parts import (
    KERNEL_ROOM,
    SCORE,
    SPACING,
    Doubles,
    X,
    Y,
    describe_part,
    lay_kernel,
)

_MAX_SIDE = 32  # of a grid of scores
_MAX_PLACES, _ROW_ROOM = _MAX_SIDE**2, _MAX_SIDE * LANES


@kernel
def survey(cells: Floats, weights: Floats, intercept: float, grid: Floats, scores: Floats) -> None:
    """Describe the parts of `grid` (rows, columns, BINS), and score each box that fits in it."""
    kernels = carray(on_stack(cells, KERNEL_ROOM), (3, LANES))
    share = np.float32(1 / len(weights))
    for row in range(grid.shape[0]):
        for column in range(grid.shape[1]):
            x, y = _position(grid, row, column)
            top, left = lay_kernel(cells, x, y, kernels)
            describe_part(cells, top, left, kernels, share, grid[row, column])
    sums = carray(on_stack(cells, _ROW_ROOM), (_MAX_SIDE, LANES))
    wide = grid.shape[1] - scores.shape[1] + 1
    for row in range(scores.shape[0]):
        for column in range(scores.shape[1]):
            store(sums, (column,), splat(0))
        for part in range(len(weights)):
            _add_part(grid[row + part // wide, part % wide :], weights[part], scores.shape[1], sums)
        for column in range(scores.shape[1]):
            scores[row, column] = intercept + total(load(sums, (column,)))


@inline
def _add_part(line: Floats, weights: Floats, count: int, sums: Floats) -> None:
    """Add one part's products to a row of places. Its weights stay in registers meanwhile."""
    held = carray(on_stack(weights, BINS), BINS)
    for first in range(0, BINS, LANES):
        store(held, (first,), load(weights, (first,)))
    for column in range(count):
        products = load(sums, (column,))
        for first in range(0, BINS, LANES):
            products += load(line, (column, first)) * load(held, (first,))
        store(sums, (column,), products)


@inline
def _position(grid: Floats, row: int, column: int) -> tuple[float, float]:
    return (column - (grid.shape[1] - 1) / 2) * SPACING, (row - (grid.shape[0] - 1) / 2) * SPACING


@kernel
def best_places(
    scores: Floats, x: float, y: float, clearance: float, reach: float, places: Doubles
) -> None:
    """Fill `places`, best first, from those at least `clearance` cells from (x, y).

    In ranking them, scores fade with that distance, as a Gaussian of deviation `reach` cells.
    """
    rows, columns = scores.shape
    ranks = carray(on_stack(scores, _MAX_PLACES), rows * columns)
    for row in range(rows):
        for column in range(columns):
            across, down = _position(scores, row, column)
            square = (across - x) ** 2 + (down - y) ** 2
            faded = scores[row, column] * math.exp(-0.5 * square / reach**2)
            ranks[row * columns + column] = faded if square >= clearance**2 else -1e9
    for index in range(len(places)):
        best = 0
        for other in range(len(ranks)):
            best = other if ranks[other] > ranks[best] else best
        ranks[best] = -np.inf
        for column in range(SCORE):
            places[index, column] = 0
        places[index, X], places[index, Y] = _position(scores, best // columns, best % columns)
        places[index, SCORE] = scores[best // columns, best % columns]


@kernel
def gather(grid: Floats, scores: Floats, places: Doubles, descriptors: Floats) -> None:
    """Copy out the descriptors of places that `best_places` gave."""
    wide = grid.shape[1] - scores.shape[1] + 1
    for index in range(len(places)):
        row = round(places[index, Y] / SPACING) + scores.shape[0] // 2
        column = round(places[index, X] / SPACING) + scores.shape[1] // 2
        for part in range(descriptors.shape[1]):
            for first in range(0, BINS, LANES):
                roots = load(grid, (row + part // wide, column + part % wide, first))
                store(descriptors, (index, part, first), roots)

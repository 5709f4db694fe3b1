"""Plain histograms of small square cells: hue, texture, brightness and edge direction.

The mean-shift paper (section 4.1) has the first two. Grey pixels have no hue and vote for their
brightness alone, so that grey video works. Votes are shared between neighbouring bins.
"""

import math

import numpy as np
from numba import carray

from keepsight.features.sampling import MAX_COLUMNS
from keepsight.features.texture import ROTATION_CLASS, pattern_row
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, load, on_stack, splat, store, swap_halves

HUES, PATTERNS, GREYS, DIRECTIONS, BINS = 0, 48, 84, 96, 112
"""Where each histogram starts among a cell's bins, and their total number."""

VIVID = np.float32(0.06)  # a pixel with less colour than this votes less for its hue
GREY_REACH = np.float32(1.5)  # in bins
UNSIGNED_SHARE = 0.3  # of an edge's vote, added to the opposite direction

_PATTERN_BINS = (PATTERNS + ROTATION_CLASS).astype(np.uint8)
_GREY_START = DIRECTIONS - LANES  # the lanes that end with the brightness bins
_GREY_LEVELS = np.r_[[-99] * (GREYS - _GREY_START), : DIRECTIONS - GREYS].astype(np.float32)
_ROOM = 8 * MAX_COLUMNS


def _fan(bins: int, degrees: float) -> tuple[Floats, np.float32]:
    """Rows of cosines and sines, and a cut, for votes that fade to 0 this far from a vector."""
    angles, cut = np.arange(bins) * 2 * np.pi / bins, math.cos(math.radians(degrees))
    mass = np.maximum(np.cos(angles) - cut, 0).sum()
    return np.array([np.cos(angles) / mass, np.sin(angles) / mass], "f"), np.float32(cut / mass)


_HUE_FAN, _HUE_CUT = _fan(PATTERNS - HUES, 30)
_EDGE_FAN, _EDGE_CUT = _fan(BINS - DIRECTIONS, 28)


@kernel
def histogram_cells(patch: Floats, votes: Floats, cells: Floats) -> None:
    """Fill `cells` (rows, columns, BINS) from a patch that has one more pixel all round.

    `votes` is what a pixel gives to colour, to texture and, for each unit of slope, to direction.
    """
    pixels = carray(on_stack(cells, _ROOM), (8, MAX_COLUMNS))
    patterns = carray(on_stack(np.int32(0), MAX_COLUMNS), MAX_COLUMNS)
    rows, columns = cells.shape[:2]
    side = (patch.shape[1] - 2) // rows
    for row in range(rows):
        for column in range(columns):
            for first in range(0, BINS, LANES):
                store(cells, (row, column, first), splat(0))
        for line in range(row * side, (row + 1) * side):
            _measure_line(patch, line, votes[0], votes[2], pixels)
            _add_votes(pixels, side, cells, row)
            pattern_row(patch[0], line, patterns)
            for step in range(side):
                for column in range(columns):
                    pattern = np.uint8(patterns[np.uint64(column * side + step)])
                    cells[row, column, _PATTERN_BINS[pattern]] += votes[1]


@inline
def _measure_line(patch: Floats, line: int, colour: float, edge: float, pixels: Floats) -> None:
    """For each pixel: the terms of its hue votes, its grey level, and those of its edge votes."""
    zero, one = np.float32(0), np.float32(1)
    for x in range(patch.shape[2] - 2):
        warm, green = patch[1, line + 1, x + 1], patch[2, line + 1, x + 1] * np.float32(2 / 3**0.5)
        chroma = np.sqrt(warm * warm + green * green)
        gain = colour / max(chroma, VIVID)
        pixels[0, x], pixels[1, x] = warm * gain, green * gain
        pixels[2, x] = chroma * gain * _HUE_CUT
        level = min(max(patch[0, line + 1, x + 1], zero), one)
        pixels[3, x] = level * np.float32(DIRECTIONS - GREYS - 1)
    for x in range(patch.shape[2] - 2):
        across = (patch[0, line + 1, x + 2] - patch[0, line + 1, x]) * edge
        down = (patch[0, line + 2, x + 1] - patch[0, line, x + 1]) * edge
        pixels[4, x], pixels[5, x] = across, down
        pixels[6, x] = np.sqrt(across * across + down * down) * _EDGE_CUT
        pixels[7, x] = colour / (GREY_REACH * GREY_REACH)


@inline
def _add_votes(pixels: Floats, side: int, cells: Floats, row: int) -> None:
    for column in range(cells.shape[1]):
        reds = greens = blues = greys = edges = splat(0)
        for step in range(side):
            x = np.uint64(column * side + step)
            warm, green, cut = pixels[0, x], pixels[1, x], pixels[2, x]
            reds += max(load(_HUE_FAN, (0, 0)) * warm - cut + load(_HUE_FAN, (1, 0)) * green, 0)
            greens += max(load(_HUE_FAN, (0, 16)) * warm - cut + load(_HUE_FAN, (1, 16)) * green, 0)
            blues += max(load(_HUE_FAN, (0, 32)) * warm - cut + load(_HUE_FAN, (1, 32)) * green, 0)
            gap = load(_GREY_LEVELS, (0,)) - pixels[3, x]
            greys += max(min(GREY_REACH + gap, GREY_REACH - gap), 0) * pixels[7, x]
            along = load(_EDGE_FAN, (0,)) * pixels[4, x] + load(_EDGE_FAN, (1,)) * pixels[5, x]
            edges += max(along - pixels[6, x], 0)
        edges += swap_halves(edges) * UNSIGNED_SHARE
        for first, sums in (0, reds), (16, greens), (32, blues), (80, greys), (96, edges):
            store(cells, (row, column, first), load(cells, (row, column, first)) + sums)

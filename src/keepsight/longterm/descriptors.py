"""Descriptors: small summaries of what a box holds, which can be compared with each other.

A descriptor is a vector in four parts, each of length 1: gradients, texture, a histogram of
brightness and a histogram of colour. The similarity of two is their four dot products.
"""

from collections.abc import Sequence

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.cells import patch_side
from keepsight.features.colour import quadrant_histograms
from keepsight.features.gradients import gradient_cells
from keepsight.features.sampling import sample_many
from keepsight.features.texture import texture_cells
from keepsight.features.windows import root_hann_square
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, aligned_empty, load, splat, store, total

GRADIENTS, TEXTURE, BRIGHTNESS, COLOUR = 0, 1, 2, 3
CELLS = 8
_GRID = CELLS * CELLS * LANES
_STARTS = (0, _GRID, 2 * _GRID, 2 * _GRID + 4 * LANES, 2 * _GRID + 12 * LANES)
LENGTH = _STARTS[-1]
_FADE = root_hann_square(CELLS)
_FADE_SUM = _FADE.sum()

Similarity = tuple[float, ...]


def describe(frame: Frame, poses: Sequence[Pose]) -> Floats:
    """The descriptors (count, LENGTH) of some poses."""
    count, pixels = len(poses), patch_side(CELLS)
    patches = np.empty((count, 3, pixels, pixels), np.float32)
    cells = aligned_empty(count, CELLS, CELLS, 2 * LANES)
    histograms = np.empty((count, 3, 4, LANES), np.float32)
    descriptors = np.empty((count, LENGTH), np.float32)
    sample_many(frame, np.array(poses, np.float64), patches)
    gradient_cells(patches, cells)
    texture_cells(patches, cells)
    quadrant_histograms(patches, histograms)
    _pack(cells, histograms, descriptors)
    return descriptors


@inline
def _pack_cells(cells: Floats, part: int, descriptor: Floats) -> None:
    mean = energy = splat(0)
    for row in range(CELLS):
        for column in range(CELLS):
            mean += load(cells, (row, column, part * LANES)) * (_FADE[row, column] / _FADE_SUM)
    if part == GRADIENTS:  # which directions prevail is part of the similarity
        mean = splat(total(mean) / LANES)
    for row in range(CELLS):
        for column in range(CELLS):
            value = (load(cells, (row, column, part * LANES)) - mean) * _FADE[row, column]
            store(descriptor, (part * _GRID + (row * CELLS + column) * LANES,), value)
            energy += value * value
    gain = 1 / np.sqrt(total(energy) + 1e-3)
    for at in range(part * _GRID, (part + 1) * _GRID, LANES):
        store(descriptor, (at,), load(descriptor, (at,)) * gain)


@kernel
def _pack(cells: Floats, histograms: Floats, descriptors: Floats) -> None:
    for index in range(len(descriptors)):
        for part in range(2):
            _pack_cells(cells[index], part, descriptors[index])
        for plane in range(3):
            for quadrant in range(4):
                share = 1 / (
                    total(load(histograms, (index, plane, quadrant))) * (8 if plane else 4)
                )
                start = 2 * _GRID + (plane * 4 + quadrant) * LANES
                for lane in range(LANES):
                    root = np.sqrt(histograms[index, plane, quadrant, lane] * np.float32(share))
                    descriptors[index, start + lane] = root


@kernel
def best_similarity(descriptor: Floats, others: Floats) -> tuple[float, float, float, float]:
    """For each part, the best similarity of one descriptor to any of some others."""
    gradients = texture = brightness = colour = -1.0
    for index in range(len(others)):
        gradients = max(gradients, _dot(descriptor, others, index, GRADIENTS))
        texture = max(texture, _dot(descriptor, others, index, TEXTURE))
        brightness = max(brightness, _dot(descriptor, others, index, BRIGHTNESS))
        colour = max(colour, _dot(descriptor, others, index, COLOUR))
    return gradients, texture, brightness, colour


@inline
def _dot(descriptor: Floats, others: Floats, index: int, part: int) -> float:
    even = odd = splat(0)  # two sums, so that one product need not wait for the last
    for at in range(_STARTS[part], _STARTS[part + 1], 2 * LANES):
        even += load(descriptor, (at,)) * load(others, (index, at))
        odd += load(descriptor, (at + LANES,)) * load(others, (index, at + LANES))
    return float(total(even + odd))


def structure(seen: Similarity) -> float:
    """The similarity of gradients and texture together."""
    return (seen[GRADIENTS] + seen[TEXTURE]) / 2


def gradient_similarity(descriptor: Floats, others: Floats) -> Floats:
    """The similarity in gradients of one descriptor to each of some others."""
    products: Floats = np.einsum("ij,j->i", others[:, :_GRID], descriptor[:_GRID])
    return products

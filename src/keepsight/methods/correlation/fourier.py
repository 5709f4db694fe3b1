"""Fourier transforms of small grids with many channels, as matrix products.

At these sizes a product that runs sixteen channels abreast beats an FFT, and it can skip the
cells that a mask would zero anyway.

A grid is (rows, columns, channels). Its spectrum is (side // 2 + 1, 2, side, channels): vertical
frequency, real and imaginary part, horizontal frequency. The origin is the grid's centre.
"""

import numpy as np

from keepsight.kernels.compiler import Floats, kernel
from keepsight.kernels.simd import LANES, aligned_empty, load, splat, store


@kernel
def multiply(matrix: Floats, stack: Floats, out: Floats) -> None:
    """out[i] = matrix @ stack[i]. The matrices of the stack have sixteen columns or more."""
    last, width = len(matrix) - 1, stack.shape[2]
    for index in range(len(stack)):
        for block in range(0, width, LANES):
            column = min(block, width - LANES)  # a ragged end overlaps the block before it
            for row in range(0, last + 1, 6):
                r1, r2, r3 = min(row + 1, last), min(row + 2, last), min(row + 3, last)
                r4, r5 = min(row + 4, last), min(row + 5, last)
                s0 = s1 = s2 = s3 = s4 = s5 = splat(0)
                for inner in range(matrix.shape[1]):
                    value = load(stack, (index, inner, column))
                    s0 += value * matrix[row, inner]
                    s1 += value * matrix[r1, inner]
                    s2 += value * matrix[r2, inner]
                    s3 += value * matrix[r3, inner]
                    s4 += value * matrix[r4, inner]
                    s5 += value * matrix[r5, inner]
                store(out, (index, row, column), s0)
                store(out, (index, r1, column), s1)
                store(out, (index, r2, column), s2)
                store(out, (index, r3, column), s3)
                store(out, (index, r4, column), s4)
                store(out, (index, r5, column), s5)


def product(matrix: Floats, stack: Floats) -> Floats:
    """`multiply`, into a new array."""
    out = aligned_empty(len(stack), len(matrix), stack.shape[2])
    multiply(matrix, stack, out)
    return out


def frequencies(side: int) -> Floats:
    """Radians per cell, in the order of a spectrum's columns."""
    return (2 * np.pi * np.fft.fftfreq(side)).astype(np.float32)


def centred(count: int) -> Floats:
    """The places of `count` cells about their centre."""
    return np.arange(count, dtype=np.float32) - np.float32((count - 1) / 2)


def real_basis(side: int, places: Floats) -> Floats:
    """Takes real values at these places to the real and imaginary part of each frequency."""
    phases = np.outer(frequencies(side)[: side // 2 + 1], places)
    return np.stack([np.cos(phases), -np.sin(phases)], 1).reshape(-1, len(places))


def inverse_basis(side: int, places: Floats) -> Floats:
    """Undoes `real_basis`. Every frequency but the first stands for its mirror image too."""
    basis = real_basis(side, places).T
    weights = np.where(np.arange(basis.shape[1]) < 2, 1, 2) / side
    return np.ascontiguousarray(basis * weights, np.float32)


class Transform:
    """Between spectra of an odd `side` and the central rows x columns of their grid.

    Both axes use the real basis, which is half the work of a complex one. That leaves the
    cosine and sine part of each frequency, whose sums and differences are the spectrum.
    """

    def __init__(self, side: int, rows: int, columns: int, channels: int) -> None:
        self._down, self._across = (real_basis(side, centred(n)) for n in (rows, columns))
        self._up, self._back = (inverse_basis(side, centred(n)) for n in (rows, columns))
        self._grid, self._spectrum = (rows, columns, channels), (side // 2 + 1, 2, side, channels)
        self._middle, self._parts = (side + 1, columns, channels), (2, side + 1, channels)

    def forward(self, grid: Floats) -> Floats:
        middle, parts, spectrum = (
            aligned_empty(*shape) for shape in (self._middle, self._parts, self._spectrum)
        )
        _forward(self._down, self._across, grid, middle, parts, spectrum)
        return spectrum

    def inverse(self, spectrum: Floats) -> Floats:
        middle, parts, grid = (
            aligned_empty(*shape) for shape in (self._middle, self._parts, self._grid)
        )
        _inverse(self._up, self._back, spectrum, parts, middle, grid)
        return grid


@kernel
def _forward(
    down: Floats, across: Floats, grid: Floats, middle: Floats, parts: Floats, spectrum: Floats
) -> None:
    multiply(down, grid.reshape(1, len(grid), -1), middle.reshape(1, len(middle), -1))
    side = spectrum.shape[2]
    for row in range(len(spectrum)):
        multiply(across, middle[2 * row : 2 * row + 2], parts)
        for column in range(len(spectrum)):
            mirror = side - column if column else 0
            for at in range(0, spectrum.shape[3], LANES):
                cc, cs = load(parts, (0, 2 * column, at)), load(parts, (0, 2 * column + 1, at))
                sc, ss = load(parts, (1, 2 * column, at)), load(parts, (1, 2 * column + 1, at))
                store(spectrum, (row, 0, column, at), cc - ss)
                store(spectrum, (row, 1, column, at), sc + cs)
                store(spectrum, (row, 0, mirror, at), cc + ss)
                store(spectrum, (row, 1, mirror, at), sc - cs)


@kernel
def _inverse(
    up: Floats, back: Floats, spectrum: Floats, parts: Floats, middle: Floats, grid: Floats
) -> None:
    side = spectrum.shape[2]
    for row in range(len(spectrum)):
        for column in range(len(spectrum)):
            mirror = side - column if column else 0
            for at in range(0, spectrum.shape[3], LANES):
                x, y = load(spectrum, (row, 0, column, at)), load(spectrum, (row, 1, column, at))
                u, v = load(spectrum, (row, 0, mirror, at)), load(spectrum, (row, 1, mirror, at))
                store(parts, (0, 2 * column, at), (x + u) * 0.5)
                store(parts, (0, 2 * column + 1, at), (y - v) * 0.5)
                store(parts, (1, 2 * column, at), (y + v) * 0.5)
                store(parts, (1, 2 * column + 1, at), (u - x) * 0.5)
        multiply(back, parts, middle[2 * row : 2 * row + 2])
    multiply(up, middle.reshape(1, len(middle), -1), grid.reshape(1, len(grid), -1))

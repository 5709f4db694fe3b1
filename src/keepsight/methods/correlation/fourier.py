"""Fourier transforms of small grids with many channels, as matrix products.

At these sizes a product that runs sixteen channels abreast beats an FFT, and it can skip the
cells that a mask would zero anyway.

A grid is (rows, columns, channels). Its spectrum is (side // 2 + 1, 2, side, channels): vertical
frequency, real and imaginary part, horizontal frequency. The origin is the grid's centre.
"""

import numpy as np
from numba import carray

from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, aligned_empty, load, on_stack, splat, store

MAX_SIDE = 64  # of a grid
_FOLD_ROOM = (MAX_SIDE + 2) * LANES


@inline
def _multiply_block(
    matrix: Floats, source: Floats, at: int, out: Floats, to: tuple[int, int, int]
) -> None:
    """The matrix times sixteen columns of `source`, from `at`.

    `to` is where they go in `out`: the first row, the step between rows, and the column.
    """
    last, (first, step, column) = len(matrix) - 1, to
    for row in range(0, last + 1, 5):
        r1, r2, r3, r4 = (
            min(row + 1, last),
            min(row + 2, last),
            min(row + 3, last),
            min(row + 4, last),
        )
        s0 = s1 = s2 = s3 = s4 = splat(0)
        for inner in range(matrix.shape[1]):
            value = load(source, (inner, at))
            s0 += value * matrix[row, inner]
            s1 += value * matrix[r1, inner]
            s2 += value * matrix[r2, inner]
            s3 += value * matrix[r3, inner]
            s4 += value * matrix[r4, inner]
        store(out, (first + step * row, column), s0)
        store(out, (first + step * r1, column), s1)
        store(out, (first + step * r2, column), s2)
        store(out, (first + step * r3, column), s3)
        store(out, (first + step * r4, column), s4)


@kernel
def multiply(matrix: Floats, stack: Floats, out: Floats) -> None:
    """out[i] = matrix @ stack[i]. The matrices of the stack have sixteen columns or more."""
    width = stack.shape[2]
    for index in range(len(stack)):
        source, result = stack[index], out[index]
        for block in range(0, width, LANES):
            column = min(block, width - LANES)  # a ragged end overlaps the block before it
            _multiply_block(matrix, source, column, result, (0, 1, column))


@inline
def _transform_columns(basis: Floats, source: Floats, out: Floats) -> None:
    """out = real_basis @ source, where `basis` is its half from the centre.

    Cosines see only the sums of mirrored rows and sines only their differences: half the work.
    """
    centre = len(source) // 2
    folded = carray(on_stack(source, _FOLD_ROOM), (2, MAX_SIDE // 2 + 1, LANES))
    cosines, sines, sums, differences = basis[0], basis[1], folded[0], folded[1]
    for column in range(0, source.shape[1], LANES):
        for row in range(centre + 1):
            below, above = (
                load(source, (centre + row, column)),
                load(source, (centre - row, column)),
            )
            store(sums, (row,), below + above)
            store(differences, (row,), below - above)
        _multiply_block(cosines, sums, 0, out, (0, 2, column))
        _multiply_block(sines, differences, 0, out, (1, 2, column))


def product(matrix: Floats, stack: Floats) -> Floats:
    """`multiply`, into a new array."""
    out = np.empty((len(stack), len(matrix), stack.shape[2]), np.float32)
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
    """Between spectra of an odd `side` and the central rows x columns (both odd) of their grid.

    Both axes use the real basis, which is half the work of a complex one. That leaves the
    cosine and sine part of each frequency, whose sums and differences are the spectrum.
    """

    def __init__(self, side: int, rows: int, columns: int, channels: int) -> None:
        self._down, self._across = (_half_basis(side, n) for n in (rows, columns))
        self._up, self._back = (inverse_basis(side, centred(n)) for n in (rows, columns))
        self._grid, self._spectrum = (rows, columns, channels), (side // 2 + 1, 2, side, channels)

    def forward(self, grid: Floats) -> Floats:
        spectrum = aligned_empty(*self._spectrum)
        _forward(self._down, self._across, grid, spectrum)
        return spectrum

    def inverse(self, spectrum: Floats) -> Floats:
        grid = np.empty(self._grid, np.float32)
        _inverse(self._up, self._back, spectrum, grid)
        return grid


def _half_basis(side: int, count: int) -> Floats:
    """The cosines and sines at an odd number of places, from the centre on."""
    places = np.arange(count // 2 + 1, dtype=np.float32)
    basis = real_basis(side, places).reshape(-1, 2, len(places)).swapaxes(0, 1).copy()
    basis[..., 0] /= 2  # the centre is its own mirror image
    return basis


@kernel
def _forward(down: Floats, across: Floats, grid: Floats, spectrum: Floats) -> None:
    side, (_, columns, channels) = spectrum.shape[2], grid.shape
    middle = np.empty((side + 1, columns, channels), np.float32)
    parts = np.empty((2, side + 1, channels), np.float32)
    _transform_columns(down, grid.reshape(len(grid), -1), middle.reshape(side + 1, -1))
    for row in range(len(spectrum)):
        for part in range(2):
            _transform_columns(across, middle[2 * row + part], parts[part])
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
def _inverse(up: Floats, back: Floats, spectrum: Floats, grid: Floats) -> None:
    side, (_, columns, channels) = spectrum.shape[2], grid.shape
    middle = np.empty((side + 1, columns, channels), np.float32)
    parts = np.empty((2, side + 1, channels), np.float32)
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

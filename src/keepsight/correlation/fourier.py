"""Fourier transforms of small grids with many channels, as matrix products.

At these sizes a product that runs sixteen channels abreast beats an FFT, and it can skip the
cells that a mask would zero anyway.

A grid is (rows, columns, channels). Its spectrum is (side // 2 + 1, 2, side, channels): vertical
frequency, real and imaginary part, horizontal frequency. The origin is the grid's centre.
"""

import numpy as np

from keepsight.kernel import Floats, kernel
from keepsight.lanes import LANES, aligned_zeros, load, splat, store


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


def bases(side: int, rows: Floats, columns: Floats) -> list[Floats]:
    """The matrices that transform down and across, and those that undo them."""
    down = real_basis(side, rows)
    phases = np.outer(frequencies(side), columns)
    across = np.block([[np.cos(phases), np.sin(phases)], [-np.sin(phases), np.cos(phases)]])
    mirrored = np.where(np.arange(len(down)) < 2, 1, 2)  # the frequencies that stand for two
    matrices = down, across, down.T * mirrored / side, across.T / side
    return [np.ascontiguousarray(matrix, np.float32) for matrix in matrices]


class Transform:
    """Between spectra of an odd `side` and the central rows x columns of their grid."""

    def __init__(self, side: int, rows: int, columns: int, channels: int) -> None:
        self._down, self._across, self._up, self._back = bases(
            side, centred(rows), centred(columns)
        )
        self._middle = aligned_zeros(side // 2 + 1, 2 * columns, channels)

    def forward(self, grid: Floats, spectrum: Floats) -> None:
        middle = self._middle
        multiply(self._down, grid.reshape(1, len(grid), -1), middle.reshape(1, 2 * len(middle), -1))
        multiply(self._across, middle, spectrum.reshape(len(middle), len(self._across), -1))

    def inverse(self, spectrum: Floats, grid: Floats) -> None:
        middle = self._middle
        multiply(self._back, spectrum.reshape(len(middle), len(self._across), -1), middle)
        multiply(self._up, middle.reshape(1, 2 * len(middle), -1), grid.reshape(1, len(grid), -1))

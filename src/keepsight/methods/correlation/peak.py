"""From the spectra of responses to surfaces, and from a surface to its sub-pixel peak."""

import numpy as np

from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.methods.correlation.fourier import frequencies, inverse_basis, product


class Surfaces:
    """Evaluates spectra on a square grid of places, given in cells from the centre."""

    def __init__(self, side: int, places: Floats) -> None:
        phases = np.outer(frequencies(side), places)
        cos, sin = np.cos(phases), np.sin(phases)
        self._across = (np.block([[cos, sin], [-sin, cos]]) / side).astype(np.float32)[None]
        self._up = inverse_basis(side, places)

    def of(self, spectra: Floats) -> Floats:
        count, half, _, side = spectra.shape
        middle = product(spectra.reshape(-1, 2 * side), self._across)
        return product(self._up, middle.reshape(count, 2 * half, -1))


@inline
def _vertex(before: float, top: float, after: float) -> float:
    return (after - before) / (2 * (2 * top - before - after) + 1e-12)


@kernel
def subpixel_peak(surface: Floats) -> tuple[float, float]:
    """The row and column of the highest point, refined by a parabola on each axis."""
    rows, columns = surface.shape
    row, column = rows // 2, columns // 2  # a flat surface means no move
    top = surface[row, column]
    for r in range(rows):
        for c in range(columns):
            if surface[r, c] > top:
                top, row, column = surface[r, c], r, c
    down = across = 0.0
    if 0 < row < rows - 1:
        down = _vertex(surface[row - 1, column], top, surface[row + 1, column])
    if 0 < column < columns - 1:
        across = _vertex(surface[row, column - 1], top, surface[row, column + 1])
    return row + down, column + across


def highest_peaks(surface: Floats, count: int, gap: int) -> list[tuple[float, float, float]]:
    """The row, column and height of the highest few points, `gap` apart. Flattens the surface."""
    found = []
    for _ in range(count):
        row, column = subpixel_peak(surface)
        r, c = round(row), round(column)
        found.append((row, column, float(surface[r, c])))
        surface[max(r - gap, 0) : r + gap + 1, max(c - gap, 0) : c + gap + 1] = 0
    return found

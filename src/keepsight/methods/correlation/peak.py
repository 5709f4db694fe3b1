"""From the spectra of responses to surfaces, and from a surface to its top."""

import numpy as np

from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import aligned_zeros
from keepsight.methods.correlation.fourier import frequencies, inverse_basis, multiply


class Surfaces:
    """Evaluates `count` spectra on a square grid of places, given in cells from the centre."""

    def __init__(self, side: int, count: int, places: Floats) -> None:
        phases = np.outer(frequencies(side), places)
        cos, sin = np.cos(phases), np.sin(phases)
        self._across = (np.block([[cos, sin], [-sin, cos]]) / side).astype(np.float32)[None]
        self._up = inverse_basis(side, places)
        self._middle = aligned_zeros(1, count * (side // 2 + 1), 2 * len(places))
        self._surfaces = aligned_zeros(count, len(places), len(places))

    def of(self, spectra: Floats) -> Floats:
        """The next call overwrites the result."""
        count, half, _, side = spectra.shape
        multiply(spectra.reshape(-1, 2 * side), self._across, self._middle)
        multiply(self._up, self._middle.reshape(count, 2 * half, -1), self._surfaces)
        return self._surfaces


@inline
def _vertex(before: float, top: float, after: float) -> float:
    return (after - before) / (2 * (2 * top - before - after) + 1e-12)


@kernel
def summit(surface: Floats) -> tuple[float, float]:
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


def summits(surface: Floats, count: int, gap: int) -> list[tuple[float, float, float]]:
    """The row, column and height of the highest few points, `gap` apart. Flattens the surface."""
    found = []
    for _ in range(count):
        row, column = summit(surface)
        r, c = round(row), round(column)
        found.append((row, column, float(surface[r, c])))
        surface[max(r - gap, 0) : r + gap + 1, max(c - gap, 0) : c + gap + 1] = 0
    return found

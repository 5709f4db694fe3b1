import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.methods.correlation.fourier import Transform, multiply
from keepsight.methods.correlation.peak import Surfaces, subpixel_peak
from keepsight.methods.correlation.solver import Solver, respond

SIDE, CHANNELS = 7, 32


def spectrum_of(grid):
    """By NumPy's FFT, with the origin at the grid's centre."""
    margins = [((SIDE - length) // 2,) * 2 for length in grid.shape[:2]] + [(0, 0)]
    full = np.fft.fft2(np.fft.ifftshift(np.pad(grid, margins), (0, 1)), axes=(0, 1))
    return np.stack([full.real, full.imag], 1)[: SIDE // 2 + 1].astype(np.float32, order="C")


def random(*shape, seed=0):
    return np.random.default_rng(seed).normal(0, 0.3, shape).astype(np.float32)


def windows(sample):
    """A row for each cyclic shift: the 3x3 cells that a filter meets there."""
    padded = np.pad(sample, [(1, 1), (1, 1), (0, 0)], "wrap")
    return np.array([padded[r : r + 3, c : c + 3].ravel() for r, c in np.ndindex(SIDE, SIDE)])


@given(st.integers(1, 14), st.integers(1, 9), st.integers(16, 50))
def test_multiply_is_a_matrix_product(rows, inner, columns):
    matrix, stack, out = random(rows, inner), random(2, inner, columns), random(2, rows, columns)
    multiply(matrix, stack, out)
    np.testing.assert_allclose(out, matrix @ stack, atol=1e-5)


@pytest.mark.parametrize("shape", [(7, 7), (3, 5)])
def test_the_transform_agrees_with_an_fft_and_undoes_itself(shape):
    grid, transform = random(*shape, CHANNELS), Transform(SIDE, *shape, CHANNELS)
    spectrum = transform.forward(grid)
    back = transform.inverse(spectrum)
    np.testing.assert_allclose(spectrum, spectrum_of(grid), atol=1e-4)
    np.testing.assert_allclose(back, grid, atol=1e-5)


def test_responses_are_sliding_dot_products():
    sample, weights = random(SIDE, SIDE, CHANNELS), random(3, 3, CHANNELS, seed=1)
    spectra = np.empty((2, SIDE // 2 + 1, 2, SIDE), np.float32)
    respond(spectrum_of(sample), spectrum_of(weights), spectra)
    surfaces = Surfaces(SIDE, np.arange(-3, 3.1, 0.25, dtype=np.float32)).of(spectra)
    for group, surface in enumerate(surfaces):
        own = weights * (np.arange(CHANNELS) // 16 == group)
        np.testing.assert_allclose(
            surface[::4, ::4].ravel(), windows(sample) @ own.ravel(), atol=1e-4
        )


@pytest.mark.parametrize(
    ("ridge", "temporal", "coupling"),
    [(0.01, (20, 20), 0), (3, (4, 9), 2), (1, (0, 0), 0.3), (0.01, (5, 5), -0.5)],
)
def test_admm_reaches_the_dense_solution(ridge, temporal, coupling):
    sample, previous = random(SIDE, SIDE, CHANNELS), random(3, 3, CHANNELS, seed=1)
    label = random(SIDE, SIDE, 1, seed=2)
    group = np.tile(np.arange(CHANNELS) // 16, 9)
    first, second = windows(sample) * (group == 0), windows(sample) * (group == 1)
    loyalty = np.take(temporal, group)
    normal = first.T @ first + second.T @ second + coupling * (first - second).T @ (first - second)
    wanted = (first + second).T @ label.ravel() + loyalty * previous.ravel()
    dense = np.linalg.solve(normal + np.diag(ridge + loyalty), wanted)

    solver = Solver(SIDE, np.ones((3, 3), np.float32), ridge, coupling, penalty=10)
    label_spectrum = spectrum_of(label)[..., 0].copy()
    solved = solver.solve(spectrum_of(sample), label_spectrum, spectrum_of(previous), temporal, 300)
    np.testing.assert_allclose(solved.ravel(), dense, atol=1e-4)


@given(st.floats(1, 7), st.floats(1, 7))
def test_a_peak_is_found_between_points(row, column):
    rows, columns = np.indices((9, 9))
    surface = -((rows - row) ** 2) - (columns - column) ** 2
    assert subpixel_peak(surface.astype(np.float32)) == pytest.approx((row, column), abs=1e-3)

"""The training pool, and the regression from a descriptor to its similarity (section 4.2).

The paper's normal equations (Eq. 6) are singular, as each histogram sums to 1, and ours would
have thousands of unknowns. So a ridge ties the weights to their last values, and the closed form
is taken in its dual, with one unknown a sample. The pool can then be emptied after each fit:
the weights remember it.
"""

from typing import NamedTuple

import numpy as np

from keepsight.features.histograms import BINS
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, aligned_empty, load, splat, store, total
from keepsight.methods.meanshift.parts import Doubles


class Regression(NamedTuple):
    """Estimates similarity as `intercept + weights . descriptor`, once its pool has been full."""

    weights: Floats
    pool_size: int
    intercept: float = 0.0
    trained: bool = False
    pool: tuple[Floats, Doubles] | None = None

    def adding(self, descriptors: Floats, similarities: Doubles, ridge: float) -> "Regression":
        """With these samples in the pool, and fitted to them all if that fills it."""
        if self.pool is not None:
            descriptors = np.concatenate([self.pool[0], descriptors])
            similarities = np.concatenate([self.pool[1], similarities])
        count = len(descriptors)
        if count < self.pool_size:
            return self._replace(pool=(descriptors, similarities))
        samples, system = descriptors.reshape(count, -1), np.empty((count, count + 1))
        weights = aligned_empty(*self.weights.shape)
        weights[:] = self.weights
        intercept = fit(
            samples, similarities, ridge, system, weights.reshape(1, -1), self.intercept
        )
        return Regression(weights, self.pool_size, intercept, trained=True)


@kernel
def fit(
    samples: Floats,
    targets: Doubles,
    ridge: float,
    system: Doubles,
    weights: Floats,
    intercept: float,
) -> float:
    """Minimise the squared errors plus `ridge` times the squared change in the coefficients.

    `weights` (1, features) changes in place, and the new intercept is returned. `system` is
    room for (samples, samples + 1) numbers.
    """
    count = len(samples)
    for row in range(count):
        for column in range(row, count):
            system[row, column] = 1 + _dot(samples, row, samples, column)
        system[row, row] += ridge
        system[row, count] = targets[row] - intercept - _dot(samples, row, weights, 0)
    _solve(system)
    for row in range(count):
        amount = system[row, count]
        intercept += amount
        for first in range(0, samples.shape[1], LANES):
            change = load(samples, (row, first)) * amount
            store(weights, (0, first), load(weights, (0, first)) + change)
    return intercept


@inline
def _dot(these: Floats, row: int, those: Floats, other: int) -> float:
    """Summed part by part, so that the additions need not wait for one another."""
    sums = splat(0)
    for start in range(0, these.shape[1], BINS):
        part = splat(0)
        for first in range(0, BINS, LANES):
            part += load(these, (row, start + first)) * load(those, (other, start + first))
        sums += part
    return float(total(sums))


@inline
def _solve(system: Doubles) -> None:
    """Solve a positive definite system, given by its upper triangle, into its last column."""
    count = len(system)
    for pivot in range(count):
        for row in range(pivot + 1, count):
            factor = system[pivot, row] / system[pivot, pivot]
            for column in range(row, count + 1):
                system[row, column] -= factor * system[pivot, column]
    for row in range(count - 1, -1, -1):
        for column in range(row + 1, count):
            system[row, count] -= system[row, column] * system[column, count]
        system[row, count] /= system[row, row]

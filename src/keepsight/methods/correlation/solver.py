"""Training of the two coupled filters (Eq. 14-22), one frequency at a time.

For filters w1 (gradients) and w2 (texture), with responses r1 and r2 to the sample, we minimise

    sum over g of  |r_g - label|^2 + ridge |w_g|^2 + temporal_g |w_g - previous_g|^2
    + coupling |r1 - r2|^2,     with both filters zero outside the mask.

ADMM alternates between a free filter, which has a closed form in the frequency domain, and its
masked copy. The paper couples the weights; we couple the responses, since the two filters'
channels are unrelated. Its Eq. 18 drops the previous filter and flips the multiplier's sign, so
the updates here are derived anew.
"""

import numpy as np

from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, aligned_empty, load, store, total
from keepsight.methods.correlation.fourier import Transform


class Solver:
    """Solves for filters that live on the central cells that `mask` (rows, columns) covers.

    `penalty` (tau) is how firmly the free filter is drawn to its masked copy.
    """

    def __init__(
        self, side: int, mask: Floats, ridge: float, coupling: float, penalty: float
    ) -> None:
        self.transform = Transform(side, len(mask), mask.shape[1], 2 * LANES)
        shrunk = mask[..., None] * penalty / (penalty + ridge)
        self._mask = np.repeat(shrunk, 2 * LANES, 2).astype(np.float32)
        self._coupling, self._penalty = float(coupling), float(penalty)

    def solve(
        self,
        sample: Floats,
        label: Floats,
        previous: Floats,
        temporal: tuple[float, float],
        rounds: int,
    ) -> Floats:
        """The masked filters as cells, from spectra. The multiplier moves from the second round."""
        stiffness = temporal[0] + self._penalty, temporal[1] + self._penalty
        free = aligned_empty(*sample.shape)
        absorb(sample, label, previous, stiffness, self._coupling, free)
        solved = self._confine(free)
        if rounds > 1:
            inertia = np.repeat(np.divide(temporal, stiffness), LANES).astype(np.float32)
            multiplier = np.zeros_like(previous)
            for _ in range(rounds - 1):
                masked = self.transform.forward(solved)
                multiplier += free - masked
                prior = inertia * previous + (1 - inertia) * (masked - multiplier)
                absorb(sample, label, prior, stiffness, self._coupling, free)
                solved = self._confine(free + multiplier)
        return solved

    def _confine(self, spectrum: Floats) -> Floats:
        return self.transform.inverse(spectrum) * self._mask


@inline
def _answer(
    sample: Floats, weights: Floats, row: int, column: int, channel: int
) -> tuple[float, float]:
    """One filter's response at one frequency: the sample times the conjugate of the weights."""
    real, imaginary = (row, 0, column, channel), (row, 1, column, channel)
    x, y = load(sample, real), load(sample, imaginary)
    u, v = load(weights, real), load(weights, imaginary)
    return total(x * u + y * v), total(y * u - x * v)


@inline
def _energy(sample: Floats, row: int, column: int, channel: int) -> float:
    x, y = load(sample, (row, 0, column, channel)), load(sample, (row, 1, column, channel))
    energy: float = total(x * x + y * y)
    return energy


@inline
def _step(
    sample: Floats,
    prior: Floats,
    at: tuple[int, int, int],
    gain: tuple[float, float],
    out: Floats,
) -> None:
    """out = prior + sample times the conjugate of the gain, for one filter and frequency."""
    real, imaginary = (at[0], 0, at[1], at[2]), (at[0], 1, at[1], at[2])
    x, y = load(sample, real), load(sample, imaginary)
    store(out, real, load(prior, real) + x * gain[0] + y * gain[1])
    store(out, imaginary, load(prior, imaginary) + y * gain[0] - x * gain[1])


@kernel
def respond(sample: Floats, weights: Floats, responses: Floats) -> None:
    """The spectra (2, rows, 2, columns) of both filters' responses to a sample (Eq. 25, 26)."""
    for row in range(len(sample)):
        for column in range(sample.shape[2]):
            for group in range(2):
                real, imaginary = _answer(sample, weights, row, column, group * LANES)
                responses[group, row, 0, column] = real
                responses[group, row, 1, column] = imaginary


@kernel
def absorb(
    sample: Floats,
    label: Floats,
    prior: Floats,
    stiffness: tuple[float, float],
    coupling: float,
    out: Floats,
) -> None:
    """Move both filters from their prior, as little as it takes to answer the sample.

    Each moves along its own sample, so a frequency has two unknown gains: a 2x2 system.
    """
    tie, own = np.float32(coupling), np.float32(1 + coupling)
    for row in range(len(sample)):
        for column in range(sample.shape[2]):
            energy1, energy2 = _energy(sample, row, column, 0), _energy(sample, row, column, LANES)
            real1, imaginary1 = _answer(sample, prior, row, column, 0)
            real2, imaginary2 = _answer(sample, prior, row, column, LANES)
            wanted = label[row, 0, column], label[row, 1, column]
            miss1 = (
                wanted[0] - own * real1 + tie * real2,
                wanted[1] - own * imaginary1 + tie * imaginary2,
            )
            miss2 = (
                wanted[0] - own * real2 + tie * real1,
                wanted[1] - own * imaginary2 + tie * imaginary1,
            )
            a, b = own * energy1 + np.float32(stiffness[0]), tie * energy2
            c, d = tie * energy1, own * energy2 + np.float32(stiffness[1])
            scale = np.float32(1) / (a * d - b * c)
            a, b, c, d = a * scale, b * scale, c * scale, d * scale
            gain1 = d * miss1[0] + b * miss2[0], d * miss1[1] + b * miss2[1]
            gain2 = c * miss1[0] + a * miss2[0], c * miss1[1] + a * miss2[1]
            _step(sample, prior, (row, column, 0), gain1, out)
            _step(sample, prior, (row, column, LANES), gain2, out)

"""A 1-D correlation filter along one way in which a pose can change: size or angle.

It follows the scale filter of DSST (Danelljan et al., 2014): the samples are the target seen at
evenly stepped poses, and the filter learns to answer at the middle one.
"""

import math
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.cells import patch_side
from keepsight.features.gradients import gradient_cells
from keepsight.features.sampling import sample_many
from keepsight.kernels.compiler import Floats, kernel
from keepsight.kernels.simd import LANES, aligned_zeros, load, splat, store, total
from keepsight.methods.correlation.fourier import centred, frequencies, multiply, real_basis
from keepsight.methods.correlation.peak import summit

PADDING = 1.03
RIDGE = 0.003  # as a share of the mean energy
LABEL_WIDTH = 0.86  # steps
FINENESS = 4  # points of the response per step


class Axis(NamedTuple):
    """One step in log width, log height and radians, and how many samples are taken (odd)."""

    widen: float
    heighten: float
    turn: float
    samples: int

    def moved(self, pose: Pose, steps: float) -> Pose:
        width, height = math.exp(self.widen * steps), math.exp(self.heighten * steps)
        return pose.scaled(width, height)._replace(angle=pose.angle + self.turn * steps)


class AxisFilter:
    """Each sample covers the target with about `cells` x `cells`."""

    def __init__(self, shape: Pose, axis: Axis, cells: float) -> None:
        self.axis, count = axis, axis.samples
        stretch = min(max(math.sqrt(shape.width / shape.height), 0.6), 1 / 0.6)
        rows, columns = round(cells / stretch), round(cells * stretch)
        unit = Pose(1, 1, PADDING, PADDING)
        self._factors = np.array([axis.moved(unit, steps) for steps in centred(count).tolist()])
        self._turns = self._factors * (0, 0, 0, 0, 1)
        self._factors[:, 4] = 1
        window = np.hanning(count + 2)[1:-1]
        basis = real_basis(count, centred(count)) * window
        basis -= np.outer(basis.sum(1), window / window.sum())  # what all samples share is no clue
        self._basis = basis.astype(np.float32)
        self._frequencies = frequencies(count)[: count // 2 + 1]
        label = np.exp(-0.5 * (self._frequencies * LABEL_WIDTH) ** 2) * (self._frequencies > 0)
        places = centred((count - 1) * FINENESS + 1) / np.float32(FINENESS)
        self._to_response = real_basis(count, places).T * np.repeat(label / label.sum(), 2)
        self._patches = aligned_zeros(count, 1, patch_side(rows), patch_side(columns))
        self._cells = aligned_zeros(count, rows, columns, LANES)
        self._sample = aligned_zeros(1, count + 1, rows * columns * LANES)
        self._agreement = aligned_zeros(count + 1)
        self._template = aligned_zeros(count + 1, rows * columns * LANES)
        self._energy = aligned_zeros(count // 2 + 1)

    def copy(self) -> Self:
        twin = copy(self)
        twin._template, twin._energy = self._template.copy(), self._energy.copy()
        return twin

    def look(self, frame: Frame, pose: Pose) -> None:
        """Take the samples around a pose that `steps` and `learn` work on."""
        sample_many(frame, self._factors * pose + self._turns, self._patches)
        gradient_cells(self._patches, self._cells)
        multiply(self._basis, self._cells.reshape(1, self.axis.samples, -1), self._sample)

    def steps(self) -> tuple[float, float]:
        """How far along the axis the target lies from the pose that was looked at.

        Also the height of the peak, which is near 1 only for a rigid target.
        """
        _correlate(self._sample[0], self._template, self._energy, self._agreement)
        response = self._to_response @ self._agreement
        return (summit(response[None])[1] - len(response) // 2) / FINENESS, float(response.max())

    def learn(self, steps: float, rate: float) -> None:
        """Blend the samples in, shifted so that the target lies `steps` along the axis."""
        phases = self._frequencies * np.float32(steps)
        _blend_shifted(self._sample[0], phases, rate, self._template, self._energy)


@kernel
def _correlate(sample: Floats, template: Floats, energy: Floats, agreement: Floats) -> None:
    floor = 1e-9
    for frequency in range(len(energy)):
        floor += RIDGE * energy[frequency] / len(energy)
    for row in range(0, len(sample), 2):
        real = imaginary = splat(0)
        for at in range(0, sample.shape[1], LANES):
            x, y = load(sample, (row, at)), load(sample, (row + 1, at))
            u, v = load(template, (row, at)), load(template, (row + 1, at))
            real += x * u + y * v
            imaginary += y * u - x * v
        agreement[row] = total(real) / (energy[row // 2] + floor)
        agreement[row + 1] = total(imaginary) / (energy[row // 2] + floor)


@kernel
def _blend_shifted(
    sample: Floats, phases: Floats, rate: float, template: Floats, energy: Floats
) -> None:
    for row in range(0, len(sample), 2):
        cos, sin = math.cos(phases[row // 2]), math.sin(phases[row // 2])
        power = splat(0)
        for at in range(0, sample.shape[1], LANES):
            x, y = load(sample, (row, at)), load(sample, (row + 1, at))
            u, v = load(template, (row, at)), load(template, (row + 1, at))
            power += x * x + y * y
            store(template, (row, at), u + (x * cos - y * sin - u) * rate)
            store(template, (row + 1, at), v + (x * sin + y * cos - v) * rate)
        energy[row // 2] += (total(power) - energy[row // 2]) * rate

"""A 1-D correlation filter along one way in which a pose can change: size or angle.

It follows the scale filter of DSST (Danelljan et al., 2014): the samples are the target seen at
evenly stepped poses, and the filter learns to answer at the middle one.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.copying import shallow_copy
from keepsight.core.frame import Frame
from keepsight.features.cells import patch_side
from keepsight.features.gradients import gradient_cells
from keepsight.features.sampling import sample_many
from keepsight.features.windows import hann
from keepsight.kernels.compiler import Floats, kernel
from keepsight.kernels.simd import LANES, aligned_empty, aligned_zeros, load, splat, store, total
from keepsight.methods.correlation.fourier import centred, frequencies, product, real_basis
from keepsight.methods.correlation.peak import subpixel_peak

PADDING = 1.03  # of the box, in each sample
RIDGE = 0.003  # as a share of the mean energy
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


class Measurement(NamedTuple):
    """How many steps along the axis the target lies. `peak` is near 1 only for a rigid target."""

    sample: Floats
    steps: float
    peak: float


class AxisFilter:
    """Each sample covers the target with about `cells` x `cells`. `label_width` is in steps."""

    def __init__(self, shape: Pose, axis: Axis, cells: float, label_width: float) -> None:
        self.axis, count = axis, axis.samples
        stretch = min(max(math.sqrt(shape.width / shape.height), 0.6), 1 / 0.6)
        rows, columns = round(cells / stretch), round(cells * stretch)
        unit = Pose(1, 1, PADDING, PADDING)
        self._factors = np.array([axis.moved(unit, steps) for steps in centred(count).tolist()])
        self._turns = self._factors * (0, 0, 0, 0, 1)
        self._factors[:, 4] = 1
        window = hann(count)
        basis = real_basis(count, centred(count)) * window
        basis -= np.outer(basis.sum(1), window / window.sum())  # what all samples share is no clue
        self._basis = basis.astype(np.float32)
        self._frequencies = frequencies(count)[: count // 2 + 1]
        label = np.exp(-0.5 * (self._frequencies * label_width) ** 2) * (self._frequencies > 0)
        places = centred((count - 1) * FINENESS + 1) / np.float32(FINENESS)
        self._to_response = real_basis(count, places).T * np.repeat(label / label.sum(), 2)
        self._shape = count, rows, columns
        self._template = aligned_zeros(count + 1, rows * columns * LANES)
        self._energy = aligned_zeros(count // 2 + 1)

    def sample(self, frame: Frame, pose: Pose) -> Floats:
        """The spectrum, along the axis, of the target's cells at each step around a pose."""
        count, rows, columns = self._shape
        patches = np.empty((count, 1, patch_side(rows), patch_side(columns)), np.float32)
        cells = aligned_empty(count, rows, columns, LANES)
        sample_many(frame, self._factors * pose + self._turns, patches)
        gradient_cells(patches, cells)
        spectrum: Floats = product(self._basis, cells.reshape(1, count, -1))[0]
        return spectrum

    def measure(self, frame: Frame, pose: Pose) -> Measurement:
        sample, agreement = self.sample(frame, pose), np.empty(len(self._template), np.float32)
        _correlate(sample, self._template, self._energy, agreement)
        response = self._to_response @ agreement
        steps = (subpixel_peak(response[None])[1] - len(response) // 2) / FINENESS
        return Measurement(sample, steps, float(response.max()))

    def updated(self, sample: Floats, steps: float, rate: float) -> Self:
        """With a sample blended in, in which the target lies `steps` along the axis."""
        new = shallow_copy(self)
        new._template, new._energy = self._template.copy(), self._energy.copy()
        phases = self._frequencies * np.float32(steps)
        _blend_shifted(sample, phases, rate, new._template, new._energy)
        return new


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

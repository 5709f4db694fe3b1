"""The first templates (section 3): the target, and occluded, relit and transformed copies of it."""

import copy
from itertools import cycle, islice
from typing import NamedTuple, Self

import numpy as np

from keepsight.features.histograms import BINS, DIRECTIONS, GREYS
from keepsight.kernels.compiler import Floats, kernel
from keepsight.methods.meanshift.parts import Doubles
from keepsight.methods.meanshift.settings import MeanShift

SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))  # that an occluder may come from
RELIGHTS = (2, -2, 4, -4)  # in brightness bins
SHEARS = (0.1, -0.1, 0.2, -0.2)


class Variant(NamedTuple):
    """How one template differs from the target.

    Attributes:
        shown: For each part, 1 if it is in view and 0 if it is covered.
        likeness: How much of the target the template is: the mean of `shown`.
        relight: Bins by which its brightness is raised.
    """

    shown: Floats
    likeness: float = 1.0
    relight: int = 0
    shear: float = 0.0


def variants_for(offsets: Doubles, settings: MeanShift) -> list[Variant]:
    """The target itself, then copies from each group in turn."""
    whole = np.ones(len(offsets), np.float32)
    halves = [(offsets @ side <= 0).astype(np.float32) for side in SIDES]
    groups = [
        [Variant(half, float(half.mean())) for half in halves] * settings.occluded,
        [Variant(whole, relight=bins) for bins in RELIGHTS] * settings.relit,
        [Variant(whole, shear=shear) for shear in SHEARS] * settings.transformed,
    ]
    copies = [copy for turn in zip(*filter(None, groups), strict=True) for copy in turn]
    return [Variant(whole), *islice(cycle(copies), settings.templates - 1)]


class Templates:
    """Descriptors (templates, parts, BINS) that follow the target, which is the first."""

    def __init__(self, offsets: Doubles, settings: MeanShift) -> None:
        self.variants = variants_for(offsets, settings)
        self.descriptors = np.zeros((len(self.variants), len(offsets), BINS), np.float32)

    def renew(self, index: int, fresh: Floats, rate: float) -> None:
        """Move a template toward its variant of `fresh`, which is described at its shear."""
        shown, _, relight, _ = self.variants[index]
        blend(self.descriptors[index], fresh, shown, relight, rate)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.descriptors = self.descriptors.copy()
        return twin


@kernel
def blend(template: Floats, fresh: Floats, shown: Floats, relight: int, rate: float) -> None:
    """Move `template` toward `fresh`, with some parts covered and its brightness bins shifted."""
    for part in range(len(template)):
        gain, kept = np.float32(rate) * shown[part], np.float32(1 - rate)
        for index in range(GREYS):
            template[part, index] = template[part, index] * kept + fresh[part, index] * gain
        for index in range(GREYS, BINS):
            source = index - relight if index < DIRECTIONS else index
            inside = index >= DIRECTIONS or GREYS <= source < DIRECTIONS
            template[part, index] *= kept
            template[part, index] += fresh[part, source] * gain if inside else np.float32(0)

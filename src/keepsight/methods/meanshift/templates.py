"""The first templates (section 3): the target, and occluded, relit and transformed copies of it."""

from collections.abc import Iterable
from itertools import cycle, islice
from typing import NamedTuple, Self

import numpy as np

from keepsight.core.copying import shallow_copy
from keepsight.features.histograms import BINS, DIRECTIONS, GREYS
from keepsight.kernels.compiler import Floats, kernel
from keepsight.methods.meanshift.parts import SHEAR, SPACING, Doubles, X, Y, descriptors_of
from keepsight.methods.meanshift.settings import MeanShift

SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))  # that an occluder may come from
RELIGHTS = (2, -2, 4, -4)  # in brightness bins
SHEARS = (0.1, -0.1, 0.2, -0.2)


class Variant(NamedTuple):
    """How one template differs from the target.

    Attributes:
        covered: The side that an occluder hides, or (0, 0).
        relight: Bins by which its brightness is raised.
        shears: It is the mean of the target's descriptors at these shears.
    """

    covered: tuple[int, int] = (0, 0)
    relight: int = 0
    shears: tuple[float, ...] = (0.0,)


def variants_for(settings: MeanShift) -> list[Variant]:
    """The target itself, then copies from each group in turn."""
    groups = [
        [Variant(covered=side) for side in SIDES] * settings.occluded,
        [Variant(relight=bins) for bins in RELIGHTS] * settings.relit,
        [Variant(shears=(shear,)) for shear in SHEARS] * settings.transformed,
    ]
    every = [variant for turn in zip(*filter(None, groups), strict=True) for variant in turn]
    copies = [*islice(cycle(every), settings.templates - 1)]
    # With one template a group, as in the paper, the target shares its own with its shears.
    shared = settings.transformed and 0 < len(copies) < sum(map(bool, groups))
    return [Variant(shears=(0.0, *SHEARS)) if shared else Variant(), *copies]


class Templates:
    """Descriptors (templates, parts, BINS) that follow the target, which is the first.

    Attributes:
        shown: For each template and part, 1 if it is in view and 0 if it is covered.
    """

    def __init__(self, offsets: Doubles, settings: MeanShift) -> None:
        self._offsets, self.variants = offsets, variants_for(settings)
        self.shown = np.array([offsets @ each.covered <= 0 for each in self.variants], np.float32)
        self.descriptors = np.zeros((*self.shown.shape, BINS), np.float32)

    def renewed(
        self, indices: Iterable[int], cells: Floats, place: Doubles, own: Floats, rate: float
    ) -> Self:
        """With these templates moved toward the target at a place, whose descriptor is `own`."""
        new = shallow_copy(self)
        new.descriptors = self.descriptors.copy()
        for index in indices:
            variant = self.variants[index]
            fresh = self._describe(variant, cells, place, own)
            blend(new.descriptors[index], fresh, self.shown[index], variant.relight, rate)
        return new

    def _describe(self, variant: Variant, cells: Floats, place: Doubles, own: Floats) -> Floats:
        """A lone part cannot be left out or sheared, so its cells are hidden or shifted."""
        lone = len(self._offsets) == 1
        if lone and any(variant.covered):
            down, across = np.indices(cells.shape[:2]) - np.reshape(cells.shape[:2], (2, 1, 1)) / 2
            beyond = (across - place[X]) * variant.covered[0] + (down - place[Y]) * variant.covered[
                1
            ]
            cells = cells * (beyond < 0)[..., None]
        elif not any(variant.shears):
            return own
        places = np.repeat(place[None], len(variant.shears), 0)
        places[:, X if lone else SHEAR] += np.multiply(variant.shears, SPACING if lone else 1)
        descriptors = descriptors_of(cells, self._offsets, places)
        fresh: Floats = descriptors[0] if len(places) == 1 else descriptors.mean(0)
        return fresh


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

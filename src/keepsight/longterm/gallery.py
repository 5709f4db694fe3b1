"""The long-term memory of the target: a gallery of its descriptors, and what is usual for it."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from keepsight.kernels.compiler import Floats
from keepsight.longterm.descriptors import (
    BRIGHTNESS,
    COLOUR,
    GRADIENTS,
    Similarity,
    best_similarity,
)
from keepsight.longterm.parameters import LongTermParameters

CAPACITY = 24
SLOWEST_FALL = 0.15  # of the usual change from the background, that one sighting may pull by
FIRST_WEIGHT = 4  # sightings that the first guess at what is usual counts for


@dataclass(frozen=True, slots=True)
class Gallery:
    """It never changes in place, so keeping an old one undoes all since.

    Attributes:
        descriptors: The first is the first box's, and is never dropped.
        redundancy: For each one, its similarity to the nearest of those that came before it.
        usual: The similarity that the target usually has to the nearest one.
        shortfall: How far the strength of its matches usually falls short of 1.
        change: How much its box usually differs from the background there; 0 until that is known.
    """

    descriptors: Floats
    redundancy: tuple[float, ...] = (-1.0,)
    usual: Similarity = (0.8, 0.8, 0.95, 0.97)
    shortfall: float = 0.2
    change: float = 0.0
    sightings: int = 0

    def similarity(self, descriptor: Floats) -> Similarity:
        """For each part of a descriptor, the best similarity to any of the target's."""
        return best_similarity(descriptor, self.descriptors)

    def accustomed(self, seen: Similarity, strength: float, change: float, rate: float) -> Self:
        """With what is usual drawn towards one more sighting."""
        if not math.isfinite(change):
            change = self.change
        elif self.change:  # a box that settles on the background must not make that usual
            change = self.change + rate * max(change - self.change, -SLOWEST_FALL * self.change)
        rate = max(rate, 1 / (self.sightings + FIRST_WEIGHT))
        usual = tuple([old + rate * (new - old) for old, new in zip(self.usual, seen, strict=True)])
        shortfall = self.shortfall + rate * (max(1 - strength, 0) - self.shortfall)
        return type(self)(
            self.descriptors, self.redundancy, usual, shortfall, change, self.sightings + 1
        )

    def adding(self, descriptor: Floats, parameters: LongTermParameters) -> Self:
        """With this descriptor too, if it is new. When full, the most redundant makes room."""
        seen = self.similarity(descriptor)
        if (
            seen[GRADIENTS] > parameters.new_gradients
            and seen[BRIGHTNESS] > parameters.new_brightness
            and seen[COLOUR] > parameters.new_colour
        ):
            return self
        kept, redundancy = self.descriptors, self.redundancy
        if len(kept) == CAPACITY:
            spare = int(np.argmax(redundancy))
            kept = np.delete(kept, spare, 0)
            redundancy = redundancy[:spare] + redundancy[spare + 1 :]
        return replace(
            self,
            descriptors=np.vstack([kept, descriptor]),
            redundancy=(*redundancy, seen[GRADIENTS] + seen[BRIGHTNESS]),
        )

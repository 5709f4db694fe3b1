"""The long-term memory of the target."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.kernels.compiler import Floats
from keepsight.longterm.views import (
    BRIGHTNESS,
    COLOUR,
    GRADIENTS,
    Likeness,
    best_likeness,
)
from keepsight.methods.protocol import Method

MOST_VIEWS = 24
HABIT_RATE = 0.035


@dataclass(frozen=True, slots=True)
class Memory:
    """Views of the target. It never changes in place, so keeping an old one undoes all since.

    Attributes:
        views: The first is the first box's, and is never dropped.
        repeats: For each view, its likeness to the nearest of those that came before it.
        usual: The likeness that the target usually has to the nearest view.
        unrest: How far the strength of its matches usually falls short of 1.
    """

    views: Floats
    repeats: tuple[float, ...] = (-1.0,)
    usual: Likeness = (0.8, 0.8, 0.95, 0.97)
    unrest: float = 0.2
    sightings: int = 0

    def recall(self, view: Floats) -> Likeness:
        """For each part of a view, the best likeness to any view of the target."""
        return best_likeness(view, self.views)

    def accustomed(self, seen: Likeness, strength: float) -> Self:
        """With what is usual drawn towards one more sighting."""
        rate = max(HABIT_RATE, 1 / (self.sightings + 4))
        usual = tuple([old + rate * (new - old) for old, new in zip(self.usual, seen, strict=True)])
        unrest = self.unrest + rate * (max(1 - strength, 0) - self.unrest)
        return type(self)(self.views, self.repeats, usual, unrest, self.sightings + 1)

    def adding(self, view: Floats) -> Self:
        """With this view too, if it is new. When full, the least new one makes room."""
        seen = self.recall(view)
        if seen[GRADIENTS] > 0.85 and seen[BRIGHTNESS] > 0.95 and seen[COLOUR] > 0.93:
            return self
        views, repeats = self.views, self.repeats
        if len(views) == MOST_VIEWS:
            spare = int(np.argmax(repeats))
            views, repeats = np.delete(views, spare, 0), repeats[:spare] + repeats[spare + 1 :]
        return replace(
            self,
            views=np.vstack([views, view]),
            repeats=(*repeats, seen[GRADIENTS] + seen[BRIGHTNESS]),
        )


class Knowledge(NamedTuple):
    """All that was known of the target at one moment."""

    method: Method
    memory: Memory
    pose: Pose

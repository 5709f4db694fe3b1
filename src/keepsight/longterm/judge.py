"""The judge: turns several cues into log odds that a box is on the target.

Each cue is taken relative to what is usual for this target, so the odds mean the same on every
video. docs/methods.md says how the weights were found.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.core.ramp import ramp
from keepsight.kernels.compiler import Floats
from keepsight.longterm.look_alikes import LookAlikes
from keepsight.longterm.memory import Memory
from keepsight.longterm.views import BRIGHTNESS, COLOUR, Likeness, Viewer, structure
from keepsight.methods.protocol import Match, Method


class Weights(NamedTuple):
    """One way to add the cues up. Past their worst, palettes say little: light changes."""

    strength: float
    palettes: float
    worst_palettes: float
    rivalry: float
    bias: float


IDENTITY = Weights(6.8, 1.0, 1.4, 16.0, 3.3)
CONTINUITY = Weights(9.0, 0.95, 2.7, 11.5, 2.7)
BRIGHTNESS_WEIGHT, COLOUR_WEIGHT = 8.4, 4.2
PALETTE_TAIL = 0.15  # how much palettes still count beyond their worst
SMALLEST = 4.0  # pixels a side, that a target may shrink to
STEADIEST = 0.13  # the least that a palette's likeness is taken to vary
RIVAL_MARGIN = 0.12  # by which the target should explain a view better than any look-alike
ANYWHERE_WEIGHT, HERE_WEIGHT = 1.5, 3.0  # of a look-alike, and again where it was last seen


class Candidate(NamedTuple):
    """A match, and the cues on it.

    Attributes:
        seen: Its likeness to the remembered target.
        palettes: Log odds from its brightness and colour; 0 where they match as well as usual.
        rivalry: How far a look-alike explains it as well as the target does; 0 for not at all.
    """

    pose: Pose
    strength: float
    view: Floats
    seen: Likeness
    palettes: float
    rivalry: float

    @property
    def identity(self) -> float:
        """Log odds on its looks alone."""
        return self._odds(IDENTITY, self.strength)

    def continuity(self, credit: float) -> float:
        """Log odds where it continues a track whose strength has lately been `credit`."""
        return self._odds(CONTINUITY, credit)

    def _odds(self, weights: Weights, strength: float) -> float:
        palettes = weights.palettes * self.palettes
        palettes += (1 - PALETTE_TAIL) * max(-weights.worst_palettes - palettes, 0)
        return (
            weights.strength * strength + palettes - weights.rivalry * self.rivalry - weights.bias
        )


class Judge:
    """Gathers the cues. It knows the scene's look-alikes, and is handed a memory of the target."""

    def __init__(self) -> None:
        self.look_alikes = LookAlikes()
        self.viewer = Viewer()

    def examine(self, frame: Frame, matches: Sequence[Match], memory: Memory) -> list[Candidate]:
        if not matches:
            return []
        views = self.viewer.describe(frame, [match.pose for match in matches])
        return [self._cues(match, views[index], memory) for index, match in enumerate(matches)]

    def inspect(self, frame: Frame, guess: Pose, method: Method, memory: Memory) -> Candidate:
        """A close look near one place. The result is centred in the frame, and of a sane size."""
        pose, strength = method.locate(frame, guess)
        width, height = frame.size
        too_small = min(pose.width, pose.height) < min(SMALLEST, guess.width, guess.height)
        if too_small or pose.side > max(guess.side, width, height):
            pose = guess.at(pose.x, pose.y)
        pose = pose.at(min(max(pose.x, 0.0), float(width)), min(max(pose.y, 0.0), float(height)))
        return self.examine(frame, [Match(pose, strength)], memory)[0]

    def _cues(self, match: Match, view: Floats, memory: Memory) -> Candidate:
        seen = memory.recall(view)
        anywhere, here = self.look_alikes.recall(view, match.pose)
        palettes = BRIGHTNESS_WEIGHT * _surprise(seen[BRIGHTNESS], memory.usual[BRIGHTNESS])
        palettes += COLOUR_WEIGHT * _surprise(seen[COLOUR], memory.usual[COLOUR])
        rivalry = ANYWHERE_WEIGHT * _rivalry(anywhere, seen) + HERE_WEIGHT * _rivalry(here, seen)
        return Candidate(match.pose, match.strength, view, seen, palettes, rivalry)


def _rivalry(other: float, seen: Likeness) -> float:
    """A look-alike only counts where it is a good likeness itself."""
    return max(other - structure(seen) + RIVAL_MARGIN, 0) * ramp(other, 0.3, 0.95)


def _surprise(seen: float, usual: float) -> float:
    """A fall in likeness counts for less on a target that varies anyway."""
    return (seen - usual) * (STEADIEST + 0.03) / (STEADIEST + 1 - usual)


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2

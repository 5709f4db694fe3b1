"""The named evidence on a candidate, and how it adds up to log odds."""

import math
import operator
from typing import NamedTuple


class Cues(NamedTuple):
    """A value for each cue, or a weight for each. cues.py says how they are measured.

    Attributes:
        strength: The method's match: near 0 on background, and near 1 on the target.
        histograms: How much better than usual its brightness and colour match the gallery.
        mismatch: How much further they fall short, past a floor. Light changes, so it says less.
        distractor: How far a known distractor explains it as well as the target does.
        neighbour: The same for a distractor whose track leads to this place.
        background: How far this picture was here already, while the target was elsewhere.
        presence: The method's own log odds.
        bias: Always 1.
    """

    strength: float = 0.0
    histograms: float = 0.0
    mismatch: float = 0.0
    distractor: float = 0.0
    neighbour: float = 0.0
    background: float = 0.0
    presence: float = 0.0
    bias: float = 1.0

    def log_odds(self, weights: "Cues") -> float:
        return sum(map(operator.mul, self, weights), 0.0)


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2

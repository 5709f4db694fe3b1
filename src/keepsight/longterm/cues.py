"""The cues: pure functions from what was measured to one piece of evidence each.

Each is taken relative to what is usual for this target, so it means the same on every video.
"""

import math
from collections.abc import Iterable

from keepsight.core.ramp import ramp
from keepsight.longterm.descriptors import BRIGHTNESS, COLOUR, GRADIENTS, Similarity, structure
from keepsight.longterm.parameters import LongTermParameters


def histogram_match(seen: Similarity, usual: Similarity, parameters: LongTermParameters) -> float:
    """0 where brightness and colour match as well as usual. A varied target is forgiven more."""
    brightness, colour = [
        (seen[part] - usual[part]) / (parameters.least_variation + 1 - usual[part])
        for part in (BRIGHTNESS, COLOUR)
    ]
    return parameters.brightness_weight * brightness + parameters.colour_weight * colour


def distractor_match(seen: Similarity, other: float, parameters: LongTermParameters) -> float:
    """How far a distractor that is this similar explains the box as well as the target does."""
    weight = ramp(other, parameters.poor_distractor, parameters.good_distractor)
    return weight * max(other - structure(seen) + parameters.distractor_margin, 0)


def neighbour_match(
    seen: Similarity, neighbours: Iterable[Similarity], parameters: LongTermParameters
) -> float:
    """How far a neighbour that is predicted here explains the box better than the target does."""

    def lead(other: Similarity) -> float:
        parts = zip(parameters.neighbour_parts, other, seen, strict=True)
        return sum([weight * (its - own) for weight, its, own in parts])

    return max([0.0, *(lead(other) + parameters.neighbour_margin for other in neighbours)])


def background_match(change: float, usual: float, parameters: LongTermParameters) -> float:
    """From 0 to 1, as a box differs ever less from the background than the target usually does."""
    share = change / usual if usual else math.inf
    return ramp(
        share,
        parameters.background_share + parameters.background_range,
        parameters.background_share,
    )


def replacement(seen: Similarity, mismatch: float, parameters: LongTermParameters) -> float:
    """From 0 to 1, as ever less is left of both a drifted target's gradients and its histograms.

    A target that turns keeps its colours, and one that is lit anew keeps its gradients.
    """
    shape = ramp(seen[GRADIENTS] - parameters.no_gradients_left, parameters.few_gradients_left, 0)
    return shape * ramp(-mismatch, 0, parameters.no_colours_left)

"""The cues: pure functions from what was measured to one piece of evidence each.

Each is taken relative to what is usual for this target, so it means the same on every video.
"""

from keepsight.core.ramp import ramp
from keepsight.longterm.descriptors import BRIGHTNESS, COLOUR, Similarity, structure
from keepsight.longterm.parameters import LongTermParameters


def histogram_match(seen: Similarity, usual: Similarity, parameters: LongTermParameters) -> float:
    """0 where brightness and colour match as well as usual. A varied target is forgiven more."""
    brightness, colour = [
        (seen[part] - usual[part]) / (parameters.least_variation + 1 - usual[part])
        for part in (BRIGHTNESS, COLOUR)
    ]
    return parameters.brightness_weight * brightness + parameters.colour_weight * colour


def distractor_match(
    seen: Similarity, anywhere: float, here: float, parameters: LongTermParameters
) -> float:
    """How far a distractor explains the box as well as the target does; 0 for not at all.

    `anywhere` is its similarity to any distractor, and `here` to one last seen at its place.
    """

    def excess(similarity: float) -> float:
        weight = ramp(similarity, parameters.poor_distractor, parameters.good_distractor)
        return weight * max(similarity - structure(seen) + parameters.distractor_margin, 0)

    return parameters.anywhere_weight * excess(anywhere) + parameters.here_weight * excess(here)

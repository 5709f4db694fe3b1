"""The outline: the box of a soft target is drawn towards the patch of its own colours.

Only what is reported is reshaped. Fed back into the filters, any bias would pile up.
"""

import math
from typing import NamedTuple

from keepsight.core.box import Box, Pose
from keepsight.core.ramp import ramp
from keepsight.features.colour import extent
from keepsight.methods.correlation.colour import ColourMap
from keepsight.methods.correlation.parameters import CorrelationParameters

SMALLEST_PATCH, AMPLE_PATCH = 0.04, 0.15  # of the box's area
LAXER = 0.2  # by which the likelihood's threshold is lowered, to see if the patch holds
LOOSE_OVERLAP, FIRM_OVERLAP = 0.5, 0.8  # of the patches at both thresholds


class Reshaping(NamedTuple):
    """A change to a pose: its centre's move in widths and heights, and its growth in log size."""

    x: float = 0.0
    y: float = 0.0
    width: float = 0.0
    height: float = 0.0

    def applied(self, pose: Pose) -> Pose:
        moved = pose.at(*pose.point(self.x * pose.width, self.y * pose.height))
        return moved.scaled(math.exp(self.width), math.exp(self.height))

    def undone(self, pose: Pose) -> Pose:
        pose = pose.scaled(math.exp(-self.width), math.exp(-self.height))
        return pose.at(*pose.point(-self.x * pose.width, -self.y * pose.height))


class Outline(NamedTuple):
    """`first` is how the patch differed from the last given box, most of which is meant to stay."""

    first: Reshaping
    reshaping: Reshaping = Reshaping()

    @classmethod
    def given(cls, colours: ColourMap, pose: Pose, parameters: CorrelationParameters) -> "Outline":
        return cls(_measure(colours, pose, parameters)[0])

    def fitted(
        self, colours: ColourMap, pose: Pose, softness: float, parameters: CorrelationParameters
    ) -> "Outline":
        seen, sureness = _measure(colours, pose, parameters) if softness else (Reshaping(), 0)
        gains = [parameters.outline_place_gain] * 2 + [parameters.outline_shape_gain] * 2
        wanted = [
            gain * softness * sureness * (new - parameters.first_outline_share * first)
            for gain, new, first in zip(gains, seen, self.first, strict=True)
        ]
        changes = zip(self.reshaping, wanted, strict=True)
        moved = [old + parameters.outline_rate * (new - old) for old, new in changes]
        return Outline(self.first, Reshaping(*moved))


def _measure(
    colours: ColourMap, pose: Pose, parameters: CorrelationParameters
) -> tuple[Reshaping, float]:
    """How the patch of the target's own colours differs from a pose, and how sure that is.

    It is sure when the patch is sizeable, and much the same at a laxer threshold.
    """
    threshold, margin = parameters.own_colour, parameters.outline_margin
    x, y, across, down = area = colours.area(pose)
    *own, filled = extent(colours.likelihood, area, threshold)
    if filled < SMALLEST_PATCH:
        return Reshaping(), 0.0
    *lax, _ = extent(colours.likelihood, area, threshold - LAXER)
    box, width, height = Box(*own), 2 * across, 2 * down
    reshaping = Reshaping(
        (box.centre[0] - x) / width,
        (box.centre[1] - y) / height,
        math.log(box.width / width) + margin,
        math.log(box.height / height) + margin,
    )
    firmness = ramp(box.overlap(Box(*lax)), LOOSE_OVERLAP, FIRM_OVERLAP)
    return reshaping, firmness * ramp(filled, 0, AMPLE_PATCH)

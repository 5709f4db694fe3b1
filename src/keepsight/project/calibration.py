"""How pixels map to the user's units of length."""

import math
from dataclasses import dataclass

from keepsight.core.box import Point


@dataclass(frozen=True)
class Calibration:
    """The axes of the motion table. The default is the picture's own: pixels, y downward.

    Attributes:
        scale: Units per pixel. Where pixels are not square, per pixel's height.
        unit: The unit's name, for the plot.
        origin: The pixel position that becomes (0, 0).
        y_up: Count y upward and angles anticlockwise, as physics does.
    """

    scale: float = 1.0
    unit: str = "px"
    origin: Point = (0.0, 0.0)
    y_up: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.scale < math.inf:
            raise ValueError(f"the scale must be a number above 0, not {self.scale!r}")
        if len(self.origin) != 2 or not all(map(math.isfinite, self.origin)):
            raise ValueError(f"the origin must be two numbers, x and y, not {self.origin!r}")
        object.__setattr__(self, "scale", float(self.scale))
        object.__setattr__(self, "origin", tuple(map(float, self.origin)))

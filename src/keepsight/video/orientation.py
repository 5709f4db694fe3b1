"""How a player turns and mirrors the stored pixels."""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray
from PIL import Image


class Orientation(NamedTuple):
    """Swap the axes, then reverse them, then turn by the `tilt` left over (degrees clockwise)."""

    swap: bool = False
    across: int = 1
    down: int = 1
    tilt: int = 0

    @classmethod
    def of(cls, decoded: VideoFrame) -> Self:
        """Read the display matrix, which shows the stored (x, y) at (ax + cy, bx + dy)."""
        matrix = decoded.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        swap = abs(b) > abs(a)
        if swap:
            a, b, c, d = c, d, a, b
        across, down = (-1 if a < 0 else 1), (-1 if d < 0 else 1)
        return cls(swap, across, down, round(math.degrees(math.atan2(b * across, abs(a)))))

    def apply(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """A view of `pixels` that is upright but for the tilt."""
        return (pixels.swapaxes(0, 1) if self.swap else pixels)[:: self.down, :: self.across]

    def turn_image(self, image: Image.Image) -> Image.Image:
        """The same as a copy, which Pillow makes several times faster than NumPy."""
        if self.swap:
            image = image.transpose(Image.Transpose.TRANSPOSE)
        if self.across < 0:
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        if self.down < 0:
            image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        return image

    def turn_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """The upright size of a stored one, and the other way round."""
        return (size[1], size[0]) if self.swap else size

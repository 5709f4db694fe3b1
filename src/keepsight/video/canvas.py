"""Drawing straight onto a picture's YUV planes, which spares two conversions of each frame."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image, ImageColor, ImageDraw

from keepsight.core.box import Point
from keepsight.video.colour import BT601, BT709, BT2020, UNSPECIFIED
from keepsight.video.picture import PLANAR_YUV, Picture

# The shares of red and blue in luma.
_LUMA_SHARES = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114), BT2020: (0.2627, 0.0593)}
_HIGH_DEFINITION = 720


class Canvas:
    """An upright 8-bit 4:2:0 picture of limited range. Coordinates are those of its luma."""

    def __init__(
        self, planes: Sequence[Image.Image], matrix: int, tags: tuple[int, int] = (BT709, BT709)
    ) -> None:
        self._tags = tags  # primaries and transfer, whose numbers for BT.709 are its matrix's
        self.size = planes[0].size
        self.matrix = matrix
        self._planes = planes
        self._pens = [ImageDraw.Draw(plane) for plane in planes]

    @classmethod
    def of(cls, picture: Picture, size: tuple[int, int]) -> Self:
        """A copy of the picture, scaled to `size`, whose sides must be even."""
        pixels, orientation = picture.pixels, picture.display.orientation
        needs_rgb = orientation.tilt or picture.display.colour
        if isinstance(pixels, np.ndarray) or needs_rgb or not _is_yuv(pixels):
            rgb = VideoFrame.from_ndarray(picture.rgb(size), "rgb24")
            return cls(_planes_of(to_yuv(rgb)), BT709)
        frame = pixels
        wanted = (*orientation.turn_size(size), "yuv420p")
        full_range = pixels.color_range == ColorRange.JPEG
        if full_range or (pixels.width, pixels.height, pixels.format.name) != wanted:
            frame = pixels.reformat(
                *wanted,
                src_color_range=ColorRange.JPEG if full_range else ColorRange.MPEG,
                dst_color_range=ColorRange.MPEG,
            )
        planes = [orientation.turn_image(plane) for plane in _planes_of(frame)]
        return cls(planes, _matrix(pixels), (pixels.color_primaries, pixels.color_trc))

    def fill(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        for pen, step, value in zip(self._pens, (1, 2, 2), _yuv(colour, self.matrix), strict=True):
            x, y = round(left / step), round(top / step)
            pen.rectangle(
                (x, y, max(round(right / step) - 1, x), max(round(bottom / step) - 1, y)), value
            )

    def line(self, points: Sequence[Point], width: int, colour: str) -> None:
        halved = [(x / 2, y / 2) for x, y in points]
        luma, *chroma = _yuv(colour, self.matrix)
        self._pens[0].line(points, luma, width)
        for pen, value in zip(self._pens[1:], chroma, strict=True):
            pen.line(halved, value, (width + 1) // 2)

    def shade(self, left: int, top: int, mask: Image.Image, luma: int) -> None:
        """Paint through a mask, such as text, in brightness alone."""
        self._pens[0].bitmap((left, top), mask, luma)

    def to_frame(self) -> VideoFrame:
        packed = np.frombuffer(b"".join(plane.tobytes() for plane in self._planes), np.uint8)
        frame = VideoFrame.from_numpy_buffer(packed.reshape(-1, self.size[0]), "yuv420p")
        frame.colorspace = self.matrix
        frame.color_primaries, frame.color_trc = self._tags
        return frame


def to_yuv(rgb: VideoFrame) -> VideoFrame:
    """An RGB frame as BT.709 4:2:0 of limited range."""
    frame = rgb.reformat(
        format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )
    frame.colorspace = BT709
    return frame


def _is_yuv(frame: VideoFrame) -> bool:
    return bool(PLANAR_YUV.fullmatch(frame.format.name))


def _matrix(frame: VideoFrame) -> int:
    """The frame's own matrix or, where it names none, the one that players assume."""
    if frame.colorspace in _LUMA_SHARES:
        return frame.colorspace
    untagged = frame.colorspace == UNSPECIFIED
    return BT709 if untagged and min(frame.width, frame.height) >= _HIGH_DEFINITION else BT601


def _planes_of(frame: VideoFrame) -> list[Image.Image]:
    return [
        Image.frombytes("L", (p.width, p.height), memoryview(p), "raw", "L", p.line_size)
        for p in frame.planes
    ]


@lru_cache
def _yuv(colour: str, matrix: int) -> tuple[int, int, int]:
    red, green, blue = (value / 255 for value in ImageColor.getrgb(colour)[:3])
    of_red, of_blue = _LUMA_SHARES[matrix]
    luma = of_red * red + (1 - of_red - of_blue) * green + of_blue * blue
    return (
        round(16 + 219 * luma),
        round(128 + 112 * (blue - luma) / (1 - of_blue)),
        round(128 + 112 * (red - luma) / (1 - of_red)),
    )

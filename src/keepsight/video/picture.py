"""One picture of a video: a `Frame` for trackers and an image for people."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace
from numpy.typing import NDArray
from PIL import Image

from keepsight.core.frame import Frame, Levels, check_size
from keepsight.video.colour import Colour
from keepsight.video.levels import levels_of
from keepsight.video.orientation import Orientation

Pixels = VideoFrame | NDArray[Any]
PLANAR_YUV = re.compile(r"yuv[ja]?4[24][024]p(?:(\d+)le)?")


@dataclass(frozen=True, slots=True)
class Display:
    """How all the pictures of a video are shown. As in a player, the first one decides.

    Attributes:
        size: Upright width and height. A later picture of another size is scaled to it.
        colour: How to show its colours, where a plain conversion would be wrong.
        levels: Gives the readings that are shown as black and white. It is called only when some
            are shown, as it reads other frames. With None, each picture has its own levels.
    """

    size: tuple[int, int]
    orientation: Orientation
    colour: Colour | None
    levels: Callable[[], Levels | None]

    @classmethod
    def of(cls, first: Pixels, levels: Callable[[], Levels | None] = lambda: None) -> Self:
        orientation = Orientation.of(first) if isinstance(first, VideoFrame) else Orientation()
        size = orientation.turn_size(_size_of(first))
        check_size(*size)
        colour = Colour.of(first) if isinstance(first, VideoFrame) else None
        return cls(size, orientation, colour, levels)


@dataclass(frozen=True, slots=True)
class Picture:
    """Frame number `index` of a video, as it was decoded.

    Attributes:
        stands_in: Whether that frame cannot be read, so that these are another one's pixels.
    """

    index: int
    pixels: Pixels
    display: Display
    stands_in: bool = False

    def __post_init__(self) -> None:
        if self.display.colour and isinstance(self.pixels, VideoFrame):
            self.display.colour.untag(self.pixels)

    @property
    def frame(self) -> Frame:
        """The upright frame. It is a view of the decoder's planes wherever that is possible."""
        pixels, orientation = self.pixels, self.display.orientation
        if orientation.tilt:
            return Frame.of(self.image())
        stored_size = orientation.turn_size(self.display.size)
        if isinstance(pixels, np.ndarray):
            return Frame.of(_resize(pixels, stored_size))
        if _size_of(pixels) != stored_size:
            pixels = pixels.reformat(*stored_size)
        planar = PLANAR_YUV.fullmatch(pixels.format.name)
        if not planar:
            return Frame.of(orientation.apply(_as_array(pixels)))
        bits = int(planar[1] or 8)
        y, u, v = (orientation.apply(_plane_view(plane, bits)) for plane in pixels.planes[:3])
        full_range = pixels.color_range == ColorRange.JPEG
        bt709 = pixels.colorspace == Colorspace.ITU709
        return Frame.from_yuv(y, u, v, bits=bits, full_range=full_range, bt709=bt709)

    def rgb(self, size: tuple[int, int] | None = None) -> NDArray[np.uint8]:
        """The upright picture as 8-bit RGB, scaled to `size` (width, height) if one is given."""
        if self.display.orientation != Orientation():
            return np.asarray(self.image(size))
        return self._stored_rgb(size or self.display.size)

    def image(self, size: tuple[int, int] | None = None) -> Image.Image:
        """The same as `rgb`, for Pillow."""
        orientation = self.display.orientation
        stored = self._stored_rgb(orientation.turn_size(size or self.display.size))
        image = orientation.turn_image(Image.fromarray(stored))
        return (
            image.rotate(-orientation.tilt, Image.Resampling.BILINEAR)
            if orientation.tilt
            else image
        )

    def _stored_rgb(self, size: tuple[int, int]) -> NDArray[Any]:
        pixels = self.pixels
        if (readings := readings_in(pixels)) is not None:
            pixels = _to_bytes(readings, self.display.levels() or levels_of([readings]))
        if isinstance(pixels, VideoFrame):
            if self.display.colour:
                return self.display.colour.to_rgb(pixels, size)
            how = "AREA" if size[0] < pixels.width else None
            return pixels.reformat(*size, "rgb24", interpolation=how).to_ndarray()
        array = _resize(pixels, size)
        return array if array.ndim == 3 else np.dstack([array] * 3)

    @property
    def nbytes(self) -> int:
        if isinstance(self.pixels, np.ndarray):
            return self.pixels.nbytes
        return sum(plane.buffer_size for plane in self.pixels.planes)


def _size_of(pixels: Pixels) -> tuple[int, int]:
    if isinstance(pixels, np.ndarray):
        return pixels.shape[1], pixels.shape[0]
    return pixels.width, pixels.height


def readings_in(pixels: Pixels) -> NDArray[Any] | None:
    """The pixels, if they are an instrument's readings, which may fill little of their range."""
    if isinstance(pixels, np.ndarray):
        return None if pixels.dtype == np.uint8 else pixels
    return _as_array(pixels) if pixels.format.name.startswith("gray1") else None


def _plane_view(plane: VideoPlane, bits: int) -> NDArray[Any]:
    samples = np.frombuffer(memoryview(plane), np.uint8 if bits == 8 else np.uint16)
    rows = samples.reshape(plane.height, -1)[:, : plane.width]
    return rows if plane.line_size > 0 else rows[::-1]


def _as_array(pixels: Pixels) -> NDArray[Any]:
    """Grey or RGB at full depth."""
    if isinstance(pixels, np.ndarray):
        return pixels
    deep = pixels.format.components[0].bits > 8
    if pixels.format.name.startswith("gray"):
        return pixels.to_ndarray(format="gray16le" if deep else "gray")
    return pixels.to_ndarray(format="rgb48le" if deep else "rgb24")


def _to_bytes(array: NDArray[Any], levels: Levels | None) -> NDArray[np.uint8]:
    black, white = levels or (0, 1 if array.dtype.kind == "f" else 65535)
    scaled = (array.astype(np.float32) - black) * (255 / (white - black))
    return np.nan_to_num(scaled).clip(0, 255).round().astype(np.uint8)


def _resize(array: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    if _size_of(array) == size:
        return array
    if array.ndim == 3 and array.dtype != np.uint8:  # Pillow has no deep colour
        return np.dstack([_resize(array[..., channel], size) for channel in range(3)])
    return np.asarray(Image.fromarray(array).resize(size, Image.Resampling.BILINEAR))

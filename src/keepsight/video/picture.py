"""One picture of a video: a `Frame` for trackers and an image for people."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace
from numpy.typing import NDArray
from PIL import Image

from keepsight.core.frame import Frame, check_size
from keepsight.video.orientation import Orientation

Pixels = VideoFrame | NDArray[Any]
PLANAR_YUV = re.compile(r"yuv[ja]?4[24][024]p(?:(\d+)le)?")


@dataclass(frozen=True, slots=True)
class Display:
    """How all the pictures of a video are shown. As in a player, the first one decides.

    Attributes:
        size: Upright width and height. A later picture of another size is scaled to it.
        levels: The values shown as black and white, for pixels deeper than 8 bits.
    """

    size: tuple[int, int]
    orientation: Orientation
    levels: tuple[float, float]

    @classmethod
    def of(cls, first: Pixels) -> Self:
        orientation = Orientation.of(first) if isinstance(first, VideoFrame) else Orientation()
        size = orientation.turn_size(_size_of(first))
        check_size(*size)
        deep = _is_measured(first)
        return cls(size, orientation, _levels(_as_array(first)) if deep else (0, 255))


@dataclass(frozen=True, slots=True)
class Picture:
    """Frame number `index` of a video, as it was decoded."""

    index: int
    pixels: Pixels
    display: Display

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
        if isinstance(pixels, VideoFrame) and not _is_measured(pixels):
            how = "AREA" if size[0] < pixels.width else None
            return pixels.reformat(*size, "rgb24", interpolation=how).to_ndarray()
        array = _resize(_to_bytes(_as_array(pixels), self.display.levels), size)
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


def _is_measured(pixels: Pixels) -> bool:
    """Whether the pixels are an instrument's readings, which may fill little of their range."""
    if isinstance(pixels, np.ndarray):
        return bool(pixels.dtype != np.uint8)
    return pixels.format.name.startswith("gray1")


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


def _levels(array: NDArray[Any]) -> tuple[float, float]:
    values = array[np.isfinite(array)]
    if values.size and values.min() < values.max():
        return float(values.min()), float(values.max())
    return 0.0, 65535.0 if array.dtype.kind in "iu" else 1.0


def _to_bytes(array: NDArray[Any], levels: tuple[float, float]) -> NDArray[np.uint8]:
    if array.dtype == np.uint8:
        return array
    black, white = levels
    scaled = (array.astype(np.float32) - black) * (255 / (white - black))
    return np.nan_to_num(scaled).clip(0, 255).round().astype(np.uint8)


def _resize(array: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    if _size_of(array) == size:
        return array
    if array.ndim == 3 and array.dtype != np.uint8:  # Pillow has no deep colour
        return np.dstack([_resize(array[..., channel], size) for channel in range(3)])
    return np.asarray(Image.fromarray(array).resize(size, Image.Resampling.BILINEAR))

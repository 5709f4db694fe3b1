"""A frame: a checked view of someone else's pixels, which are never copied or changed."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Union, cast

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import PIL.Image

MIN_SIDE = 5  # so that a short first axis can only mean channels
MAX_SIDE = 16384
MAX_STRIDE = 2**31 - 1  # bytes; the sampler multiplies by it in 32 bits, which is faster

Image: TypeAlias = Union[NDArray[Any], "PIL.Image.Image", "Frame"]
Levels: TypeAlias = tuple[float, float]
Result = TypeVar("Result")

# Rows give brightness and two colour differences. Swapping red and blue only negates the
# second row, which is why BGR tracks like RGB.
_LUMA = 0.25, 0.5, 0.25
_LUMA_601, _LUMA_709 = (0.299, 0.587, 0.114), (0.2126, 0.7152, 0.0722)
_FROM_RGB = np.array([_LUMA, [0.5, 0.0, -0.5], [-0.25, 0.5, -0.25]])
_FROM_GREY = np.diag([1.0, 0.0, 0.0])
_PLAIN_PIL_MODES = {"L", "RGB", "RGBA", "RGBX", "I", "F", "I;16", "I;16L", "I;16B"}
_LEVEL_PROBES = 32  # along each side


def _mixing(matrix: NDArray[np.float64], black: Sequence[float]) -> NDArray[np.float32]:
    return np.column_stack([matrix, -matrix @ black]).astype(np.float32)


_BYTE_MIXING = {1: _mixing(_FROM_GREY / 255, (0, 0, 0)), 3: _mixing(_FROM_RGB / 255, (0, 0, 0))}


def check_size(width: int, height: int) -> None:
    """Refuse a frame that is too small to track in, or past the stated limit."""
    if not MIN_SIDE <= min(width, height) <= max(width, height) <= MAX_SIDE:
        raise ValueError(
            f"a {width}x{height} frame: each side must be {MIN_SIDE} to {MAX_SIDE} pixels"
        )


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One grey plane or three colour planes, of any number type and strides.

    Attributes:
        planes: The 2-D views. The first gives the frame's size; the others may be subsampled.
        mixing: The 3x4 affine map from plane values to brightness (0 to 1) and two colour
            differences (-0.5 to 0.5). None until `with_levels`, where the type does not
            say which values are black and white.
        zoom: Stored pixels per unit of the coordinates that poses use, across and down.
        luma: The shares of red, green and blue in the brightness that `mixing` gives.
        layout: For each plane: address, row stride, column stride, rows, columns.
    """

    planes: tuple[NDArray[Any], ...]
    mixing: NDArray[np.float32] | None
    zoom: tuple[float, float] = (1.0, 1.0)
    luma: tuple[float, float, float] = _LUMA
    layout: NDArray[np.int64] = field(init=False)
    _known: dict[Hashable, Any] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        if max(map(abs, self.planes[0].strides)) > MAX_STRIDE:
            object.__setattr__(self, "planes", tuple(map(np.array, self.planes)))
        layout = [(plane.ctypes.data, *plane.strides, *plane.shape) for plane in self.planes]
        object.__setattr__(self, "layout", np.array(layout))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy's planes lie elsewhere, so it must work out its own layout."""
        return Frame, (self.planes, self.mixing, self.zoom, self.luma)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        height, width = self.planes[0].shape
        return round(width / self.zoom[0]), round(height / self.zoom[1])

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Work something out for the first tracker that asks, and keep it for the others."""
        if key not in self._known:
            self._known.setdefault(key, work())
        return cast(Result, self._known[key])

    def stretched_to(self, size: tuple[int, int]) -> "Frame":
        """The same pixels, addressed as if the frame had this width and height."""
        height, width = self.planes[0].shape
        return replace(self, zoom=(width / size[0], height / size[1]))

    @staticmethod
    def of(image: Image) -> "Frame":
        """View a grey, RGB, BGR or RGBA array, or a PIL image."""
        if isinstance(image, Frame):
            return image
        pixels = _pixels_of(image)
        if pixels.ndim == 2:
            pixels = pixels[..., None]
        height, width, channels = pixels.shape
        check_size(width, height)
        used = range(3 if channels >= 3 else 1)
        return Frame(
            tuple([pixels[..., channel] for channel in used]),
            _BYTE_MIXING[len(used)] if pixels.dtype == np.uint8 else None,
        )

    @staticmethod
    def from_yuv(
        y: NDArray[Any],
        u: NDArray[Any],
        v: NDArray[Any],
        *,
        bits: int = 8,
        full_range: bool = False,
        bt709: bool = False,
    ) -> "Frame":
        """View a decoder's planes. Turn or mirror the picture by passing turned views."""
        check_size(*y.shape[::-1])
        luma = _LUMA_709 if bt709 else _LUMA_601
        return Frame((y, u, v), _yuv_mixing(bits, full_range, luma), luma=luma)

    def in_rgb(self) -> "Frame":
        """The same pixels, sampled as red, green and blue from 0 to 1, for a trained network."""
        to_rgb = np.linalg.inv([self.luma, *_FROM_RGB[1:]])
        return replace(self, mixing=(to_rgb @ np.asarray(self.mixing)).astype(np.float32))

    def measure_levels(self, strays: float = 0.002) -> Levels | None:
        """The darkest and brightest values on a sparse grid, but for a share of strays."""
        down, across = (max(side // _LEVEL_PROBES, 1) for side in self.planes[0].shape)
        probes = np.concatenate([plane[::down, ::across] for plane in self.planes], axis=None)
        probes = np.sort(probes[np.isfinite(probes)])
        if not probes.size:
            return None
        skipped = int(probes.size * strays)
        return float(probes[skipped]), float(probes[-1 - skipped])

    def with_levels(self, black: float, white: float) -> "Frame":
        """The same pixels, read so that these values are black and white."""
        matrix = _FROM_RGB if len(self.planes) == 3 else _FROM_GREY
        mixing = _mixing(matrix / ((white - black) or 1.0), (black,) * 3)
        return self.once((black, white), lambda: replace(self, mixing=mixing))


@cache
def _yuv_mixing(bits: int, full_range: bool, shares: tuple[float, ...]) -> NDArray[np.float32]:
    red, _, blue = luma = np.array(shares)
    to_yuv = np.array(
        [luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)]
    )
    unit = 2 ** (bits - 8)
    spans = np.full(3, 2**bits - 1) if full_range else unit * np.array([219, 224, 224])
    black = (0 if full_range else 16 * unit, 128 * unit, 128 * unit)
    matrix = _FROM_RGB @ np.linalg.inv(to_yuv)
    matrix[0] = 1, 0, 0  # near enough, and brightness alone then reads one plane
    return _mixing(matrix / spans, black)


def _pixels_of(image: Any) -> NDArray[Any]:
    if image is None:
        raise ValueError("the frame is None: did reading from the camera or file fail?")
    if hasattr(image, "getbands") and image.mode not in _PLAIN_PIL_MODES:
        image = image.convert("RGB")
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "buif":
        shown = pixels.dtype if isinstance(image, np.ndarray) else type(image).__name__
        raise ValueError(f"a frame of type {shown}: expected an array of numbers or a PIL image")
    if pixels.ndim == 3 and pixels.shape[0] <= 4 < pixels.shape[2]:
        raise ValueError(
            f"a frame of shape {pixels.shape} has its channels first: pass frame.transpose(1, 2, 0)"
        )
    if not (pixels.ndim == 2 or (pixels.ndim == 3 and 1 <= pixels.shape[2] <= 4)):
        raise ValueError(
            f"a frame of shape {pixels.shape}: expected (height, width), "
            "or (height, width, channels) with 1 to 4 channels"
        )
    if pixels.dtype.itemsize > 8 or (pixels.dtype.itemsize > 2 and not pixels.dtype.isnative):
        return pixels.astype(np.float32)  # too rare to teach the sampler
    return pixels

"""The one sampler: a turned rectangle of a frame becomes a small float patch.

A patch is (planes, rows, columns). Its planes are brightness and, if there are three, two colour
differences. Each patch pixel costs four taps a plane, however large the rectangle is.
"""

import math
from typing import Any

import numpy as np
from numba import carray
from numpy.typing import NDArray

from keepsight.box import Pose
from keepsight.frame import Frame
from keepsight.kernel import Floats, inline, kernel
from keepsight.lanes import on_stack, peek, prefetch

MAX_COLUMNS = 256  # of a patch, for the kernels that keep one of its rows on the stack
CHUNK = 256  # patch pixels worked on at once, whatever rows they are in
AHEAD = 3 * CHUNK
_ROOM = 4 * CHUNK
_WORDS = np.empty(0, np.uint32)

Poses = NDArray[np.float64]
Layout = NDArray[np.int64]
Pair = tuple[float, float]


def sample(frame: Frame, pose: Pose, patch: Floats) -> bool:
    """Fill `patch` with the rectangle `pose`. Past the frame's edge, the edge is repeated.

    Returns whether every pixel was finite. Those that were not are read as black.
    """
    return sample_many(frame, np.array([pose], np.float64), patch[None])


def sample_many(frame: Frame, poses: Poses, patches: Floats) -> bool:
    """`sample` for poses (count, 5) and patches (count, planes, rows, columns)."""
    if frame.mixing is None:
        raise ValueError("a frame of this type can only be sampled `with_levels`")
    like = np.empty(0, frame.planes[0].dtype)
    return _sample(like, frame.layout, frame.mixing, frame.zoom, poses, patches)


@kernel
def _sample(
    like: NDArray[Any], layout: Layout, mixing: Floats, zoom: Pair, poses: Poses, patches: Floats
) -> bool:
    count, depth, rows, columns = patches.shape
    flat = patches.reshape(count, depth, rows * columns)
    values = carray(on_stack(mixing, _ROOM), (4, CHUNK))
    shares = carray(on_stack(mixing, _ROOM), (4, CHUNK))
    taps = carray(on_stack(like, _ROOM), (4, CHUNK))
    words = carray(on_stack(_WORDS, _ROOM), (4, CHUNK))
    places = carray(on_stack(layout, CHUNK), CHUNK)
    packed = like.itemsize == 1 and _is_packed(layout)
    planes = 1 if depth == 1 and mixing[0, 1] == 0 and mixing[0, 2] == 0 else len(layout)
    for pixel in range(CHUNK):
        values[1, pixel] = values[2, pixel] = 0
    flaws = 0
    for index in range(count):
        width, height, angle = poses[index, 2], poses[index, 3], poses[index, 4]
        cos, sin = math.cos(angle), math.sin(angle)
        right = cos * width / columns, sin * width / columns
        down = -sin * height / rows, cos * height / rows
        origin = (
            poses[index, 0] - (right[0] * (columns - 1) + down[0] * (rows - 1)) / 2,
            poses[index, 1] - (right[1] * (columns - 1) + down[1] * (rows - 1)) / 2,
        )
        for start in range(0, rows * columns, CHUNK):
            used = min(CHUNK, rows * columns - start)
            gaps = 0, 0
            for plane in range(1 if packed else planes):
                if plane == 0 or not _same_grid(layout, plane):
                    grid = origin, right, down
                    gaps = _place_taps(layout, plane, zoom, grid, start, columns, places, shares)
                if index == 0:  # later poses mostly lie over the first
                    lead = (AHEAD / columns * down[0], AHEAD / columns * down[1])
                    _fetch_ahead(layout, plane, zoom, lead, gaps, places)
                if packed:
                    _read_packed(layout, gaps, places, used, words, shares, values)
                else:
                    _read_plane(like, layout[plane, 0], gaps, places, used, taps)
                    for pixel in range(CHUNK):
                        corners = taps[0, pixel], taps[1, pixel], taps[2, pixel], taps[3, pixel]
                        values[plane, pixel] = _interpolate(corners, shares, pixel)
            for plane in range(depth):
                flaws += _mix(values, mixing[plane], flat[index, plane, start : start + used])
    return flaws == 0


@inline
def _same_grid(layout: Layout, plane: int) -> bool:
    same = True
    for field in range(1, 5):
        same &= layout[plane, field] == layout[plane - 1, field]
    return same


@inline
def _is_packed(layout: Layout) -> bool:
    """Whether each pixel's three values are neighbours in memory, in either order."""
    if len(layout) < 3 or not (_same_grid(layout, 1) and _same_grid(layout, 2)):
        return False
    order = layout[1, 0] - layout[0, 0]
    return bool(abs(order) == 1 and layout[2, 0] - layout[1, 0] == order and layout[0, 2] != 0)


@inline
def _gap(reach: float, length: int) -> int:
    """Pixels between two taps: about half a patch pixel, and odd so that dither averages out."""
    return min(int(reach / 4) * 2 + 1, length - 1)


@inline
def _place_taps(
    layout: Layout,
    plane: int,
    zoom: Pair,
    grid: tuple[Pair, Pair, Pair],
    start: int,
    columns: int,
    places: Layout,
    shares: Floats,
) -> tuple[int, int]:
    """Find each first tap's byte offset and the shares of the far taps; return the byte gaps."""
    row_stride, column_stride = layout[plane, 1], layout[plane, 2]
    height, width = layout[plane, 3], layout[plane, 4]
    zoom_x, zoom_y = zoom[0] * width / layout[0, 4], zoom[1] * height / layout[0, 3]
    origin, right, down = grid
    gap_x = _gap(math.sqrt(right[0] ** 2 + down[0] ** 2) * zoom_x, width)
    gap_y = _gap(math.sqrt(right[1] ** 2 + down[1] ** 2) * zoom_y, height)
    x0, y0 = np.float32(origin[0] * zoom_x - 0.5), np.float32(origin[1] * zoom_y - 0.5)
    right_x, right_y = np.float32(right[0] * zoom_x), np.float32(right[1] * zoom_y)
    down_x, down_y = np.float32(down[0] * zoom_x), np.float32(down[1] * zoom_y)
    for pixel in range(CHUNK):
        number = np.float32(start) + np.float32(np.int32(pixel))
        row = np.floor((number + np.float32(0.5)) * np.float32(1 / columns))
        column = number - row * np.float32(columns)
        x, y = x0 + column * right_x + row * down_x, y0 + column * right_y + row * down_y
        shares[2, pixel], shares[0, pixel] = _straddle(x, gap_x, width)
        shares[3, pixel], shares[1, pixel] = _straddle(y, gap_y, height)
    for pixel in range(CHUNK):  # apart, because 64-bit values halve a loop's width
        left, top = np.int32(shares[2, pixel]), np.int32(shares[3, pixel])
        places[pixel] = top * row_stride + left * column_stride
    return gap_x * column_stride, gap_y * row_stride


@inline
def _straddle(position: Any, gap: int, length: int) -> tuple[Any, Any]:
    """The first of two pixels, `gap` apart, around a position, and the second one's share."""
    zero, one = np.float32(0), np.float32(1)
    first = np.floor(position - np.float32((gap - 1) / 2))
    first = first if first > zero else zero
    last = np.float32(length - 1 - gap)
    first = first if first < last else last
    share = (position - first) * np.float32(1 / gap)
    share = share if share > zero else zero
    return first, share if share < one else one


@inline
def _fetch_ahead(
    layout: Layout, plane: int, zoom: Pair, lead: Pair, gaps: tuple[int, int], places: Layout
) -> None:
    """A new frame is seldom cached, and its rows lie too far apart for the hardware to guess."""
    right = int(lead[0] * zoom[0] * layout[plane, 4] / layout[0, 4])
    down = int(lead[1] * zoom[1] * layout[plane, 3] / layout[0, 3])
    address = layout[plane, 0] + down * layout[plane, 1] + right * layout[plane, 2]
    for pixel in range(0, CHUNK, 4):
        prefetch(address + places[pixel])
        prefetch(address + places[pixel] + gaps[1])


@inline
def _read_plane(
    like: NDArray[Any],
    address: int,
    gaps: tuple[int, int],
    places: Layout,
    count: int,
    taps: NDArray[Any],
) -> None:
    """The only loop that cannot be vectorised, so it does nothing but copy."""
    for pixel in range(count):
        corner = address + places[pixel]
        taps[0, pixel] = peek(like, corner)
        taps[1, pixel] = peek(like, corner + gaps[0])
        taps[2, pixel] = peek(like, corner + gaps[1])
        taps[3, pixel] = peek(like, corner + gaps[0] + gaps[1])


@inline
def _read_packed(
    layout: Layout,
    gaps: tuple[int, int],
    places: Layout,
    count: int,
    words: NDArray[np.uint32],
    shares: Floats,
    values: Floats,
) -> None:
    """Read all three bytes of a tap as one 32-bit word.

    The spare byte lies towards the other tap of the row, so no read leaves the caller's array.
    """
    lowest = min(layout[0, 0], layout[2, 0])
    near, far = (lowest, lowest - 1) if gaps[0] > 0 else (lowest - 1, lowest)
    _read_plane(_WORDS, near, (gaps[0] + far - near, gaps[1]), places, count, words)
    for plane in range(3):
        left, right = _byte_field(layout[plane, 0] - near), _byte_field(layout[plane, 0] - far)
        for pixel in range(CHUNK):
            corners = (
                _byte(words[0, pixel], left),
                _byte(words[1, pixel], right),
                _byte(words[2, pixel], left),
                _byte(words[3, pixel], right),
            )
            values[plane, pixel] = _interpolate(corners, shares, pixel)


@inline
def _byte_field(position: int) -> tuple[np.uint32, np.float32]:
    """A mask and a factor, which unlike a variable shift keep the vectors 32 bits wide."""
    return np.uint32(255 << 8 * position), np.float32(1 / (1 << 8 * position))


@inline
def _byte(word: np.uint32, field: tuple[np.uint32, np.float32]) -> np.float32:
    return np.float32(np.uint32(word & field[0])) * field[1]


@inline
def _interpolate(corners: tuple[Any, Any, Any, Any], shares: Floats, pixel: int) -> Any:
    upper, lower = np.float32(corners[0]), np.float32(corners[2])
    upper += (np.float32(corners[1]) - upper) * shares[0, pixel]
    lower += (np.float32(corners[3]) - lower) * shares[0, pixel]
    return upper + (lower - upper) * shares[1, pixel]


@inline
def _mix(values: Floats, weights: Floats, out: Floats) -> int:
    """Turn plane values into one of the patch's planes; say whether any was not finite."""
    a, b, c, offset = weights[0], weights[1], weights[2], weights[3]
    flawed = False
    for pixel in range(len(out)):
        value = a * values[0, pixel] + b * values[1, pixel] + c * values[2, pixel] + offset
        finite = abs(value) < np.float32(1e6)
        out[pixel] = value if finite else np.float32(0)
        flawed |= not finite
    return int(flawed)

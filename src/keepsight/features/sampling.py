"""The one sampler: a turned rectangle of a frame becomes a small float patch.

A patch is (planes, rows, columns). Its planes are brightness and, if there are three, two colour
differences. Each patch pixel costs four taps a plane, however large the rectangle is.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numba import carray
from numpy.typing import NDArray

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.taps import (
    CHUNK,
    WORDS,
    Layout,
    blend_taps,
    is_packed,
    read_packed,
    read_plane,
    same_grid,
)
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import on_stack, prefetch

MAX_COLUMNS = 256  # of a patch, for the kernels that keep one of its rows on the stack
AHEAD = 3 * CHUNK
_ROOM = 4 * CHUNK

Poses = NDArray[np.float64]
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
    return _sample(
        *_reading(frame.planes[0].dtype), frame.layout, frame.mixing, frame.zoom, poses, patches
    )


@cache
def _reading(kind: np.dtype[Any]) -> tuple[NDArray[Any], Floats]:
    """The type to read pixels as and, for an awkward one, what each of its codes means."""
    if kind.isnative and kind not in (np.float16, np.bool_, np.int8):
        return np.empty(0, kind), np.empty(0, np.float32)
    codes = np.arange(256**kind.itemsize, dtype=f"u{kind.itemsize}")
    with np.errstate(invalid="ignore"):
        return codes[:0], codes.view(kind).astype(np.float32)


@kernel
def _sample(
    like: NDArray[Any],
    meanings: Floats,
    layout: Layout,
    mixing: Floats,
    zoom: Pair,
    poses: Poses,
    patches: Floats,
) -> bool:
    count, depth, rows, columns = patches.shape
    flat = patches.reshape(count, depth, rows * columns)
    values = carray(on_stack(mixing, _ROOM), (4, CHUNK))
    shares = carray(on_stack(mixing, _ROOM), (4, CHUNK))
    taps = carray(on_stack(like, _ROOM), (4, CHUNK))
    words = carray(on_stack(WORDS, _ROOM), (4, CHUNK))
    places = carray(on_stack(layout, CHUNK), CHUNK)
    packed = like.itemsize == 1 and not len(meanings) and is_packed(layout)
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
                if plane == 0 or not same_grid(layout, plane):
                    grid = origin, right, down
                    gaps = _place_taps(layout, plane, zoom, grid, start, columns, places, shares)
                if index == 0:  # later poses mostly lie over the first
                    lead = (AHEAD / columns * down[0], AHEAD / columns * down[1])
                    _fetch_ahead(layout, plane, zoom, lead, gaps, places)
                if packed:
                    read_packed(layout, gaps, places, used, words, shares, values)
                else:
                    read_plane(like, layout[plane, 0], gaps, places, used, taps)
                    blend_taps(taps, meanings, used, shares, values[plane])
            for plane in range(depth):
                flaws += _mix(values, mixing[plane], flat[index, plane, start : start + used])
    return flaws == 0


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
    row_stride, column_stride = np.int32(layout[plane, 1]), np.int32(layout[plane, 2])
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
    return gap_x * layout[plane, 2], gap_y * layout[plane, 1]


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

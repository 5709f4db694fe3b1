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
from keepsight.lanes import on_stack, peek

MAX_COLUMNS = 256
_ROOM = 4 * MAX_COLUMNS

Poses = NDArray[np.float64]


def sample(frame: Frame, pose: Pose, patch: Floats) -> bool:
    """Fill `patch` with the rectangle `pose`. Past the frame's edge, the edge is repeated.

    Returns whether every pixel was finite. Those that were not are read as black.
    """
    return sample_many(frame, np.array([pose], np.float64), patch[None])


def sample_many(frame: Frame, poses: Poses, patches: Floats) -> bool:
    """`sample` for poses (count, 5) and patches (count, planes, rows, columns)."""
    if frame.mixing is None or patches.shape[-1] > MAX_COLUMNS:
        raise ValueError(f"sampling needs a frame with levels, and at most {MAX_COLUMNS} columns")
    like = np.empty(0, frame.planes[0].dtype)
    return _sample(like, frame.layout, frame.mixing, poses, patches)


@kernel
def _sample(
    like: NDArray[Any], layout: NDArray[np.int64], mixing: Floats, poses: Poses, patches: Floats
) -> bool:
    count, _, rows, columns = patches.shape
    values = carray(on_stack(mixing, _ROOM), (4, MAX_COLUMNS))
    shares = carray(on_stack(mixing, _ROOM), (4, MAX_COLUMNS))
    taps = carray(on_stack(like, _ROOM), (4, MAX_COLUMNS))
    places = carray(on_stack(layout, MAX_COLUMNS), MAX_COLUMNS)
    for plane in range(3):
        for column in range(columns):
            values[plane, column] = 0
    flaws = 0
    for index in range(count):
        x, y, width, height, angle = (
            poses[index, 0], poses[index, 1], poses[index, 2], poses[index, 3], poses[index, 4]
        )  # fmt: skip
        cos, sin = math.cos(angle), math.sin(angle)
        step, drop = width / columns, height / rows
        reach = math.hypot(step * cos, drop * sin), math.hypot(step * sin, drop * cos)
        for row in range(rows):
            across, down = (step - width) / 2, (row + 0.5) * drop - height / 2
            start = x + across * cos - down * sin, y + across * sin + down * cos
            gaps = 0, 0
            for plane in range(len(layout)):
                if plane == 0 or not _same_grid(layout, plane):
                    line = start[0], start[1], step * cos, step * sin
                    gaps = _place_taps(layout, plane, line, reach, columns, places, shares)
                _read_taps(like, layout[plane, 0], gaps, places, columns, taps)
                _interpolate(taps, shares, columns, values, plane)
            flaws += _mix(values, mixing, patches, index, row)
    return flaws == 0


@inline
def _same_grid(layout: NDArray[np.int64], plane: int) -> bool:
    same = True
    for field in range(1, 5):
        same &= layout[plane, field] == layout[plane - 1, field]
    return same


@inline
def _gap(reach: float, length: int) -> int:
    """Pixels between two taps: about half a patch pixel, and odd so that dither averages out."""
    return min(int(reach / 4) * 2 + 1, length - 1)


@inline
def _place_taps(
    layout: NDArray[np.int64],
    plane: int,
    line: tuple[float, float, float, float],
    reach: tuple[float, float],
    count: int,
    places: NDArray[np.int64],
    shares: Floats,
) -> tuple[int, int]:
    """Find each first tap's byte offset and the shares of the far taps; return the byte gaps."""
    down, across, rows, columns = (
        layout[plane, 1], layout[plane, 2], layout[plane, 3], layout[plane, 4]
    )  # fmt: skip
    zoom_x, zoom_y = columns / layout[0, 4], rows / layout[0, 3]
    gap_x, gap_y = _gap(reach[0] * zoom_x, columns), _gap(reach[1] * zoom_y, rows)
    x0, y0 = np.float32(line[0] * zoom_x - 0.5), np.float32(line[1] * zoom_y - 0.5)
    dx, dy = np.float32(line[2] * zoom_x), np.float32(line[3] * zoom_y)
    for column in range(count):
        position = np.float32(np.int32(column))
        left, shares[0, column] = _straddle(x0 + position * dx, gap_x, columns)
        top, shares[1, column] = _straddle(y0 + position * dy, gap_y, rows)
        places[column] = top * down + left * across
    return gap_x * across, gap_y * down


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
    return np.int32(first), share if share < one else one


@inline
def _read_taps(
    like: NDArray[Any],
    address: int,
    gaps: tuple[int, int],
    places: NDArray[np.int64],
    count: int,
    taps: NDArray[Any],
) -> None:
    """The only loop that cannot be vectorised, so it does nothing but copy."""
    for column in range(count):
        corner = address + places[column]
        taps[0, column] = peek(like, corner)
        taps[1, column] = peek(like, corner + gaps[0])
        taps[2, column] = peek(like, corner + gaps[1])
        taps[3, column] = peek(like, corner + gaps[0] + gaps[1])


@inline
def _interpolate(
    taps: NDArray[Any], shares: Floats, count: int, values: Floats, plane: int
) -> None:
    for column in range(count):
        upper, lower = np.float32(taps[0, column]), np.float32(taps[2, column])
        upper += (np.float32(taps[1, column]) - upper) * shares[0, column]
        lower += (np.float32(taps[3, column]) - lower) * shares[0, column]
        values[plane, column] = upper + (lower - upper) * shares[1, column]


@inline
def _mix(values: Floats, mixing: Floats, patches: Floats, index: int, row: int) -> int:
    """Turn one row of plane values into the patch's planes; count those that are not finite."""
    flaws = np.int32(0)
    for plane in range(patches.shape[1]):
        a, b, c, offset = mixing[plane, 0], mixing[plane, 1], mixing[plane, 2], mixing[plane, 3]
        for column in range(patches.shape[3]):
            value = a * values[0, column] + b * values[1, column] + c * values[2, column] + offset
            finite = abs(value) < np.float32(1e6)
            patches[index, plane, row, column] = value if finite else np.float32(0)
            flaws = np.int32(flaws | np.int32(not finite))
    return int(flaws)

"""Reading a frame's memory for the sampler: four taps for each pixel of a chunk, and their blend.

`places` are the byte offsets of the first taps, `gaps` the bytes to the far ones across and down,
and the first two rows of `shares` how much the far ones count.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels.compiler import Floats, inline
from keepsight.kernels.simd import peek

CHUNK = 256  # patch pixels worked on at once, whatever rows they are in
WORDS = np.empty(0, np.uint32)

Layout = NDArray[np.int64]


@inline
def same_grid(layout: Layout, plane: int) -> bool:
    same = True
    for field in range(1, 5):
        same &= layout[plane, field] == layout[plane - 1, field]
    return same


@inline
def is_packed(layout: Layout) -> bool:
    """Whether each pixel's three values are neighbours in memory, in either order."""
    if len(layout) < 3 or not (same_grid(layout, 1) and same_grid(layout, 2)):
        return False
    order = layout[1, 0] - layout[0, 0]
    return bool(abs(order) == 1 and layout[2, 0] - layout[1, 0] == order and layout[0, 2] != 0)


@inline
def read_plane(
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
def blend_taps(
    taps: NDArray[Any], meanings: Floats, count: int, shares: Floats, out: Floats
) -> None:
    if len(meanings):
        for pixel in range(count):
            upper = meanings[int(taps[0, pixel])], meanings[int(taps[1, pixel])]
            lower = meanings[int(taps[2, pixel])], meanings[int(taps[3, pixel])]
            out[pixel] = _interpolate(upper + lower, shares, pixel)
    else:
        for pixel in range(CHUNK):
            corners = taps[0, pixel], taps[1, pixel], taps[2, pixel], taps[3, pixel]
            out[pixel] = _interpolate(corners, shares, pixel)


@inline
def read_packed(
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
    lowest, across = min(layout[0, 0], layout[2, 0]), gaps[0]
    if across < 0:  # a mirrored view: the far tap comes first in memory
        for pixel in range(CHUNK):
            shares[0, pixel] = np.float32(1) - shares[0, pixel]
    read_plane(WORDS, lowest + min(across, 0), (abs(across) - 1, gaps[1]), places, count, words)
    for plane in range(3):
        shift = 8 * (layout[plane, 0] - lowest)
        mask, scale = np.int32(255 << shift), np.float32(1 / (1 << shift))
        for pixel in range(CHUNK):
            corners = (  # signed, since AVX2 is slow to turn an unsigned number into a float
                np.int32(words[0, pixel] & mask),
                np.int32((words[1, pixel] >> 8) & mask),
                np.int32(words[2, pixel] & mask),
                np.int32((words[3, pixel] >> 8) & mask),
            )
            values[plane, pixel] = _interpolate(corners, shares, pixel) * scale


@inline
def _interpolate(corners: tuple[Any, Any, Any, Any], shares: Floats, pixel: int) -> Any:
    upper, lower = np.float32(corners[0]), np.float32(corners[2])
    upper += (np.float32(corners[1]) - upper) * shares[0, pixel]
    lower += (np.float32(corners[3]) - lower) * shares[0, pixel]
    return upper + (lower - upper) * shares[1, pixel]

"""Which values of an instrument's readings are shown as black and as white."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsight.core.frame import Levels

SAMPLED_FRAMES = 9
BLOCK = 3  # the median of a block this wide ignores a hot pixel, a few of them, or a hot line
RARE = 0.1  # percent of a picture, at each end of its range


def sampled_frames(count: int) -> list[int]:
    """The frames whose levels stand for those of a whole video."""
    return sorted(set(np.linspace(0, count - 1, SAMPLED_FRAMES).round().astype(int).tolist()))


def levels_of(pictures: Iterable[NDArray[Any]]) -> Levels | None:
    """The range that these pictures share, or None if they are all blank.

    A dark frame or a flash has far less or more contrast than the others, and is left out.
    """
    ranges = sorted(filter(None, map(_range_of, pictures)), key=lambda ends: ends[1] - ends[0])
    if not ranges:
        return None
    usual = np.ptp(ranges[-2 if len(ranges) > 2 else -1])
    blacks, whites = np.transpose([ends for ends in ranges if 0.5 <= np.ptp(ends) / usual <= 2])
    return float(blacks.min()), float(whites.max())


def _range_of(pixels: NDArray[Any]) -> Levels | None:
    rows, columns = (side // BLOCK * BLOCK for side in pixels.shape[:2])
    taps = [pixels[y:rows:BLOCK, x:columns:BLOCK].ravel() for y, x in np.ndindex(BLOCK, BLOCK)]
    blocks = np.sort(np.column_stack(taps).astype(np.float32))
    blocks = blocks[np.isfinite(blocks[:, 0]) & np.isfinite(blocks[:, -1])]
    if not blocks.size:
        return None
    medians = blocks[:, BLOCK**2 // 2]
    black, low, high, white = np.percentile(medians, [0, RARE, 100 - RARE, 100]).tolist()
    # On a ground of mere noise, small bright things are the picture. In a scene they are glints.
    if high - low > 2 * np.median(blocks[:, -1] - blocks[:, 0]):
        black, white = max(black, low - (high - low) / 2), min(white, high + (high - low) / 2)
    return (black, white) if black < white else None

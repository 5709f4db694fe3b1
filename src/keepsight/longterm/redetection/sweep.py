"""A sweep: the whole frame cut into tiles at several target sizes, visited a few at a time."""

import math
from collections.abc import Mapping

import numpy as np

from keepsight.core.box import Pose

MIN_SIDE = 5.0  # pixels; nothing smaller is looked for, unless the target was
MOST_ACROSS = 64


class Sweep:
    """Each tile grows due at a rate that follows how likely the target is to be in it."""

    def __init__(
        self,
        frame_size: tuple[int, int],
        like: Pose,
        reach: tuple[float, float],
        zooms: Mapping[float, float],
    ) -> None:
        """`reach` is a tile's size in target sizes; `zooms` maps each size to its likelihood."""
        self._like = like
        self._tiles = np.concatenate(
            [
                _grid(frame_size, like.scaled(zoom * reach[0], zoom * reach[1]), zoom, likelihood)
                for zoom, likelihood in zooms.items()
                if zoom == 1 or _fits(like.scaled(zoom, zoom), frame_size)
            ]
        )
        self._due = np.ones(len(self._tiles))
        self.unvisited = len(self._tiles)

    def visit(
        self, count: int, expected: Pose, spread: float, anywhere: float, rim: bool = False
    ) -> list[Pose]:
        """The target's pose at the centre of each of the tiles that are most due.

        A tile grows due at the rate `anywhere`, and up to 1 faster near the expected place.
        With `rim`, the frame's outermost tiles count as near.
        """
        x, y, _, likelihood, outermost = self._tiles.T
        nearness = np.exp(((x - expected.x) ** 2 + (y - expected.y) ** 2) * (-0.5 / spread**2))
        self._due += likelihood * (
            anywhere + (np.maximum(nearness, outermost) if rim else nearness)
        )
        chosen = np.argsort(-self._due, kind="stable")[:count]
        self._due[chosen] = 0
        self.unvisited -= count
        tiles = self._tiles[chosen].tolist()
        return [self._like.at(x, y).scaled(zoom, zoom) for x, y, zoom, *_ in tiles]


def _fits(pose: Pose, frame_size: tuple[int, int]) -> bool:
    small = pose.width < 1.2 * frame_size[0] and pose.height < 1.2 * frame_size[1]
    return small and min(pose.width, pose.height) >= MIN_SIDE


def _grid(frame_size: tuple[int, int], tile: Pose, zoom: float, likelihood: float) -> np.ndarray:
    """A row for each tile: x, y, zoom, likelihood, and 1 if it is at an edge of the frame."""
    centres = []
    for length, step in zip(frame_size, tile.box[2:], strict=True):
        count = min(math.ceil(length / step), MOST_ACROSS)
        centres.append((np.arange(count) + 0.5) * length / count)
    tiles = np.stack(np.meshgrid(*centres, zoom, likelihood, 1.0), -1)
    tiles[1:-1, 1:-1, ..., -1] = 0
    return tiles.reshape(-1, 5)

"""The stretch of a frame that is searched, as cells, and the way between places and poses."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.histograms import BINS, histogram_cells
from keepsight.features.sampling import sample
from keepsight.kernels.simd import aligned_zeros
from keepsight.methods.meanshift.parts import SCORE, SPACING, Doubles
from keepsight.methods.meanshift.settings import MeanShift

TARGET_PIXELS = 24  # of a patch, along the target's side
ELONGATION = 0.35  # a long box has more parts along it, by this power of its shape
MAX_SHAPE = 3


class Layout(NamedTuple):
    """How a target is cut into parts, and what a pixel votes for."""

    columns: int
    rows: int
    cell_pixels: int
    votes: tuple[bool, bool, bool]

    @classmethod
    def of(cls, pose: Pose, settings: MeanShift) -> Self:
        shape = min(max(pose.width / pose.height, 1 / MAX_SHAPE), MAX_SHAPE) ** ELONGATION
        return cls(
            round(settings.parts * shape),
            round(settings.parts / shape),
            round(TARGET_PIXELS / (SPACING * settings.parts)),
            (settings.colour, settings.texture, settings.directions),
        )

    @property
    def size(self) -> tuple[int, int]:
        """The target's width and height in cells. A lone part's kernel must fit inside it."""
        return max(SPACING * self.columns, SPACING + 1), max(SPACING * self.rows, SPACING + 1)


class Window:
    """Scratch space for looking `distance` target sizes each way from a pose."""

    def __init__(self, layout: Layout, distance: float) -> None:
        self._layout, self._distance = layout, distance
        margin = math.ceil(distance * math.sqrt(layout.columns * layout.rows) - 0.25)
        rows, columns = layout.rows + 2 * margin, layout.columns + 2 * margin
        self.scores = aligned_zeros(2 * margin + 1, 2 * margin + 1)
        self.grid = aligned_zeros(rows, columns, BINS)
        self.cells = aligned_zeros(rows * SPACING + 2, columns * SPACING + 2, BINS)
        high, wide = (side * layout.cell_pixels + 2 for side in self.cells.shape[:2])
        self._patch = aligned_zeros(3, high, wide)
        self._votes = np.array(layout.votes, np.float32)
        self._size = across, down = layout.size
        self._span = wide / (across * layout.cell_pixels), high / (down * layout.cell_pixels)
        self.reach = SPACING * len(self.scores) / across, SPACING * len(self.scores) / down
        self._pose = Pose(0, 0, 1, 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Window, (self._layout, self._distance)

    def look(self, frame: Frame, pose: Pose) -> None:
        self._pose = pose
        sample(frame, pose.scaled(*self._span), self._patch)
        histogram_cells(self._patch, self._votes, self.cells)

    @property
    def cell(self) -> tuple[float, float]:
        """The width and height of a cell in the frame's pixels."""
        return self._pose.width / self._size[0], self._pose.height / self._size[1]

    def pose_at(self, place: Doubles) -> Pose:
        x, y, scale, stretch, angle, _ = place[:SCORE].tolist()
        pose, (across, down) = self._pose, self.cell
        # Among oblong cells, a small turn of the box swings its parts a long way.
        angle *= (across**2 + down**2) * across * down / (across**4 + down**4)
        return Pose(
            *pose.point(x * across, y * down),
            pose.width * math.exp(scale + stretch),
            pose.height * math.exp(scale - stretch),
            pose.angle + angle,
        )

"""The stretch of a frame that is searched, as cells, and the way between places and poses."""

import math
from typing import NamedTuple, Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.histograms import BINS, histogram_cells
from keepsight.features.sampling import sample
from keepsight.kernels.compiler import Floats
from keepsight.kernels.simd import aligned_empty
from keepsight.methods.meanshift.parts import SCORE, SPACING, Doubles
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.survey import survey

TARGET_PIXELS = 24  # of a patch, along the target's side
MAX_SHAPE = 3


class Layout(NamedTuple):
    """How a target is cut into parts, and what a pixel votes for."""

    columns: int
    rows: int
    cell_pixels: int
    votes: Floats

    @classmethod
    def of(cls, pose: Pose, settings: MeanShift, elongation: float) -> Self:
        shape = min(max(pose.width / pose.height, 1 / MAX_SHAPE), MAX_SHAPE) ** elongation
        return cls(
            round(settings.parts * shape),
            round(settings.parts / shape),
            round(TARGET_PIXELS / (SPACING * settings.parts)),
            np.array([settings.colour, settings.texture, settings.directions], np.float32),
        )

    @property
    def size(self) -> tuple[int, int]:
        """The target's width and height in cells. A lone part's kernel must fit inside it."""
        return max(SPACING * self.columns, SPACING + 1), max(SPACING * self.rows, SPACING + 1)

    def margin(self, distance: float) -> int:
        """How many parts cover this many target sizes."""
        return math.ceil(distance * math.sqrt(self.columns * self.rows) - 0.25)

    def reach(self, distance: float) -> tuple[float, float]:
        """The width and height of the area of centres in a window, in target sizes."""
        cells = SPACING * (2 * self.margin(distance) + 1)
        return cells / self.size[0], cells / self.size[1]


class Survey(NamedTuple):
    """A window's parts on a coarse grid, and the score of each box that fits in that grid."""

    grid: Floats
    scores: Floats


class Window(NamedTuple):
    """Histogram cells around a pose. `cell` is the width and height of one, in pixels."""

    pose: Pose
    cells: Floats
    cell: tuple[float, float]
    margin: int

    @classmethod
    def around(cls, frame: Frame, pose: Pose, layout: Layout, distance: float) -> Self:
        """It reaches `distance` target sizes each way."""
        margin, (across, down), pixels = layout.margin(distance), layout.size, layout.cell_pixels
        rows = (layout.rows + 2 * margin) * SPACING + 2
        columns = (layout.columns + 2 * margin) * SPACING + 2
        high, wide = rows * pixels + 2, columns * pixels + 2
        patch, cells = np.empty((3, high, wide), np.float32), aligned_empty(rows, columns, BINS)
        sample(frame, pose.scaled(wide / (across * pixels), high / (down * pixels)), patch)
        histogram_cells(patch, layout.votes, cells)
        return cls(pose, cells, (pose.width / across, pose.height / down), margin)

    def survey(self, weights: Floats, intercept: float) -> Survey:
        rows, columns, _ = self.cells.shape
        grid = aligned_empty((rows - 2) // SPACING, (columns - 2) // SPACING, BINS)
        scores = np.empty((2 * self.margin + 1, 2 * self.margin + 1), np.float32)
        survey(self.cells, weights, intercept, grid, scores)
        return Survey(grid, scores)

    def pose_at(self, place: Doubles) -> Pose:
        x, y, scale, angle, _ = place[:SCORE].tolist()
        pose, (across, down) = self.pose, self.cell
        # Among oblong cells, a small turn of the box swings its parts a long way.
        angle *= (across**2 + down**2) * across * down / (across**4 + down**4)
        return Pose(
            *pose.point(x * across, y * down),
            pose.width * math.exp(scale),
            pose.height * math.exp(scale),
            pose.angle + angle,
        )

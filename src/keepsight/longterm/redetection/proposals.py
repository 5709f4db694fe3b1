"""Rough places where a lost target may be: from the method's scan, and from Edge Boxes."""

import math
from typing import Any, NamedTuple

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.redetection.edge_boxes import EdgeBoxes
from keepsight.longterm.redetection.sweep import Sweep
from keepsight.methods.protocol import Match, Method
from keepsight.methods.settings import CommonSettings

ZOOMS = 0.53, 0.72, 1.0, 1.39, 1.9
EDGE_PROPOSALS = 24
NEARBY = 6  # target sides across the area where Edge Boxes looks closely


class Whereabouts(NamedTuple):
    """Where the target is expected, and for how many frames it has not been seen.

    Attributes:
        followed: A place that is being followed, and so need not be found.
        origin: A place that the target has left further behind than the followed one has.
        outside: Whether it has left by an edge.
    """

    expected: Pose
    absence: float
    followed: Pose | None = None
    origin: Pose | None = None
    outside: bool = False


class Proposals:
    """For a target of about the size and angle of `like`."""

    def __init__(
        self, like: Pose, settings: CommonSettings, parameters: LongTermParameters
    ) -> None:
        self._like, self._settings, self._parameters = like, settings, parameters
        self._sweep: Sweep | None = None
        self._edge_boxes = EdgeBoxes() if settings.edge_boxes else None
        self._rounds = 0

    def next(
        self, frame: Frame, method: Method[Any], where: Whereabouts, tiles: int
    ) -> list[Match]:
        """This frame's share, strongest first."""
        self._rounds += 1
        matches = self._scanned(frame, method, where, tiles) if self._settings.scan else []
        if self._edge_boxes and (poses := self._boxed(self._edge_boxes, frame, where.expected)):
            matches += map(Match, poses, method.score(frame, poses))
        return sorted(matches, key=lambda match: -match.strength)

    def prior(self, pose: Pose, where: Whereabouts) -> float:
        """What a place gains by being near the expected one (Eq. 32). It widens with time."""
        expected = where.expected
        spread = math.hypot(expected.width, expected.height)
        spread *= 1 + self._parameters.prior_widening * where.absence
        nearness = math.exp(-0.5 * (pose.distance(expected) / spread) ** 2)
        return self._settings.distance_prior * nearness

    def _scanned(
        self, frame: Frame, method: Method[Any], where: Whereabouts, tiles: int
    ) -> list[Match]:
        parameters, expected = self._parameters, where.expected
        if self._sweep is None:
            zooms = dict(zip(ZOOMS, parameters.zoom_likelihoods, strict=True))
            self._sweep = Sweep(frame.size, self._like, method.reach, zooms)
        spread = expected.side * (
            parameters.sweep_spread + parameters.sweep_widening * where.absence
        )
        due = self._sweep.visit(tiles, expected, spread, parameters.sweep_anywhere, where.outside)
        return [match for tile in due for match in method.scan(frame, tile)]

    def _boxed(self, edge_boxes: EdgeBoxes, frame: Frame, expected: Pose) -> list[Pose]:
        """Edge Boxes near the expected place, and over the whole frame, in turn."""
        (width, height), like = frame.size, self._like
        near = Pose(expected.x, expected.y, NEARBY * expected.side, NEARBY * expected.side)
        region = near if self._rounds % 2 else Pose(width / 2, height / 2, width, height)
        upright = Pose.of(like.box)
        return [
            like.at(box.x, box.y).scaled(box.side / upright.side, box.side / upright.side)
            for box in edge_boxes.propose(frame, region, upright, EDGE_PROPOSALS)
        ]

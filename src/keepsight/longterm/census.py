"""The census: while the target is surely in sight, go round the frame and note its look-alikes."""

import math

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.judge import Judge
from keepsight.longterm.memory import Knowledge
from keepsight.longterm.sweep import Sweep
from keepsight.longterm.views import COLOUR, structure
from keepsight.methods.protocol import Match

WORTH_PLACING = 0.4  # strength


class Census:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._sweep: Sweep | None = None

    def advance(self, frame: Frame, known: Knowledge, tiles: int) -> None:
        """Note the two things in each of the next few tiles that are most like the target."""
        method, memory, target = known
        if self._sweep is None or self._sweep.unvisited <= 0:
            self._sweep = Sweep(frame.size, target, method.reach, {1.0: 1.0})
        for tile in self._sweep.visit(tiles, target, math.inf):
            matches = _besides(target, method.scan(frame, tile))[:2]
            for _ in range(2):  # a likeness only tells where both views are well placed
                matches = [
                    method.locate(frame, match.pose) if match.strength > WORTH_PLACING else match
                    for match in matches
                ]
            for other in self._judge.examine(frame, _besides(target, matches), memory):
                threat = structure(other.seen) + (other.seen[COLOUR] + other.strength) / 2
                self._judge.look_alikes.add(other.view, other.pose, threat)


def _besides(target: Pose, matches: list[Match]) -> list[Match]:
    return [match for match in matches if match.pose.box.overlap(target.box) < 0.15]

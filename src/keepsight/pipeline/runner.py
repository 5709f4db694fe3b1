"""A tracker on its way along some frames. It is all that a worker process needs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keepsight.core.box import Box
from keepsight.core.frame import Frame
from keepsight.project.rows import NO_SIGHTING, VISIBLE, Row, mark_row, sighting_row
from keepsight.settings import Settings
from keepsight.tracker import Tracker

log = logging.getLogger("keepsight")


class TimedFrame(NamedTuple):
    number: int
    time: float
    frame: Frame


@dataclass
class Runner:
    """Starts from `box` on the first of `frames`, which rise or fall and get used up."""

    box: Box
    frames: range
    method: Settings
    until_lost: bool
    tracker: Tracker | None = None

    def take(self, batch: Sequence[TimedFrame]) -> list[Row]:
        """The rows for those of these consecutive frames that come next."""
        rows: list[Row] = []
        for number, time, frame in batch:
            if self.frames and number == self.frames[0]:
                row = self._step(number, time * self.frames.step, frame)
                gives_up = self.until_lost and not row[VISIBLE]
                new = [NO_SIGHTING] * len(self.frames) if gives_up else [row]
                rows += new
                self.frames = self.frames[len(new) :]
        if not self.frames:
            self.tracker = None
        return rows

    def _step(self, number: int, time: float, frame: Frame) -> Row:
        try:
            if self.tracker:
                return sighting_row(self.tracker.update(frame, time))
            self.tracker = Tracker(frame, self.box, self.method, time=time)
        except ValueError as error:
            if not self.tracker:
                raise ValueError(f"frame {number}: {error}") from None
            log.warning("frame %d: %s", number, error)
            return NO_SIGHTING
        return mark_row(self.box)


def warm_up(method: Settings) -> None:
    """Load a method's kernels, those of the search too, so that no real frame waits for them."""
    noise = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)
    tracker = Tracker(noise, (32, 32, 32, 32), method)
    for frame in [noise] * 4 + [np.zeros_like(noise)] * 8 + [noise] * 4:
        tracker.update(frame)

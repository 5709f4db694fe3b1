"""The work of tracking one span, which can be stopped and taken up again."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keepsight.box import Box
from keepsight.frame import Frame
from keepsight.pipeline.join import join
from keepsight.pipeline.rows import (
    NO_SIGHTING,
    SCORE,
    VISIBLE,
    Rows,
    blank_rows,
    mark_row,
    sighting_row,
)
from keepsight.pipeline.spans import Span
from keepsight.settings import Settings
from keepsight.tracker import Tracker

FORWARD, BACKWARD = 1, -1

log = logging.getLogger("keepsight")


class TimedFrame(NamedTuple):
    number: int
    time: float
    frame: Frame


class Pass:
    """One tracker's way from a box along `frames`, which rise or fall.

    Attributes:
        rows: A row for each of `frames`, in that order.
        taken: How many of the frames have been seen.
    """

    def __init__(self, box: Box, frames: range, method: Settings, until_lost: bool) -> None:
        self.box, self.frames, self.method, self.until_lost = box, frames, method, until_lost
        self.rows = blank_rows(len(frames))
        self.rows[0] = mark_row(box)
        self.taken = 0
        self._tracker: Tracker | None = None

    @property
    def remaining(self) -> range:
        return self.frames[self.taken :]

    def take(self, batch: Sequence[TimedFrame]) -> None:
        """Track on those of these consecutive frames that come next."""
        for number, time, frame in batch:
            if self.taken < len(self.frames) and number == self.frames[self.taken]:
                self._step(number, time * self.frames.step, frame)
        if not self.remaining:
            self._tracker = None

    def _step(self, number: int, time: float, frame: Frame) -> None:
        if self._tracker is None:
            self._tracker = Tracker(frame, self.box, self.method, time=time)
        else:
            try:
                self.rows[self.taken] = sighting_row(self._tracker.update(frame, time))
            except ValueError as error:
                log.warning("frame %d: %s", number, error)
                self.rows[self.taken] = NO_SIGHTING
        if self.until_lost and not self.rows[self.taken, VISIBLE]:
            self.rows[self.taken :] = NO_SIGHTING
            self.taken = len(self.frames)
        else:
            self.taken += 1


class SpanJob:
    """A span's passes. `rows` and `done` may be read from any thread while it is being tracked."""

    def __init__(self, span: Span, method: Settings) -> None:
        self.span = span
        frames = range(span.first, span.last + 1)
        starts = (span.opening, frames), (span.closing, frames[::-1])
        self.passes = [Pass(box, way, method, span.after_gone) for box, way in starts if box]
        if len(span) <= len(self.passes):  # nothing but marks
            for each in self.passes:
                each.taken = len(span)

    @property
    def done(self) -> bool:
        return not any(each.remaining for each in self.passes)

    def rows(self) -> Rows:
        """A row for each frame of the span, as far as it has been tracked."""
        done = self.done
        rows, *others = (each.rows[:: each.frames.step].copy() for each in self.passes)
        if others and done and len(rows) > 2:
            return join(rows, others[0])
        if others:
            rows = np.where(np.isnan(rows[:, [SCORE]]), others[0], rows)
        elif self.span.after_gone and rows[0, VISIBLE]:
            # The tracker still sees something where the target is marked gone, and so cannot
            # tell when it came back.
            rows[:-1] = NO_SIGHTING
        return rows

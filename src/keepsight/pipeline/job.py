"""The work of tracking one span, which can be stopped and taken up again."""

from functools import partial

import numpy as np

from keepsight.core.box import Box
from keepsight.pipeline.join import join
from keepsight.pipeline.runner import Runner
from keepsight.project.rows import NO_SIGHTING, SCORE, VISIBLE, Row, Rows, blank_rows, mark_row
from keepsight.project.spans import Span
from keepsight.settings import Settings

FORWARD, BACKWARD = 1, -1


class Pass:
    """One tracker's way from a box along `frames`, which rise or fall.

    Attributes:
        rows: A row for each of `frames`, in that order.
        taken: How many of the rows are filled.
        runner: The tracker, or None while it is in another process.
    """

    def __init__(self, box: Box, frames: range, method: Settings, until_lost: bool) -> None:
        self.frames, self.method = frames, method
        self.rows = blank_rows(len(frames))
        self.rows[0] = mark_row(box)
        self.taken = 0
        self._new_runner = partial(Runner, box, frames, method, until_lost)
        self.runner: Runner | None = self._new_runner()

    @property
    def remaining(self) -> range:
        return self.frames[self.taken :]

    def record(self, rows: list[Row]) -> int:
        if rows:
            self.rows[self.taken : self.taken + len(rows)] = rows
            self.taken += len(rows)
        return len(rows)

    def restart_if_broken(self) -> None:
        """Start again if an error has lost the runner, or left it out of step with the rows."""
        if self.runner is None or self.runner.frames != self.remaining:
            self.runner, self.taken = self._new_runner(), 0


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

"""One object's track as the page draws it, sent as the rows that changed since it last asked."""

import base64
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from keepsight.marks import MarkedObject
from keepsight.pipeline import Rows, Span, SpanJob, assemble
from keepsight.pipeline.rows import SCORE


class Status(IntEnum):
    """As in page/track.js."""

    UNTRACKED = 0
    VISIBLE = 1
    LOST = 2
    GONE = 3


class Lane:
    """For each frame x, y, width, height, score and status, and the clock when they last changed.

    Attributes:
        born: The clock when this lane was made. What a page holds from before is another object's.
    """

    def __init__(self, count: int, clock: int) -> None:
        self.born = clock
        self._table = np.zeros((count, 6), np.float32)
        self._stamps = np.zeros(count, np.int32)
        self._sources: Sequence[tuple[Span, Rows | SpanJob]] | None = None
        self._steps = 0
        self._latest = 0

    def update(
        self, marked: MarkedObject, sources: Sequence[tuple[Span, Rows | SpanJob]], clock: int
    ) -> bool:
        """Take in the spans as they are now, and say whether they have moved on."""
        steps = sum(
            each.taken for _, job in sources if isinstance(job, SpanJob) for each in job.passes
        )
        if self._sources is not None and (_ids(sources), steps) == (
            _ids(self._sources),
            self._steps,
        ):
            return False
        self._sources, self._steps, self._latest = sources, steps, clock
        spans = [(span, s.rows() if isinstance(s, SpanJob) else s) for span, s in sources]
        table = _table(marked, spans, len(self._table))
        self._stamps[(table != self._table).any(axis=1)] = clock
        self._table = table
        return True

    def rows_since(self, clock: int) -> str:
        """Base64 of float32 rows, each led by its frame number."""
        if clock >= self._latest:
            return ""
        frames = np.flatnonzero(self._stamps > clock)
        rows = np.column_stack([frames, self._table[frames]])
        return base64.b64encode(rows.astype("<f4").tobytes()).decode()


def _ids(sources: Sequence[tuple[Span, object]]) -> list[int]:
    return [id(source) for _, source in sources]


def _table(marked: MarkedObject, spans: list[tuple[Span, Rows]], count: int) -> np.ndarray:
    track = assemble(marked, spans, range(count))
    status = np.full(count, Status.GONE)
    for span, rows in spans:
        unseen = Status.GONE if span.after_gone else Status.LOST
        status[span.first : span.last + 1] = np.where(
            np.isnan(rows[:, SCORE]), Status.UNTRACKED, unseen
        )
    status[track.visible] = Status.VISIBLE
    table = np.empty((count, 6), np.float32)
    table[:, :4], table[:, 4], table[:, 5] = track.boxes, track.scores, status
    table[np.isnan(table)] = 0
    return table

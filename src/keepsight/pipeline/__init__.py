"""From marks and a video to tracks: many objects, both directions, one decoding for all."""

from keepsight.pipeline.job import BACKWARD, FORWARD, SpanJob
from keepsight.pipeline.sweep import advance
from keepsight.pipeline.tracking import Tracking, check_marks, gather, track
from keepsight.project.rows import Rows
from keepsight.project.spans import Span, assemble, spans_of

__all__ = [
    "BACKWARD",
    "FORWARD",
    "Rows",
    "Span",
    "SpanJob",
    "Tracking",
    "advance",
    "assemble",
    "check_marks",
    "gather",
    "spans_of",
    "track",
]

"""The one-pass experiment: start from the first true box, and never help again."""

import math
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from keepsight.core.box import Box
from keepsight.evaluation.clip import Clip
from keepsight.evaluation.opencv import OpenCVTracker
from keepsight.evaluation.regions import ABSENT
from keepsight.evaluation.results import Run, write_run
from keepsight.evaluation.trackers import TrackerUnderTest


def follow(tested: TrackerUnderTest, clip: Clip) -> tuple[Run, float]:
    """The run, and the seconds that starting took. Decoding is off the clock."""
    tested.prepare()
    frames = clip.arrays()
    first, box = next(frames), Box(*(clip.truth[0] - clip.shift).tolist())
    began = perf_counter()
    tracker = tested.start(first, box)
    rows = [(*box, 1.0, 1.0, perf_counter() - began)]
    for frame in frames:
        if isinstance(tracker, OpenCVTracker):
            frame = tracker.prepare(frame)
        began = perf_counter()
        answer = tracker.update(frame)
        seconds = perf_counter() - began
        rows.append((*_understand(answer), seconds))
    table = np.array(rows)
    return Run(table[:, :4] + clip.shift, table[:, 4], table[:, 5] > 0, table[1:, 6]), table[0, 6]


def record(tested: TrackerUnderTest, clip: Clip, *files: Path) -> None:
    write_run(*follow(tested, clip), files)


def _understand(answer: Any) -> tuple[float, float, float, float, float, float]:
    """Box, score and whether visible, from a sighting, OpenCV's (found, box), a box or None."""
    try:
        if answer is None:
            box, visible = ABSENT, False
        elif hasattr(answer, "box"):
            box, visible = answer.box, bool(getattr(answer, "visible", answer))
        elif len(answer) == 2:
            visible = bool(answer[0])
            box = answer[1] if visible else ABSENT
        else:
            box, visible = answer, True
        x, y, width, height = map(float, box)
        score = float(getattr(answer, "score", visible))
    except (TypeError, ValueError):
        raise ValueError(
            f"update returned {answer!r:.80}; expected x, y, width, height, "
            "or None, or (found, box), or an object with .box"
        ) from None
    if math.isfinite(x + y + width + height):
        return x, y, width, height, score, visible
    return (*ABSENT, score, False)

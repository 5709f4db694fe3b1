"""Makes a stream of frames uniform for one tracker: in size, in levels and in time."""

import math

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame, Image, Levels
from keepsight.features.sampling import sample

LONGEST_GAP = 30.0  # usual intervals; after a longer pause, motion predicts no more


class Intake:
    def __init__(self) -> None:
        self._size: tuple[int, int] | None = None
        self._levels: dict[str, Levels] = {}
        self._time: float | None = None
        self._interval = 0.0

    def view(self, image: Image) -> Frame:
        """The frame, with levels, in the coordinates of the first one."""
        frame = Frame.of(image)
        self._size = self._size or frame.size
        if frame.size != self._size:
            frame = frame.stretched_to(self._size)
        if frame.mixing is None:
            frame = frame.with_levels(*self._widen_levels(frame))
        return frame

    def elapse(self, time: float | None) -> float:
        """How long it is since the last frame, in usual intervals."""
        if time is not None and not math.isfinite(time):
            raise ValueError(f"time {time!r}: expected a finite number of seconds")
        if time is None or self._time is None:
            self._time = time
            return 1.0
        if time < self._time:
            raise ValueError(f"time {time!r} is before the last frame's, {self._time!r}")
        gap, self._time = float(time - self._time), time
        self._interval = self._interval or gap
        if not gap:
            return 0.0
        intervals = min(gap / self._interval, LONGEST_GAP)
        self._interval *= min(max(intervals, 0.5), 2) ** 0.1
        return intervals

    def _widen_levels(self, frame: Frame) -> Levels:
        """Black and white are the extremes so far, so that a dark frame still looks dark."""
        kind, seen = frame.planes[0].dtype.str, frame.measure_levels()
        if seen:
            black, white = self._levels.get(kind, seen)
            self._levels[kind] = min(black, seen[0]), max(white, seen[1])
        return self._levels.get(kind, (0.0, 1.0))


def check_finite(frame: Frame, target: Pose) -> None:
    """Refuse a float frame that holds no numbers where the target is."""
    if frame.planes[0].dtype.kind == "f" and not sample(frame, target, np.empty((1, 32, 32), "f")):
        box = ", ".join(f"{value:.0f}" for value in target.box)
        raise ValueError(f"the frame holds NaN or infinity where the target is, at ({box})")

"""Follow anything through a video, know when it is gone, and find it again.

tracker = keepsight.Tracker(first_frame, (x, y, width, height))
for frame in frames:
    if sighting := tracker.update(frame):
        print(sighting.box, sighting.angle, sighting.score)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from keepsight.box import Box
from keepsight.settings import Correlation, MeanShift
from keepsight.sighting import Sighting

if TYPE_CHECKING:
    from keepsight.calibration import Calibration
    from keepsight.formats import save
    from keepsight.marks import MarkedObject, Marks
    from keepsight.pipeline import track
    from keepsight.tracker import Tracker
    from keepsight.tracks import Tracks

# Loaded on first use, so that a program pays only for the compiler or decoder that it needs.
_HOMES = {
    "Calibration": "calibration",
    "MarkedObject": "marks",
    "Marks": "marks",
    "Tracker": "tracker",
    "Tracks": "tracks",
    "save": "formats",
    "track": "pipeline",
}

__all__ = [
    "Box",
    "Calibration",
    "Correlation",
    "MarkedObject",
    "Marks",
    "MeanShift",
    "Sighting",
    "Tracker",
    "Tracks",
    "save",
    "track",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'keepsight' has no attribute {name!r}")
    return getattr(import_module(f"keepsight.{_HOMES[name]}"), name)

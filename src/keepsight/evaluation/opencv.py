"""OpenCV's trackers behind keepsight's interface, for comparison."""

from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple

from numpy.typing import NDArray

from keepsight.core.box import Box

CLASSES = {
    "csrt": "TrackerCSRT",
    "kcf": "TrackerKCF",
    "mil": "TrackerMIL",
    "boosting": "legacy.TrackerBoosting",
    "medianflow": "legacy.TrackerMedianFlow",
    "mosse": "legacy.TrackerMOSSE",
    "tld": "legacy.TrackerTLD",
}


class Answer(NamedTuple):
    box: Box
    visible: bool


def load(name: str) -> tuple[Any, Any]:
    """The `cv2` module, and the class of this tracker in it."""
    try:
        cv2 = import_module("cv2")
        return cv2, attrgetter(CLASSES[name])(cv2)
    except (ImportError, AttributeError):
        raise ValueError(
            f"{name} needs OpenCV with its contributed modules: "
            "install opencv-contrib-python-headless in place of any other OpenCV"
        ) from None


class OpenCVTracker:
    """Runs on one thread, and keeps its last box while it reports failure."""

    def __init__(self, name: str, frame: NDArray[Any], box: Box) -> None:
        self._cv2, kind = load(name)
        self._cv2.setNumThreads(1)
        self._box = Box(*map(round, box))
        self._tracker = kind.create()
        self._tracker.init(self.prepare(frame), self._box)

    def prepare(self, frame: NDArray[Any]) -> Any:
        """OpenCV's own users have BGR already, so this is left off the clock."""
        return self._cv2.cvtColor(frame, self._cv2.COLOR_RGB2BGR)

    def update(self, prepared: NDArray[Any]) -> Answer:
        try:
            found, box = self._tracker.update(prepared)
        except self._cv2.error:  # as when its box has left the picture
            return Answer(self._box, False)
        if found:
            self._box = Box(*box)
        return Answer(self._box, bool(found))

"""The public tracker: it runs a method, and alone decides whether the target is in sight."""

import math

from numpy.typing import ArrayLike

from keepsight.box import Pose, check_box
from keepsight.correlation.method import CoupledFilters
from keepsight.frame import Frame, Image
from keepsight.settings import Correlation, Settings, settings_for
from keepsight.sighting import Sighting


class Tracker:
    """Follows one target, from a box drawn around it in a first frame."""

    def __init__(
        self,
        frame: Image,
        box: ArrayLike,
        method: str | Settings = "correlation",
        *,
        time: float | None = None,
    ) -> None:
        settings = settings_for(method)
        if not isinstance(settings, Correlation):
            raise ValueError(f"the {settings.name} method is not available")
        view = self._view(frame)
        self._pose = Pose.of(check_box(box, view.size))
        self._method = CoupledFilters(view, self._pose, settings)
        self._report(1.0)

    def update(self, frame: Image, time: float | None = None) -> Sighting:
        """Find the target in the next frame."""
        view = self._view(frame)
        match = self._method.locate(view, self._pose)
        score = min(max(match.strength, 0.0), 1.0)
        if score >= 0.5:
            self._pose = match.pose
            self._method.learn(view, match.pose)
        return self._report(score)

    def correct(self, frame: Image, box: ArrayLike, time: float | None = None) -> Sighting:
        """Move to a box from a person or a detector, and learn from it."""
        view = self._view(frame)
        self._pose = Pose.of(check_box(box, view.size))
        self._method.move(view, self._pose)
        return self._report(1.0)

    def _view(self, image: Image) -> Frame:
        frame = Frame.of(image)
        if frame.mixing is None:
            return frame.with_levels(*(frame.measure_levels() or (0.0, 1.0)))
        return frame

    def _report(self, score: float) -> Sighting:
        pose = self._pose
        angle = math.degrees(pose.angle)
        self.sighting = Sighting(pose.box, pose.corners, angle, score, score >= 0.5)
        return self.sighting

"""The public tracker: it runs a method, and alone decides whether the target is in sight."""

import math

from numpy.typing import ArrayLike

from keepsight.core.box import Box, Pose, check_box
from keepsight.core.frame import Frame, Image
from keepsight.core.sighting import Sighting
from keepsight.methods.correlation.method import CoupledFilters
from keepsight.methods.correlation.settings import Correlation
from keepsight.methods.meanshift.method import MultiTemplateMeanShift
from keepsight.methods.protocol import Method
from keepsight.settings import Settings, settings_for
from keepsight.tracker.intake import Intake, check_finite
from keepsight.tracker.pursuit import Pursuit


class Tracker:
    """Follows one target, from a box drawn around it in a first frame.

    A tracker is deterministic, can be pickled, and shares nothing with other trackers. Bad input
    raises `ValueError` and leaves it usable.

    Args:
        frame: A NumPy array or PIL image: grey, RGB, BGR or RGBA, of any number type.
        box: x, y, width and height in pixels.
        method: "correlation", "meanshift", or a `Correlation` or `MeanShift` settings object.
        time: The frame's time in seconds, where frames come unevenly.

    Attributes:
        sighting: The latest answer.
    """

    def __init__(
        self,
        frame: Image,
        box: ArrayLike,
        method: str | Settings = "correlation",
        *,
        time: float | None = None,
    ) -> None:
        settings = settings_for(method)
        self._intake = Intake()
        view, given, pose = self._accept(frame, box, time, None)
        self._pursuit = Pursuit(view, pose, _start(view, pose, settings), settings)
        self._report(view, pose, 1.0, given)

    def update(self, frame: Image, time: float | None = None) -> Sighting:
        """Find the target in the next frame. The sighting is false while the target is lost."""
        view = self._intake.view(frame)
        if self.sighting:
            check_finite(view, self._pursuit.home)
        return self._report(view, *self._pursuit.update(view, self._intake.elapse(time)))

    def correct(self, frame: Image, box: ArrayLike, time: float | None = None) -> Sighting:
        """Move to a box from a person or a detector, and learn from it. This ends a loss.

        It may follow `update` on the same frame, or stand in for it.
        """
        view, given, pose = self._accept(frame, box, time, self._pursuit.home)
        self._pursuit.correct(view, pose)
        return self._report(view, pose, 1.0, given)

    def _accept(
        self, frame: Image, box: ArrayLike, time: float | None, last: Pose | None
    ) -> tuple[Frame, Box, Pose]:
        """Check a given box, and find the pose that it stands for."""
        original = Frame.of(frame)
        given = check_box(box, original.size)
        view = self._intake.view(original)
        inner = given.zoomed(1 / view.zoom[0], 1 / view.zoom[1])
        pose = last.fitted_to(inner) if last else Pose.of(inner)
        check_finite(view, pose)
        self._intake.elapse(time)
        return view, given, pose

    def _report(self, view: Frame, pose: Pose, score: float, box: Box | None = None) -> Sighting:
        across, down = view.zoom
        a, b, c, d = [(x * across, y * down) for x, y in pose.corners]
        box = box or pose.box.zoomed(across, down)
        self.sighting = Sighting(box, (a, b, c, d), math.degrees(pose.angle), score, score > 0.5)
        return self.sighting


def _start(frame: Frame, pose: Pose, settings: Settings) -> Method:
    if isinstance(settings, Correlation):
        return CoupledFilters(frame, pose, settings)
    return MultiTemplateMeanShift(frame, pose, settings)

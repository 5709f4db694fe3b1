"""The public tracker: it runs a method on frames and boxes as users hold them."""

import math
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from keepsight.core.box import Box, Pose, check_box
from keepsight.core.frame import Frame, Image
from keepsight.core.sighting import Sighting
from keepsight.longterm.estimate import Estimate
from keepsight.longterm.threshold import ThresholdTracker
from keepsight.longterm.tracker import LongTermTracker
from keepsight.methods.correlation.method import CoupledFilters
from keepsight.methods.meanshift.method import MultiTemplateMeanShift
from keepsight.methods.protocol import Method
from keepsight.settings import Settings, settings_for
from keepsight.tracker.intake import Intake, check_finite
from keepsight.tracker.parameters import FITTED, Parameters

_METHODS: dict[str, Callable[..., Method[Any]]] = {
    "correlation": CoupledFilters,
    "meanshift": MultiTemplateMeanShift,
}


class Tracker:
    """Follows one target, from a box drawn around it in a first frame.

    A tracker is deterministic, can be pickled, and shares nothing with other trackers. Bad input
    raises `ValueError` and leaves it usable.

    Args:
        frame: A NumPy array or PIL image: grey, RGB, BGR or RGBA, of any number type.
        box: x, y, width and height in pixels.
        method: "correlation", "meanshift", or a `Correlation` or `MeanShift` settings object.
        time: The frame's time in seconds, where frames come unevenly.
        parameters: Tuned numbers to try in place of the fitted ones, as `tuning/` does.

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
        parameters: Parameters | None = None,
    ) -> None:
        settings = settings_for(method)
        self._intake = Intake()
        view, given, pose = self._accept(frame, box, time, None)
        self._longterm = _start(view, pose, settings, parameters or FITTED[settings.name])
        self._report(view, Estimate(pose, 1.0), given)

    def update(self, frame: Image, time: float | None = None) -> Sighting:
        """Find the target in the next frame. The sighting is false while the target is lost."""
        view = self._intake.view(frame)
        if self.sighting:
            check_finite(view, self._longterm.expected)
        return self._report(view, self._longterm.update(view, self._intake.elapse(time)))

    def correct(self, frame: Image, box: ArrayLike, time: float | None = None) -> Sighting:
        """Move to a box from a person or a detector, and learn from it. This ends a loss.

        It may follow `update` on the same frame, or stand in for it.
        """
        view, given, pose = self._accept(frame, box, time, self._longterm.expected)
        self._longterm.correct(view, pose)
        return self._report(view, Estimate(pose, 1.0), given)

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

    def _report(self, view: Frame, estimate: Estimate, box: Box | None = None) -> Sighting:
        (across, down), pose, score = view.zoom, estimate.pose, estimate.score
        a, b, c, d = [(x * across, y * down) for x, y in pose.corners]
        box, angle, visible = (
            box or pose.box.zoomed(across, down),
            math.degrees(pose.angle),
            score > 0.5,
        )
        mask = estimate.mask if visible else None
        self.sighting = Sighting(box, (a, b, c, d), angle, score, visible, estimate.retracted, mask)
        return self.sighting


def _start(
    frame: Frame, pose: Pose, settings: Settings, parameters: Parameters
) -> LongTermTracker | ThresholdTracker:
    method = _METHODS[settings.name](frame, pose, settings, parameters.method)
    kind = LongTermTracker if settings.verifier else ThresholdTracker
    return kind(frame, pose, method, settings, parameters.longterm)

"""A drop-in for `cv2.Tracker`. It works with any OpenCV wheel, as it imports none."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from keepsight.settings import Settings, settings_for
from keepsight.tracker import Tracker


class TrackerKeepsight:
    """Replace `cv2.TrackerCSRT.create()` with `TrackerKeepsight.create()`, and change no more."""

    def __init__(self, method: str | Settings = "correlation") -> None:
        self._method = settings_for(method)
        self._tracker: Tracker | None = None

    @classmethod
    def create(cls, method: str | Settings = "correlation") -> Self:
        return cls(method)

    def init(self, image: Any, boundingBox: ArrayLike) -> None:  # noqa: N803
        """Start afresh on this box: x, y, width, height."""
        self._tracker = Tracker(_as_rgb(image), boundingBox, self._method)

    def update(self, image: Any) -> tuple[bool, tuple[int, int, int, int]]:
        """True and the box, or False and (0, 0, 0, 0) while the target is lost.

        The box is clipped to the image, so it is safe to slice with. Keep calling after a loss:
        the target is found again when it returns.
        """
        if self._tracker is None:
            raise RuntimeError("call init(image, box) before update(image)")
        image = _as_rgb(image)
        sighting = self._tracker.update(image)
        x, y, width, height = sighting.box
        rows, columns = np.shape(image)[:2]
        left, top = max(round(x), 0), max(round(y), 0)
        right, bottom = min(round(x + width), columns), min(round(y + height), rows)
        if sighting and left < right and top < bottom:
            return True, (left, top, right - left, bottom - top)
        return False, (0, 0, 0, 0)

    def getTrackingScore(self) -> float:  # noqa: N802
        """The latest score, from 0 to 1; -1 before `init`."""
        return self._tracker.sighting.score if self._tracker else -1.0


def _as_rgb(image: Any) -> Any:
    """A view of BGR or BGRA pixels, so that results equal those of the other interfaces."""
    if type(image).__name__ == "UMat":
        image = image.get()
    is_colour = isinstance(image, np.ndarray) and image.shape[2:] in ((3,), (4,))
    return image[..., 2::-1] if is_colour else image

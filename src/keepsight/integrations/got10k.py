"""A tracker for the experiments of the got10k toolkit."""

import numpy as np
from numpy.typing import ArrayLike

from keepsight.core.frame import Image
from keepsight.integrations import optional_import
from keepsight.project.tracks import Numbers
from keepsight.settings import Settings, settings_for
from keepsight.tracker import Tracker

with optional_import("got10k", package="got10k"):
    import got10k.trackers


class Got10kTracker(got10k.trackers.Tracker):  # type: ignore[misc]
    """got10k keeps results by `name`, and skips those it has: name each setting differently."""

    def __init__(self, method: str | Settings = "correlation", name: str | None = None) -> None:
        self._method = settings_for(method)
        super().__init__(name or f"keepsight-{self._method.name}", is_deterministic=True)

    def init(self, image: Image, box: ArrayLike) -> None:
        self._tracker = Tracker(image, box, self._method)

    def update(self, image: Image) -> Numbers:
        """The box; got10k has no lost state, so the best guess while the target is lost."""
        return np.array(self._tracker.update(image).box)

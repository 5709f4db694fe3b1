"""Gets the tracker ready while the user is still looking for the target."""

from contextlib import suppress

import numpy as np

from keepsight.settings import Settings
from keepsight.tracker import Tracker
from keepsight.video import Video


def warm_up(video: Video, method: Settings) -> None:
    """Load the kernels for following and for searching, or compile them on the first run ever."""
    frame, (width, height) = video.picture(0).frame, video.size
    with suppress(ValueError):  # the real run will report it
        tracker = Tracker(frame, (0, 0, width / 8, height / 8), method)
        tracker.update(frame)
        for _ in range(3):
            tracker.update(np.zeros((height, width), np.uint8))

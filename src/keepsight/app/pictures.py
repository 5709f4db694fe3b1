"""Frames as JPEGs, quick to step through in either direction."""

import io
import threading

from keepsight.video import Picture, Video

KEPT_BYTES = 200 * 2**20  # of decoded pictures
MOST_KEPT = 128
NEARBY = 16  # frames ahead that are reached by decoding on, and kept on the way
BEFORE_JUMP = 3  # kept too, so that the first steps back need no second seek
QUALITY = 90


class Pictures:
    """Keeps the frames decoded last. A backward read has its own decoder and blocks no jump."""

    def __init__(self, video: Video) -> None:
        self._video = video
        self._room = min(max(KEPT_BYTES // video.picture(0).nbytes, 4), MOST_KEPT)
        self._kept: dict[int, Picture] = {}
        self._latest = 0
        self._keeping, self._forward, self._backward = (threading.Lock() for _ in range(3))

    def jpeg(self, index: int, width: int | None = None) -> bytes:
        """The upright frame, at most `width` pixels wide."""
        columns, rows = self._video.size
        width = min(max(width or columns, 1), columns)
        image = self._picture(index).image((width, max(round(rows * width / columns), 1)))
        file = io.BytesIO()
        image.save(file, "JPEG", quality=QUALITY)
        return file.getvalue()

    def _picture(self, index: int) -> Picture:
        if index == 0:  # ready before the video's frames have been counted
            return self._video.picture(0)
        if not 0 < index < len(self._video):
            raise ValueError(f"the video has frames 0 to {len(self._video) - 1}, not {index}")
        if picture := self._kept.get(index):
            return picture
        if index + 1 in self._kept and not self._is_next(index):
            with self._backward:
                return self._kept.get(index) or self._read_back_to(index)
        with self._forward:
            return self._kept.get(index) or self._read_on_to(index)

    def _is_next(self, index: int) -> bool:
        return 0 < index - self._latest <= NEARBY

    def _read_on_to(self, index: int) -> Picture:
        first = self._latest + 1 if self._is_next(index) else max(index - BEFORE_JUMP, 0)
        for number in range(first, index + 1):
            picture = self._video.picture(number)
            self._keep(picture)
            self._latest = number
        return picture

    def _read_back_to(self, index: int) -> Picture:
        for picture in self._video.pictures(max(index + 1 - self._room * 3 // 4, 0), index + 1):
            self._keep(picture)
        return picture

    def _keep(self, picture: Picture) -> None:
        with self._keeping:
            self._kept[picture.index] = picture
            if len(self._kept) > self._room:
                del self._kept[max(self._kept, key=lambda index: abs(index - picture.index))]

"""What every kind of video offers: numbered pictures and their times."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from keepsight.video.picture import Display, Picture, Pixels

DEFAULT_FPS = 30.0
BACKWARD_BYTES = 160 * 2**20  # of decoded pictures, held while they are handed out in reverse
FIRST_CHUNK = 8  # small, so that the first results of a backward run come quickly

log = logging.getLogger("keepsight")


class Video(ABC):
    """Pictures numbered from 0. It may be read from several threads at once.

    Attributes:
        size: Width and height of the upright picture, in stored pixels.
        pixel_aspect: The width of an upright pixel over its height.
        start_time: When frame 0 is shown, in seconds on the clock of the file's sound.
        has_clock: False for images, which carry no times.
    """

    pixel_aspect = Fraction(1)
    start_time = 0.0
    has_sound = False
    has_clock = True

    def __init__(self, path: Path, fps: float | None, first: Pixels) -> None:
        self.path = path
        self.filmed_fps = fps
        try:
            self._first = Picture(0, first, Display.of(first))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        self.size = self._first.display.size
        self._damaged: set[int] = set()
        self._cursor_lock = threading.Lock()
        self._cursor: Generator[Picture, None, None] | None = None
        self._latest = self._first

    @property
    @abstractmethod
    def play_times(self) -> NDArray[np.float64]:
        """Seconds from 0 at which a player shows each frame."""

    @abstractmethod
    def _decode(self, start: int, stop: int) -> Generator[tuple[int, Pixels], None, None]:
        """Each frame of this range that can be read, with its number, in order."""

    @abstractmethod
    def _entry_point(self, index: int) -> int:
        """The frame from which decoding has to start in order to reach this one."""

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """Seconds from 0 at which each frame was filmed."""
        if self.filmed_fps is None:
            return self.play_times
        return np.arange(len(self)) / self.filmed_fps

    @property
    def play_rate(self) -> float:
        """The mean number of frames that a player shows in a second."""
        return (len(self) - 1) / float(self.play_times[-1]) if len(self) > 1 else DEFAULT_FPS

    @property
    def fps(self) -> float:
        """The mean number of frames that were filmed in a second."""
        return self.filmed_fps or self.play_rate

    def __len__(self) -> int:
        return len(self.play_times)

    def pictures(self, start: int = 0, stop: int | None = None) -> Generator[Picture, None, None]:
        """Frames `start` to `stop` - 1. One that cannot be read repeats the one before it."""
        stop = len(self) if stop is None else min(stop, len(self))
        if start >= stop:
            return
        self._check_index(start)
        expected, previous = start, None
        for index, pixels in self._decode(start, stop):
            yield from self._stand_ins(range(expected, index), previous)
            yield Picture(index, pixels, self._first.display)
            expected, previous = index + 1, pixels
        yield from self._stand_ins(range(expected, stop), previous)

    def pictures_backward(
        self, start: int = 0, stop: int | None = None
    ) -> Generator[Picture, None, None]:
        """Frames `stop` - 1 down to `start`, decoded in chunks of bounded memory."""
        stop = len(self) if stop is None else min(stop, len(self))
        most = max(BACKWARD_BYTES // self._first.nbytes, 2)
        length = min(FIRST_CHUNK, most)
        while stop > start:
            first = max(start, stop - length)
            # A chunk that begins on a keyframe wastes no decoding.
            if first > start and (entry := self._entry_point((first + stop) // 2)) > first:
                first = entry
            chunk = list(self.pictures(first, stop))
            while chunk:
                yield chunk.pop()
            stop, length = first, min(4 * length, most)

    def picture(self, index: int) -> Picture:
        """Exactly that frame. Stepping forward carries on decoding without a seek."""
        if index == 0:
            return self._first
        self._check_index(index)
        with self._cursor_lock:
            cursor, self._cursor = self._cursor, None  # not to be used again if it fails
            if cursor is None or not self._entry_point(index) - 1 <= self._latest.index <= index:
                cursor = self.pictures(index)
                self._latest = next(cursor)
            while self._latest.index != index:
                self._latest = next(cursor)
            self._cursor = cursor
            return self._latest

    def close(self) -> None:
        with self._cursor_lock:
            self._cursor, self._latest = None, self._first

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _check_index(self, index: int) -> None:
        if not 0 <= index < len(self):
            raise ValueError(f"{self.path} has frames 0 to {len(self) - 1}, not {index}")

    def _stand_ins(self, missing: range, previous: Pixels | None) -> Iterator[Picture]:
        for index in missing:
            self._report_damage(index, "cannot be read, so the frame before it stands in")
            if previous is None:
                previous = self._readable_before(index)
            yield Picture(index, previous, self._first.display)

    def _readable_before(self, index: int) -> Pixels:
        for earlier in range(index - 1, 0, -1):
            for _, pixels in self._decode(earlier, earlier + 1):
                return pixels
        return self._first.pixels

    def _report_damage(self, index: int, what: str) -> None:
        """Warn once for each run of damaged frames."""
        if self._damaged.isdisjoint((index - 1, index, index + 1)):
            log.warning("%s: frame %d (%.2f s) %s", self.path, index, self.times[index], what)
        self._damaged.add(index)

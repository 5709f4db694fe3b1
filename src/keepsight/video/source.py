"""What every kind of video offers: numbered pictures and their times."""

import logging
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from keepsight.core.frame import Levels
from keepsight.video.levels import levels_of, sampled_frames
from keepsight.video.picture import Display, Picture, Pixels, readings_in

DEFAULT_FPS = 30.0
BACKWARD_BYTES = 128 * 2**20  # of decoded pictures, held while they are handed out in reverse
FIRST_CHUNK = 8  # small, so that the first results of a backward run come quickly

log = logging.getLogger("keepsight")


class Reader(Protocol):
    """Reads one range of frames at a time."""

    def read(self, start: int, stop: int) -> Iterator[tuple[int, Pixels]]:
        """Each frame of this range that can be read, with its number, in order."""

    def close(self) -> None: ...


class Video(ABC):
    """Pictures numbered from 0. It may be read from several threads at once.

    Attributes:
        size: Width and height of the upright picture, in stored pixels.
        pixel_aspect: The width of an upright pixel over its height.
        start_time: When frame 0 is shown, in seconds on the clock of the file's sound.
        has_clock: False for images that carry no times.
        by_pages: Whether each page of a stack is a frame, as keepsight 0.1 had it.
    """

    pixel_aspect = Fraction(1)
    start_time = 0.0
    has_sound = False
    has_clock = True
    by_pages = False

    def __init__(self, path: Path, fps: float | None, first: Pixels) -> None:
        self.path = path
        self.filmed_fps = fps
        try:
            self._first = Picture(0, first, Display.of(first, cache(self._measure_levels)))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        self.size = self._first.display.size
        self._damaged: set[int] = set()
        self._cursor_lock = threading.Lock()
        self._cursor: tuple[Reader, Iterator[Picture]] | None = None
        self._latest = self._first

    @property
    @abstractmethod
    def play_times(self) -> NDArray[np.float64]:
        """Seconds from 0 at which a player shows each frame."""

    @abstractmethod
    def _open_reader(self) -> Reader:
        """A reader that shares no state with any other."""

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
        with closing(self._open_reader()) as reader:
            yield from self._read(reader, start, stop)

    def pictures_backward(
        self, start: int = 0, stop: int | None = None, chunk_bytes: int = BACKWARD_BYTES
    ) -> Generator[Picture, None, None]:
        """Frames `stop` - 1 down to `start`, decoded in chunks. Larger ones waste less decoding."""
        stop = len(self) if stop is None else min(stop, len(self))
        most = max(chunk_bytes // self._first.nbytes, 2)
        length = min(FIRST_CHUNK, most)
        with closing(self._open_reader()) as reader:
            while stop > start:
                # A chunk that begins on a keyframe wastes no decoding.
                first = max(start, stop - length)
                if first > start and self._entry_point(stop - 1) > first:
                    first = next(n for n in range(first, stop) if self._entry_point(n) == n)
                chunk = list(self._read(reader, first, stop))
                while chunk:
                    yield chunk.pop()
                stop, length = first, min(4 * length, most)

    def picture(self, index: int) -> Picture:
        """Exactly that frame. Stepping forward carries on decoding without a seek."""
        if index == 0:
            return self._first
        self._check_index(index)
        with self._cursor_lock:
            reader, pictures = self._cursor or (self._open_reader(), None)
            self._cursor = None  # not to be used again if it fails
            if not (pictures and self._entry_point(index) - 1 <= self._latest.index <= index):
                pictures = self._read(reader, index, None)
                self._latest = next(pictures)
            while self._latest.index != index:
                self._latest = next(pictures)
            self._cursor = reader, pictures
            return self._latest

    def close(self) -> None:
        with self._cursor_lock:
            if self._cursor:
                self._cursor[0].close()
            self._cursor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _measure_levels(self) -> Levels | None:
        with closing(self._open_reader()) as reader:
            sample = (each for n in sampled_frames(len(self)) for _, each in reader.read(n, n + 1))
            return levels_of(each for each in map(readings_in, sample) if each is not None)

    def _check_index(self, index: int) -> None:
        if not 0 <= index < len(self):
            raise ValueError(f"{self.path} has frames 0 to {len(self) - 1}, not {index}")

    def _read(self, reader: Reader, start: int, stop: int | None) -> Iterator[Picture]:
        stop = len(self) if stop is None else min(stop, len(self))
        if start >= stop:
            return
        self._check_index(start)
        expected, previous = start, None
        for index, pixels in reader.read(start, stop):
            yield from self._stand_ins(range(expected, index), previous)
            yield Picture(index, pixels, self._first.display)
            expected, previous = index + 1, pixels
        yield from self._stand_ins(range(expected, stop), previous)

    def _stand_ins(self, missing: range, previous: Pixels | None) -> Iterator[Picture]:
        for index in missing:
            self._report_damage(index, "cannot be read, so the frame before it stands in")
            if previous is None:
                previous = self._readable_before(index)
            yield Picture(index, previous, self._first.display, stands_in=True)

    def _readable_before(self, index: int) -> Pixels:
        with closing(self._open_reader()) as reader:
            for back in (2**power for power in range(index.bit_length() + 1)):
                if last := deque(reader.read(max(index - back, 0), index), maxlen=1):
                    return last[0][1]
        return self._first.pixels

    def _report_damage(self, index: int, what: str) -> None:
        """Warn once for each run of damaged frames."""
        if self._damaged.isdisjoint((index - 1, index, index + 1)):
            log.warning("%s: frame %d (%.2f s) %s", self.path, index, self.times[index], what)
        self._damaged.add(index)


class Stills(Video):
    """Images, each of which is read alone. They play at the rate at which they were taken.

    Args:
        places: Each image's time, in frame intervals.
        times: Seconds, where the images state them. Otherwise `fps` or 30 a second applies.
    """

    def __init__(
        self,
        path: Path,
        fps: float | None,
        places: NDArray[np.int64],
        times: NDArray[np.float64] | None = None,
    ) -> None:
        self.path, self.has_clock = path, times is not None
        self._rate = fps or DEFAULT_FPS
        self.times = places / self._rate if times is None else times
        with closing(self._open_reader()) as reader:
            first = next(reader.read(0, len(places)), None)
        if first is None:
            raise self._refusal()
        super().__init__(path, fps, first[1])

    @property
    def play_times(self) -> NDArray[np.float64]:
        return self.times

    @property
    def play_rate(self) -> float:
        return super().play_rate if self.has_clock else self._rate

    @abstractmethod
    def _refusal(self) -> ValueError:
        """Why not one image can be read."""

    def _entry_point(self, index: int) -> int:
        return index

"""A video file, read with FFmpeg."""

import logging
import math
import threading
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from av import VideoStream
from av.container import InputContainer
from numpy.typing import NDArray

from keepsight.video.container import decode_packets, open_stream, read_packets
from keepsight.video.decoder import Decoder, default_threads
from keepsight.video.index import Index, build_index
from keepsight.video.source import Reader, Video

RATE_TAG = "com.android.capture.fps"
OTHER_SPEED = 1.5  # times the rate of playing, or that much under it
FASTEST_ORDINARY = 48  # frames a second


class VideoFile(Video):
    """Opening decodes one frame. The index is built when a frame count or time is first needed."""

    def __init__(self, path: Path, fps: float | None, threads: int) -> None:
        with open_stream(path) as (container, stream):
            first = next(decode_packets(stream, read_packets(container, stream)), None)
            if first is None:
                raise ValueError(f"{path}: not one frame of it can be decoded")
            self._tagged_fps = None if fps else _tagged_rate(container, stream)
            super().__init__(path, fps or self._tagged_fps, first)
            ratio = stream.sample_aspect_ratio
            aspect = Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(1)
            self.pixel_aspect = 1 / aspect if self._first.display.orientation.swap else aspect
            self.start_time = float((first.pts or 0) * (stream.time_base or 0))
            self.has_sound = bool(container.streams.audio)
        if self._tagged_fps:
            message = "%s: filmed at %g frames a second, as its tag says; --fps sets another rate"
            logging.getLogger("keepsight").info(message, path, self._tagged_fps)
        self._threads = threads or default_threads()
        self._index_lock = threading.Lock()
        self._built: Index | None = None

    @property
    def _index(self) -> Index:
        with self._index_lock:
            if self._built is None:
                self._built = build_index(self.path)
            return self._built

    @property
    def play_times(self) -> NDArray[np.float64]:
        return self._index.times

    @cached_property
    def times(self) -> NDArray[np.float64]:
        if not self._tagged_fps or len(self) == 1:
            return super().times
        steps = np.diff(self.play_times)  # a frame that the phone dropped leaves a longer one
        intervals = (steps / np.median(steps)).round().clip(1)
        return np.asarray(np.cumsum([0, *intervals]) / self._tagged_fps)

    def _entry_point(self, index: int) -> int:
        count = self._index.keyframes_up_to(index)
        return int(self._index.key_frames[count - 1]) if count else 0

    def _open_reader(self) -> Reader:
        damaged = partial(self._report_damage, what="is damaged")
        return Decoder(self.path, self._index, self._threads, damaged)


def _tagged_rate(container: InputContainer, stream: VideoStream) -> float | None:
    """The filmed rate of a phone's slow motion or time lapse.

    Ordinary clips have the tag too. There the timestamps are the truth, as a phone films more
    slowly than it meant to in poor light.
    """
    tags = {key.lower(): value for key, value in (container.metadata | stream.metadata).items()}
    with suppress(KeyError, ValueError):
        filmed, played = float(tags[RATE_TAG]), float(stream.average_rate or math.nan)
        slow_motion = max(played * OTHER_SPEED, FASTEST_ORDINARY) < filmed < math.inf
        if slow_motion or 0 < filmed < played / OTHER_SPEED:
            return filmed
    return None

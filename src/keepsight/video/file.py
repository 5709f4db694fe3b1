"""A video file, read with FFmpeg."""

import threading
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsight.video.container import decode_packets, open_stream, read_packets
from keepsight.video.decoder import Decoder, default_threads
from keepsight.video.index import Index, build_index
from keepsight.video.source import Reader, Video


class VideoFile(Video):
    """Opening decodes one frame. The index is built when a frame count or time is first needed."""

    def __init__(self, path: Path, fps: float | None, threads: int) -> None:
        with open_stream(path) as (container, stream):
            first = next(decode_packets(stream, read_packets(container, stream)), None)
            if first is None:
                raise ValueError(f"{path}: not one frame of it can be decoded")
            super().__init__(path, fps, first)
            ratio = stream.sample_aspect_ratio
            aspect = Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(1)
            self.pixel_aspect = 1 / aspect if self._first.display.orientation.swap else aspect
            self.start_time = float((first.pts or 0) * (stream.time_base or 0))
            self.has_sound = bool(container.streams.audio)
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

    def _entry_point(self, index: int) -> int:
        count = self._index.keyframes_up_to(index)
        return int(self._index.key_frames[count - 1]) if count else 0

    def _open_reader(self) -> Reader:
        damaged = partial(self._report_damage, what="is damaged")
        return Decoder(self.path, self._index, self._threads, damaged)

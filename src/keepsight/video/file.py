"""A video file, read with FFmpeg."""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from numpy.typing import NDArray

from keepsight.video.container import Packet, decode_packets, open_stream, read_packets
from keepsight.video.index import Index, Keyframe, build_index, fingerprint, stamped
from keepsight.video.picture import Pixels
from keepsight.video.source import Video

SEEK_BY_BYTE = Flags.ts_discont | Flags.no_timestamps


class VideoFile(Video):
    """Opening decodes one frame. The index is built when a frame count or time is first needed."""

    def __init__(self, path: Path, fps: float | None, threads: int) -> None:
        with open_stream(path) as (container, stream):
            first = next(decode_packets(stream, read_packets(container, stream)), None)
            if first is None:
                raise ValueError(f"{path}: not one frame of it can be decoded")
            super().__init__(path, fps, first)
            aspect = Fraction(stream.sample_aspect_ratio or 1)
            self.pixel_aspect = 1 / aspect if self._first.display.orientation.swap else aspect
            self.start_time = float((first.pts or 0) * (stream.time_base or 0))
            self.has_sound = bool(container.streams.audio)
        self._threads = threads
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

    def _keyframes_up_to(self, index: int) -> int:
        return int(np.searchsorted(self._index.key_frames, index, "right"))

    def _entry_point(self, index: int) -> int:
        count = self._keyframes_up_to(index)
        return int(self._index.key_frames[count - 1]) if count else 0

    def _decode(self, start: int, stop: int) -> Generator[tuple[int, Pixels], None, None]:
        # A threaded decoder drops the good frames it still holds when the file ends in damage.
        for threads in dict.fromkeys((self._threads, 1)):
            if start < stop:
                for index, decoded in self._decode_on(threads, start, stop):
                    yield index, decoded
                    start = index + 1

    def _decode_on(self, threads: int, start: int, stop: int) -> Iterator[tuple[int, Pixels]]:
        frame_of = self._index.frame_of
        with self._packets_for(start) as (stream, packets):
            stream.thread_type, stream.thread_count = "AUTO", threads
            if stream.codec_context.name == "h264":
                packets = self._hurried(stream, packets, start)
            for decoded in decode_packets(stream, packets):
                index = -1 if decoded.pts is None else int(frame_of[decoded.pts])
                if start <= index < stop:
                    if decoded.is_corrupt:
                        self._report_damage(index, "is damaged")
                    yield index, decoded
                    start = index + 1
                if index >= stop - 1:
                    return

    @contextmanager
    def _packets_for(self, start: int) -> Iterator[tuple[av.VideoStream, Iterator[Packet]]]:
        """Stamped packets, from a keyframe at or before frame `start`."""
        index = self._index
        total = len(index.frame_of)  # the file may have grown since
        if count := self._keyframes_up_to(start):
            wanted = index.keyframes[count - 1].packet
            with open_stream(self.path) as (container, stream):
                # A seek can overshoot, so try from ever earlier keyframes.
                for back in (2**power for power in range(count.bit_length())):
                    _seek(container, stream, index.keyframes[count - back])
                    packets = read_packets(container, stream)
                    for packet in packets:
                        at = index.landmarks.get(fingerprint(packet), -1)
                        if at == wanted:
                            yield stream, stamped(chain([packet], packets), range(at, total))
                            return
                        if at > wanted:
                            break
        with open_stream(self.path) as (container, stream):
            yield stream, stamped(read_packets(container, stream), range(total))

    def _hurried(
        self, stream: av.VideoStream, packets: Iterator[Packet], start: int
    ) -> Iterator[Packet]:
        """Have the decoder skip those frames before `start` on which no other frame depends."""
        frame_of = self._index.frame_of
        for packet in packets:
            unwanted = 0 <= frame_of[packet.pts] < start
            stream.codec_context.skip_frame = "NONREF" if unwanted else "DEFAULT"
            yield packet


def _seek(container: InputContainer, stream: av.VideoStream, keyframe: Keyframe) -> None:
    with suppress(av.FFmpegError):  # the caller checks where it has landed
        if Flags(container.format.flags) & SEEK_BY_BYTE:
            container.seek(keyframe.position, unsupported_byte_offset=True)
        else:
            container.seek(keyframe.timestamp, stream=stream)

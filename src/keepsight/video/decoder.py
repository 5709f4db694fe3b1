"""Decode any range of a file's frames, exactly."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

import av
from av.format import Flags

from keepsight.core.cores import usable_cores
from keepsight.video.container import (
    Packet,
    decode_packets,
    open_container,
    read_packets,
    video_stream,
)
from keepsight.video.index import Index, Keyframe, fingerprint, stamped
from keepsight.video.picture import Pixels

SEEK_BY_BYTE = Flags.ts_discont | Flags.no_timestamps
MAX_THREADS = 12  # each holds a frame


def default_threads() -> int:
    """More threads than cores, because frames wait for those that they refer to."""
    cores = usable_cores()
    return 1 if cores == 1 else min(2 * cores + 1, MAX_THREADS)


class Decoder:
    """One open file. It reuses its buffers from one range to the next, so memory stays level."""

    def __init__(
        self, path: Path, index: Index, threads: int, damaged: Callable[[int], None]
    ) -> None:
        self._path, self._index, self._threads, self._damaged = path, index, threads, damaged
        self._open()

    def read(self, start: int, stop: int) -> Generator[tuple[int, Pixels], None, None]:
        packets = self._packets_for(start)
        if self._index.palettes:
            packets = self._with_palettes(packets)
        if self._stream.codec_context.name == "h264":
            packets = self._hurried(packets, start)
        for decoded in decode_packets(self._stream, packets):
            number = -1 if decoded.pts is None else int(self._index.frame_of[decoded.pts])
            if start <= number < stop:
                if decoded.is_corrupt:
                    self._damaged(number)
                yield number, decoded
                start = number + 1
            if number >= stop - 1:
                return
        # A threaded decoder drops the good frames that it still holds if the file ends in damage.
        if self._threads != 1:
            with closing(Decoder(self._path, self._index, 1, self._damaged)) as careful:
                yield from careful.read(start, stop)

    def close(self) -> None:
        self._container.close()

    def _open(self) -> None:
        self._container = open_container(self._path)
        self._stream = video_stream(self._container, self._path)
        codec = self._stream.codec_context
        codec.thread_type, codec.thread_count = "AUTO", self._threads
        self._at_start = True

    def _packets_for(self, start: int) -> Iterator[Packet]:
        """Stamped packets, from a keyframe at or before frame `start`."""
        total = len(self._index.frame_of)  # the file may have grown since
        count = self._index.keyframes_up_to(start)
        if not self._at_start or count > 1:
            self._at_start = False
            # A seek can overshoot, so try from ever earlier keyframes.
            for back in (2**power for power in range(count.bit_length())):
                wanted = self._index.keyframes[count - 1].packet
                if packets := self._find(wanted, self._index.keyframes[count - back]):
                    return stamped(packets, range(wanted, total))
            self.close()
            self._open()
        self._at_start = False
        return stamped(read_packets(self._container, self._stream), range(total))

    def _find(self, wanted: int, origin: Keyframe) -> Iterator[Packet] | None:
        """The packets from number `wanted` on, unless a seek to `origin` lands beyond it."""
        try:
            if Flags(self._container.format.flags) & SEEK_BY_BYTE:
                self._container.seek(origin.position, unsupported_byte_offset=True)
            else:
                self._container.seek(origin.timestamp, stream=self._stream)
        except av.FFmpegError:
            return None
        packets = read_packets(self._container, self._stream)
        for packet in packets:
            at = self._index.landmarks.get(fingerprint(packet), -1)
            if at >= wanted:
                return chain([packet], packets) if at == wanted else None
        return None

    def _with_palettes(self, packets: Iterator[Packet]) -> Iterator[Packet]:
        """A container sends a palette only when it changes, so a seek passes over it."""
        counts, palettes = zip(*self._index.palettes.items(), strict=True)
        for packet in packets:
            if sent := bisect_right(counts, packet.pts or 0):
                packet.set_sidedata(palettes[sent - 1])
            yield packet

    def _hurried(self, packets: Iterator[Packet], start: int) -> Iterator[Packet]:
        """Have the decoder skip those frames before `start` on which no other frame depends."""
        for packet in packets:
            unwanted = 0 <= self._index.frame_of[packet.pts] < start
            self._stream.codec_context.skip_frame = "NONREF" if unwanted else "DEFAULT"
            yield packet

"""The pictures of a live source, numbered and timed across the breaks in its connection."""

import logging
import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from threading import Event
from time import perf_counter
from typing import NamedTuple

import av
from av.container import InputContainer

from keepsight.video.connection import Address, arriving_packets, is_clockless
from keepsight.video.container import decode_packets, video_stream
from keepsight.video.picture import Display, Picture
from keepsight.video.source import DEFAULT_FPS

RETRY_PAUSE = 0.5  # seconds

log = logging.getLogger("keepsight")


class Arrival(NamedTuple):
    """A picture, its seconds from the first one, and the `perf_counter` when it was decoded."""

    picture: Picture
    time: float
    decoded_at: float


class Receiver:
    """Decodes every frame of a source.

    Args:
        fps: Time frames by this rate, not by their timestamps.
        reconnect: For how many seconds to try a camera or a stream again after a break.

    Attributes:
        clockless: Whether frames are timed by their arrival.
    """

    def __init__(self, address: Address, fps: float | None = None, reconnect: float = 0) -> None:
        self.address = address
        self.clockless = False
        self._fps, self._reconnect = fps, reconnect
        self._latest: Arrival | None = None
        self._origin = math.inf  # the `perf_counter` at time 0, by the least delayed frame
        self._can_resume = False

    def arrivals(self, ended: Event) -> Generator[Arrival, None, None]:
        """Until the source ends for good, or `ended` is set. A failure raises ValueError."""
        name = self.address.name
        cause = yield from self._connect()
        if self._latest is None:
            raise ValueError(f"{name}: {cause or 'it ended before a frame could be decoded'}")
        while self._can_resume and self._reconnect and not ended.is_set():
            last, deadline = self._latest, perf_counter() + self._reconnect
            message = "%s: %s after frame %d; trying to reconnect for %g s"
            log.warning(message, name, cause or "it ended", last.picture.index, self._reconnect)
            while self._latest is last and not ended.wait(RETRY_PAUSE):
                with suppress(ValueError):  # a server that is starting up may have no video yet
                    later_cause = yield from self._connect()
                    cause = cause if self._latest is last else later_cause
                if self._latest is last and perf_counter() > deadline:
                    self._can_resume = False
                    break
        if cause:
            raise ValueError(f"{name}: {cause}")

    def _connect(self) -> Generator[Arrival, None, str | None]:
        """The frames of one connection. Returns what broke it, if it did not simply end."""
        try:
            with self.address.open() as container:
                if self._latest is None:
                    self._can_resume = self.address.can_resume(container)
                yield from self._decode(container)
        except MemoryError:
            raise
        except (av.ExitError, TimeoutError):
            return "timed out"
        except av.FFmpegError as error:
            return str(error.strerror)
        return None

    def _decode(self, container: InputContainer) -> Iterator[Arrival]:
        stream = video_stream(container, self.address.name)
        stream.codec_context.thread_type = "SLICE"  # each frame thread would hold one frame back
        self.clockless = not self._fps and is_clockless(container.format)
        earlier_clock = None
        for count, frame in enumerate(_frames(container, stream)):
            now, latest = perf_counter(), self._latest
            clock = count / self._fps if self._fps else now if self.clockless else frame.time
            if latest is None:
                picture, time = Picture(0, frame, Display.of(frame)), 0.0
            else:
                picture = Picture(latest.picture.index + 1, frame, latest.picture.display)
                time = latest.time + _step(earlier_clock, clock) if count else now - self._origin
                if not count:
                    log.info("%s: reconnected at frame %d", self.address.name, picture.index)
            earlier_clock, self._origin = clock, min(self._origin, now - time)
            self._latest = Arrival(picture, time, now)
            yield self._latest


def _frames(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    try:
        yield from decode_packets(stream, arriving_packets(container, stream))
    except av.FFmpegError:
        yield from decode_packets(stream, [])  # those that the decoder still holds
        raise


def _step(before: float | None, after: float | None) -> float:
    """A clock may be missing, and a sender that starts again sets it back."""
    step = 0 if before is None or after is None else after - before
    return step if step > 0 else 1 / DEFAULT_FPS

"""Pictures from a camera, a stream or a pipe, as they arrive."""

import logging
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import av
from av.container import InputContainer
from av.format import Flags

from keepsight.video.container import (
    decode_packets,
    open_container,
    open_input,
    read_packets,
    video_stream,
)
from keepsight.video.picture import Display, Picture
from keepsight.video.source import DEFAULT_FPS

TIMEOUT = 15.0  # seconds of silence after which a network stream counts as broken
POLL = 0.1  # seconds between looks at the stop event
REPORT_EVERY = 5.0  # seconds between warnings of dropped frames
QUICK_START = {"analyzeduration": "100000", "fpsprobesize": "0"}
CLOCKLESS_GRACE = 1 / 100  # seconds that a frame waits for the reader, where no rate is known

log = logging.getLogger("keepsight")


class Arrival(NamedTuple):
    """A picture, its seconds from the first one, and the `perf_counter` when it was decoded."""

    picture: Picture
    time: float
    decoded_at: float


class LiveSource:
    """Decodes on a thread of its own, and drops the frames for which its reader comes too late.

    Pictures keep their true numbers and times. A source that runs ahead of its own clock, such
    as a file poured into a pipe, is made to wait and loses nothing.

    Args:
        source: A camera's number or device, a URL, a named pipe or file, or "-" for standard input.
        fps: Time frames by this rate, not by their timestamps.
        drop: False to keep every frame, however late. A plain file never loses any.
    """

    def __init__(self, source: str, fps: float | None = None, *, drop: bool = True) -> None:
        self.name = _name_of(source)
        self.dropped = 0
        self._source, self._fps = source, fps
        self._drop = drop and not Path(source).is_file()
        self._changed = threading.Condition()
        self._waiting: Arrival | None = None
        self._ended = False
        self._error: Exception | None = None

    def arrivals(self, stop: threading.Event) -> Iterator[Arrival]:
        """The newest picture each time, until the source ends or `stop` is set."""
        # A daemon, because nothing can interrupt a read from a silent pipe.
        threading.Thread(target=self._receive, daemon=True).start()
        reported, next_report = 0, 0.0
        try:
            while arrival := self._next(stop):
                if self.dropped > reported and arrival.decoded_at > next_report:
                    reported, next_report = self.dropped, arrival.decoded_at + REPORT_EVERY
                    log.warning("tracking is behind %s: %d frames dropped", self.name, reported)
                yield arrival
        finally:
            self._end()
        if self._error:
            raise self._error

    def _next(self, stop: threading.Event) -> Arrival | None:
        with self._changed:
            while not (self._waiting or self._ended or stop.is_set()):
                self._changed.wait(POLL)
            arrival, self._waiting = self._waiting, None
            self._changed.notify()
        return None if stop.is_set() else arrival

    def _end(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _receive(self) -> None:
        try:
            with _open(self._source) as container:
                clockless = not self._fps and _is_clockless(container.format)
                arrivals = _decode(container, self.name, self._fps, clockless)
                self._hand_over(arrivals, CLOCKLESS_GRACE if clockless else 0)
        except av.FFmpegError as error:
            cause = "timed out" if isinstance(error, av.ExitError) else error.strerror
            self._error = ValueError(f"{self.name}: {cause}")
        except Exception as error:
            self._error = error
        finally:
            self._end()

    def _hand_over(self, arrivals: Iterable[Arrival], least_grace: float) -> None:
        began, latest_time, handed_at = None, 0.0, 0.0
        for arrival in arrivals:
            began = began or arrival.decoded_at
            # Half a frame's grace lets a burst through, and still catches up with a backlog.
            grace = max((arrival.time - latest_time) / 2, least_grace)
            due = max(began + arrival.time, handed_at + grace)
            with self._changed:
                patience = due - perf_counter() if self._drop else None
                self._changed.wait_for(lambda: self._ended or not self._waiting, patience)
                if self._ended:
                    return
                # The first frame is where the first boxes were drawn.
                if self._waiting and self._waiting.picture.index == 0:
                    self._changed.wait_for(lambda: self._ended or not self._waiting)
                self.dropped += self._waiting is not None
                self._waiting = arrival
                self._changed.notify()
            latest_time, handed_at = arrival.time, perf_counter()
        if began is None:
            raise ValueError(f"{self.name}: it ended before a frame could be decoded")


def _open(source: str) -> InputContainer:
    if source == "-":
        return open_input("pipe:0", QUICK_START)
    if "://" in source:
        return open_input(source, QUICK_START, timeout=TIMEOUT)
    if Path(source).is_file():
        return open_container(Path(source))
    if source.isdecimal() or source.startswith(("/dev/video", "video=")):
        device, driver, options = _camera(source, sys.platform)
        return av.open(device, format=driver, options=options)
    return open_input(f"file:{source}", QUICK_START)


def _camera(source: str, platform: str) -> tuple[str, str, dict[str, str]]:
    """FFmpeg's device name, driver and options for a camera."""
    if platform == "darwin":
        return f"{source}:none", "avfoundation", {"framerate": "30"}
    if platform != "win32":
        return f"/dev/video{source}" if source.isdecimal() else source, "v4l2", {}
    if source.isdecimal():
        raise ValueError('on Windows a camera goes by its name, such as "video=Integrated Camera"')
    return source, "dshow", {}


def _is_clockless(kind: av.ContainerFormat) -> bool:
    """Whether FFmpeg makes the timestamps up."""
    by_name = kind.name in ("mpjpeg", "image2pipe") or kind.name.endswith("_pipe")
    return by_name or Flags.no_timestamps in Flags(kind.flags)


def _decode(
    container: InputContainer, name: str, fps: float | None, clockless: bool
) -> Iterator[Arrival]:
    stream = video_stream(container, name)
    stream.codec_context.thread_type = "SLICE"  # each frame thread would hold one frame back
    display, time, latest = None, 0.0, None
    for index, decoded in enumerate(decode_packets(stream, read_packets(container, stream))):
        now = perf_counter()
        clock = index / fps if fps else now if clockless else decoded.time
        if index:  # a sender that starts again sets its clock back
            step = clock - latest if clock is not None and latest is not None else 0
            time += step if step > 0 else 1 / DEFAULT_FPS
        display, latest = display or Display.of(decoded), clock
        yield Arrival(Picture(index, decoded, display), time, now)


def _name_of(source: str) -> str:
    """What messages call a source. A URL's password and query stay out of them."""
    if "://" in source:
        return re.sub(r"(?<=://)[^/]*@|\?.*", "", source)
    if source.isdecimal():
        return f"camera {source}"
    return "standard input" if source == "-" else source

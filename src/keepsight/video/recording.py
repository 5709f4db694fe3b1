"""Keeping the frames of a live source in a file, where they have the same numbers and times."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from queue import Queue

from av import VideoFrame

from keepsight.core.atomic import atomic_write
from keepsight.video.canvas import Canvas
from keepsight.video.encode import write_mp4
from keepsight.video.receiver import Arrival
from keepsight.video.source import DEFAULT_FPS

BACKLOG = 32  # frames that may wait for the encoder, before it holds up the source

Timed = tuple[VideoFrame, float]


@contextmanager
def recording(path: Path) -> Iterator[Callable[[Arrival], None]]:
    """Yield a function that records a frame. The file is finished even if the block fails."""
    waiting: Queue[Timed | None] = Queue(BACKLOG)

    def record(arrival: Arrival) -> None:
        width, height = arrival.picture.display.size
        canvas = Canvas.of(arrival.picture, (width + width % 2, height + height % 2))
        waiting.put((canvas.to_frame(), arrival.time))

    with ThreadPoolExecutor(1) as encoder:
        written = encoder.submit(_write, path, iter(waiting.get, None))
        try:
            yield record
        finally:
            waiting.put(None)
    written.result()


def _write(path: Path, frames: Iterator[Timed]) -> None:
    log = logging.getLogger("keepsight")
    try:
        if first := next(frames, None):
            with atomic_write(path) as draft:
                write_mp4(draft, _with_ends(first, frames), DEFAULT_FPS)
            log.info("Wrote %s", path)
    except Exception as error:
        log.warning("recording to %s has failed, and tracking goes on: %s", path, error)
        deque(frames, maxlen=0)
        raise


def _with_ends(first: Timed, rest: Iterator[Timed]) -> Iterator[tuple[VideoFrame, float, float]]:
    (frame, start), length = first, 1 / DEFAULT_FPS
    for following, stop in rest:
        yield frame, start, stop
        frame, start, length = following, stop, stop - start
    yield frame, start, start + length

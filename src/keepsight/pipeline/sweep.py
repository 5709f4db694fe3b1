"""Run many passes on each decoding of a video."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from threading import Event

from keepsight.pipeline.job import BACKWARD, FORWARD, Pass, SpanJob
from keepsight.pipeline.pool import WorkerPool
from keepsight.pipeline.runner import TimedFrame
from keepsight.video import Video
from keepsight.video.source import BACKWARD_BYTES

BATCH_FRAMES = 8
BATCH_BYTES = 13 * 2**20  # four frames of 1080p
ROOM_PER_TRACKER = 2 * 2**20  # less for held frames: many trackers need memory, and hide decoding
SEEK_GAP = 100  # frames that nobody needs, past which a seek is quicker than decoding on


def advance(
    video: Video,
    jobs: Iterable[SpanJob],
    stop: Event | None = None,
    *,
    directions: Sequence[int] = (FORWARD, BACKWARD),
    workers: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> None:
    """Track until the jobs are done or `stop` is set. Another call carries on from there.

    The results do not depend on which jobs share a call, on stops, or on `workers`. Two threads
    may advance the same jobs at once, if each takes one direction.

    Args:
        workers: How many trackers run at once; by default one for each core.
        progress: Called now and then with the number of tracker steps that the jobs have had.
    """
    stop, jobs, turns = stop or Event(), list(jobs), cycle(directions)
    while not stop.is_set():  # finished passes may call for new ones, the other way
        passes = [each for job in jobs for each in job.passes]
        if not any(each.remaining and each.frames.step in directions for each in passes):
            return
        direction = next(turns)
        going = [each for each in passes if each.remaining and each.frames.step == direction]
        before, due = sum(each.taken for each in passes), _steps_left(going)
        with closing(WorkerPool(going, workers, stop)) as pool:
            for _ in _sweep(video, going, pool, stop):
                if pool.steps:  # by then most kernels are compiled, and workers load them
                    pool.start_processes(due - pool.steps, direction)
                if progress:
                    progress(before + pool.steps)


def _steps_left(passes: Iterable[Pass]) -> int:
    return sum(len(each.remaining) for each in passes)


def _sweep(video: Video, passes: list[Pass], pool: WorkerPool, stop: Event) -> Iterator[None]:
    """Decode once for passes that go the same way, and yield after each batch."""
    waiting = deque(sorted(passes, key=lambda each: each.remaining.start * each.frames.step))
    end = abs(max((each.frames[-1] * each.frames.step for each in passes), default=0))
    while waiting and not stop.is_set():
        start, direction = waiting[0].remaining.start, waiting[0].frames.step
        at_once = _steps_left(waiting) // (abs(end - start) + 1)
        with closing(_batches(video, start, end, direction, at_once)) as batches:
            for batch in batches:
                reach = batch[-1].number
                while waiting and (waiting[0].remaining.start - reach) * direction <= 0:
                    pool.add(waiting.popleft())
                pool.feed(batch)
                yield
                soon = waiting and abs(waiting[0].remaining.start - reach) < SEEK_GAP
                if stop.is_set() or not (pool.busy or soon):
                    break
        pool.wait()
        yield


def _batches(
    video: Video, first: int, last: int, direction: int, trackers: int
) -> Generator[list[TimedFrame], None, None]:
    # Trackers go by the file's own clock, so that a change of `fps` changes no box.
    times = video.play_times
    length = min(max(BATCH_BYTES // video.picture(0).nbytes, 1), BATCH_FRAMES)
    if direction == FORWARD:
        pictures = video.pictures(first, last + 1)
    else:
        room = max(BACKWARD_BYTES - trackers * ROOM_PER_TRACKER, BACKWARD_BYTES // 2)
        pictures = video.pictures_backward(last, first + 1, room)
    with closing(pictures):
        frames = (
            TimedFrame(p.index, float(times[p.index]), p.frame, p.stands_in) for p in pictures
        )
        while batch := list(islice(frames, length)):
            yield batch

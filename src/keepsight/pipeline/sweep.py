"""Run many passes on each decoding of a video."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from threading import Event

from keepsight.pipeline.job import BACKWARD, FORWARD, Pass, SpanJob, TimedFrame
from keepsight.video import Video

BATCH_FRAMES = 8
BATCH_BYTES = 32 * 2**20
SEEK_GAP = 100  # frames that nobody needs, past which a seek is quicker than decoding on


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
    stop = stop or Event()
    passes = [each for job in jobs for each in job.passes]
    steps = sum(each.taken for each in passes)
    with ThreadPoolExecutor(workers or usable_cores()) as pool:
        for direction in directions:
            going = [each for each in passes if each.remaining and each.frames.step == direction]
            for taken in _sweep(video, going, pool, stop):
                steps += taken
                if progress:
                    progress(steps)


def _sweep(
    video: Video, passes: list[Pass], pool: ThreadPoolExecutor, stop: Event
) -> Iterator[int]:
    """Decode once for passes that go the same way, and yield the steps taken on each batch."""
    waiting = deque(sorted(passes, key=lambda each: each.remaining.start * each.frames.step))

    def take(each: Pass, batch: list[TimedFrame]) -> int:
        before = each.taken
        if not stop.is_set():
            each.take(batch)
        return each.taken - before

    while waiting and not stop.is_set():
        active: list[Pass] = []
        start, direction = waiting[0].remaining.start, waiting[0].frames.step
        with closing(_batches(video, start, direction)) as batches:
            batch = next(batches)
            while batch and not stop.is_set():
                reach = batch[-1].number
                while waiting and (waiting[0].remaining.start - reach) * direction <= 0:
                    active.append(waiting.popleft())
                results = [pool.submit(take, each, batch) for each in active]
                batch = next(batches, [])  # while the trackers work
                yield sum(result.result() for result in results)
                active = [each for each in active if each.remaining]
                soon = waiting and abs(waiting[0].remaining.start - reach) < SEEK_GAP
                if not (active or soon):
                    break


def _batches(video: Video, start: int, direction: int) -> Generator[list[TimedFrame], None, None]:
    # Trackers go by the file's own clock, so that a change of `fps` changes no box.
    times = video.play_times
    length = min(max(BATCH_BYTES // video.picture(0).nbytes, 1), BATCH_FRAMES)
    forward = direction == FORWARD
    with closing(
        video.pictures(start) if forward else video.pictures_backward(0, start + 1)
    ) as pictures:
        frames = (TimedFrame(p.index, float(times[p.index]), p.frame) for p in pictures)
        while batch := list(islice(frames, length)):
            yield batch

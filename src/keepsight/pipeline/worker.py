"""Some passes, and the thread or the process in which their trackers run.

A tracker spends part of each frame in Python, so threads alone cannot fill the cores.
"""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Event
from typing import Any, TypeVar

import numpy as np

from keepsight.core.processes import local_processes
from keepsight.pipeline.job import Pass
from keepsight.pipeline.runner import Runner, TimedFrame, warm_up
from keepsight.pipeline.shared_frames import SharedBatch
from keepsight.settings import Settings

ENVIRONMENT = {
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # loky would replace a process that holds many trackers
    "PYTHONSAFEPATH": "1",  # a script in the working folder must not stand in for a module
}
HEADROOM_PER_TRACKER, MOST_HEADROOM = 2**21, 2**27  # bytes, which are asked for and not touched

Answer = TypeVar("Answer")


class Worker:
    """Its passes take turns on its thread, and in its process once that is ready."""

    def __init__(self, stop: Event) -> None:
        self.passes: list[Pass] = []
        self.thread = ThreadPoolExecutor(1)
        self.process: Any = None
        self._stop = stop
        self._warming_up: Future[None] | None = None
        self._cleanup = ExitStack()

    @property
    def process_ready(self) -> bool:
        """Whether the process has loaded its kernels. One that fails to start is never ready."""
        started = self._warming_up
        return bool(started and started.done() and not started.exception())

    def start_process(self) -> None:
        self.process = self._cleanup.enter_context(local_processes(1, **ENVIRONMENT))
        self._warming_up = self.process.submit(_load_kernels, self.passes[0].method)

    def take_here(self, passes: list[Pass], batch: Sequence[TimedFrame]) -> int:
        """Run these passes on the batch, and count their steps."""
        steps = 0
        for each in passes:
            if each.remaining and not self._stop.is_set():
                _check_headroom(len(passes))
                steps += each.record(self._recall(each).take(batch))
        return steps

    def take_in_process(self, passes: list[Pass], batch: SharedBatch) -> int:
        for each in passes:  # one by one, as each is copied twice on its way
            runner, each.runner = each.runner, None
            if runner:
                self._call(_admit, id(each), runner)
        records = self._call(_take, [id(each) for each in passes], batch)
        return sum(each.record(record) for each, record in zip(passes, records, strict=True))

    def release(self) -> Pass:
        """Give up a pass, with its runner. The worker must be idle."""
        self._recall(self.passes[-1])
        return self.passes.pop()

    def close(self) -> None:
        """Recall the runners, so that their passes can be taken up again, and end the process."""
        with self._cleanup:
            with suppress(ChildProcessError, MemoryError):  # those passes will start again
                for each in self.passes:
                    if each.remaining:
                        self._recall(each)
            if self.process:
                self.process.shutdown(kill_workers=not self.process_ready)

    def _recall(self, each: Pass) -> Runner:
        each.runner = each.runner or self._call(_give_back, id(each))
        return each.runner

    def _call(self, function: Callable[..., Answer], *arguments: object) -> Answer:
        try:
            answer: Future[Answer] = self.process.submit(function, *arguments)
            return answer.result()
        except BrokenExecutor as error:
            raise ChildProcessError("a tracking process was ended: is memory short?") from error


def _check_headroom(trackers: int) -> None:
    """Under a memory limit, raise MemoryError here, before native code reaches it and crashes."""
    np.empty(min(trackers * HEADROOM_PER_TRACKER, MOST_HEADROOM), np.uint8)


# What follows runs in the process, which keeps the runners between batches.
_runners: dict[int, Runner] = {}


def _load_kernels(method: Settings) -> None:
    logging.disable()  # nobody waits for this process, so a compilation here is no news
    warm_up(method)
    logging.disable(logging.NOTSET)


def _admit(key: int, runner: Runner) -> None:
    _check_headroom(len(_runners))
    _runners[key] = runner


def _take(keys: list[int], batch: SharedBatch) -> list[Any]:
    for finished in _runners.keys() - keys:
        del _runners[finished]
    frames = [frame.view(batch.memory) for frame in batch.frames]
    _check_headroom(len(keys))
    return [_runners[key].take(frames) for key in keys]


def _give_back(key: int) -> Runner:
    if key not in _runners:
        raise ChildProcessError("a tracker did not reach its process")
    return _runners.pop(key)

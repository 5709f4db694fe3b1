"""Spread passes over the cores: on threads at once, and on processes when the job is large."""

import logging
import multiprocessing
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from threading import Event

from keepsight.core.cores import usable_cores
from keepsight.pipeline.job import BACKWARD, FORWARD, Pass
from keepsight.pipeline.runner import TimedFrame
from keepsight.pipeline.shared_frames import SLOTS, SharedBatch, SharedFrames
from keepsight.pipeline.worker import Worker

MAX_WORKERS = 16  # by default; one decoder does not feed more
IDLE_ROUNDS = 4  # batches in a row, before a worker is given more
# With fewer, decoding is most of the work. Going backward takes several times the decoding.
PASSES_PER_PROCESS = {FORWARD: 2, BACKWARD: 16}
STEPS_PER_PROCESS = 4000  # with fewer, starting a process costs more than it saves

log = logging.getLogger("keepsight")


class WorkerPool:
    """Runs the passes that are added to it on one batch of frames after another.

    Of `passes`, those whose trackers an earlier error lost start again. Until then they keep
    their rows.

    Attributes:
        steps: The tracker steps gained so far, less those of passes that start again.
    """

    def __init__(self, passes: Sequence[Pass], workers: int | None, stop: Event) -> None:
        self.steps = 0
        for each in passes:
            taken = each.taken
            each.restart_if_broken()
            self.steps += each.taken - taken
        self._workers = [Worker(stop) for _ in range(workers or min(usable_cores(), MAX_WORKERS))]
        self._batches: deque[dict[Worker, Future[int]]] = deque()
        self._idle_rounds: Counter[Worker] = Counter()
        self._shared = SharedFrames()
        self._threads_only = multiprocessing.current_process().daemon  # it may have no children

    @property
    def busy(self) -> bool:
        return any(worker.passes for worker in self._workers)

    def add(self, new: Pass) -> None:
        min(self._workers, key=_load).passes.append(new)

    def feed(self, batch: Sequence[TimedFrame]) -> None:
        """Start on a batch. Workers may be a batch apart, so that a quick one need not wait."""
        if len(self._workers) == 1:  # one core: no thread either
            self.steps += self._workers[0].take_here(self._workers[0].passes, batch)
            self.wait()
            return
        self.wait(leave=SLOTS - 1)
        self._balance()
        ready = [worker for worker in self._workers if worker.passes and worker.process_ready]
        shared, started = self._share(batch) if ready else None, {}
        for worker in filter(_load, self._workers):
            passes = [*worker.passes]
            if shared and worker in ready:
                started[worker] = worker.thread.submit(worker.take_in_process, passes, shared)
            else:
                started[worker] = worker.thread.submit(worker.take_here, passes, batch)
        self._batches.append(started)

    def wait(self, leave: int = 0) -> None:
        """Wait until no more than this many batches are under way."""
        while len(self._batches) > leave:
            self.steps += sum(steps.result() for steps in self._batches.popleft().values())
        for worker in self._workers:
            worker.passes = [each for each in worker.passes if each.remaining]

    def start_processes(self, steps_left: int, direction: int) -> None:
        """Start as many as will pay. Their workers run on threads until they are ready."""
        passes = sum(map(_load, self._workers))
        paying = min(passes // PASSES_PER_PROCESS[direction], steps_left // STEPS_PER_PROCESS + 1)
        for worker in self._workers[1:paying]:
            if worker.passes and not (worker.process or self._threads_only):
                try:
                    worker.start_process()
                except OSError as error:
                    self._stay_on_threads("a worker process cannot start", error)

    def close(self) -> None:
        """End the workers, each after its last batch. Unfinished passes can be taken up again."""
        with closing(self._shared):
            closed = [each.thread.submit(each.close) for each in self._workers if each.process]
            for worker in self._workers:
                worker.thread.shutdown()
            for outcome in closed:
                outcome.result()

    def _share(self, batch: Sequence[TimedFrame]) -> SharedBatch | None:
        try:
            return None if self._threads_only else self._shared.share(batch)
        except OSError as error:
            self._stay_on_threads("shared memory is short (in Docker, raise --shm-size)", error)
            return None

    def _stay_on_threads(self, cause: str, error: OSError) -> None:
        log.warning("tracking on threads, which is slower: %s: %s", cause, error.strerror)
        self._threads_only = True

    def _balance(self) -> None:
        """Move a pass to a worker that keeps running out of work from one that does not."""
        running = [w for batch in self._batches for w, steps in batch.items() if not steps.done()]
        for worker in self._workers:
            self._idle_rounds[worker] = 0 if worker in running else self._idle_rounds[worker] + 1
        [(idle, rounds)] = self._idle_rounds.most_common(1)
        behind = [worker for worker in running if _load(worker) > 1]
        if behind and rounds >= IDLE_ROUNDS:
            self.wait()
            self._idle_rounds[idle] = 0
            fullest = max(behind, key=_load)
            for _ in range((_load(fullest) + 14) // 16):  # one, or a sixteenth of many
                idle.passes.append(fullest.release())


def _load(worker: Worker) -> int:
    return len(worker.passes)

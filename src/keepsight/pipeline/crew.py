"""Spread passes over the cores: on threads at once, and on processes when the job is large."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event

from keepsight.core.cores import usable_cores
from keepsight.pipeline import worker
from keepsight.pipeline.job import BACKWARD, FORWARD, Pass
from keepsight.pipeline.runner import TimedFrame

MAX_LANES = 16  # by default; one decoder does not feed more
IDLE_ROUNDS = 4  # batches in a row, before a lane is given more
# With fewer, decoding is most of the work. Going backward takes several times the decoding.
PASSES_PER_PROCESS = {FORWARD: 2, BACKWARD: 16}
STEPS_PER_PROCESS = 4000  # with fewer, starting a process costs more than it saves


class Lane:
    """Passes that take their turns on one thread, or in that thread's worker process."""

    def __init__(self) -> None:
        self.passes: list[Pass] = []
        self.thread = ThreadPoolExecutor(1)
        self.worker: worker.Worker | None = None
        self.latest: Future[int] | None = None
        self.idle_rounds = 0

    def release(self) -> Pass:
        """Give up a pass, with its runner. The lane must be idle."""
        each = self.passes.pop()
        if self.worker and not each.runner:
            each.runner = self.worker.give_back(id(each))
        return each


class Crew:
    """Runs its passes on one batch of frames after another, until they are finished.

    Attributes:
        steps: The tracker steps taken so far.
    """

    def __init__(self, workers: int | None, stop: Event) -> None:
        self.steps = 0
        self._lanes = [Lane() for _ in range(workers or min(usable_cores(), MAX_LANES))]
        self._stop = stop
        self._batches: deque[list[Future[int]]] = deque()
        self._shared: worker.SharedFrames | None = None

    @property
    def busy(self) -> bool:
        return any(lane.passes for lane in self._lanes)

    def add(self, new: Pass) -> None:
        min(self._lanes, key=_load).passes.append(new)

    def feed(self, batch: Sequence[TimedFrame]) -> None:
        """Start on a batch. Lanes may be a batch apart, so that a quick one need not wait."""
        if len(self._lanes) == 1:  # one core: no thread either
            self.steps += _take_here(self._lanes[0].passes, batch, self._stop)
            self._dismiss_finished()
            return
        self.wait(leave=worker.SLOTS - 1)
        self._balance()
        shared, started = None, []
        for lane in filter(_load, self._lanes):
            if self._shared and lane.worker and lane.worker.ready:
                shared = shared or self._shared.share(batch)
                lane.latest = lane.thread.submit(_take_away, [*lane.passes], shared, lane.worker)
            else:
                lane.latest = lane.thread.submit(_take_here, [*lane.passes], batch, self._stop)
            started.append(lane.latest)
        self._batches.append(started)

    def wait(self, leave: int = 0) -> None:
        """Wait until no more than this many batches are under way."""
        while len(self._batches) > leave:
            self.steps += sum(result.result() for result in self._batches.popleft())
        self._dismiss_finished()

    def hire(self, steps_left: int, direction: int) -> None:
        """Start as many processes as will pay. Their lanes run on threads until they are ready."""
        passes = sum(map(_load, self._lanes))
        paying = min(passes // PASSES_PER_PROCESS[direction], steps_left // STEPS_PER_PROCESS + 1)
        for lane in self._lanes[1:paying]:
            if worker.AVAILABLE and lane.passes and not lane.worker:
                self._shared = self._shared or worker.SharedFrames()
                lane.worker = worker.Worker(self._shared, lane.passes[0].method)

    def close(self) -> None:
        """Bring every runner home, so that its pass can be taken up again."""
        for lane in self._lanes:
            lane.thread.shutdown()
        self._dismiss_finished()
        for lane in self._lanes:
            for each in lane.passes[::-1]:
                with suppress(ChildProcessError, KeyError):
                    lane.release()
                each.restart_if_broken()
            if lane.worker:
                lane.worker.close()
        if self._shared:
            self._shared.close()

    def _balance(self) -> None:
        """Move a pass to a lane that keeps running out of work from one that does not."""
        for lane in self._lanes:
            lane.idle_rounds = 0 if lane.latest and not lane.latest.done() else lane.idle_rounds + 1
        idle = max(self._lanes, key=lambda lane: lane.idle_rounds)
        behind = [lane for lane in self._lanes if not lane.idle_rounds and _load(lane) > 1]
        if behind and idle.idle_rounds >= IDLE_ROUNDS:
            self.wait()
            idle.idle_rounds = 0
            fullest = max(behind, key=_load)
            for _ in range((_load(fullest) + 14) // 16):  # one, or a sixteenth of many
                idle.passes.append(fullest.release())

    def _dismiss_finished(self) -> None:
        for lane in self._lanes:
            lane.passes = [each for each in lane.passes if each.remaining]


def _load(lane: Lane) -> int:
    return len(lane.passes)


def _take_here(passes: list[Pass], batch: Sequence[TimedFrame], stop: Event) -> int:
    steps = 0
    for each in passes:
        if each.runner and not stop.is_set():
            steps += each.record(each.runner.take(batch))
    return steps


def _take_away(passes: list[Pass], batch: worker.SharedBatch, process: worker.Worker) -> int:
    for each in passes:  # one by one, as each is copied twice on its way
        runner, each.runner = each.runner, None
        if runner:
            process.admit(id(each), runner)
    rows = process.take(batch)
    return sum(each.record(rows.get(id(each), [])) for each in passes)

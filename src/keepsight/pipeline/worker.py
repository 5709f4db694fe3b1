"""Trackers in another process, which reads the frames from shared memory.

A tracker spends part of each frame in Python, so threads alone cannot fill the cores. This is not
`multiprocessing`, which would run the user's script again in each process, or fork its threads.
"""

import ctypes
import logging
import mmap
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.lib.array_utils import byte_bounds

from keepsight.core.frame import Frame
from keepsight.pipeline.runner import Runner, TimedFrame, warm_up
from keepsight.project.rows import Row
from keepsight.settings import Settings

AVAILABLE = os.name == "posix"  # a child inherits the open files
ALIGNMENT = 64
SLOTS = 2  # batches that are in shared memory at once

Answer = TypeVar("Answer")


class Plane(NamedTuple):
    """Where a plane lies in shared memory. It keeps its strides, and so its very results."""

    shape: tuple[int, ...]
    dtype: str
    offset: int
    strides: tuple[int, ...]


class SharedBatch(NamedTuple):
    """Frames without their planes, and where those are in the first `size` shared bytes."""

    size: int
    frames: list[tuple[TimedFrame, list[Plane]]]


class SharedFrames:
    """Room for `SLOTS` batches, in a file with no name, which nothing can leave behind."""

    def __init__(self) -> None:
        if hasattr(os, "memfd_create"):
            self.descriptor = os.memfd_create("keepsight")
        else:
            self.descriptor, name = tempfile.mkstemp()
            Path(name).unlink()
        self._memory = np.empty(0, np.uint8)
        self._slots = deque([range(0)] * SLOTS)

    def share(self, batch: Sequence[TimedFrame]) -> SharedBatch:
        """Copy these frames in, over the oldest ones."""
        slot = self._slots.popleft()
        needed = sum(_size(stretch) for timed in batch for stretch in _stretches(timed.frame))
        if needed > len(slot):
            slot = range(self._memory.size, self._memory.size + needed)
            os.ftruncate(self.descriptor, slot.stop)
            self._memory = np.frombuffer(mmap.mmap(self.descriptor, 0), np.uint8)
        self._slots.append(slot)
        frames, start = [], slot.start
        for timed in batch:
            offsets = {}
            for stretch in _stretches(timed.frame):
                offsets[stretch] = start
                ctypes.memmove(self._memory.ctypes.data + start, stretch.start, len(stretch))
                start += _size(stretch)
            planes = [
                Plane(plane.shape, plane.dtype.str, offset + stretch.index(address), plane.strides)
                for plane in timed.frame.planes
                for stretch, offset in offsets.items()
                if (address := plane.ctypes.data) in stretch
            ]
            frames.append((timed._replace(frame=replace(timed.frame, planes=())), planes))
        return SharedBatch(self._memory.size, frames)

    def close(self) -> None:
        os.close(self.descriptor)


def _stretches(frame: Frame) -> list[range]:
    """The addresses that a frame's planes cover. Interleaved planes share one stretch."""
    stretches: list[range] = []
    for low, high in sorted(map(byte_bounds, frame.planes)):
        if stretches and low in stretches[-1]:
            low = stretches.pop().start
        stretches.append(range(low, high))
    return stretches


def _size(stretch: range) -> int:
    return (len(stretch) // ALIGNMENT + 1) * ALIGNMENT


class Worker:
    """A process that keeps runners by key. It ends when its connection does."""

    def __init__(self, shared: SharedFrames, method: Settings) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            files = theirs.fileno(), shared.descriptor
            program = f"from {__name__} import serve; serve{files}"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", program],
                stdin=subprocess.DEVNULL,
                pass_fds=files,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent, which still needs the trackers
            )
        self._connection.send(method)
        self._ready = False

    @property
    def ready(self) -> bool:
        """Whether it has loaded its kernels. One that fails to start is never ready."""
        with suppress(EOFError, OSError):
            self._ready = self._ready or (self._connection.poll() and self._connection.recv())
        return self._ready

    def admit(self, key: int, runner: Runner) -> None:
        self._ask(_Room.admit, key, runner)

    def take(self, batch: SharedBatch) -> dict[int, list[Row]]:
        """The rows of all its runners that are not finished."""
        return self._ask(_Room.take, batch)

    def give_back(self, key: int) -> Runner:
        return self._ask(_Room.give_back, key)

    def close(self) -> None:
        self._connection.close()
        self._process.kill()
        self._process.wait()

    def _ask(self, method: Callable[..., Answer], *arguments: object) -> Answer:
        try:
            self._connection.send((method, arguments))
            answer: Answer | Exception = self._connection.recv()
        except (EOFError, OSError):
            raise ChildProcessError("a tracking process was ended: is memory short?") from None
        if isinstance(answer, Exception):
            raise answer
        return answer


class _Room:
    """The worker's own side."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._memory: mmap.mmap | bytes = b""
        self._runners: dict[int, Runner] = {}

    def admit(self, key: int, runner: Runner) -> None:
        self._runners[key] = runner

    def take(self, batch: SharedBatch) -> dict[int, list[Row]]:
        if batch.size > len(self._memory):
            self._memory = mmap.mmap(self._descriptor, batch.size)
        frames = [t._replace(frame=self._refill(t.frame, planes)) for t, planes in batch.frames]
        rows = {key: runner.take(frames) for key, runner in self._runners.items()}
        self._runners = {key: runner for key, runner in self._runners.items() if runner.frames}
        return rows

    def give_back(self, key: int) -> Runner:
        return self._runners.pop(key)

    def _refill(self, frame: Frame, planes: list[Plane]) -> Frame:
        views = [np.ndarray(p.shape, p.dtype, self._memory, p.offset, p.strides) for p in planes]
        frame.layout[:, 0] = [view.ctypes.data for view in views]
        return replace(frame, planes=tuple(views))


def serve(connection_file: int, memory_file: int) -> None:
    connection, room = Connection(connection_file), _Room(memory_file)
    with suppress(EOFError, OSError):
        logging.disable()  # nobody waits for this process, so a compilation here is no news
        warm_up(connection.recv())
        logging.disable(logging.NOTSET)
        connection.send(True)
        while True:
            method, arguments = connection.recv()
            try:
                answer = method(room, *arguments)
            except Exception as error:
                answer = error
            connection.send(answer)

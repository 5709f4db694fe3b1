"""Batches of frames in shared memory, which worker processes read without a copy of their own."""

import ctypes
import os
import sys
from collections import deque
from collections.abc import Sequence
from multiprocessing.shared_memory import SharedMemory
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from keepsight.core.frame import Frame
from keepsight.pipeline.runner import TimedFrame

ALIGNMENT = 64
SLOTS = 2  # batches that are in shared memory at once


class SharedPlane(NamedTuple):
    """Where a plane lies. It keeps its strides, because they decide how sums are rounded."""

    shape: tuple[int, ...]
    dtype: str
    offset: int
    strides: tuple[int, ...]


class SharedFrame(NamedTuple):
    number: int
    time: float
    planes: list[SharedPlane]
    mixing: NDArray[np.float32] | None
    luma: tuple[float, float, float]
    stands_in: bool

    def view(self, memory: SharedMemory) -> TimedFrame:
        planes = [
            np.ndarray(p.shape, p.dtype, memory.buf, p.offset, p.strides) for p in self.planes
        ]
        return TimedFrame(
            self.number,
            self.time,
            Frame(tuple(planes), self.mixing, luma=self.luma),
            self.stands_in,
        )


class SharedBatch(NamedTuple):
    """Unpickling it maps the memory, and dropping it unmaps it: keep no view for longer."""

    memory: SharedMemory
    frames: list[SharedFrame]


class SharedFrames:
    """Room for the latest `SLOTS` batches."""

    def __init__(self) -> None:
        self._slots: deque[SharedMemory] = deque()

    def share(self, batch: Sequence[TimedFrame]) -> SharedBatch:
        """Copy these frames in, over the oldest ones. Raises OSError if there is no room."""
        extents = [_extents(timed.frame) for timed in batch]
        memory = self._next_slot(sum(_padded(extent) for each in extents for extent in each))
        base = np.ndarray(memory.size, np.uint8, memory.buf).ctypes.data
        frames, used = [], 0
        for (number, time, frame, stands_in), own in zip(batch, extents, strict=True):
            offsets = {}
            for extent in own:
                ctypes.memmove(base + used, extent.start, len(extent))
                offsets[extent] = used
                used += _padded(extent)
            planes = [
                SharedPlane(plane.shape, plane.dtype.str, at + extent.index(address), plane.strides)
                for plane in frame.planes
                for extent, at in offsets.items()
                if (address := plane.ctypes.data) in extent
            ]
            frames.append(SharedFrame(number, time, planes, frame.mixing, frame.luma, stands_in))
        return SharedBatch(memory, frames)

    def close(self) -> None:
        while self._slots:
            self._slots.pop().unlink()

    def _next_slot(self, size: int) -> SharedMemory:
        if len(self._slots) == SLOTS and self._slots[0].size < size:
            self._slots.popleft().unlink()
        if len(self._slots) == SLOTS:
            self._slots.rotate(-1)
        else:
            self._slots.append(SharedMemory(create=True, size=size))
            _reserve(self._slots[-1])
        return self._slots[-1]


def _reserve(memory: SharedMemory) -> None:
    """Linux finds /dev/shm full only when a page is written, and then kills the process."""
    if sys.platform == "linux":
        with Path("/dev/shm", memory.name).open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, memory.size)


def _extents(frame: Frame) -> list[range]:
    """The addresses that a frame's planes cover. Interleaved planes share one extent."""
    extents: list[range] = []
    for low, high in sorted(map(byte_bounds, frame.planes)):
        if extents and low in extents[-1]:
            low = extents.pop().start
        extents.append(range(low, high))
    return extents


def _padded(extent: range) -> int:
    return (len(extent) // ALIGNMENT + 1) * ALIGNMENT

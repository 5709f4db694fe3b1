"""A TIFF stack as a video: plain pages, or ImageJ's and OME's channels and slices."""

import logging
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from keepsight.core.frame import Levels
from keepsight.core.tiff_layout import TIFF_FAULTS, Plane, TiffLayout, layout_of, pages_of
from keepsight.video.levels import levels_of, sampled_frames
from keepsight.video.pages import UNREADABLE, Pages, refusal
from keepsight.video.source import Reader, Stills
from keepsight.video.stack_times import stated_times

# Magenta and green weigh alike in brightness. More channels take ImageJ's colours, in its order.
TWO_COLOURS = [(1, 0, 1), (0, 1, 0)]
COLOURS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0)]

log = logging.getLogger("keepsight")
logging.getLogger("tifffile").addHandler(logging.NullHandler())  # we name what is wrong ourselves


class Stack(Stills):
    """A frame is one time point: each channel's brightest slice, with a colour to a channel."""

    def __init__(self, path: Path, fps: float | None, by_pages: bool) -> None:
        self.by_pages = by_pages
        try:
            with tifffile.TiffFile(path) as tiff:
                layout = pages_of(tiff) if by_pages else layout_of(tiff)
                times = None if fps or by_pages else stated_times(tiff, len(layout.frames))
        except TIFF_FAULTS as error:
            raise ValueError(f"{path}: not an image that can be read: {error}") from None
        if not layout.frames:
            raise ValueError(f"{path}: the file is cut off before the end of its first frame")
        self._frames = layout.frames
        self._levels = self._channel_levels() if len(self._frames[0]) > 1 else []
        super().__init__(path, fps, np.arange(len(self._frames)), times)
        self._describe(layout)

    def _open_reader(self) -> Reader:
        return _StackReader(self._frames, self._levels)

    def _refusal(self) -> ValueError:
        return refusal(self.path)

    def _channel_levels(self) -> list[Levels]:
        """Each channel has its own, or a faint one would be lost beside a bright one."""
        sample = [self._frames[index] for index in sampled_frames(len(self._frames))]
        levels = []
        for channel in range(len(sample[0])):
            alone = [frame[channel : channel + 1] for frame in sample]
            with closing(_StackReader(alone, [])) as reader:
                pictures = (pixels for _, pixels in reader.read(0, len(alone)))
                levels.append(levels_of(pictures) or (0, np.inf))
        return levels

    def _describe(self, layout: TiffLayout) -> None:
        channels, slices = len(self._frames[0]), len(self._frames[0][0])
        notes = {
            f"{channels} channels as colours": channels > 1,
            f"the brightest of {slices} slices": slices > 1,
        }
        if said := [note for note, holds in notes.items() if holds]:
            log.info("%s: %d frames; %s", self.path, len(self), "; ".join(said))
        if self.by_pages:
            message = "%s: its marks count each page as a frame; new marks would count time points"
            log.warning(message, self.path)
        if self.has_clock:
            log.info("%s: a frame every %g s, as the file states", self.path, 1 / self.fps)
        for what in layout.left_out:
            log.warning("%s: leaving out %s", self.path, what)
        if layout.cut_off:
            log.warning("%s: the file is cut off after frame %d", self.path, len(self) - 1)


class _StackReader:
    def __init__(self, frames: list[list[list[Plane | None]]], levels: list[Levels]) -> None:
        self._frames, self._levels = frames, levels
        self._file: tuple[Path, Pages] | None = None  # an OME stack may span thousands

    def read(self, start: int, stop: int) -> Iterator[tuple[int, NDArray[Any]]]:
        for index in range(start, stop):
            with suppress(*UNREADABLE):
                channels = [reduce(np.fmax, map(self._plane, each)) for each in self._frames[index]]
                yield index, _composite(channels, self._levels) if self._levels else channels[0]

    def close(self) -> None:
        if self._file:
            self._file[1].close()

    def _plane(self, plane: Plane | None) -> NDArray[Any]:
        if plane is None:
            raise ValueError("a plane is missing")
        if self._file is None or self._file[0] != plane.file:
            self.close()
            self._file = plane.file, Pages(plane.file)
        return self._file[1].read(plane.page, plane.planes_on)


def _composite(channels: list[NDArray[Any]], levels: list[Levels]) -> NDArray[np.float32]:
    colours = np.resize(TWO_COLOURS if len(channels) == 2 else COLOURS, (len(channels), 3))
    mixed = np.zeros((*channels[0].shape[:2], 3), np.float32)
    for pixels, (black, white), colour in zip(channels, levels, colours, strict=True):
        grey = np.atleast_3d(pixels).max(axis=2, keepdims=True).astype(np.float32)
        mixed += (grey - black) * (colour / (white - black)).astype(np.float32)
    return mixed

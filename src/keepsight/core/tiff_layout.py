"""Which planes of a TIFF file make each frame. Stamps need this as much as reading does."""

import math
import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPageSeries

TIFF_SUFFIXES = {".tif", ".tiff"}
TIFF_FAULTS = (
    *(OSError, ValueError, TypeError, LookupError, RuntimeError, ImportError, ArithmeticError),
    *(struct.error, zlib.error),
)
MOST_LONE_CHANNELS = 4  # writers call the only axis of a plain stack "channels" by default
MOST_PLANES = 10_000_000


class Plane(NamedTuple):
    """A page of a file or, with `planes_on`, one of the planes that follow it without a header."""

    file: Path
    page: int
    planes_on: int = 0


@dataclass
class TiffLayout:
    """The frames of a file.

    Attributes:
        frames: For each frame, for each channel, its slices. A plane that is missing is None.
        left_out: What the file holds besides, in words.
        cut_off: Whether it ends before its header says.
    """

    frames: list[list[list[Plane | None]]]
    left_out: list[str] = field(default_factory=list)
    cut_off: bool = False

    @property
    def frames_are_pages(self) -> bool:
        """Whether frame N is the Nth plane of the file, and nothing more."""
        planes = [plane for frame in self.frames for slices in frame for plane in slices]
        return len(planes) == len(self.frames) and all(
            plane.page + plane.planes_on == number
            for number, plane in enumerate(planes)
            if plane and planes[0] and plane.file == planes[0].file
        )


def layout_of(tiff: "TiffFile") -> TiffLayout:
    """Raises one of `TIFF_FAULTS` if the file's structure cannot be read."""
    first, *others = tiff.series
    if tiff.is_imagej and first.kind == "generic":  # tifffile gives up on one that is cut off
        layout = _cut_imagej(tiff)
    elif first.kind == "generic":
        pages = [page for page in tiff.pages if not page.aspage().is_reduced] or [tiff.pages.first]
        layout = TiffLayout([[[Plane(_file_of(tiff), page.index)]] for page in pages])
    else:
        layout = _arrange(_planes_of(first), _outer_axes(first))
        if first.kind == "shaped":  # written piece by piece
            for series in others:
                layout.frames += _arrange(_planes_of(series), _outer_axes(series)).frames
        elif others:
            layout.left_out.append(f"all but the first of its {len(tiff.series)} series")
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    layout.cut_off |= any(tiff.filehandle.read(tiff.tiff.offsetsize))
    while layout.frames and not all(map(all, layout.frames[-1])):
        layout.frames.pop()
        layout.cut_off = True
    return layout


def pages_of(tiff: "TiffFile") -> TiffLayout:
    """Each page as a frame, whatever the file says that it is."""
    return TiffLayout([[[Plane(_file_of(tiff), page)]] for page in range(len(tiff.pages))])


def _file_of(tiff: "TiffFile") -> Path:
    return Path(tiff.filehandle.path)


def _planes_of(series: "TiffPageSeries") -> list[Plane | None]:
    first = series.keyframe
    count = series.size // first.size
    if series.dataoffset is not None and (first.parent.is_imagej or series.is_truncated):
        return _following(first.parent, first.index, count)
    planes: list[Plane | None] = []
    with suppress(*TIFF_FAULTS):  # those before a cut are kept
        planes.extend(page and Plane(_file_of(page.parent), page.index) for page in series)
    return planes


def _following(tiff: "TiffFile", page: int, count: int) -> list[Plane | None]:
    """As many of `count` planes as the file holds, from this page's pixels on."""
    first, file = tiff.pages[page].aspage(), _file_of(tiff)
    held = (tiff.filehandle.size - first.dataoffsets[0]) // first.nbytes
    return [Plane(file, page, number) for number in range(min(count, held))]


def _outer_axes(series: "TiffPageSeries") -> list[tuple[str, int]]:
    """The name and length of each axis that runs across pages."""
    axes, left = [], series.size // series.keyframe.size
    for name, length in zip(series.axes, series.shape, strict=True):
        if left > 1:
            axes.append((name, length))
            left //= length
    return axes


def _cut_imagej(tiff: "TiffFile") -> TiffLayout:
    about = tiff.imagej_metadata or {}
    names = {"T": "frames", "Z": "slices", "C": "channels"}
    axes = [(axis, max(int(about.get(name, 1)), 1)) for axis, name in names.items()]
    if len(tiff.pages) == 1:
        return _arrange(_following(tiff, 0, MOST_PLANES), axes)
    return _arrange([Plane(_file_of(tiff), page) for page in range(len(tiff.pages))], axes)


def _arrange(planes: list[Plane | None], axes: list[tuple[str, int]]) -> TiffLayout:
    """Sort planes by frame, channel and slice. Without an axis of time, the outermost stands in."""
    axes = [(name, length) for name, length in axes if length > 1]
    names, lengths = [name for name, _ in axes], [length for _, length in axes]
    if (count := math.prod(lengths)) > MOST_PLANES:
        raise ValueError(f"{count:,} planes are over the limit of {MOST_PLANES:,}")
    if "T" not in names:
        if others := [at for at, name in enumerate(names) if name != "C"]:
            names[others[0]] = "T"
        elif count > MOST_LONE_CHANNELS:
            names = ["T"]
    roles = [name if name in "TCZ" else "Z" if name in "IQ" else "other" for name in names]
    groups = [[at for at, role in enumerate(roles) if role == each] for each in ("other", *"TCZ")]
    numbers = np.arange(count).reshape(lengths).transpose([at for axes in groups for at in axes])
    numbers = numbers.reshape([math.prod(lengths[at] for at in axes) for axes in groups])
    planes = planes + [None] * (count - len(planes))
    frames = [[[planes[n] for n in slices] for slices in frame] for frame in numbers[0].tolist()]
    left_out = [f"all but the first of {lengths[at]} along axis {names[at]}" for at in groups[0]]
    return TiffLayout(frames, left_out)

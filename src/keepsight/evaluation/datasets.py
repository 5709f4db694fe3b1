"""Finding the clips of OTB, TC-128, UAV123, LaSOT, GOT-10k and VOT in a folder."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from keepsight.evaluation.clip import Clip
from keepsight.evaluation.regions import Floats, read_boxes, read_values
from keepsight.formats.columns import Columns
from keepsight.formats.table import Row, Table, read_text
from keepsight.video import open_video
from keepsight.video.stills import image_files

TRUTH_FILE = re.compile(r"groundtruth(_rect(\.?\d+)?)?\.txt|.+_gt\.txt", re.IGNORECASE)
VIDEO_SUFFIX = re.compile(r"(?i)\.(3gp|avi|flv|m4v|mkv|mov|mp4|mpe?g|m?2?ts|ogv|webm|wmv|y4m)")
MAX_DEPTH = 3  # LaSOT's clips lie two folders down, and an archive may add one
GOT10K_FILES = ("cover.label", "meta_info.ini")
FACTS = Columns(dict.fromkeys(("clip", "first", "last", "attributes"), ""), needs_header=True)
UAV_SETS = ("UAV123", "UAV123_10fps", "UAV20L")


@dataclass(frozen=True)
class Entry:
    """A clip that has been found and not yet read.

    Attributes:
        folder: Holds its images, a folder of them, or one video.
        numbers: The first and last image that its data set documents for it.
    """

    name: str
    truth_file: Path
    folder: Path
    numbers: tuple[int, int] | None = None
    attributes: tuple[str, ...] = ()

    def read(self) -> Clip:
        """Raises ValueError or OSError, naming the file at fault."""
        truth = read_boxes(self.truth_file)
        if not len(truth) or np.isnan(truth[0, 0]):
            raise ValueError(f"{self.truth_file}: the first row must be a box, to start from")
        self._blank_absent(truth)
        source = self._source()
        with open_video(source, threads=1) as video:
            length, size = len(video), video.size
        got10k = self.name.startswith("GOT-10k_") or self._has(*GOT10K_FILES)
        withheld = got10k and len(truth) == 1
        frames = range(length) if withheld else self._frames(source, length, len(truth))
        # Sets that came with a Matlab toolkit count pixels from 1. VOT and GOT-10k do not.
        matlab = self.truth_file.name.lower() != "groundtruth.txt" or source.name == "img"
        facts = int(matlab), self.attributes, got10k, self._result_prefix()
        return Clip(self.name, source, frames, size, truth, *facts)

    def _result_prefix(self) -> str:
        if self.truth_file.parent.name in UAV_SETS:
            return "uav_"
        return "tpl_" if self.truth_file.name.lower().endswith("_gt.txt") else ""  # TC-128

    def _has(self, *names: str) -> bool:
        return any((self.truth_file.parent / name).is_file() for name in names)

    def _blank_absent(self, truth: Floats) -> None:
        """Apply LaSOT's and GOT-10k's flags, which stand beside rows that still hold a box."""
        for name, when_set in (
            ("full_occlusion.txt", True),
            ("out_of_view.txt", True),
            ("cover.label", False),
        ):
            if self._has(name):
                path = self.truth_file.parent / name
                absent = (read_values(path) != 0) == when_set
                if len(absent) != len(truth):
                    raise ValueError(f"{path}: {len(absent)} flags for {len(truth)} boxes")
                truth[1:][absent[1:]] = np.nan

    def _source(self) -> Path:
        for name in (_vot_channel(self.folder), "img", "color"):
            if name and (self.folder / name).is_dir():
                return self.folder / name
        videos = [file for file in self.folder.glob("[!.]*") if VIDEO_SUFFIX.fullmatch(file.suffix)]
        # GOT-10k ships some clips with a preview video beside the images.
        if not videos or any(self.folder.glob("*[0-9].jpg")):
            return self.folder
        if len(videos) > 1:
            raise ValueError(f"{self.folder}: {len(videos)} videos; a clip's folder may hold one")
        return videos[0]

    def _frames(self, source: Path, length: int, rows: int) -> range:
        if length == rows:
            return range(length)
        fault = f"{self.truth_file} has {rows} rows, but {source} has {length} frames"
        numbers = self.numbers
        for file in self.folder.glob("[!.]*_frames.txt"):  # TC-128
            values = read_values(file)
            if len(values) != 2:
                raise ValueError(f"{file}: expected two numbers, first,last")
            numbers = int(values[0]), int(values[1])
        if numbers is None:
            raise ValueError(fault)
        first, last = numbers
        held = _image_numbers(source) if source.is_dir() else list(range(1, length + 1))
        start = held.index(first) if first in held else length
        if last - first + 1 != rows or held[start : start + rows] != list(range(first, last + 1)):
            raise ValueError(f"{fault}, and the documented range, {first} to {last}, does not fit")
        return range(start, start + rows)


def find_clips(dataset: Path, only: Collection[str] = ()) -> list[Entry]:
    """The clips in a data set's folder or in one clip's, or those that a list file names."""
    if not dataset.exists():
        raise FileNotFoundError(f"{dataset}: no such folder")
    root, listing = dataset.resolve(), dataset / "list.txt"
    if dataset.is_file():
        root, listing = dataset.parent.resolve(), dataset
    entries = _uav_entries(root) or _with_otb_facts(list(_entries_below(root, MAX_DEPTH)))
    if not entries:
        raise ValueError(
            f"{dataset}: no clips; expected folders with a groundtruth_rect.txt, groundtruth.txt "
            "or NAME_gt.txt beside their images or video"
        )
    if only:
        entries = _choose(entries, only, str(dataset))
    elif listing.is_file():
        lines = read_text(listing).splitlines()
        entries = _choose(entries, [line.strip() for line in lines if line.strip()], str(listing))
    elif len(splits := sorted(root.glob("*/list.txt"))) > 1:
        raise ValueError(f"{dataset} holds several sets; choose one, such as {splits[-1].parent}")
    for key, uses in Counter(name_key(entry.name) for entry in entries).items():
        if uses > 1:
            twins = [str(entry.truth_file) for entry in entries if name_key(entry.name) == key]
            raise ValueError(f"two clips have the same name: {twins[0]} and {twins[1]}")
    return entries


def name_key(name: str) -> str:
    """Toolkits write one clip as Jogging.1, Jogging-1 and jogging_1."""
    return re.sub(r"[-.]", "_", name).casefold()


def _choose(entries: list[Entry], names: Collection[str], where: str) -> list[Entry]:
    known = {name_key(entry.name) for entry in entries}
    if not names:
        raise ValueError(f"{where}: it names no clips")
    if unknown := [name for name in names if name_key(name) not in known]:
        raise ValueError(f"{where}: no clip named {unknown[0]!r:.80} was found")
    wanted = set(map(name_key, names))
    return [entry for entry in entries if name_key(entry.name) in wanted]


def _entries_below(folder: Path, depth: int) -> Iterator[Entry]:
    children = sorted(folder.glob("[!.]*"))
    files = [child for child in children if TRUTH_FILE.fullmatch(child.name)]
    if len(files) > 1:  # OTB's Human4 has an empty file for a target that nobody labelled
        files = [file for file in files if file.read_bytes().strip()]
    for number, file in enumerate(files, 1):
        yield Entry(f"{folder.name}.{number}" if len(files) > 1 else folder.name, file, folder)
    if depth and not files:
        for child in filter(Path.is_dir, children):
            yield from _entries_below(child, depth - 1)


def _with_otb_facts(entries: list[Entry]) -> list[Entry]:
    """Other sets share OTB's layout and a few of its names, so most names have to be OTB's."""
    facts = _table("otb.csv")

    def key(entry: Entry) -> str:
        is_otb = entry.truth_file.name.lower().startswith("groundtruth_rect")
        return re.sub(r"_\d$", "", name_key(entry.name)) if is_otb else ""

    if 2 * sum(key(entry) in facts for entry in entries) <= len(entries):
        return entries
    return [
        replace(entry, numbers=_numbers(row), attributes=tuple(row.text("attributes").split()))
        if (row := facts.get(key(entry)))
        else entry
        for entry in entries
    ]


def _uav_entries(folder: Path) -> list[Entry]:
    """UAV123 keeps its boxes apart from its images, and cuts some videos into several clips."""
    options = [folder] if folder.parent.name == "anno" else [folder / "anno" / s for s in UAV_SETS]
    boxes = next((path for path in options if path.name in UAV_SETS and path.is_dir()), None)
    if boxes is None:
        return []
    slow = boxes.name == "UAV123_10fps"
    images = boxes.parents[1] / "data_seq" / (boxes.name if slow else "UAV123")
    entries = []
    for file in sorted(boxes.glob("[!.]*.txt")):
        row = _table("uav123.csv").get(file.stem)
        numbers = _numbers(row) if row else None
        if numbers and slow:
            numbers = (numbers[0] + 2) // 3, (numbers[1] + 2) // 3
        entries.append(Entry(file.stem, file, images / re.sub(r"_\d+$", "", file.stem), numbers))
    return entries


@cache
def _table(name: str) -> dict[str, Row]:
    rows = Table(Path(__file__).with_name(name), FACTS)
    return {name_key(row.text("clip")): row for row in rows}


def _numbers(row: Row) -> tuple[int, int] | None:
    return (int(row.number("first")), int(row.number("last"))) if row.text("first") else None


def _image_numbers(folder: Path) -> list[int]:
    return [int(re.findall(r"\d+", f"0 {file.stem}")[-1]) for file in image_files(folder)]


def _vot_channel(folder: Path) -> str:
    """The folder of colour images that a VOT clip's `sequence` file names, if it has one."""
    file = folder / "sequence"
    text = read_text(file) if file.is_file() else ""
    found = re.search(r"^channels\.color\s*=\s*(.+)[/\\]", text, re.MULTILINE)
    return found[1] if found else ""

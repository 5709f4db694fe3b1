"""MOTChallenge: results and ground truth out, and boxes in as marks.

Frames, ids and pixels all count from 1 in these files.
"""

import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from keepsight.core.box import Box
from keepsight.formats.rows import file_stem, fill, rounded, tables
from keepsight.formats.table import Row, read_rows
from keepsight.project.marks import MarkedObject, Marks
from keepsight.project.tracks import Tracks

_COLUMNS = "frame, id, left, top, width, height"
_HEADER = re.compile(r"[^,]*frame[^,]*,[^,]*(id|track)[^,]*,[^,]*,[^,]*,[^,]*w[^,]*,[^,]*h")


def identities(tracks: Tracks) -> list[int]:
    """Each object's id: its position from 1, unless the names are ids already."""
    if all(name.isascii() and name.isdigit() and name[0] != "0" for name in tracks):
        return [int(name) for name in tracks]
    return list(range(1, len(tracks) + 1))


def mot_text(tracks: Tracks) -> Iterator[str]:
    return _rows(tracks, classes=None)


def write_ground_truth(tracks: Tracks, folder: Path) -> None:
    """The layout that CVAT imports and TrackEval scores against, which has classes."""
    classes = {label: number for number, label in enumerate(tracks.labels, 1)}
    (folder / "gt").mkdir(parents=True)
    with (folder / "gt" / "gt.txt").open("w", encoding="utf-8", newline="") as file:
        file.writelines(_rows(tracks, classes))
    (folder / "gt" / "labels.txt").write_bytes(fill("%s\n", classes).encode())
    width, height = tracks.frame_size
    # CVAT's reader insists on all seven keys, images or not.
    (folder / "seqinfo.ini").write_bytes(
        f"[Sequence]\nname={file_stem(tracks)}\nimDir=img1\nframeRate={tracks.frame_rate:g}\n"
        f"seqLength={tracks.frame_count}\nimWidth={width}\nimHeight={height}\nimExt=.jpg\n".encode()
    )


def _rows(tracks: Tracks, classes: dict[str, int] | None) -> Iterator[str]:
    ids = dict(zip(tracks, identities(tracks), strict=True))
    for table in tables(tracks):
        seen = {name: column[table["visible"]] for name, column in table.items()}
        boxes = np.array([seen["x"] + 1, seen["y"] + 1, seen["width"], seen["height"]])
        yield fill(
            "%d,%d,%s,%s,%s,%s," + ("%s,-1,-1,-1\n" if classes is None else "1,%d,1\n"),
            (seen["frame"] + 1).tolist(),
            map(ids.__getitem__, seen["object"]),
            *(rounded(column, 3) for column in boxes),
            rounded(seen["score"], 3) if classes is None else map(classes.get, seen["label"]),
        )


def read_mot(path: Path) -> Marks:
    """Every row as a mark. Objects are named by id, and labelled from a `labels.txt` beside."""
    boxes: dict[int, dict[int, Box]] = {}
    classes: dict[int, float] = {}
    _check_header(path)
    for row in read_rows(path):
        frame, identity, box, rest = _parse(row)
        is_ground_truth = len(rest) in (2, 3)  # flag, class and visibility; results have four
        if is_ground_truth and rest[0] == 0:
            continue
        if is_ground_truth:
            classes.setdefault(identity, rest[1])
        if boxes.setdefault(identity, {}).setdefault(frame - 1, box) != box:
            raise row.error(f"id {identity} has two boxes on frame {frame}")
    if not boxes:
        raise ValueError(f"{path}: no boxes; a MOT file has rows of {_COLUMNS}")
    names = path.parent / "labels.txt"
    lines = names.read_text(encoding="utf-8-sig").splitlines() if names.is_file() else []
    labels: dict[float, str] = dict(enumerate(filter(None, map(str.strip, lines)), 1))

    def label(number: float) -> str:
        return labels.get(number, f"class {number:g}" if number >= 0 else "object")

    return Marks(
        MarkedObject(str(identity), marks, label(classes.get(identity, -1)))
        for identity, marks in sorted(boxes.items())
    )


def _check_header(path: Path) -> None:
    """MOT files have no header. Where someone has added one, it must not contradict MOT's order."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(islice(file, 10), 1):
            names = [name for name in re.split("[,;\t]", line.lower()) if re.search("[a-z]", name)]
            if "frame" in line.lower() and len(names) >= 6 and not _HEADER.match(",".join(names)):
                raise ValueError(f"{path}, line {number}: MOT's columns start {_COLUMNS}")


def _parse(row: Row) -> tuple[int, int, Box, list[float]]:
    if not 6 <= len(row.cells) <= 10:
        raise row.error(f"{len(row.cells)} values; a MOT row has 6 to 10, starting {_COLUMNS}")
    frame, identity, left, top, width, height, *rest = row.numbers()
    if not frame.is_integer() or frame < 1:
        raise row.error(f"the frame is {frame:g}; MOT frames are whole numbers from 1")
    if not identity.is_integer() or identity < 0:
        raise row.error(f"the id is {identity:g}; marks need a whole number for each object")
    if not (math.isfinite(left + top + width + height) and width > 0 and height > 0):
        raise row.error("the box needs finite numbers and a size above 0")
    return (
        int(frame),
        int(identity),
        Box(round(left - 1, 6), round(top - 1, 6), width, height),
        rest,
    )

"""MOTChallenge: results and ground truth out, and boxes in as marks.

Frames, ids and pixels all count from 1 in these files.
"""

import logging
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from keepsight.core.box import Box
from keepsight.formats.columns import BOX_SPELLINGS, FRAME_SPELLINGS, Columns
from keepsight.formats.numbers import is_number
from keepsight.formats.rows import file_stem, fill, rounded, tables
from keepsight.formats.table import Row, Table, read_text
from keepsight.project.marks import MarkedObject, Marks
from keepsight.project.tracks import Tracks

LABELS_FILE = "labels.txt"

_ORDER = ("frame", "id", *Box._fields, "flag", "class")
_ROW = "6 to 10 values, starting frame, id, left, top, width, height"
_COLUMNS = Columns(
    {
        **FRAME_SPELLINGS,
        "id": "track trackid trackerid objectid objid targetid identity",
        **BOX_SPELLINGS,
        "flag": "notignored consider considered active",
        "score": "conf confidence",
        "class": "classid cls category categoryid",
        "label": "classname",
        "visibility": "vis",
    },
    required=("frame", "id"),
    texts=("class", "label"),
    refused=dict.fromkeys(
        ("absent", "ignore", "ignored", "lost", "outside", "valid", "visible"), ""
    ),
)

log = logging.getLogger("keepsight")


def identities(tracks: Tracks, lowest: int = 1) -> list[int]:
    """Each object's id: its position from 1, unless the names are ids of `lowest` or more."""
    ids = [int(name) for name in tracks if name.isdecimal() and str(int(name)) == name]
    if len(ids) == len(tracks) and min(ids, default=lowest) >= lowest:
        return ids
    return list(range(1, len(tracks) + 1))


def mot_text(tracks: Tracks) -> Iterator[str]:
    return _rows(tracks, classes=None)


def write_ground_truth(tracks: Tracks, folder: Path) -> None:
    """The layout that CVAT imports and TrackEval scores against, which has classes."""
    names, classes = _classes(tracks)
    (folder / "gt").mkdir(parents=True)
    with (folder / "gt" / "gt.txt").open("w", encoding="utf-8", newline="") as file:
        file.writelines(_rows(tracks, classes))
    (folder / "gt" / LABELS_FILE).write_bytes(fill("%s\n", names).encode())
    width, height = tracks.frame_size
    # Datumaro, which reads this for CVAT, insists on all seven keys and on a whole frame rate.
    rate = max(round(tracks.frame_rate), 1)
    (folder / "seqinfo.ini").write_bytes(
        f"[Sequence]\nname={file_stem(tracks)}\nimDir=img1\nframeRate={rate}\n"
        f"seqLength={tracks.frame_count}\nimWidth={width}\nimHeight={height}\nimExt=.jpg\n".encode()
    )


def _classes(tracks: Tracks) -> tuple[list[str], dict[str, int]]:
    """The classes' names, and each label's class number. TrackEval scores only class 1."""
    labels = tracks.labels
    if len(labels) > 1 and all(track.label == track.name for track in tracks.values()):
        return ["object"], dict.fromkeys(labels, 1)  # nobody gave these objects a class
    if len(labels) > 1:
        log.warning("Of these %d classes, TrackEval scores only %r.", len(labels), labels[0])
    return labels, {label: number for number, label in enumerate(labels, 1)}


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
    classes: dict[int, str | float] = {}
    for row in _rows_in(path):
        if _is_ignored(row):
            continue
        frame, identity, box = _parse(row)
        if identity not in classes:
            classes[identity] = _class_of(row)
        if boxes.setdefault(identity, {}).setdefault(frame - 1, box) != box:
            raise row.error(f"id {identity} has two boxes on frame {frame}")
    if not boxes:
        raise ValueError(f"{path}: no boxes; a MOT row has {_ROW}")
    labels = _labels(classes, path.parent / LABELS_FILE)
    try:
        return Marks(MarkedObject(str(id_), boxes[id_], labels[id_]) for id_ in sorted(boxes))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _rows_in(path: Path) -> Iterator[Row]:
    """Without a header, the number of values tells ground truth (8 or 9) from results."""
    table, width = Table(path, _COLUMNS), 0
    for row in table:
        if not (table.header or width):
            width = len(row.cells)
            if not 6 <= width <= 10:
                raise row.error(f"{width} values; a MOT row has {_ROW}")
            named = _ORDER if width in (8, 9) else _ORDER[:6]
            table.positions = {column: position for position, column in enumerate(named)}
        if width and len(row.cells) != width:  # a stray separator would shift the columns
            raise row.error(f"{len(row.cells)} values, but the first row has {width}")
        yield row


def _is_ignored(row: Row) -> bool:
    """Ground truth has classes, and people who give it a header often call its flag "conf"."""
    flag = "score" if row.text("class") and not row.text("flag") else "flag"
    return bool(row.text(flag)) and row.number(flag) == 0


def _class_of(row: Row) -> str | float:
    text = row.text("class")
    if row.text("label") or (row.table.header and not is_number(text)):
        return row.text("label") or text or "object"
    number = row.number("class") if text else -1.0
    return number if number >= 0 else "object"


def _labels(classes: dict[int, str | float], file: Path) -> dict[int, str]:
    is_needed = not all(isinstance(each, str) for each in classes.values())
    lines = read_text(file).splitlines() if is_needed and file.is_file() else []
    names: dict[float, str] = dict(enumerate(filter(None, map(str.strip, lines)), 1))
    return {
        identity: each if isinstance(each, str) else names.get(each, f"class {each:g}")
        for identity, each in classes.items()
    }


def _parse(row: Row) -> tuple[int, int, Box]:
    frame, identity, (left, top, width, height) = row.number("frame"), row.number("id"), row.box()
    if not frame.is_integer() or frame < 1:
        raise row.error(f"the frame is {frame:g}; MOT frames are whole numbers from 1")
    if not identity.is_integer() or identity < 0:
        raise row.error(f"the id is {identity:g}; marks need a whole number for each object")
    if not (math.isfinite(left + top + width + height) and width > 0 and height > 0):
        raise row.error("the box needs finite numbers and a size above 0")
    box = Box(round(left - 1, 6), round(top - 1, 6), round(width, 6), round(height, 6))
    return int(frame), int(identity), box

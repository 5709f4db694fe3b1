"""The jobs file: a row for each box, gathered into one job for each video."""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from keepsight.box import Box
from keepsight.formats.table import Record, read_records
from keepsight.marks import MarkedObject

COLUMNS = ("video", *Box._fields)


@dataclass(frozen=True, slots=True)
class Job:
    """The rows for one video. `name` is its path as first written, `stem` that of its table."""

    name: str
    video: Path
    stem: str
    rows: Sequence[Record]

    def objects(self) -> list[MarkedObject]:
        """Rows that share an `object` are marks of that one object on several frames."""
        objects: dict[str, MarkedObject] = {}
        for row, name in zip(self.rows, self._object_names(), strict=True):
            if not row.text("video"):
                raise row.error("the video is empty; every row needs one")
            box = [row.number(column) for column in Box._fields]
            frame = row.number("frame") if row.text("frame") else 0.0
            if not frame.is_integer():
                raise row.error(f"frame is {row.text('frame')!r}; expected a whole number")
            earlier = objects.get(name)
            label = row.text("label") or (earlier.label if earlier else name)
            if earlier and frame in earlier.marks:
                raise row.error(f"{name!r} already has a box on frame {frame:.0f}")
            if earlier and earlier.label not in (name, label):
                raise row.error(f"{name!r} is already labelled {earlier.label!r}")
            marks = {**(earlier.marks if earlier else {}), int(frame): box}
            try:
                objects[name] = MarkedObject(name, marks, label)
            except ValueError as error:
                raise row.error(str(error)) from None
        return list(objects.values())

    def _object_names(self) -> Iterator[str]:
        given = {row.text("object") for row in self.rows}
        for number, row in enumerate(self.rows, 1):
            default = f"object{number}" if len(self.rows) > 1 else "object"
            if not row.text("object") and default in given:
                raise row.error(f"name this object, as another row has taken {default!r}")
            yield row.text("object") or default


def read_jobs(path: Path) -> list[Job]:
    """The file's jobs, in order. A fault in a row is raised by its job's `objects`."""
    rows: dict[Path, list[Record]] = defaultdict(list)
    for row in read_records(path, COLUMNS):
        rows[(path.parent / row.text("video")).resolve()].append(row)
    if not rows:
        raise ValueError(f"{path}: there are no jobs below the header")
    names = [own[0].text("video") or f"line {own[0].line}" for own in rows.values()]
    stems = _distinct_stems([Path(name) for name in names])
    return list(map(Job, names, rows, stems, rows.values()))


def _distinct_stems(videos: Sequence[Path]) -> list[str]:
    """`clip`; where that is shared, `folder-clip`; where that is too, a digest is added."""

    def with_folder(video: Path, stem: str) -> str:
        return f"{video.parent.name}-{stem}" if video.parent.name.strip(".") else stem

    def with_digest(video: Path, stem: str) -> str:
        return f"{stem}-{hashlib.sha256(video.as_posix().encode()).hexdigest()[:8]}"

    stems = [video.stem.lstrip(".") or "video" for video in videos]
    for lengthen in (with_folder, with_digest):
        # Some file systems ignore case, and how an accent is encoded.
        keys = [unicodedata.normalize("NFC", stem).casefold() for stem in stems]
        uses = Counter(keys)
        stems = [
            lengthen(video, stem) if uses[key] > 1 else stem
            for video, stem, key in zip(videos, stems, keys, strict=True)
        ]
    return stems

"""What a person drew on a video, and the JSON file that keeps it."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from keepsight.core.atomic import PathLike, atomic_write
from keepsight.core.box import Box, check_box
from keepsight.project.calibration import Calibration
from keepsight.project.names import check_name, check_unique
from keepsight.project.strict_json import fields_of, parse_json
from keepsight.settings import Settings, settings_for, stored_settings
from keepsight.stamp import VideoStamp

VERSION = 1
MAX_OBJECTS = 10_000
MAX_FRAME = 100_000_000
MAX_FILE_BYTES = 128_000_000

Mark = ArrayLike | None


@dataclass(frozen=True, init=False)
class MarkedObject:
    """One object's marks, by frame number in rising order: a box, or None for "gone from here".

    Its label is its class in exports, and defaults to its name.
    """

    name: str
    marks: Mapping[int, Box | None]
    label: str

    def __init__(self, name: str, marks: Mapping[int, Mark], label: str | None = None) -> None:
        check_name(name)
        check_name(label or name, "label")
        checked: dict[int, Box | None] = {}
        for frame, mark in marks.items():
            with _within(f"{name!r} on frame {frame!r}"):
                if not (isinstance(frame, Integral) and 0 <= frame <= MAX_FRAME):
                    raise ValueError(f"frames are whole numbers from 0 to {MAX_FRAME:,}")
                checked[int(frame)] = None if mark is None else _box(mark)
        object.__setattr__(self, "name", name.strip())
        object.__setattr__(self, "marks", dict(sorted(checked.items())))
        object.__setattr__(self, "label", (label or name).strip())


@dataclass(frozen=True, init=False)
class Marks:
    """All that tracking a video depends on. Change it with `dataclasses.replace`.

    Attributes:
        objects: The marked objects, each with a name of its own.
        method: The method and its settings.
        video: The video that the marks belong to; None to accept any.
        calibration: The axes of the motion table.
        fps: The true frame rate of an image folder or a slow-motion file.
        task_frames: The frames of the CVAT task that the marks came from.
        class_ids: The number of each label in the detector that the marks came from.
    """

    objects: tuple[MarkedObject, ...]
    method: Settings
    video: VideoStamp | None
    calibration: Calibration | None
    fps: float | None
    task_frames: range | None
    class_ids: Mapping[str, int]

    def __init__(
        self,
        objects: Iterable[MarkedObject] = (),
        method: str | Settings = "correlation",
        video: VideoStamp | None = None,
        calibration: Calibration | None = None,
        fps: float | None = None,
        task_frames: range | None = None,
        class_ids: Mapping[str, int] | None = None,
    ) -> None:
        objects = tuple(objects)
        if len(objects) > MAX_OBJECTS:
            raise ValueError(f"{len(objects):,} objects are over the limit of {MAX_OBJECTS:,}")
        check_unique(marked.name for marked in objects)
        if fps is not None and not 0 < fps < math.inf:
            raise ValueError(f"fps must be a number above 0, not {fps!r}")
        object.__setattr__(self, "objects", objects)
        object.__setattr__(self, "method", settings_for(method))
        object.__setattr__(self, "video", video)
        object.__setattr__(self, "calibration", calibration)
        object.__setattr__(self, "fps", None if fps is None else float(fps))
        object.__setattr__(self, "task_frames", task_frames)
        object.__setattr__(self, "class_ids", dict(class_ids or {}))

    @classmethod
    def from_boxes(
        cls, boxes: Mapping[str, ArrayLike], frame: int = 0, method: str | Settings = "correlation"
    ) -> Self:
        """One object for each named box, all drawn on one frame."""
        return cls((MarkedObject(name, {frame: box}) for name, box in boxes.items()), method)

    def check(self, video: PathLike, frame_size: tuple[int, int], by_pages: bool = False) -> None:
        """Raise ValueError if this is the wrong video, or a box cannot be tracked in it."""
        if self.video:
            self.video.check(video, frame_size, by_pages)
        for marked in self.objects:
            for frame, box in marked.marks.items():
                if box:
                    with _within(f"{marked.name!r} on frame {frame}"):
                        check_box(box, frame_size)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a marks file. A fault in it raises a ValueError that names the file and place."""
        with _within(str(path)):
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"a marks file may have {MAX_FILE_BYTES // 10**6} MB at most")
            return cls.from_dict(parse_json(Path(path).read_bytes()))

    def save(self, path: PathLike) -> None:
        """Write a marks file, atomically, with a line for each mark."""
        text = _lay_out(self.to_dict()).encode(errors="backslashreplace") + b"\n"
        if len(text) > MAX_FILE_BYTES:
            raise ValueError(f"{path}: a marks file may have {MAX_FILE_BYTES // 10**6} MB at most")
        with atomic_write(path) as draft:
            draft.write_bytes(text)

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Check and read the parsed contents of a marks file."""
        if not isinstance(data, dict) or "version" not in data:
            raise ValueError('not a keepsight marks file: it has no "version"')
        if isinstance(data["version"], int) and data["version"] > VERSION:
            raise ValueError(
                f"marks of version {data['version']} need a newer keepsight; "
                f"this one reads version {VERSION}"
            )
        fields = fields_of(data, _FILE, "version", "objects")
        if fields["version"] < 1:
            raise ValueError(f"there is no version {fields['version']} of the marks file")
        video = calibration = None
        if "video" in fields:
            with _within("video"):
                video = VideoStamp(**fields_of(fields["video"], _VIDEO, "name", "width", "height"))
        if "calibration" in fields:
            with _within("calibration"):
                calibration = Calibration(**fields_of(fields["calibration"], _CALIBRATION))
        method = stored_settings(fields.get("method", "correlation"), fields.get("settings", {}))
        objects = (_read_object(item, number) for number, item in enumerate(fields["objects"], 1))
        with _within("task_frames"):
            frames = range(*fields["task_frames"]) if "task_frames" in fields else None
        with _within("class_ids"):
            ids = fields.get("class_ids", {})
            ids = fields_of(ids, dict.fromkeys(ids, int))
        return cls(objects, method, video, calibration, fields.get("fps"), frames, ids)

    def to_dict(self) -> dict[str, Any]:
        """The contents of the marks file, ready for `json.dumps`."""
        defaults, task = asdict(type(self.method)()), self.task_frames
        data = {
            "version": VERSION,
            "video": self.video and asdict(self.video),
            "fps": self.fps,
            "method": self.method.name,
            "settings": {k: v for k, v in asdict(self.method).items() if v != defaults[k]},
            "calibration": self.calibration
            and asdict(self.calibration) | {"origin": list(self.calibration.origin)},
            "task_frames": [task.start, task.stop, task.step] if task else None,
            "class_ids": self.class_ids or None,
            "objects": [
                {
                    "name": marked.name,
                    "label": marked.label,
                    "marks": [
                        {"frame": frame, "box": list(box)}
                        if box
                        else {"frame": frame, "gone": True}
                        for frame, box in marked.marks.items()
                    ],
                }
                for marked in self.objects
            ],
        }
        return {key: value for key, value in data.items() if value is not None}


_FILE = {
    "version": int,
    "video": dict,
    "fps": float,
    "method": str,
    "settings": dict,
    "calibration": dict,
    "task_frames": list,
    "class_ids": dict,
    "objects": list,
}
_VIDEO = {"name": str, "width": int, "height": int, "digest": str}
_CALIBRATION = {"scale": float, "unit": str, "origin": list, "y_up": bool}
_OBJECT = {"name": str, "label": str, "marks": list}
_MARK = {"frame": int, "box": list, "gone": bool}


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"{place}: {error}") from None


def _box(value: Any) -> Box:
    try:
        box = Box(*map(float, value))
    except (TypeError, ValueError):
        raise ValueError(f"a box is x, y, width, height, not {value!r:.80}") from None
    if isinstance(value, str) or not all(map(math.isfinite, box)) or min(box[2:]) <= 0:
        raise ValueError(f"the box {value!r} needs finite numbers and a size above 0")
    return box


def _read_object(data: Any, number: int) -> MarkedObject:
    with _within(f"object {number}"):
        fields = fields_of(data, _OBJECT, "name", "marks")
        marks = {}
        for item in fields["marks"]:
            mark = fields_of(item, _MARK, "frame")
            if mark["frame"] in marks:
                raise ValueError(f"frame {mark['frame']} is marked twice")
            if ("box" in mark) == mark.get("gone", False):
                raise ValueError(f'frame {mark["frame"]} needs either a "box" or "gone": true')
            marks[mark["frame"]] = mark.get("box")
        return MarkedObject(fields["name"], marks, fields.get("label"))


def _lay_out(value: Any, margin: str = "") -> str:
    """JSON in which only the file, the objects and their lists of marks span lines."""
    inner = margin + "  "
    if isinstance(value, dict) and ("objects" in value or "marks" in value):
        lines = (f'{inner}"{key}": {_lay_out(item, inner)}' for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _lay_out(item, inner) for item in value) + f"\n{margin}]"
    return json.dumps(value, ensure_ascii=False)

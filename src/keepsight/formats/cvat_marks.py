"""CVAT for video 1.1, read: the keyframes of its tracks become marks."""

import logging
import math
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from keepsight.core.box import Box, Pose
from keepsight.formats.cvat import UNTRACKED
from keepsight.formats.table import read_text
from keepsight.project.marks import MarkedObject, Marks
from keepsight.stamp import VideoStamp

log = logging.getLogger("keepsight")


class _Drawn(NamedTuple):
    """What a <track> element holds. `is_ours` if keepsight wrote it."""

    name: str
    label: str
    id: str
    is_ours: bool
    marks: dict[int, Box | None]

    def is_shape(self, step: int) -> bool:
        """CVAT exports a box from Shape mode as a track that ends on the task's next frame."""
        first = min(self.marks)
        return not self.is_ours and self.marks == {first: self.marks[first], first + step: None}


def read_cvat(path: Path) -> Marks:
    """The keyframes of each track of boxes, with `outside` as "gone from here"."""
    try:
        return _read(path.read_bytes())
    except (ElementTree.ParseError, LookupError) as error:
        read_text(path)  # the parser calls a letter in another encoding an "invalid token"
        raise ValueError(f"{path}: not valid XML: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read(data: bytes) -> Marks:
    tracks: list[_Drawn] = []
    video, tasks = None, []
    for _, element in ElementTree.iterparse(BytesIO(data)):
        if element.tag == "original_size":
            width, height = (int(element.findtext(side, "")) for side in ("width", "height"))
            video = VideoStamp("", width, height)
        elif element.tag in ("task", "job"):
            tasks.append(_task_frames(element))
        elif element.tag == "track":
            tracks.append(_track(element))
            element.clear()
    if len(tasks) > 1:  # their frames are numbered on from one video to the next
        raise ValueError(f"this is a project of {len(tasks)} videos: export one task")
    frames = tasks[0] if tasks else None
    return Marks(_objects(tracks, frames.step if frames else 1), video=video, task_frames=frames)


def _task_frames(task: Element) -> range | None:
    start, stop, step = (
        task.findtext(tag, "").strip() for tag in ("start_frame", "stop_frame", "frame_filter")
    )
    if not stop:
        return None
    try:
        return range(int(start or 0), int(stop) + 1, int(step.rpartition("=")[2] or 1))
    except ValueError:
        raise ValueError(f"the task's frames are {start!r} to {stop!r}, by {step!r}") from None


def _objects(tracks: list[_Drawn], step: int) -> list[MarkedObject]:
    boxes = [track for track in tracks if any(track.marks.values())]
    kept = [track for track in boxes if not track.is_shape(step)]
    if not kept:
        found = "only boxes from Shape mode, which last one frame" if boxes else "no track of boxes"
        raise ValueError(f'{found}: draw in Track mode, and export as "CVAT for video"')
    if len(boxes) < len(tracks):
        log.warning("Left out %d tracks that have no boxes.", len(tracks) - len(boxes))
    if len(kept) < len(boxes):
        message = "Left out %d drawn in Shape mode, where a box lasts one frame: use Track mode."
        log.warning(message, len(boxes) - len(kept))
    uses = Counter(track.name for track in kept)
    return [
        MarkedObject(name if name and uses[name] == 1 else f"{label} {id_}".strip(), marks, label)
        for name, label, id_, _, marks in kept
    ]


def _track(track: Element) -> _Drawn:
    name = track.findtext("box/attribute[@name='name']", "").strip()
    is_ours = bool(name) and track.get("source") == "auto"
    return _Drawn(name, track.get("label", ""), track.get("id", ""), is_ours, _keyframes(track))


def _keyframes(track: Element) -> dict[int, Box | None]:
    marks: dict[int, Box | None] = {}
    for box in track.iterfind("box"):
        try:
            if int(box.get("keyframe", "1")) and UNTRACKED not in box.attrib:
                frame = int(box.attrib["frame"])
                if frame in marks:
                    raise ValueError("it has two boxes")
                marks[frame] = None if int(box.get("outside", "0")) else _upright(box)
        except (KeyError, ValueError) as error:
            cause = f"its box has no {error}" if isinstance(error, KeyError) else error
            raise ValueError(
                f"track {track.get('id')}, frame {box.get('frame')}: {cause}"
            ) from None
    return marks


def _upright(element: Element) -> Box:
    left, top, right, bottom = (float(element.attrib[k]) for k in ("xtl", "ytl", "xbr", "ybr"))
    box = Box(left, top, right - left, bottom - top)
    if turn := float(element.get("rotation", "0")):
        box = Pose.of(box)._replace(angle=math.radians(turn)).box
    return Box(*(round(value, 6) for value in box))

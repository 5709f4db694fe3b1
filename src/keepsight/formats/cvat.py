"""CVAT for video 1.1: tracks out, and keyframes in as marks."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from keepsight.core.box import Box, Pose
from keepsight.formats.rows import blocks, fill, rounded, run_ends
from keepsight.project.marks import MarkedObject, Marks
from keepsight.project.tracks import Track, Tracks, edges_of
from keepsight.stamp import VideoStamp

_HEAD = """<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <size>{count}</size>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>{last}</stop_frame>
      <labels>
{labels}      </labels>
      <original_size><width>{width}</width><height>{height}</height></original_size>
    </task>
  </meta>
"""
_LABEL = """        <label>
          <name>%s</name>
          <attributes>
            <attribute><name>name</name><mutable>False</mutable><input_type>text</input_type>\
<default_value></default_value><values></values></attribute>
          </attributes>
        </label>
"""
# CVAT drops every box that is not a keyframe.
_BOX = (
    '    <box frame="%d" xtl="%s" ytl="%s" xbr="%s" ybr="%s" outside="%d" occluded="0" '
    'keyframe="1" z_order="0"><attribute name="name">%s</attribute></box>\n'
)


def cvat_text(tracks: Tracks) -> Iterator[str]:
    count, (width, height) = tracks.frame_count, tracks.frame_size
    labels = fill(_LABEL, map(escape, tracks.labels))
    yield _HEAD.format(count=count, last=count - 1, labels=labels, width=width, height=height)
    for number, track in enumerate(tracks.values()):
        if track.visible.any():  # a track with no keyframe breaks CVAT's loader
            yield f'  <track id="{number}" label="{escape(track.label)}" source="auto">\n'
            yield from _boxes(tracks, track)
            yield "  </track>\n"
    yield "</annotations>\n"


def _boxes(tracks: Tracks, track: Track) -> Iterator[str]:
    """Each visible box. The last of a run comes again on the next frame, as `outside`."""
    closes = run_ends(track.visible) & (tracks.frames + 1 < tracks.frame_count)
    rows = np.repeat(np.arange(len(closes)), track.visible.astype(int) + closes)
    outside = np.diff(rows, prepend=-1) == 0
    for block in blocks(len(rows)):
        edges = edges_of(track.boxes[rows[block]])
        yield fill(
            _BOX,
            (tracks.frames[rows[block]] + outside[block]).tolist(),
            *(rounded(edge, 3) for edge in edges.T),
            outside[block].tolist(),
            [escape(track.name)] * len(edges),
        )


def read_cvat(path: Path) -> Marks:
    """The keyframes of each track of boxes, with `outside` as "gone from here"."""
    found: list[tuple[str, str, str, dict[int, Box | None]]] = []
    video, tasks, skipped = None, set(), 0
    try:
        for _, element in ElementTree.iterparse(BytesIO(path.read_bytes())):
            if element.tag == "original_size":
                width, height = (int(element.findtext(side, "")) for side in ("width", "height"))
                video = VideoStamp("", width, height)
            elif element.tag == "track":
                if marks := _keyframes(element):
                    name = element.findtext("box/attribute[@name='name']", "").strip()
                    found.append((name, element.get("label", ""), element.get("id", ""), marks))
                    tasks.add(element.get("task_id"))
                else:
                    skipped += 1
                element.clear()
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"not valid XML: {error}") from None
    if not found:
        raise ValueError('no track of boxes: draw in Track mode, and export as "CVAT for video"')
    if len(tasks) > 1:
        raise ValueError(f"this is a project of {len(tasks)} videos: export one task")
    if skipped:
        logging.getLogger("keepsight").warning("Left out %d tracks that have no boxes.", skipped)
    uses = Counter(name for name, *_ in found)
    objects = (
        MarkedObject(name if name and uses[name] == 1 else f"{label} {id_}".strip(), marks, label)
        for name, label, id_, marks in found
    )
    return Marks(objects, video=video)


def _keyframes(track: Element) -> dict[int, Box | None]:
    marks: dict[int, Box | None] = {}
    for box in track.iterfind("box"):
        try:
            if int(box.get("keyframe", "1")):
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

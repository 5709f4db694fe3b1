"""JSON lines: the CSV's rows, each as one object with the CSV's column names as its keys."""

import json
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from keepsight.core.sighting import Sighting
from keepsight.formats.rows import BOX_COLUMNS, fill, rounded, tables
from keepsight.project.tracks import Tracks

_LINE = (
    '{"frame":%d,"time":%s,"object":%s,"label":%s,"x":%s,"y":%s,"width":%s,"height":%s,'
    '"angle":%s,"score":%s,"visible":%s}\n'
)
_BOOLEANS = ("false", "true")
_string = lru_cache(maxsize=1 << 15)(json.dumps)


def json_line(frame: int, time: float, name: str, label: str, sighting: Sighting) -> str:
    """One line, with its line break, for results that are written as they happen."""
    numbers = rounded(np.array([*sighting.box, sighting.angle, sighting.score]), 3, "null")
    texts = _string(name), _string(label)
    return _LINE % (frame, round(time, 6), *texts, *numbers, _BOOLEANS[bool(sighting.visible)])


def jsonl_text(tracks: Tracks) -> Iterator[str]:
    for table in tables(tracks):
        yield fill(
            _LINE,
            table["frame"].tolist(),
            rounded(table["time"], 6, "null"),
            map(_string, table["object"]),
            map(_string, table["label"]),
            *(rounded(table[name], 3, "null") for name in (*BOX_COLUMNS, "angle", "score")),
            map(_BOOLEANS.__getitem__, table["visible"].tolist()),
        )

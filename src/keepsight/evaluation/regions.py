"""Files with a region on each line, as ground truth and trackers' results both are."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsight.formats.columns import BOX_SPELLINGS, FRAME_SPELLINGS, Columns
from keepsight.formats.table import Row, Table

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ABSENT = (math.nan, math.nan, math.nan, math.nan)

_POLYGON = ("x", "y", "right", "bottom", "x3", "y3", "x4", "y4")  # x2 and y2 are read as a corner
_COLUMNS = Columns(
    {**FRAME_SPELLINGS, **BOX_SPELLINGS, **dict.fromkeys(_POLYGON[4:], "")},
    refused={
        **dict.fromkeys(("absent", "exist", "lost", "outside", "present", "valid", "visible"), ""),
        **dict.fromkeys(("angle", "rotation"), ""),
    },
)


def read_boxes(path: Path) -> Floats:
    """(rows, 4) x, y, width, height, in the file's own pixels. NaN where there is no target.

    A polygon or a VOT mask gives its bounding box. A row with a NaN, an empty region or just
    one number (VOT's codes) is absent.
    """
    rows = list(Table(path, _COLUMNS))
    for before, row in pairwise(rows):
        if "frame" in row.table.positions and row.number("frame") != before.number("frame") + 1:
            raise row.error(
                f"frame {row.text('frame')} follows frame {before.text('frame')}; "
                "there must be one row for each frame, in order"
            )
    return np.array([_box(row) for row in rows], float).reshape(-1, 4)


def read_values(path: Path, column: int | None = None) -> Floats:
    """Every number in a file, in one row or in many; or those of one column."""
    if column is not None:
        return np.array([row.parse(row.cells[column]) for row in Table(path)], float)
    return np.array([value for row in Table(path) for value in row.numbers()], float)


def _region(row: Row) -> Sequence[float]:
    if row.cells[0].startswith("m") and not row.table.header:
        # VOT crops a mask to its bounds, which come first.
        return [row.parse(cell) for cell in (row.cells[0][1:], *row.cells[1:4])]
    if not row.table.header:
        return row.numbers()
    if "x3" in row.table.positions:
        return [row.number(column) for column in _POLYGON]
    return row.box() if any(map(row.text, row.table.box_columns)) else ABSENT


def _box(row: Row) -> Sequence[float]:
    values = _region(row)
    if len(values) not in (1, 4, 8):
        raise row.error(f"{len(values)} values; expected x,y,width,height or a polygon's 8")
    total = sum(values)
    if any(map(math.isinf, values)):
        raise row.error("a value is infinite")
    if len(values) == 1 and total not in (0, 1) and not math.isnan(total):
        raise row.error(
            f"{row.cells[0]} alone is not a box (in VOT's results, 2 marks a restart, "
            "which one-pass scores do not allow)"
        )
    if len(values) == 1 or math.isnan(total):
        return ABSENT
    if len(values) == 8:
        xs, ys = values[::2], values[1::2]
        values = [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
    return values if values[2] > 0 and values[3] > 0 else ABSENT

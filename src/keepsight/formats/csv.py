"""The CSV table: a row for each frame and object, lost frames included."""

from collections.abc import Iterator
from functools import lru_cache

from keepsight.formats.rows import BOX_COLUMNS, fill, rounded, tables
from keepsight.project.tracks import Tracks

HEADER = "frame,time,object,label,x,y,width,height,angle,score,visible\n"


@lru_cache(maxsize=1 << 15)
def text_cell(text: str) -> str:
    """Quote text as CSV does, with an apostrophe before what a spreadsheet would calculate."""
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = "'" + text
    # Some spreadsheets split at semicolons, which would start a new cell.
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;"\t\r\n') else text


def csv_text(tracks: Tracks) -> Iterator[str]:
    yield HEADER
    for table in tables(tracks):
        yield fill(
            "%d,%s,%s,%s,%s,%s,%s,%s,%s,%s,%d\n",
            table["frame"].tolist(),
            rounded(table["time"], 6),
            map(text_cell, table["object"]),
            map(text_cell, table["label"]),
            *(rounded(table[name], 3) for name in (*BOX_COLUMNS, "angle", "score")),
            table["visible"].tolist(),
        )

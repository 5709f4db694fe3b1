"""The table of export formats, and `save`, which writes any of them."""

import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from keepsight.core.atomic import PathLike, atomic_write, check_destination
from keepsight.formats import csv, cvat, jsonl, labelstudio, mot, motion, plot, yolo
from keepsight.project.tracks import Tracks

STANDARD_OUTPUT = "-"


class Format(NamedTuple):
    """A title for menus, the usual suffix, and for a text format what generates the text."""

    title: str
    suffix: str
    text: Callable[[Tracks], Iterator[str]] | None = None


FORMATS = {
    "csv": Format("Table of boxes", ".csv", csv.csv_text),
    "jsonl": Format("JSON lines", ".jsonl", jsonl.jsonl_text),
    "motion": Format("Table of position, velocity and angle", ".csv", motion.motion_text),
    "plot": Format("Plot of path, speed and score", ".png"),
    "mot": Format("MOTChallenge", ".txt", mot.mot_text),
    "cvat": Format("CVAT for video", ".xml", cvat.cvat_text),
    "labelstudio": Format("Label Studio", ".json", labelstudio.labelstudio_text),
    "yolo": Format("YOLO data set, with images", ".zip"),
}
_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_BY_SUFFIX = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".txt": "mot",
    ".xml": "cvat",
    ".json": "labelstudio",
    **dict.fromkeys(_FIGURE_SUFFIXES, "plot"),
}


def save(tracks: Tracks, path: PathLike, format: str | None = None, *, every: int = 1) -> None:
    """Write tracks to a file, atomically, or to standard output if `path` is "-".

    Args:
        format: One of `FORMATS`. By default the suffix decides.
        every: For YOLO, which writes a folder or a .zip: keep only every Nth frame.
    """
    format = check_output(path, format, tracks.video, every=every)
    text = FORMATS[format].text
    if text and path == STANDARD_OUTPUT:
        sys.stdout.writelines(text(tracks))
        return
    with atomic_write(path) as draft:
        if _is_zip(path):
            with TemporaryDirectory(prefix=".keepsight-", dir=draft.parent) as scratch:
                _write_folder(tracks, Path(scratch), format, every)
                _zip(Path(scratch), draft)
        elif format == "yolo":
            _write_folder(tracks, draft, format, every)
        elif text:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(text(tracks))
        else:
            plot.write_plot(tracks, draft)


def check_output(
    path: PathLike, format: str | None = None, *inputs: PathLike | None, every: int = 1
) -> str:
    """Return the format that `save` would write, or refuse now what it would refuse later.

    `inputs` are the files that must not be overwritten: the video, and the marks.
    """
    file = Path(path)
    if path != STANDARD_OUTPUT:
        check_destination(file, *inputs)
    format = _format_of(path, format)
    if every < 1 or (every > 1 and format != "yolo"):
        raise ValueError(f"every is {every}: it must be 1 or more, and only yolo skips frames")
    if format == "plot" and file.suffix.lower() not in _FIGURE_SUFFIXES:
        raise ValueError(f"{path}: a plot's name must end in {', '.join(_FIGURE_SUFFIXES)}")
    if _is_zip(path) and format not in ("yolo", "mot"):
        raise ValueError(f"{path}: only yolo and mot are written as a .zip")
    if format == "yolo" and path == STANDARD_OUTPUT:
        raise ValueError("yolo writes images too: name a folder or a .zip as the output")
    if format == "yolo" and not _is_zip(path):
        yolo.check_replaceable(file)
    elif file.is_dir():
        raise ValueError(f"{path} is a folder: name a file, such as tracks{FORMATS[format].suffix}")
    return format


def _format_of(path: PathLike, format: str | None) -> str:
    if format is None:
        format = "csv" if path == STANDARD_OUTPUT else _BY_SUFFIX.get(Path(path).suffix.lower())
        if format is None:
            raise ValueError(
                f"{path}: end the name in {', '.join(_BY_SUFFIX)}, "
                f"or give a format: {', '.join(FORMATS)}"
            )
    if format.lower() not in FORMATS:
        raise ValueError(f"unknown format {format!r}; the formats are {', '.join(FORMATS)}")
    return format.lower()


def _is_zip(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".zip"


def _write_folder(tracks: Tracks, folder: Path, format: str, every: int) -> None:
    if format == "yolo":
        yolo.write_yolo(tracks, folder, every)
    else:
        mot.write_ground_truth(tracks, folder)


def _zip(folder: Path, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.rglob("*")):
            packing = zipfile.ZIP_STORED if file.suffix == ".jpg" else zipfile.ZIP_DEFLATED
            archive.write(file, file.relative_to(folder), packing, compresslevel=1)

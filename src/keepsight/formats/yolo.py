"""A YOLO detection data set: `images/`, `labels/` and `data.yaml`."""

import json
import os
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from keepsight.formats.rows import BOX_COLUMNS, blocks, edges_within, fill, has_area
from keepsight.tracks import Tracks

if TYPE_CHECKING:
    from keepsight.video import Picture

_SIGNATURE = "# Exported by keepsight. Exporting here again replaces the whole folder.\n"
_JPEG_QUALITY = 95
_MOST_THREADS = 8


def check_replaceable(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier export, which will be deleted."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file: yolo writes a folder or a .zip")
    files = [file for file in folder.rglob("*") if not (file.is_dir() or file.name == ".DS_Store")]
    description = folder / "data.yaml"
    if files and not (
        description in files
        and description.read_bytes().startswith(_SIGNATURE.encode())
        and _is_unchanged(description, files)
    ):
        raise ValueError(
            f"{folder} holds files that keepsight did not write, or that were changed since; "
            "choose a new or empty folder"
        )


def _is_unchanged(description: Path, files: list[Path]) -> bool:
    """Whether nothing was added or edited after `data.yaml`, which is written last."""
    written = description.stat().st_mtime_ns
    exported = {("images", ".jpg"), ("labels", ".txt")}
    return all(
        (str(file.parent.relative_to(description.parent)), file.suffix) in exported
        and file.stat().st_mtime_ns <= written
        for file in files
        if file.name not in ("data.yaml", "labels.cache")  # training leaves that cache
    )


def write_yolo(tracks: Tracks, folder: Path, every: int = 1) -> None:
    """Write every Nth frame's image, and a label file where it shows an object."""
    from keepsight.video.tracked import open_tracked

    (folder / "images").mkdir(parents=True)
    (folder / "labels").mkdir()
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with open_tracked(tracks) as video, ThreadPoolExecutor(threads) as pool:
        # With the video's name in each file's, the exports of several videos can be merged.
        prefix = re.sub(r"\W+", "_", video.path.stem)[:50]
        pending: deque[Future[None]] = deque()
        pictures = map(video.picture, tracks.frames[::every].tolist())
        for picture, text in zip(pictures, label_texts(tracks, every), strict=True):
            stem = f"{prefix}_{picture.index:06d}"
            pending.append(pool.submit(_write_image, picture, folder / "images" / f"{stem}.jpg"))
            if text:
                (folder / "labels" / f"{stem}.txt").write_bytes(text.encode())
            if len(pending) > threads:
                pending.popleft().result()
        for job in pending:
            job.result()
    names = (json.dumps(label, ensure_ascii=False) for label in tracks.labels)  # also valid YAML
    classes = fill("  %d: %s\n", range(len(tracks.labels)), names)
    description = f"{_SIGNATURE}train: images\nval: images\nnames:\n{classes}"
    (folder / "data.yaml").write_bytes(description.encode())


def _write_image(picture: "Picture", path: Path) -> None:
    picture.image().save(path, quality=_JPEG_QUALITY)


def label_texts(tracks: Tracks, every: int = 1) -> Iterator[str]:
    """The label file of every Nth frame: class, centre and size, as shares of the picture."""
    numbers = {label: number for number, label in enumerate(tracks.labels)}
    wanted = np.arange(len(tracks.frames)) % every == 0
    for block in blocks(len(wanted), len(tracks)):
        table, kept = tracks.columns(block), wanted[block]
        boxes = np.column_stack([table[name] for name in BOX_COLUMNS])
        edges = edges_within(boxes, tracks.frame_size)
        shown = table["visible"] & has_area(edges) & kept.repeat(len(tracks))
        near, far = edges[shown, :2], edges[shown, 2:]
        lines = fill(
            "%d %.6f %.6f %.6f %.6f\n",
            map(numbers.__getitem__, table["label"][shown]),
            *np.hstack([(near + far) / 2, far - near]).T.tolist(),
        ).splitlines(keepends=True)
        start = 0
        for count in shown.reshape(len(kept), len(tracks)).sum(axis=1)[kept].tolist():
            yield "".join(lines[start : start + count])
            start += count

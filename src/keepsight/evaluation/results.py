"""A tracker's answers on one clip, in the files that got10k and other toolkits exchange."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keepsight.core.atomic import atomic_write
from keepsight.evaluation.clip import Clip
from keepsight.evaluation.datasets import name_key
from keepsight.evaluation.regions import Flags, Floats, read_boxes, read_values


@dataclass(frozen=True)
class Run:
    """For each frame: a box in the data set's own pixels, or NaN; and what came with it.

    Attributes:
        seconds: Of each update, so without the first frame; empty if they are not known.
    """

    boxes: Floats
    scores: Floats
    visible: Flags
    seconds: Floats


def result_path(folder: Path, clip: Clip) -> Path:
    """Where got10k looks for this clip in a tracker's folder."""
    return folder / (f"{clip.name}/{clip.name}_001.txt" if clip.got10k else f"{clip.name}.txt")


def write_run(run: Run, first_seconds: float, path: Path, draft: Path, clip: Clip) -> None:
    """Write the boxes to `draft`, which is to become `path`, and the rest beside `path`."""
    times = f"{clip.name}_time.txt" if clip.got10k else f"times/{clip.name}_time.txt"
    for name, values, style in (
        (times, np.r_[first_seconds, run.seconds], "%.8f"),
        (f"scores/{path.stem}_confidence.value", run.scores, "%.8g"),
        (f"scores/{path.stem}_visible.value", run.visible, "%d"),
    ):
        with atomic_write(path.parent / name) as file:
            np.savetxt(file, values, style)
    np.savetxt(draft, run.boxes, "%.3f", ",")


def read_run(path: Path, clip: Clip) -> Run:
    """The run whose boxes are in `path`, with the times and scores that lie near it."""
    boxes = read_boxes(path)
    frames = len(clip.frames)
    if len(boxes) != frames:
        raise ValueError(f"{path} has {len(boxes)} rows, but {clip.name} has {frames} frames")
    boxes[0] = clip.truth[0]
    visible, scores = (_per_frame(path, kind, frames) for kind in ("visible", "confidence"))
    seen = ~np.isnan(boxes[:, 0]) if visible is None else visible != 0
    return Run(boxes, seen.astype(float) if scores is None else scores, seen, _seconds(path))


class ResultFolder:
    """Another tracker's result files, found by their clips' names at any depth."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise FileNotFoundError(f"{folder}: no such folder of results")
        self.folder = folder
        self._files: dict[str, list[Path]] = defaultdict(list)
        for file in sorted(folder.resolve().rglob("*.txt")):
            self._files[name_key(file.stem)].append(file)

    def path(self, clip: Clip) -> Path:
        name = name_key(clip.name)
        # GOT-10k and VOT number repetitions; pytracking prefixes UAV123; OTB has one Human4 of two.
        for key in (name, f"{name}_001", f"uav_{name}", *["human4_2"] * (name == "human4")):
            files = self._files.get(key, [])
            if len(files) > 1:
                raise ValueError(f"both {files[0]} and {files[1]} fit; give one run's folder")
            if files:
                return files[0]
        raise ValueError(f"{self.folder} has no {clip.name}.txt")


def _nearby(path: Path, names: Sequence[str]) -> Path | None:
    return next((path.parent / name for name in names if (path.parent / name).is_file()), None)


def _per_frame(path: Path, kind: str, frames: int) -> Floats | None:
    name = f"{path.stem}_{kind}.value"
    file = _nearby(path, [f"scores/{name}", name])
    if file is None:
        return None
    values = read_values(file)
    if len(values) == frames - 1:  # VOT leaves the first frame's line empty
        values = np.r_[np.nanmax(values, initial=0), values]
    if len(values) != frames:
        raise ValueError(f"{file} has {len(values)} values for {frames} frames")
    return np.nan_to_num(values)


def _seconds(path: Path) -> Floats:
    name = f"{path.stem.removesuffix('_001')}_time.txt"
    file = _nearby(path, [f"times/{name}", name, f"{path.stem}_time.value"])
    seconds = np.empty(0) if file is None else read_values(file, column=0)[1:]
    return seconds[seconds > 0]

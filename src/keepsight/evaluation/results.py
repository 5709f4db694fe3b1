"""A tracker's answers on one clip, in the files that got10k and other toolkits exchange."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from keepsight.evaluation.clip import Clip
from keepsight.evaluation.datasets import name_key
from keepsight.evaluation.regions import Flags, Floats, read_boxes, read_values

log = logging.getLogger("keepsight")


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


def run_files(folder: Path, clip: Clip) -> list[Path]:
    """Where `write_run` puts the boxes, times, scores and visible flags."""
    path = result_path(folder, clip)
    times = f"{clip.name}_time.txt" if clip.got10k else f"times/{clip.name}_time.txt"
    scores = (f"scores/{path.stem}_{kind}.value" for kind in ("confidence", "visible"))
    return [path, *(path.parent / name for name in (times, *scores))]


def write_run(run: Run, first_seconds: float, files: Sequence[Path]) -> None:
    columns = run.boxes, np.r_[first_seconds, run.seconds], run.scores, run.visible
    for file, values, style in zip(files, columns, ("%.3f", "%.8f", "%.8g", "%d"), strict=True):
        np.savetxt(file, values, style, ",")


def read_run(path: Path, clip: Clip) -> Run:
    """The run whose boxes are in `path`, with the times and scores that lie near it."""
    boxes = read_boxes(path)
    frames, extra = len(boxes), len(boxes) - len(clip.frames)
    if extra not in (0, _late_start(clip)):
        raise ValueError(f"{path} has {frames} rows, but {clip.name} has {len(clip.frames)} frames")
    boxes[extra] = clip.truth[0]
    visible, scores = (_per_frame(path, kind, frames) for kind in ("visible", "confidence"))
    seen = ~np.isnan(boxes[:, 0]) if visible is None else visible != 0
    scores = seen.astype(float) if scores is None else scores
    return Run(boxes[extra:], scores[extra:], seen[extra:], _seconds(path))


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
        # pytracking keeps all its data sets' results in one folder, and tells them by a prefix.
        prefixed = [prefix + name for prefix in (clip.result_prefix, "", "uav_", "tpl_")]
        # GOT-10k and VOT number repetitions; OTB has one Human4 of two.
        for key in (*prefixed, f"{name}_001", *["human4_2"] * (name == "human4")):
            files = self._files.get(key, [])
            if len(files) > 1:
                raise ValueError(f"both {files[0]} and {files[1]} fit; give one run's folder")
            if files:
                return files[0]
        raise ValueError(f"{self.folder} has no {clip.name}.txt")

    def holds(self, path: Path) -> bool:
        return path.resolve() in map(Path.resolve, self._files.get(name_key(path.stem), []))

    def covered(self, clip: Clip) -> Clip:
        """The clip, from the frame on which this folder's run began."""
        late = _late_start(clip)
        with suppress(ValueError, OSError):  # it is reported when the run is read
            if late and len(read_boxes(self.path(clip))) == len(clip.frames) - late:
                log.info(
                    "%s is scored without its first %d frames, as in %s",
                    clip.name,
                    late,
                    self.folder,
                )
                return replace(clip, frames=clip.frames[late:], truth=clip.truth[late:])
        return clip


def _late_start(clip: Clip) -> int:
    """OTB's Matlab toolkit and pytracking skip Tiger1's first frames, and got10k does not."""
    return 5 if name_key(clip.name) == "tiger1" else 0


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

"""What the tracker's benchmarks share: clips in memory, and any tracker by name."""

import time
from itertools import islice
from pathlib import Path

import numpy as np

import keepsight
from keepsight import demo
from keepsight.evaluation import opencv
from keepsight.evaluation.datasets import find_clips
from keepsight.settings import parse_settings


def openings(dataset, count):
    """The first frames and true boxes of each clip of a data set, or of the demo clip."""
    if dataset is None:
        yield (
            [frame.copy() for frame in islice(demo.frames(), count)],
            demo.truth()["ball"].boxes[:count],
        )
        return
    for entry in find_clips(Path(dataset)):
        clip = entry.read()
        frames = [np.ascontiguousarray(frame) for frame in islice(clip.arrays(), count)]
        yield frames, (clip.truth - clip.shift)[:count]


def run(name, frames, box):
    """The answers to every frame but the first, and the processor seconds that each took."""
    box, rest = keepsight.Box(*map(float, box)), frames[1:]
    if name in opencv.CLASSES:
        tracker = opencv.OpenCVTracker(name, frames[0], box)
        rest = [tracker.prepare(frame) for frame in rest]
    else:
        tracker = keepsight.Tracker(frames[0], box, parse_settings(name))
    answers, seconds = [], []
    for frame in rest:
        began = time.process_time()
        answers.append(tracker.update(frame))
        seconds.append(time.process_time() - began)
    return answers, np.array(seconds)


def warm_up(*names):
    """Load every kernel, those of the search too."""
    frames, truth = next(openings(None, 8))
    for name in names:
        run(name, frames + [frames[0] // 9] * 4, truth[0])

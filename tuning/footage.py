"""Annotated footage as episodes: some frames, and the targets to follow through them.

A folder of footage holds data sets. Each is one that `keepsight evaluate` reads, or a folder of
crowds: clips that have a `video.mp4` and MOT's `gt.txt`.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from keepsight.evaluation.datasets import find_clips
from keepsight.video import open_video

JITTER = 0.03  # of a first box's size, in all but the first run
AFTERWARDS = 40  # frames that a person is followed for after leaving
SHORTEST = 20  # frames


class Target(NamedTuple):
    """One run, from frame `start` of an episode. The arrays have a row for each of its frames.

    Attributes:
        truth: The boxes, NaN where the target is gone. The first one starts the tracker.
        clear: Where it is mostly in view. Other frames with a box may be called lost.
    """

    start: int
    truth: np.ndarray
    clear: np.ndarray


class Episode(NamedTuple):
    """Episodes of one clip stay together when clips are split or resampled."""

    data_set: str
    clip: str
    frames: Callable[[], Iterator[np.ndarray]]
    targets: list[Target]


def clips_in(folder):
    """The name of each data set with a single target a clip, and its clips."""
    sets = (path for path in sorted(Path(folder).iterdir()) if path.is_dir())
    return {
        path.name: [entry.read() for entry in find_clips(path)]
        for path in sets
        if not any(path.glob("*/gt.txt"))
    }


def plain_episode(data_set, clip, runs, length):
    """Runs from first boxes that are spread over the clip, each for at most `length` frames."""
    truth, rng = clip.truth - clip.shift, np.random.default_rng(zlib.crc32(clip.name.encode()))
    present = np.flatnonzero(clip.present)
    room = min(max(len(present) - length, len(present) // 3), (runs - 1) * length)
    targets = []
    for run, start in enumerate(present[np.linspace(0, room, runs, dtype=int)].tolist()):
        boxes = truth[start : start + length].copy()
        boxes[0] += bool(run) * JITTER * rng.uniform(-1, 1, 4) * np.tile(boxes[0, 2:], 2)
        targets.append(Target(start, boxes, clip.present[start : start + length]))
    needed = replace(clip, frames=clip.frames[: targets[-1].start + length])
    return Episode(data_set, clip.name, needed.arrays, targets)


def crowd_episodes(folder):
    """Each person, from their first clear frame until well after their last."""
    for file in sorted(Path(folder).glob("*/*/gt.txt")):
        video = file.with_name("video.mp4")
        with open_video(video) as opened:
            size, count = opened.size, len(opened)
        targets = [*_people(np.loadtxt(file, delimiter=","), size, count)]
        for part in targets[::2], targets[1::2]:  # so that one clip is not one long job
            yield Episode(file.parents[1].name, file.parent.name, partial(_arrays, video), part)


def _people(rows, size, count):
    """Rows that are flagged 0 are not scored, but do not mean that the person is gone."""
    frames, boxes = rows[:, 0].astype(int) - 1, rows[:, 2:6] - (1, 1, 0, 0)
    feet = boxes[:, 1] + boxes[:, 3]
    in_front = (frames[:, None] == frames) & (feet[:, None] < feet)
    shown = share_within(boxes, np.r_[0, 0, size])
    shown -= [
        share_within(box, boxes[front]).sum() for box, front in zip(boxes, in_front, strict=True)
    ]
    shown *= rows[:, 6] > 0
    for person in np.unique(rows[:, 1]):
        own = rows[:, 1] == person
        last = frames[own].max()
        starts = frames[own & (shown > 0.9) & (frames < last - SHORTEST)]
        if len(starts):
            start = int(starts.min())
            own &= frames >= start
            truth = np.full((min(last + AFTERWARDS, count) - start, 4), np.nan)
            clear = np.zeros(len(truth), bool)
            truth[frames[own] - start], clear[frames[own] - start] = boxes[own], shown[own] > 0.5
            yield Target(start, truth, clear)


def share_within(boxes, others):
    """The share of each box that lies within the other."""
    low = np.maximum(boxes[..., :2], others[..., :2])
    high = np.minimum(boxes[..., :2] + boxes[..., 2:], others[..., :2] + others[..., 2:])
    return np.maximum(high - low, 0).prod(-1) / boxes[..., 2:].prod(-1)


def _arrays(video):
    with open_video(video, threads=1) as opened:
        yield from (picture.rgb() for picture in opened.pictures(0, len(opened)))

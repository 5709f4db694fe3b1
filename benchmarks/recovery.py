"""Take the target away from real footage, give it back, and see what trackers say.

    python -m benchmarks.recovery DATASET [TRACKER ...]

Each clip's first 130 frames are staged in three ways. From frame 50 to 100,

- cutaway: another clip plays, and then the picture returns at 3/4 size in a corner;
- cover: a still from another clip lies over the target's path;
- twin: the same, and the target's mirror image stands in a corner all along.

A return counts as found if most of the last 15 frames are reported visible and on the target.
"""

import sys

import numpy as np
from PIL import Image

from benchmarks.timing import openings, run, warm_up
from keepsight.evaluation.metrics import overlaps

GONE, LENGTH = range(50, 100), 130


def resized(frame, size):
    return np.asarray(Image.fromarray(frame).resize(size, Image.Resampling.BILINEAR))


def pasted(frame, piece, x, y):
    frame = frame.copy()
    frame[y : y + len(piece), x : x + piece.shape[1]] = piece
    return frame


def cutaway(frames, truth, other):
    height, width = frames[0].shape[:2]
    small = width * 3 // 4, height * 3 // 4
    corner = width - small[0], height - small[1]
    back = [pasted(other[0], resized(frame, small), *corner) for frame in frames[GONE.stop :]]
    moved = truth * np.tile(np.divide(small, (width, height)), 2) + (*corner, 0, 0)
    return frames[: GONE.start] + other + back, np.vstack([truth[: GONE.stop], moved[GONE.stop :]])


def cover(frames, truth, other):
    path = truth[GONE]
    left, top = np.maximum(path[:, :2].min(0) - 4, 0).astype(int)
    right, bottom = (path[:, :2] + path[:, 2:]).max(0).astype(int) + 5
    piece = other[0][top:bottom, left:right]
    return [pasted(f, piece, left, top) if n in GONE else f for n, f in enumerate(frames)], truth


def twin(frames, truth, other):
    x, y, width, height = np.maximum(truth[0], 0).astype(int)
    piece = frames[0][y : y + height, x : x + width][:, ::-1]
    room = np.subtract(frames[0].shape[1::-1], piece.shape[1::-1])
    corner = np.where(truth[:, :2].mean(0) < room / 2, room, 0)
    return cover([pasted(frame, piece, *corner) for frame in frames], truth, other)


def trials(dataset):
    """Each clip staged with pictures from the one before it; the first only lends pictures."""
    donor = None
    for frames, truth in openings(dataset, LENGTH):
        if len(frames) < LENGTH or not np.isfinite(truth).all():
            continue
        if donor:
            other = [resized(frame, frames[0].shape[1::-1]) for frame in donor]
            if np.ptp(frames[0], axis=2).mean() < 1:  # or colour alone would give it away
                other = [frame[..., [1, 1, 1]].copy() for frame in other]
            yield from (stage(frames, truth, other) for stage in (cutaway, cover, twin))
        donor = frames[GONE.start : GONE.stop]


def main(dataset, *names):
    results = {name: [] for name in names or ("correlation", "meanshift", "csrt", "kcf")}
    warm_up(*results)
    for frames, truth in trials(dataset):
        for name, rows in results.items():
            answers, seconds = run(name, frames, truth[0])
            visible = np.array([answer.visible for answer in answers])
            held = visible & (overlaps(np.array([a.box for a in answers]), truth[1:]) > 0.3)
            gone = slice(GONE.start - 1, GONE.stop - 1)
            rows.append((1 - visible[gone].mean(), held[-15:].mean() > 0.5, seconds[gone].mean()))
    print("| Tracker | Lost when gone | Found again | ms a frame while gone |\n|---|--:|--:|--:|")
    for name, rows in results.items():
        lost, found, seconds = np.mean(rows, 0)
        print(f"| `{name}` | {lost:.2f} | {found:.2f} | {seconds * 1000:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Staged losses: the target is taken away from real footage for a while, and given back.

- cutaway: another clip plays, and then the picture returns at 3/4 size in a corner;
- cover: a still from another clip slides down over the target's path, and is lifted at once;
- twin: the same, and the target's mirror image stands in a corner all along;
- glance: the camera tilts up to another clip, and back.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from tuning.footage import Episode, Target, share_within

GONE, LENGTH = range(45, 95), 130
SLIDE = 12  # frames


def staged_episodes(clips, kinds_each=4):
    """Each clip, staged in some of the ways, with pictures from the clip before it."""
    usable = [clip for clip in clips if len(clip.truth) >= LENGTH and clip.present[:LENGTH].all()]
    usable = [replace(clip, frames=clip.frames[:LENGTH]) for clip in usable]
    for number, clip in enumerate(usable if len(usable) > 1 else []):
        for turn in range(kinds_each):
            stage = STAGES[(number * kinds_each + turn + number // len(STAGES)) % len(STAGES)]
            boxes = (clip.truth - clip.shift)[:LENGTH]
            truth, shown, _ = stage(boxes, clip.frame_size)
            if (
                stage is twin and shown[: GONE.start].min() < 1
            ):  # the twin would stand in the target's way
                continue
            truth = np.where(shown[:, None] < 0.05, np.nan, truth)
            frames = partial(_frames, stage, clip, usable[number - 1])
            yield Episode("staged", clip.name, frames, [Target(0, truth, shown > 0.8)])


def _frames(stage, clip, donor):
    *_, draw = stage((clip.truth - clip.shift)[:LENGTH], clip.frame_size)
    others, first = donor.arrays(), None
    for number, frame in enumerate(clip.arrays()):
        if first is None or (number in GONE and stage is cutaway):
            first = frame if first is None else first
            other = _resized(next(others), clip.frame_size)
            if np.ptp(first[::8, ::8], axis=2).mean() < 1:  # or colour alone would give it away
                other = other[..., [1, 1, 1]]
        yield draw(number, frame, other, first)
    others.close()


def cutaway(truth, size):
    """Each stage gives the true boxes, the share of each that shows, and how to draw a frame."""
    small = size[0] * 3 // 4, size[1] * 3 // 4
    corner = np.subtract(size, small)
    moved = truth * np.tile(np.divide(small, size), 2) + (*corner, 0, 0)

    def draw(number, frame, other, first):
        if number < GONE.stop:
            return other if number in GONE else frame
        return _pasted(other, _resized(frame, small), *corner)

    shown = np.array([number not in GONE for number in range(LENGTH)], float)
    return np.vstack([truth[: GONE.stop], moved[GONE.stop :]]), shown, draw


def cover(truth, size):
    left, top = np.maximum(truth[GONE, :2].min(0) - 4, 0).astype(int)
    right, bottom = (truth[GONE, :2] + truth[GONE, 2:]).max(0).astype(int) + 5
    heights = np.zeros(LENGTH, int)
    heights[GONE] = (bottom - top) * np.minimum(np.arange(1, len(GONE) + 1) / SLIDE, 1)
    covers = np.array([(left, top, right - left, height) for height in heights])

    def draw(number, frame, other, first):
        return _pasted(frame, other[top : top + heights[number], left:right], left, top)

    return truth, 1 - share_within(truth, covers), draw


def twin(truth, size):
    x, y, width, height = np.maximum(truth[0], 0).astype(int)
    room = np.maximum(np.subtract(size, (width, height)), 0)
    corner = np.where(truth[:, :2].mean(0) < room / 2, room, 0)
    _, shown, draw_cover = cover(truth, size)

    def draw(number, frame, other, first):
        mirrored = first[y : y + height, x : x + width][:, ::-1]
        return draw_cover(number, _pasted(frame, mirrored, *corner), other, first)

    return truth, shown - share_within(truth, np.r_[corner, width, height]), draw


def glance(truth, size):
    tilts = np.zeros(LENGTH, int)
    tilts[GONE] = size[1] * np.sin(np.linspace(0, np.pi, len(GONE))) ** 2
    moved = truth + tilts[:, None] * (0, 1, 0, 0)

    def draw(number, frame, other, first):
        return np.vstack([other[size[1] - tilts[number] :], frame[: size[1] - tilts[number]]])

    return moved, share_within(moved, np.r_[0, 0, size]), draw


STAGES = cutaway, cover, twin, glance


def _resized(frame, size):
    return np.asarray(Image.fromarray(frame).resize(size, Image.Resampling.BILINEAR))


def _pasted(frame, piece, x, y):
    frame = frame.copy()
    frame[y : y + len(piece), x : x + piece.shape[1]] = piece
    return frame

"""The motion table: centre, velocity and angle against time, in the user's units."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsight.formats.csv import text_cell
from keepsight.formats.rows import blocks, fill, rounded
from keepsight.project.tracks import Numbers, Tracks


class Motion(NamedTuple):
    """One object's motion, with an entry for each frame, and NaN where it was lost.

    Lengths are in the units of `Tracks.calibration`, time in seconds, and angles in degrees.
    """

    time: Numbers
    x: Numbers
    y: Numbers
    vx: Numbers
    vy: Numbers
    speed: Numbers
    angle: Numbers


def motion_of(tracks: Tracks, name: str) -> Motion:
    """Measure one object: `pandas.DataFrame(motion_of(tracks, "ball")._asdict())`."""
    track, axes = tracks[name], tracks.calibration
    sign = -1.0 if axes.y_up else 1.0
    seen = np.where(track.visible, 1.0, np.nan)
    x, y = (track.centres - axes.origin).T * axes.scale * seen
    x, y = x * tracks.pixel_aspect, y * sign
    vx, vy = _rate(x, tracks.times), _rate(y, tracks.times)
    return Motion(tracks.times, x, y, vx, vy, np.hypot(vx, vy), track.angles * sign * seen)


def _rate(values: Numbers, times: Numbers) -> Numbers:
    """The slope of the parabola through each value and two neighbours, never across a NaN.

    This is exact for constant acceleration, at uneven times and at the ends of a run too.
    """
    values, times = (np.pad(array, 2, constant_values=np.nan) for array in (values, times))
    steps = np.diff(times)
    steps[steps <= 0] = np.nan
    slopes = np.diff(values) / steps
    bends = np.diff(slopes) / (steps[:-1] + steps[1:])
    before, after = slopes[1:-2], slopes[2:-1]
    rate: Numbers = before + bends[1:-1] * steps[1:-2]
    at_start, at_end = after - bends[2:] * steps[2:-1], before + bends[:-2] * steps[1:-2]
    for next_best in (at_start, at_end, after, before):
        rate = np.where(np.isnan(rate), next_best, rate)
    return rate


def motion_text(tracks: Tracks) -> Iterator[str]:
    """Object after object, so that each is one range of cells to chart in a spreadsheet."""
    yield "frame,time,object,label,x,y,vx,vy,speed,angle,score,visible,unit\n"
    decimals = 3 - math.floor(math.log10(tracks.calibration.scale))  # a thousandth of a pixel
    unit = text_cell(tracks.calibration.unit)
    for name, track in tracks.items():
        motion = motion_of(tracks, name)
        lengths: tuple[NDArray[Any], ...] = (motion.x, motion.y, motion.vx, motion.vy, motion.speed)
        for block in blocks(len(tracks.frames)):
            frames = tracks.frames[block].tolist()
            yield fill(
                "%d,%s,%s,%s,%s,%s,%s,%s,%s,%s,%d,%s\n",
                frames,
                rounded(motion.time[block], 6),
                [f"{text_cell(name)},{text_cell(track.label)}"] * len(frames),
                *(rounded(values[block], decimals) for values in lengths),
                rounded(motion.angle[block], 3),
                rounded(track.scores[block], 3),
                track.visible[block].tolist(),
                [unit] * len(frames),
            )

"""The mean-shift iteration (section 4.3), and the centre of the candidates that it finds.

A place's score is `intercept + weights . descriptor`. Where the weights are a template's
descriptor, that is the Bhattacharyya coefficient, and a pixel weighs sqrt(q / p) as in the paper.
Each part has its own mean shift. Their mean moves the box, and the way that they spread and swirl
gives its scale and angle.
"""

import math
from typing import Any

import numpy as np
from numba import carray

from keepsight.features.histograms import BINS, DIRECTIONS
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, load, on_stack, splat, store, total
from keepsight.methods.meanshift.parts import (
    ANGLE,
    DIRECTION_SHARE,
    KERNEL_ROOM,
    RADIUS,
    SCALE,
    SCORE,
    TONE_SHARE,
    WINDOW,
    Doubles,
    X,
    Y,
    axes_of,
    describe_part,
    lay_kernel,
    moved_part,
    squared_motion,
)

MAX_STEP = 0.6  # cells
MAX_CHANGE = 0.15  # of scale or angle
MAX_GROWTH, MAX_STRIDE = 3, 8  # of a step for a given slope: over the last, and over the first
STILL = 0.007  # cells, for each part along a side; and so is UNMOVED
WEAK = 0.25  # a lower score makes steps no longer
UNMOVED = 0.025  # a model that learnt every smaller motion would wander off a still target
LEAST_SHIFT = 0.5  # pixels of the frame
SAME_MODE = 1.0  # candidates more cells apart than this are different things


@kernel
def climb(
    cells: Floats,
    offsets: Doubles,
    weights: Floats,
    intercept: float,
    freedom: Doubles,
    steps: int,
    places: Doubles,
) -> None:
    """Move each place uphill until it is still, and write the score that it was last seen with.

    `freedom` has a 1 for each of SCALE and ANGLE that may change. With no steps, the
    places are only scored.
    """
    pull = carray(on_stack(places, SCORE), SCORE)
    for index in range(len(places)):
        stride, across, down = 1.0, 0.0, 0.0
        for step in range(max(steps, 1)):
            score = intercept + _pull(cells, offsets, weights, places, index, pull)
            places[index, SCORE] = score
            if steps == 0:
                break
            gain = 1 / max(score, WEAK)
            if step == 0:
                stride = gain
            else:  # the secant rule: go to where the slope would be 0, if it kept falling so
                left = (pull[X] * across + pull[Y] * down) / (across * across + down * down + 1e-12)
                stride = min(stride / max(1 - left, 1 / MAX_GROWTH), MAX_STRIDE * gain)
            across, down = pull[X], pull[Y]
            length = math.hypot(across, down) * stride
            stride /= max(length / MAX_STEP, 1)
            places[index, X] += across * stride
            places[index, Y] += down * stride
            if step > 0 or length < MAX_STEP / 2:  # far from the mode, parts disagree by chance
                for axis in SCALE, ANGLE:
                    change = places[index, axis] + pull[axis] * gain * freedom[axis]
                    places[index, axis] = min(max(change, -MAX_CHANGE), MAX_CHANGE)
            if step > 0 and length < STILL * math.sqrt(len(offsets)):
                break


@inline
def _pull(
    cells: Floats, offsets: Doubles, weights: Floats, places: Doubles, index: int, pull: Doubles
) -> float:
    """Return a place's `weights . descriptor`, and write the motion that fits its parts' shifts."""
    kernels = carray(on_stack(cells, KERNEL_ROOM), (3, LANES))
    roots = carray(on_stack(cells, BINS), BINS)
    share, axes = np.float32(1 / len(offsets)), axes_of(places, index)
    score = right = lower = growth = swirl = spread = 0.0
    for part in range(len(offsets)):
        across, down = moved_part(offsets, part, axes)
        top, left = lay_kernel(cells, places[index, X] + across, places[index, Y] + down, kernels)
        inverse_sums = describe_part(cells, top, left, kernels, share, roots)
        score += _weigh_bins(weights[part], share, inverse_sums, roots)
        x, y = _shift(cells, top, left, kernels, roots)
        right, lower, growth = right + x, lower + y, growth + x * across + y * down
        swirl += y * across - x * down
        spread += across * across + down * down
    leverage = len(offsets) / (spread + 1e-9)
    pull[X], pull[Y], pull[ANGLE] = right, lower, swirl * leverage
    pull[SCALE] = growth * leverage
    return score


@inline
def _weigh_bins(weights: Floats, share: Any, inverse_sums: tuple[Any, Any], roots: Floats) -> Any:
    """Return a part's score, and replace each root by the weight of a vote for its bin.

    That is sqrt(q / p) less its mean, since a vote for one bin thins all the others.
    """
    tones = splat(0)
    for first in range(0, DIRECTIONS, LANES):
        tones += load(weights, (first,)) * load(roots, (first,))
    scores = total(tones), total(load(weights, (DIRECTIONS,)) * load(roots, (DIRECTIONS,)))
    for index in range(BINS):
        roots[index] = weights[index] / roots[index]
    for first in range(0, BINS, LANES):
        group = int(first >= DIRECTIONS)
        gain = share * (DIRECTION_SHARE if group else TONE_SHARE)
        ratios = load(roots, (first,)) * gain
        store(roots, (first,), (ratios - scores[group]) * inverse_sums[group])
    return scores[0] + scores[1]


@inline
def _shift(
    cells: Floats, top: int, left: int, kernels: Floats, bin_weights: Floats
) -> tuple[float, float]:
    """The weighted offsets of the cells under a kernel: the slope of the part's score."""
    across = down = splat(0)
    for cell in range(LANES):
        row, column = top + cell // WINDOW, left + cell % WINDOW
        weight = splat(0)
        for first in range(0, BINS, LANES):
            weight += load(cells, (row, column, first)) * load(bin_weights, (first,))
        across += weight * kernels[1, cell]
        down += weight * kernels[2, cell]
    return total(across) / RADIUS**2, total(down) / RADIUS**2


@kernel
def centre_of(
    candidates: Doubles, threshold: float, reach: float, by_score: bool, centre: Doubles
) -> None:
    """Average the candidates around the best that score `threshold` times as much, or more.

    In choosing the best, scores fade with distance, as a Gaussian of deviation `reach` cells.
    """
    best, highest = 0, -np.inf
    for index in range(len(candidates)):
        distance = math.hypot(candidates[index, X], candidates[index, Y])
        faded = candidates[index, SCORE] * math.exp(-0.5 * (distance / reach) ** 2)
        if faded > highest:
            best, highest = index, faded
    mass = 0.0
    for index in range(len(candidates)):
        score = candidates[index, SCORE]
        across = candidates[index, X] - candidates[best, X]
        down = candidates[index, Y] - candidates[best, Y]
        good = score >= threshold * candidates[best, SCORE] and math.hypot(across, down) < SAME_MODE
        if good or index == best:
            weight = max(score, 1e-6) if by_score else 1.0
            mass += weight
            for column in range(len(centre)):
                known = centre[column] if mass > weight else 0.0
                centre[column] = known + (candidates[index, column] - known) * weight / mass


@kernel
def settle(
    place: Doubles,
    spread: float,
    parts: int,
    cell: tuple[float, float],
    gains: tuple[float, float],
) -> bool:
    """Damp scale and angle by `gains`, and say if the motion is too small to be sure of.

    If it is, only its shift is kept, and only if that shows in a frame whose cells are this size.
    """
    unmoved = squared_motion(place, spread) < UNMOVED**2 * parts
    if unmoved:
        shows = math.hypot(place[X] * cell[0], place[Y] * cell[1]) > LEAST_SHIFT
        for column in range(SCALE if shows else X, SCORE):
            place[column] = 0
    for index, column in enumerate((SCALE, ANGLE)):
        place[column] *= gains[index]
    return unmoved

"""The camera's motion between two thumbnails, and how much of the picture it explains.

Blocks of the first are matched in the second, and a shift, turn and zoom are fitted to the blocks
that agree. So things that move on their own do not count, unless they fill most of the picture.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import LANES, load, splat, total
from keepsight.longterm.scene.thumbnail import Thumbnail

BLOCK = 12  # rows of a block, which is one vector wide
REACH = 2  # pixels each way that a block is looked for
COARSE, COARSE_REACH = 3, 0.3  # pixels a side that the wide search pools; its share of the picture
PLAIN = 2e-4  # the variance in brightness up to which a block shows nothing but noise
FEWEST = 6  # blocks with something in them, that say anything of the scene
LEAST_CORRELATION = 0.5
GOOD_MATCH = 0.6  # with less, the wide search is tried too
TOLERANCES = 1.5, 0.8, 0.5  # pixels by which a block may disagree, in each round of the fit
STILL = 0.06  # pixels; if most blocks move less, that is noise, which would add up over time

Complexes = NDArray[np.complex128]


class Warp(NamedTuple):
    """A shift, turn and zoom of points, which are complex numbers x + iy."""

    factor: complex = 1 + 0j
    shift: complex = 0j

    def __call__(self, point: complex) -> complex:
        return self.factor * point + self.shift

    def then(self, other: "Warp") -> "Warp":
        return Warp(other.factor * self.factor, other(self.shift))

    def inverse(self) -> "Warp":
        return Warp(1 / self.factor, -self.shift / self.factor)


UNMOVED = Warp()


class CameraStep(NamedTuple):
    """`match` is from 0, for unrelated pictures, to 1. It is NaN where both are plain."""

    warp: Warp
    match: float


def measure_camera(before: Thumbnail, after: Thumbnail) -> CameraStep:
    """Where the points of one frame lie in the next, in the frames' pixels."""
    old, new = before.planes[0], after.planes[0]
    factor, shift, match = _register(old, new, 0, 0, after.pixel)
    if match < GOOD_MATCH and any(guess := _best_shift(old, new)):
        wide = _register(old, new, *guess, after.pixel)
        factor, shift, match = wide if wide[2] > match else (factor, shift, match)
    return CameraStep(Warp(factor, shift), match)


@kernel
def _register(
    old: Floats, new: Floats, right: int, down: int, pixel: tuple[float, float]
) -> tuple[complex, complex, float]:
    """The warp near a guessed shift, and the mean correlation of the blocks that it explains."""
    border = REACH + 1
    top, left = border + max(-down, 0), border + max(-right, 0)
    height, width = len(old) - 2 * border - abs(down), old.shape[1] - 2 * border - abs(right)
    rows, columns = height // BLOCK, width // LANES
    places, moves = np.empty(rows * columns, np.complex128), np.empty(rows * columns, np.complex128)
    correlations, count, shown = np.empty(rows * columns), 0, 0
    for block in range(rows * columns):
        row = top + (2 * (block // columns) + 1) * height // (2 * rows) - BLOCK // 2
        column = left + (2 * (block % columns) + 1) * width // (2 * columns) - LANES // 2
        x, y, correlation = _match_block(old, new, row, column, right, down)
        shown += not math.isnan(correlation)
        if correlation > LEAST_CORRELATION:
            places[count] = complex((column + LANES / 2) * pixel[0], (row + BLOCK / 2) * pixel[1])
            moves[count], correlations[count] = complex(x * pixel[0], y * pixel[1]), correlation
            count += 1
    if count < FEWEST // 2:
        return 1 + 0j, 0j, 0.0 if shown >= FEWEST else math.nan
    factor, shift, explained = _fit(places[:count], moves[:count], correlations, max(pixel))
    return factor, shift, explained / shown if shown >= FEWEST else math.nan


@inline
def _spread(
    old: Floats, new: Floats, at: tuple[int, int], to: tuple[int, int], gain: float
) -> float:
    """The variance of a block of `new` less `gain` times a block of `old`."""
    sums = squares = splat(0)
    for row in range(BLOCK):
        difference = load(new, (to[0] + row, to[1])) - load(old, (at[0] + row, at[1])) * gain
        sums += difference
        squares += difference * difference
    return float(total(squares) / (BLOCK * LANES) - (total(sums) / (BLOCK * LANES)) ** 2)


@inline
def _match_block(
    old: Floats, new: Floats, row: int, column: int, right: int, down: int
) -> tuple[float, float, float]:
    """How far a block has moved, and its correlation there: NaN if there is nothing to match."""
    at, best = (row, column), (row + down, column + right)
    before, after = _spread(old, old, at, at, 0.0), _spread(new, new, best, best, 0.0)
    if max(before, after) < PLAIN:
        return 0.0, 0.0, math.nan
    gain = math.sqrt(max(after, 1e-9) / max(before, 1e-9))  # the light may have changed
    least = _spread(old, new, at, best, gain)
    for y in range(row + down - REACH, row + down + REACH + 1):
        for x in range(column + right - REACH, column + right + REACH + 1):
            spread = _spread(old, new, at, (y, x), gain)
            if spread < least:
                least, best = spread, (y, x)
    across, below = _refine(old, new, at, best, gain)
    correlation = 1 - (least + 0.02 * PLAIN) / (after + _spread(new, new, best, best, 0.0) + 1e-9)
    return best[1] - column + across, best[0] - row + below, correlation * (before > 0.01 * PLAIN)


@inline
def _refine(
    old: Floats, new: Floats, at: tuple[int, int], to: tuple[int, int], gain: float
) -> tuple[float, float]:
    """One Lucas-Kanade step, for the fraction of a pixel."""
    xx = xy = yy = xd = yd = xs = ys = ds = splat(0)
    for row in range(BLOCK):
        y, x = to[0] + row, to[1]
        across = (load(new, (y, x + 1)) - load(new, (y, x - 1))) * 0.5
        down = (load(new, (y + 1, x)) - load(new, (y - 1, x))) * 0.5
        difference = load(old, (at[0] + row, at[1])) * gain - load(new, (y, x))
        xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
        xd, yd = xd + across * difference, yd + down * difference
        xs, ys, ds = xs + across, ys + down, ds + difference
    damping = 0.02 * total(xx + yy) + 1e-9  # along a straight edge, nothing shows a move
    a, b, c, mean = total(xx) + damping, total(xy), total(yy) + damping, total(ds) / (BLOCK * LANES)
    u, v = total(xd) - total(xs) * mean, total(yd) - total(ys) * mean
    right, lower = (c * u - b * v) / (a * c - b * b), (a * v - b * u) / (a * c - b * b)
    return min(max(right, -0.7), 0.7), min(max(lower, -0.7), 0.7)


@inline
def _fit(
    places: Complexes, moves: Complexes, correlations: NDArray[np.float64], pixel: float
) -> tuple[complex, complex, float]:
    """Start from the move that most blocks share, and fit those that agree, ever more strictly."""
    slope, shift, least = 0j, 0j, math.inf
    for move in moves:
        cost = 0.0
        for other in moves:
            cost += min(abs((other - move).real) + abs((other - move).imag), pixel)
        if cost < least:
            least, shift = cost, move
    for tolerance in TOLERANCES:
        mass, centre, mean, spread, product = 1e-9, 0j, 0j, 0.0, 0j
        for place, move in zip(places, moves):  # noqa: B905
            miss = _square(move - slope * place - shift) / (tolerance * pixel) ** 2
            weight = max(1 - miss, 0.0) ** 2
            mass, centre, mean = mass + weight, centre + weight * place, mean + weight * move
            spread += weight * _square(place)
            product += weight * move * place.conjugate()
        if mass > 1:
            spread += (2 * LANES * pixel) ** 2 - _square(centre) / mass  # few blocks show no turn
            slope = (product - mean * centre.conjugate() / mass) / spread
            shift = (mean - slope * centre) / mass
    explained, still = 0.0, 0
    for index in range(len(places)):
        miss = _square(moves[index] - slope * places[index] - shift)
        explained += correlations[index] * (miss < pixel**2)
        still += _square(moves[index]) < (STILL * pixel) ** 2
    return (1 + 0j, 0j, explained) if 2 * still > len(places) else (1 + slope, shift, explained)


@inline
def _square(point: complex) -> float:
    return point.real**2 + point.imag**2


@kernel
def _best_shift(old: Floats, new: Floats) -> tuple[int, int]:
    """The shift right and down, in whole coarse pixels, at which two pictures differ least."""
    rows, columns = len(old) // COARSE, old.shape[1] // COARSE
    small = np.zeros((2, rows, columns), np.float32)
    for row in range(rows * COARSE):
        for column in range(columns * COARSE):
            small[0, row // COARSE, column // COARSE] += old[row, column]
            small[1, row // COARSE, column // COARSE] += new[row, column]
    least, best = math.inf, (0, 0)
    high, wide = int(rows * COARSE_REACH), int(columns * COARSE_REACH)
    for down in range(-high, high + 1):
        for right in range(-wide, wide + 1):
            difference, left, length = np.float32(0), max(-right, 0), columns - abs(right)
            lines = range(max(-down, 0), rows - max(down, 0), 2)
            for row in lines:
                first, second = small[0, row, left:], small[1, row + down, left + right :]
                for column in range(length):
                    difference += abs(first[column] - second[column])
            mean = difference / (len(lines) * length)
            if mean < least:
                least, best = mean, (right * COARSE, down * COARSE)
    return best

"""Join the forward and the backward pass between two marks into one track.

Where both passes see the target in about the same place, the track fades from one to the other.
Each stretch in dispute is cut once: forward before the cut, backward after it.

A tracker that has slid onto something else may score well, and that is often why the second mark
was made. So a frame is sure only if something bears it out: the other pass has the same box, or
its own pass goes on to arrive at the other mark.
"""

import numpy as np
from numpy.typing import NDArray

from keepsight.core.box import overlaps
from keepsight.project.rows import ANGLE, BOX, DOUBTFUL, SCORE, VISIBLE, Rows, mark_lost, runs_of

SAME_PLACE = 0.5  # the furthest that two centres are apart, in sizes of the larger box
MISMATCH = 0.5  # 1 - overlap, up to which two boxes half way between the marks bear each other out
FLICKER = 15  # frames; a fade runs on through a dispute that is no longer than this
BRIDGE = 3  # frames on each side of a cut between passes that follow different things


def join(forward: Rows, backward: Rows) -> Rows:
    """Both passes cover the same three or more frames, in rising order, marks included."""
    count = len(forward)
    agreed = _agreement(forward, backward)
    forward, backward = (
        _cross_checked(forward, backward, agreed),
        _cross_checked(backward[::-1], forward[::-1], agreed[::-1])[::-1],
    )
    share = np.zeros(count)  # of the backward pass
    fading = agreed.copy()
    for start, stop in runs_of(~agreed):
        cut = _cut(forward[start:stop], backward[start:stop], start == 0, stop == count)
        share[start + cut : stop] = 1
        fading[start:stop] = start > 0 and stop < count and stop - start <= FLICKER
    side = share.copy()
    for start, stop in runs_of(fading):
        before, after = max(start - 1, 0), min(stop, count - 1)
        ends = share[before], share[after] if stop < count else 1
        share[before : after + 1] = np.linspace(*ends, after - before + 1)
    side[agreed] = share[agreed].round()

    cut = int(np.argmax(share > 0))
    turns = (forward - backward)[:, ANGLE]
    backward[:, ANGLE] += np.median(turns[agreed]) if agreed.any() else np.nan_to_num(turns[cut])
    joined = np.where(side[:, None] > 0, backward, forward)
    if agreed.any():
        # Through a flicker, the passes are taken to differ as they do on either side of it.
        differences = (backward - forward)[agreed, :SCORE].T
        for column, difference in enumerate(differences):
            gap = np.interp(np.arange(count), np.flatnonzero(agreed), difference)
            joined[:, column] += (share - side) * gap
        joined[:, 2:4] = np.maximum(joined[:, 2:4], np.fmin(forward, backward)[:, 2:4])
        joined[agreed, SCORE] = np.maximum(forward, backward)[agreed, SCORE]
    elif joined[cut - 1 : cut + 1, VISIBLE].all():
        _bridge(joined, cut)
    return joined


def _cross_checked(own: Rows, other: Rows, agreed: NDArray[np.bool_]) -> Rows:
    """A pass, in its own order, with no more claimed than the other pass and mark bear out."""
    seen, checked = own[:, VISIBLE] > 0, own.copy()
    way, mismatch = np.linspace(0, 1, len(own)), 1 - overlaps(own[:, BOX], other[:, BOX])
    weight = np.sqrt(4 * way * (1 - way))  # near a mark, one of the passes is still fresh
    same = agreed & (mismatch * weight <= MISMATCH)
    unopposed = other[:, VISIBLE] == 0
    if agreed[-1]:  # it arrives at the other mark
        borne_out = same | ~agreed & (unopposed | ~agreed[0]) & (mismatch[-1] <= MISMATCH)
    else:  # an honest loss says nothing against the frames before it
        borne_out = same | unopposed & np.logical_and.accumulate(seen) & ~seen[-1]
    doubtful = np.flatnonzero(~borne_out[1:]) + 1
    checked[doubtful, SCORE] = np.minimum(own[doubtful, SCORE], DOUBTFUL)
    if seen[-1] and not agreed[-1] and agreed[0]:  # it strayed, and the other pass did not
        mark_lost(checked[len(own) - _leading(~agreed[::-1]) :])
    return checked


def _agreement(forward: Rows, backward: Rows) -> NDArray[np.bool_]:
    apart = forward[:, :2] - backward[:, :2] + (forward[:, 2:4] - backward[:, 2:4]) / 2
    near = np.abs(apart) < SAME_PLACE * np.maximum(forward[:, 2:4], backward[:, 2:4])
    return np.asarray(near.all(axis=1) & (forward[:, VISIBLE] * backward[:, VISIBLE] > 0))


def _cut(forward: Rows, backward: Rows, from_mark: bool, to_mark: bool) -> int:
    """How many frames of a disputed stretch the forward pass gets."""
    ahead, behind = forward[:, VISIBLE] > 0, backward[:, VISIBLE] > 0
    # A pass is believed from its own mark until it first loses the target.
    least = _leading(ahead) if from_mark else 0
    most = len(behind) - (_leading(behind[::-1]) if to_mark else 0)
    if least > most:  # they contradict each other: meet where both have gathered equal doubt
        doubts = _sums_before(1.01 - forward[:, SCORE]), _sums_after(1.01 - backward[:, SCORE])
        cut = np.searchsorted(doubts[0] - doubts[1], 0)
        return int(np.clip(cut, max(most, 1), min(least, len(ahead) - 1)))
    merit = _sums_before(forward[:, SCORE] * (0.1 + ahead))
    merit += _sums_after(backward[:, SCORE] * (0.1 + behind))
    merit[1:-1][ahead[:-1] & behind[1:]] = -1  # the box would jump there
    return least + int(np.argmax(merit[least : most + 1]))


def _bridge(joined: Rows, cut: int) -> None:
    """Carry the box across a cut as a guess: one of the passes is wrong near it."""
    before, after = max(cut - 1 - BRIDGE, 0), min(cut + BRIDGE, len(joined) - 1)
    line = np.linspace(joined[before], joined[after], after - before + 1)
    joined[before + 1 : after] = line[1:-1]
    joined[before + 1 : after, [SCORE, VISIBLE]] = 0


def _leading(flags: NDArray[np.bool_]) -> int:
    return len(flags) if flags.all() else int(np.argmin(flags))


def _sums_before(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each of the len(values) + 1 cuts, the sum of what lies before it."""
    return np.concatenate([[0.0], np.cumsum(values)])


def _sums_after(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return _sums_before(values[::-1])[::-1]

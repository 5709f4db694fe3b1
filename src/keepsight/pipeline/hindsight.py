"""A find takes some frames to confirm. With the whole video, it is tracked back to the return."""

import numpy as np

from keepsight.project.rows import ANGLE, DOUBTFUL, SCORE, VISIBLE, Rows, runs_of

LONGEST = 300  # frames that a find is tracked back for


def gaps_before_finds(track: Rows, own: Rows) -> list[slice]:
    """Each lost stretch of a track that a pass ended by finding the target, with that find.

    Both are in the order of the pass, whose rows are `own`.
    """
    found = own[:, VISIBLE] > 0
    return [
        slice(max(start, stop - LONGEST), stop + 1)
        for start, stop in runs_of(track[:, VISIBLE] == 0)
        if stop < len(track) - 1 and found[stop] and not found[stop - 1]
    ]


def fill_gap(track: Rows, back: Rows) -> Rows:
    """The track, filled in from a pass that starts on its first row. That pass knows the target
    only from one unconfirmed box, so its boxes are left for someone to check.
    """
    back = back.copy()
    back[:, ANGLE] += track[0, ANGLE]
    back[:, SCORE] = np.minimum(back[:, SCORE], DOUBTFUL)
    return np.where(back[:, [VISIBLE]] > track[:, [VISIBLE]], back, track)

"""A find takes some frames to confirm. With the whole video, it is tracked back to the return."""

import numpy as np

from keepsight.project.rows import ANGLE, DOUBTFUL, SCORE, SURE, VISIBLE, Rows, runs_of

LONGEST = 300  # frames that a find is tracked back for


def gaps_before_finds(track: Rows, own: Rows) -> list[slice]:
    """Each lost stretch of a track that a pass ended by finding the target, with that find.

    Both are in the order of the pass, whose rows are `own`. A find of which the tracker never
    grows sure is too often a stranger.
    """
    sightings = runs_of(own[:, VISIBLE] > 0)
    finds = {start for start, stop in sightings if own[start:stop, SCORE].max() > SURE}
    return [
        slice(max(start, stop - LONGEST), stop + 1)
        for start, stop in runs_of(track[:, VISIBLE] == 0)
        if stop < len(track) - 1 and stop in finds
    ]


def fill_gap(track: Rows, back: Rows) -> Rows:
    """The track, filled in from a pass that starts on its first row, for as long as that is sure.

    That pass knows the target from one box alone, so its boxes are left for someone to check.
    """
    back, sure = back.copy(), np.logical_and.accumulate(back[:, SCORE] > SURE)
    back[:, ANGLE] += track[0, ANGLE]
    back[:, SCORE] = DOUBTFUL
    return np.where((sure & (track[:, VISIBLE] == 0))[:, None], back, track)

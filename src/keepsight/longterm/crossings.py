"""When two things cross and part, the track may leave with the wrong one.

Its match weakens, and then it turns or stops where the target would have gone on. So where it has
left its course after a weak match, a snapshot from before looks at both it and where that led.
"""

import math
from typing import NamedTuple

from keepsight.core.box import Pose
from keepsight.longterm.evidence import Cues
from keepsight.longterm.motion import Motion
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.scene.camera import UNMOVED, Warp
from keepsight.longterm.snapshot import Snapshot

EVERY, KEPT = 6, 3  # frames between checkpoints, and how many there are


class Fork(NamedTuple):
    """What was known `age` frames ago, and where the motion of that time leads."""

    known: Snapshot
    ahead: Pose
    age: int


class _Checkpoint(NamedTuple):
    known: Snapshot
    motion: Motion
    time: float
    since: Warp = UNMOVED  # the camera's motion


class Crossings:
    def __init__(self, parameters: LongTermParameters) -> None:
        self._parameters = parameters
        self._checkpoints: list[_Checkpoint] = []  # newest first
        self._frames, self._time, self._last_weak = 0, 0.0, -math.inf

    def advance(self, camera: Warp, elapsed: float) -> None:
        self._frames, self._time = self._frames + 1, self._time + elapsed
        if camera != UNMOVED:
            self._checkpoints = [
                _Checkpoint(known, motion, time, since.then(camera))
                for known, motion, time, since in self._checkpoints
            ]

    def note(self, known: Snapshot, motion: Motion) -> None:
        if self._frames % EVERY == 0:
            self._checkpoints = [_Checkpoint(known, motion, self._time), *self._checkpoints][:KEPT]

    def forks(self, followed: Pose, strength: float) -> list[Fork]:
        """The earlier courses that lead somewhere else nearby. The latest has not had time to."""
        if strength < self._parameters.crossing_dip:
            self._last_weak = self._time
        if self._frames % EVERY:
            return []
        forks, parameters = [], self._parameters
        for back, (known, motion, time, since) in enumerate(self._checkpoints, 1):
            if back == 1 or time > self._last_weak:
                continue
            ahead = motion.seen_by(since).carried(self._time - time)
            if parameters.parted < followed.separation(ahead.centre) < parameters.far_parted:
                forks.append(Fork(known, ahead, back * EVERY))
        return forks


def lead(ahead: Cues, followed: Cues, parameters: LongTermParameters) -> float:
    """The log odds that the target is the one that kept its course, and not the followed one."""
    difference = ahead.log_odds(parameters.crossing) - followed.log_odds(parameters.crossing)
    return difference + parameters.crossing_strength * ahead.strength - parameters.crossing_bar

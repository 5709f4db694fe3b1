"""The follower: stays on something from frame to frame, and keeps count of how far to trust that.

It learns all the while, since pausing at the first doubt loses targets that merely changed. So
its strength soon recovers even on an occluder, and what counts is its credit: a recent low of
the strength, which falls at once and rises slowly.
"""

from keepsight.core.frame import Frame
from keepsight.kernels.compiler import Floats
from keepsight.longterm.judge import Candidate, Judge
from keepsight.longterm.memory import Knowledge

MOMENTUM = 0.45  # the share of its velocity that the next guess carries on
CREDIT_FALL = 0.6  # of the shortfall, a frame
CREDIT_RISE, CREDIT_RISE_UNSEEN = 0.016, 0.002
UNREST_WEIGHT = 3.0  # a restless target is forgiven its weak matches
DISSENT_WEIGHT = 0.17  # of log odds against it, from the earlier knowledge
SURE_ENOUGH = 0.65  # log odds from which a view may be remembered
MOST_ODDS = 4.0
SNAPSHOT_EVERY = 5  # sure frames


class Follower:
    """Starts from a copy of what is known, which stays as it is.

    Attributes:
        odds: Log odds, a little smoothed, that it is on the target.
        earlier: What was known five to ten sure frames ago, before any trouble now seen began.
    """

    def __init__(self, known: Knowledge, judge: Judge, credit: float, odds: float) -> None:
        self.method, self.memory, self.pose = known.method.copy(), known.memory, known.pose
        self.credit, self.odds = credit, odds
        self.earlier = self._recent = known
        self._judge = judge
        self._velocity = 0.0, 0.0
        self._on_probation: Floats | None = None

    @property
    def known(self) -> Knowledge:
        return Knowledge(self.method, self.memory, self.pose)

    def look(self, frame: Frame, elapsed: float, dissent: float) -> Candidate:
        """Find the next place and update the odds. `dissent` is 0, or log odds against."""
        last, carried = self.pose, MOMENTUM * elapsed
        if elapsed > 1:  # over dropped frames, jitter averages out and motion does not
            carried = elapsed - (1 - MOMENTUM)
        guess = last.at(last.x + self._velocity[0] * carried, last.y + self._velocity[1] * carried)
        found = self._judge.inspect(frame, guess, self.method, self.memory)
        rise = CREDIT_RISE if self.odds > 0 else CREDIT_RISE_UNSEEN
        gap = min(found.strength, 1.0) - self.credit
        self.credit += min(gap, rise) if gap > 0 else CREDIT_FALL * gap
        odds = found.continuity(self.credit) + DISSENT_WEIGHT * dissent
        odds += UNREST_WEIGHT * (self.memory.unrest - 0.1)
        self.odds = min(self.odds + 0.6 * (odds - self.odds), MOST_ODDS)
        return found

    def move_on(self, frame: Frame, found: Candidate, elapsed: float) -> None:
        """Go to what the method has just located, and learn it."""
        if elapsed:
            self._velocity = (
                (self._velocity[0] + (found.pose.x - self.pose.x) / elapsed) / 2,
                (self._velocity[1] + (found.pose.y - self.pose.y) / elapsed) / 2,
            )
        self.pose = found.pose
        self.method.learn(frame, found.pose)
        if self.odds > SURE_ENOUGH:
            self._remember(found)
        else:
            self._on_probation = None

    def _remember(self, found: Candidate) -> None:
        """A view enters the memory only once the frames after it were sure too."""
        self.memory = self.memory.accustomed(found.seen, found.strength)
        if self.memory.sightings % SNAPSHOT_EVERY == 0:
            if self._on_probation is not None:
                self.memory = self.memory.adding(self._on_probation)
            self._on_probation = found.view
            snapshot = Knowledge(self.method.copy(), self.memory, self.pose)
            self.earlier, self._recent = self._recent, snapshot

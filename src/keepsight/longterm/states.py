"""The words of the policy: its states, the evidence that it is given, and what it asks for."""

from enum import Enum, auto
from typing import NamedTuple


class Phase(Enum):
    """docs/lost-and-found.md draws the ways between these."""

    SURE = auto()
    """The track is trusted. Distractors are mined now and then."""

    PROBATION = auto()
    """It had a weak moment. A snapshot from before verifies it now and then."""

    DOUBTFUL = auto()
    """It is visible but troubled. An earlier snapshot verifies it, and searches elsewhere."""

    HIDDEN = auto()
    """As DOUBTFUL, but it is more likely on something else, and so is reported as lost."""

    LOST = auto()
    """The track is dropped, with all that it learnt in doubt. The search gets all the time."""

    @property
    def in_doubt(self) -> bool:
        return self in (Phase.DOUBTFUL, Phase.HIDDEN)

    @property
    def follows(self) -> bool:
        return self is not Phase.LOST


class State(NamedTuple):
    """A phase and its clocks, in frames.

    Attributes:
        resting: The phase that a doubt returns to: SURE or PROBATION.
        age: Of the doubt.
        calm: Since the last troubled frame.
        rested: Spent in the resting phase.
        verification, deferred: The log odds of the last verification in doubt, and on probation.
    """

    phase: Phase = Phase.SURE
    resting: Phase = Phase.SURE
    age: int = 0
    calm: int = 0
    rested: int = 0
    verification: float = 0.0
    deferred: float = 0.0


class Action(Enum):
    """Each but the last measures something, which the policy then hears of."""

    FOLLOW = auto()
    VERIFY = auto()
    SEARCH = auto()
    RESUME = auto()
    MINE = auto()
    REPORT = auto()


class Followed(NamedTuple):
    """The short-term track has found its next place.

    Attributes:
        confidence: Its smoothed log odds.
        continuity, identity: This frame's log odds, as the track's next step and on looks alone.
        absence: Frames since the target was last visible.
        pursuing: Whether the search has a hypothesis with some evidence.
    """

    confidence: float
    continuity: float
    identity: float
    strength: float
    absence: float = 0.0
    pursuing: bool = False


class Verified(NamedTuple):
    """An earlier snapshot has looked at the track's place.

    Attributes:
        identity: The log odds of what it found there.
        agrees: Whether that is where the track is.
        rival: The log odds that the track gave its own place.
    """

    identity: float
    agrees: bool
    rival: float = 0.0
    pursuing: bool = False


class Searched(NamedTuple):
    """The search has done a frame's share, and its hypothesis has this much evidence."""

    evidence: float


class Resumed(NamedTuple):
    """A new track has started on a find with these log odds."""

    identity: float


Evidence = Followed | Verified | Searched | Resumed

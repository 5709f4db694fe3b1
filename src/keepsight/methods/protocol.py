"""What a tracking method offers. It proposes; the tracker decides what to believe and to learn."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

from keepsight.core.box import Pose
from keepsight.core.frame import Frame


class Match(NamedTuple):
    """A place that may hold the target.

    `strength` is near 0 on unrelated background, and near 1 on the target as it usually looks.
    """

    pose: Pose
    strength: float


class Method(Protocol):
    """A model of one target's appearance. Only `learn` and `move` change what it knows."""

    @property
    def reach(self) -> tuple[float, float]:
        """The width and height of the area of centres that `scan` covers, in target sizes."""

    def locate(self, frame: Frame, guess: Pose) -> Match:
        """The best place, size and angle near a guess."""

    def score(self, frame: Frame, poses: Sequence[Pose]) -> list[float]:
        """The strength of each pose, just as it is."""

    def scan(self, frame: Frame, around: Pose) -> list[Match]:
        """The few best rough places within reach, best first, for a target of this size."""

    def learn(self, frame: Frame, pose: Pose) -> None:
        """Adapt to the target at the pose that the last call of `locate` found."""

    def miss(self, frame: Frame) -> Pose | None:
        """Hear that the target is lost in this frame. May predict where it is."""

    def move(self, frame: Frame, pose: Pose) -> None:
        """Take a pose from outside as certain, and learn it, keeping what was learnt before."""

    def copy(self) -> Self:
        """A cheap copy of what is known now, to return to. It may share scratch space."""

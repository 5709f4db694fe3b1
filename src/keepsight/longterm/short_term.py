"""The short-term track: it stays on something from frame to frame, and says how far to trust that.

It learns all the while, since pausing at the first doubt loses targets that merely changed. So its
matches soon recover even on an occluder, and what counts is their smoothed strength: a recent low,
which falls at once and rises slowly.
"""

from keepsight.core.frame import Frame
from keepsight.kernels.compiler import Floats
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.snapshot import Snapshot
from keepsight.longterm.verifier import Candidate


class ShortTermTrack:
    """Starts from a snapshot, with this smoothed strength and confidence.

    Attributes:
        known: What it knows now.
        earlier: What it knew one or two snapshots ago, before any trouble now seen began.
        confidence: Smoothed log odds that it is on the target.
    """

    def __init__(
        self, known: Snapshot, strength: float, confidence: float, parameters: LongTermParameters
    ) -> None:
        self.known = self.earlier = self._recent = known
        self._strength, self.confidence = strength, confidence
        self._parameters = parameters
        self._waiting: Floats | None = None

    def weigh(self, found: Candidate, verification: float) -> None:
        """Update the confidence with this frame's place, and the last verification's log odds."""
        parameters = self._parameters
        rise = parameters.strength_rise if self.confidence > 0 else parameters.strength_rise_hidden
        gap = min(found.strength, 1.0) - self._strength
        self._strength += min(gap, rise) if gap > 0 else parameters.strength_fall * gap
        odds = found.cues._replace(strength=self._strength).log_odds(parameters.continuity)
        odds += parameters.dissent_weight * min(max(verification, -parameters.most_dissent), 0)
        restlessness = self.known.gallery.shortfall - parameters.usual_shortfall
        odds += parameters.restless_weight * restlessness
        self.confidence += parameters.confidence_rate * (odds - self.confidence)
        self.confidence = min(self.confidence, parameters.most_confidence)

    def restore(self, strength: float) -> None:
        """Forget a recent low, because an earlier snapshot matches this well."""
        self._strength = max(self._strength, min(strength, 1.0))

    def learn(self, frame: Frame, found: Candidate) -> None:
        """Go to a place and learn it. It joins the gallery if the next frames are trusted too."""
        parameters, gallery = self._parameters, self.known.gallery
        method = self.known.method.learn(frame, found.observation)
        if self.confidence <= parameters.trusted:
            self.known, self._waiting = Snapshot(method, gallery, found.pose), None
            return
        gallery = gallery.accustomed(
            found.similarity, found.strength, found.change, parameters.habit_rate
        )
        due = gallery.sightings % parameters.snapshot_every == 0
        if due and self._waiting is not None:
            gallery = gallery.adding(self._waiting, parameters)
        self.known = Snapshot(method, gallery, found.pose)
        if due:
            self._waiting, self.earlier, self._recent = found.descriptor, self._recent, self.known

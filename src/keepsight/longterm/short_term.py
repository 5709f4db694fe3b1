"""The short-term track: it stays on something from frame to frame, and says how far to trust that.

It learns all the while, since pausing at the first doubt loses targets that merely changed. So its
matches soon recover even on an occluder, and what counts is their smoothed strength: a recent low,
which falls at once and rises slowly.
"""

from keepsight.core.frame import Frame
from keepsight.kernels.compiler import Floats
from keepsight.longterm.descriptors import structure
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.snapshot import Snapshot
from keepsight.longterm.verifier import Candidate


class ShortTermTrack:
    """Starts from a snapshot, with this smoothed strength and confidence.

    Attributes:
        known: What it knows now.
        earlier: What it knew one or two snapshots ago, before any trouble now seen began.
        reference: What it knew before any slow change now under way began.
        drifted: Whether it has changed much since then, in steps too small to weaken a match.
        confidence: Smoothed log odds that it is on the target.
    """

    def __init__(
        self, known: Snapshot, strength: float, confidence: float, parameters: LongTermParameters
    ) -> None:
        self.known = self.earlier = self.reference = self._recent = known
        self.drifted = False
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
            self._measure_drift(found)

    def _measure_drift(self, found: Candidate) -> None:
        """The reference is renewed once it is old and little has changed, or is very old."""
        parameters, now, then = self._parameters, self.known.gallery, self.reference.gallery
        change = 1 - structure(then.similarity(found.descriptor))
        drift = change / (1 - structure(now.usual) + parameters.least_step)
        age, self.drifted = now.sightings - then.sightings, drift > parameters.drift
        settled = age > parameters.shortest_probation and drift < parameters.no_drift
        if settled or age > parameters.longest_probation:
            self.reference, self.drifted = self.earlier, False

"""Long-term tracking: it measures what the policy asks for, and carries out its decisions."""

from typing import Any

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.descriptors import describe
from keepsight.longterm.estimate import Estimate
from keepsight.longterm.evidence import probability
from keepsight.longterm.gallery import Gallery
from keepsight.longterm.mining import Mining
from keepsight.longterm.motion import Motion
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.policy import TILES, Policy
from keepsight.longterm.redetection.proposals import Whereabouts
from keepsight.longterm.redetection.search import Search
from keepsight.longterm.short_term import ShortTermTrack
from keepsight.longterm.snapshot import Snapshot
from keepsight.longterm.states import (
    Action,
    Evidence,
    Followed,
    Phase,
    Resumed,
    Searched,
    State,
    Verified,
)
from keepsight.longterm.verifier import Candidate, Verifier, observe
from keepsight.methods.protocol import Method
from keepsight.methods.settings import CommonSettings

FIRST_TILES = 12  # that are mined around a new target at once
SAME_TARGET = 0.5  # the overlap of a correction that only adjusts the box
UNCONFIRMED, MOST_UNCONFIRMED = -3.0, -1.0  # what a hypothesis's log odds lose, and their limit


class LongTermTracker:
    """Runs a method, and alone decides whether the target is in sight.

    Attributes:
        expected: Where the target was last seen, or has been carried to since.
    """

    state: State
    expected: Pose
    _absence: float
    _unseen: float
    _motion: Motion
    _found: Candidate  # the track's place in this frame
    _find: Candidate  # the best other place, which a new track would start on

    def __init__(
        self,
        frame: Frame,
        pose: Pose,
        method: Method[Any],
        settings: CommonSettings,
        parameters: LongTermParameters,
    ) -> None:
        self._settings, self._parameters = settings, parameters
        self._policy, self._verifier = Policy(parameters), Verifier(parameters)
        self._begin(frame, Snapshot(method, Gallery(describe(frame, [pose])), pose), FIRST_TILES)

    def update(self, frame: Frame, elapsed: float) -> Estimate:
        self._absence, self._unseen = self._absence + elapsed, self._unseen + elapsed
        action = self._policy.begin(self.state)
        while action not in (Action.REPORT, Action.MINE):
            evidence = self._perform(action, frame, elapsed)
            self.state, after = self._policy.step(self.state, evidence)
            self._keep_searches()
            if action is Action.FOLLOW and self.state.phase.follows:
                self._advance(frame, self._motion.updated(self._found.pose, elapsed))
            action = after
        if action is Action.MINE:
            self._mine(frame, 1)
        return self._estimate()

    def correct(self, frame: Frame, pose: Pose) -> None:
        """Start again from a pose that is certain."""
        unseen = self.state.phase in (Phase.HIDDEN, Phase.LOST)
        method, gallery, _ = self._search.known if unseen else self._track.known
        descriptor = describe(frame, [pose])[0]
        self._verifier.distractors.forget(descriptor, pose)
        gallery = gallery.adding(descriptor, self._parameters)
        moved = pose.box.overlap(self.expected.box) < SAME_TARGET
        self._begin(
            frame, Snapshot(method.correct(frame, pose), gallery, pose), FIRST_TILES * moved
        )

    def _begin(self, frame: Frame, known: Snapshot, tiles: int) -> None:
        parameters = self._parameters
        self.state, self.expected, self._absence, self._unseen = State(), known.pose, 0.0, 0.0
        self._track = ShortTermTrack(known, 1.0, parameters.most_confidence, parameters)
        self._motion = self._last_seen = Motion.starting(known.pose, parameters)
        self._searches: dict[Phase, Search] = {}
        self._mining = Mining(self._verifier, parameters)
        self._mine(frame, tiles)

    @property
    def _search(self) -> Search:
        """Probation has its own, with an older snapshot than a doubt's."""
        on_probation = self.state.phase is Phase.PROBATION
        return self._searches[Phase.PROBATION if on_probation else Phase.DOUBTFUL]

    def _keep_searches(self) -> None:
        """Open and close the searches that the state calls for. A new one inherits a closed one."""
        state, old = self.state, self._searches
        wanted = [Phase.PROBATION] * (state.resting is Phase.PROBATION)
        wanted += [Phase.DOUBTFUL] * (state.phase is not state.resting)
        spare = [search for phase, search in old.items() if phase not in wanted]
        self._searches = {
            phase: old.get(phase) or (spare.pop() if spare else self._new_search())
            for phase in wanted
        }

    def _new_search(self) -> Search:
        return Search(self._track.earlier, self._verifier, self._settings, self._parameters)

    def _perform(self, action: Action, frame: Frame, elapsed: float) -> Evidence:
        match action:
            case Action.FOLLOW:
                return self._follow(frame, elapsed)
            case Action.VERIFY:
                return self._verify(frame)
            case Action.SEARCH:
                return self._look_elsewhere(frame)
            case _:
                return self._resume(frame)

    def _follow(self, frame: Frame, elapsed: float) -> Followed:
        (method, gallery, last), state = self._track.known, self.state
        guess = self._motion.guess(elapsed) if self._settings.kalman else last
        observation = method.refine(frame, observe(method, frame, guess))
        self._found = found = self._verifier.examine(frame, [observation], gallery)[0]
        self._track.weigh(found, state.verification if state.phase.in_doubt else 0.0)
        cues = found.cues._replace(strength=min(found.strength, 1.0))
        return Followed(
            self._track.confidence,
            cues.log_odds(self._parameters.continuity),
            found.identity,
            found.strength,
            self._absence,
            pursuing=state.phase is not Phase.SURE and self._search.evidence > 0,
        )

    def _advance(self, frame: Frame, motion: Motion) -> None:
        self._track.learn(frame, self._found)
        self._motion = motion
        if self._track.confidence > 0:
            self.expected, self._absence = motion.pose, 0.0
            if self._found.strength > self._parameters.firm_match:
                self._last_seen, self._unseen = motion, 0.0

    def _verify(self, frame: Frame) -> Verified:
        found, search = self._found, self._search
        self._find = second = search.inspect(frame, found.pose)
        agrees = second.pose.distance(found.pose) < self._parameters.agreement * found.pose.side
        if agrees and self.state.phase.in_doubt and second.identity > self._parameters.vouched:
            self._track.restore(second.strength)
        return Verified(second.identity, agrees, found.identity, search.evidence > 0)

    def _look_elsewhere(self, frame: Frame) -> Searched:
        phase, search = self.state.phase, self._search
        if phase.follows:
            origin = search.known.pose if phase is Phase.PROBATION else None
            where = Whereabouts(self.expected, self._absence, self._found.pose, origin)
        else:
            place = self._last_seen.carried(self._unseen * self._settings.kalman)
            self.expected = search.known.pose.at(place.x, place.y)
            where = Whereabouts(self.expected, self._absence)
        search.advance(frame, where, TILES[phase], self._policy.bar(self.state))
        if not phase.follows:
            search.miss(frame, self.expected)
        if search.hypothesis:
            self._find = search.hypothesis.candidate
        return Searched(search.evidence)

    def _resume(self, frame: Frame) -> Resumed:
        """Follow the find, with what was known before the doubt."""
        parameters, search = self._parameters, self._search
        self._found = found = self._find
        strength = min(max(found.strength, parameters.resumed_strength), 1.0)
        confidence = parameters.resumed_confidence
        self._track = ShortTermTrack(search.known, strength, confidence, parameters)
        self._advance(frame, Motion.starting(found.pose, parameters))
        search.reset()
        return Resumed(found.identity)

    def _mine(self, frame: Frame, tiles: int) -> None:
        if self._settings.look_alikes:
            self._mining.advance(frame, self._track.known, tiles)

    def _estimate(self) -> Estimate:
        if self.state.phase.follows:
            score = self._policy.score(self.state, self._track.confidence)
            return Estimate(self._found.pose, score, self._found.observation.mask)
        if not (hypothesis := self._search.hypothesis):
            return Estimate(self.expected, 0.0)
        likely = hypothesis.odds > self._parameters.worth_reporting
        score = probability(min(hypothesis.odds + UNCONFIRMED, MOST_UNCONFIRMED))
        return Estimate(hypothesis.candidate.pose if likely else self.expected, score)

"""The decisions: when to doubt, when the target is lost, and when it is found again.

There are three states.

- Sure: a follower, and a census of look-alikes now and then.
- In doubt: the follower goes on. What was known before the doubt gives a second opinion on it,
  and searches the rest of the frame for something better.
- Lost: the follower and all that it learnt in doubt are dropped, and the search gets all the time.

A slow cover may cause no more than a mild dip. So such a dip, like a doubt that dies down
unanswered, leaves a misgiving: the same checks at leisure, and a lower score while they fail.
"""

import math
from dataclasses import dataclass
from typing import cast

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.census import Census
from keepsight.longterm.judge import Candidate, Judge, probability
from keepsight.longterm.memory import Knowledge, Memory
from keepsight.longterm.search import Search, Whereabouts
from keepsight.methods.protocol import Method
from keepsight.settings import Settings
from keepsight.tracker.follower import MOST_ODDS, SNAPSHOT_EVERY, Follower

UNEASY = 0.68  # the strength of a match, below which a misgiving starts

# Log odds.
DOUBTFUL = 1.4  # of one frame
GIVEN_UP = -2.1  # of the follower
VOUCHED, CLEARED = -0.5, 1.75  # of a second opinion: it restores credit; it ends the doubt
NEARBY_BAR, NEARBY_MARGIN = 0.15, -1.1  # for a second opinion that points a little way off
BAR, BAR_WHILE_VISIBLE = 0.6, 1.3  # for a lead
BAR_LATE = 1.2  # for the lead of a misgiving
DISOWNED, FORGIVEN = -1.5, 0.8  # of its opinion: it searches; it ends
MARGIN = 2.05  # by which a lead must beat the follower
ENOUGH_EVIDENCE = 2.4
WORTH_REPORTING = -1.0  # for a lead to be the best guess

# Frames.
CALM = 18  # without a doubtful one, that end a doubt
LONGEST_DOUBT = 75
SHORTEST_MISGIVING, LONGEST_MISGIVING = 64, 400
LONGEST_UNSEEN = 30  # that a follower goes on for
CENSUS_EVERY, LOOK_BACK_EVERY = 8, 12

# Tiles a frame.
TILES_IN_DOUBT, TILES_LOOKING_BACK, TILES_UNSEEN, TILES_LOST = 2, 3, 4, 6
FIRST_CENSUS = 12


@dataclass(slots=True)
class _Doubt:
    """`opinion` is the log odds that the search's knowledge gives the follower's place."""

    search: Search
    opinion: float
    age: int = 0
    calm: int = 0


class Pursuit:
    """`home` is where the target was last seen, or is predicted to be."""

    def __init__(self, frame: Frame, pose: Pose, method: Method, settings: Settings) -> None:
        self._settings, self._judge = settings, Judge()
        self._frames = 0
        memory = Memory(self._judge.viewer.describe(frame, [pose]))
        self._begin(frame, Knowledge(method, memory, pose), FIRST_CENSUS)

    def update(self, frame: Frame, elapsed: float) -> tuple[Pose, float]:
        """The best guess in the next frame, and the probability that the target is there."""
        self._frames += 1
        self._absence += elapsed
        if self._follower:
            self._follow(frame, self._follower, elapsed)
        if self._doubt and not self._follower:
            self._search(frame, self._doubt, TILES_LOST, BAR)
        if self._follower:
            odds = self._follower.odds
            if odds > 0 and self._misgiving:
                odds *= 0.25 + 0.75 * probability(self._misgiving.opinion)
            return self._follower.pose, probability(odds)
        lead = self._doubt and self._doubt.search.lead
        if not lead:
            return self.home, 0.0
        guess = lead.candidate.pose if lead.odds > WORTH_REPORTING else self.home
        return guess, probability(min(lead.odds - 3, -1.0))

    def correct(self, frame: Frame, pose: Pose) -> None:
        """Start again from a pose that is certain."""
        if self._doubt and not (self._follower and self._follower.odds > 0):
            method, memory, _ = self._doubt.search.known
        else:
            method, memory, _ = cast(Follower, self._follower).known
        view = self._judge.viewer.describe(frame, [pose])[0]
        self._judge.look_alikes.forget(view, pose)
        method = method.copy()
        method.move(frame, pose)
        moved = pose.box.overlap(self.home.box) < 0.5
        self._begin(frame, Knowledge(method, memory.adding(view), pose), FIRST_CENSUS * moved)

    def _begin(self, frame: Frame, known: Knowledge, tiles: int) -> None:
        self._follower: Follower | None = Follower(known, self._judge, 1.0, MOST_ODDS)
        self._doubt: _Doubt | None = None
        self._misgiving: _Doubt | None = None
        self.home, self._absence = known.pose, 0.0
        self._census = Census(self._judge)
        self._take_census(frame, known, tiles)

    def _take_census(self, frame: Frame, known: Knowledge, tiles: int) -> None:
        if self._settings.look_alikes:
            self._census.advance(frame, known, tiles)

    def _follow(self, frame: Frame, follower: Follower, elapsed: float) -> None:
        dissent = min(max(self._doubt.opinion, -4), 0) if self._doubt else 0
        found = follower.look(frame, elapsed, dissent)
        if follower.odds <= 0 or found.continuity(min(found.strength, 1)) < DOUBTFUL:
            self._doubt = self._doubt or self._open_doubt(frame, follower, found)
            self._doubt.calm = 0
            if follower.odds < GIVEN_UP or (follower.odds <= 0 and self._absence > LONGEST_UNSEEN):
                self._give_up(frame, self._doubt)
                return
        follower.move_on(frame, found, elapsed)
        if follower.odds > 0:
            self.home, self._absence = found.pose, 0.0
        if self._doubt:
            self._question(frame, follower, found, self._doubt)
        elif self._misgiving:
            self._look_back(frame, follower, found, self._misgiving)
        elif found.strength < UNEASY:
            self._misgiving = self._open_doubt(frame, follower, found)
        elif self._frames % CENSUS_EVERY == CENSUS_EVERY // 2:
            self._take_census(frame, follower.known, 1)

    def _open_doubt(self, frame: Frame, follower: Follower, found: Candidate) -> _Doubt:
        return _Doubt(Search(frame, follower.earlier, self._judge, self._settings), found.identity)

    def _question(self, frame: Frame, follower: Follower, found: Candidate, doubt: _Doubt) -> None:
        """Get a second opinion and search in turn, or do both where that is urgent."""
        doubt.age += 1
        doubt.calm += 1
        visible = follower.odds > 0
        if visible and (doubt.calm > CALM or doubt.age > LONGEST_DOUBT):
            self._doubt, self._misgiving = None, self._misgiving or doubt
            return
        if doubt.age % 2:
            settled = self._get_second_opinion(frame, follower, found, doubt)
            if settled or (visible and not doubt.search.evidence):
                return
        effort = (TILES_IN_DOUBT, BAR_WHILE_VISIBLE) if visible else (TILES_UNSEEN, BAR)
        self._search(frame, doubt, *effort)

    def _look_back(self, frame: Frame, follower: Follower, found: Candidate, old: _Doubt) -> None:
        """Now and then, ask the earlier knowledge whether the follower is still on its target.

        Where it says no, search: a census would note the true target as a look-alike.
        """
        old.age += 1
        if old.search.evidence:
            self._search(frame, old, TILES_IN_DOUBT, BAR_LATE)
        elif old.age % LOOK_BACK_EVERY == 0:
            second = old.search.inspect(frame, found.pose)
            old.opinion = second.identity - (not _agree(second, found))
            forgiven = old.opinion > FORGIVEN and old.age > SHORTEST_MISGIVING
            if forgiven or old.age > LONGEST_MISGIVING:
                self._misgiving = None
            if old.opinion < DISOWNED:
                self._search(frame, old, TILES_LOOKING_BACK, BAR_LATE)
            else:
                self._take_census(frame, follower.known, 1)

    def _get_second_opinion(
        self, frame: Frame, follower: Follower, found: Candidate, doubt: _Doubt
    ) -> bool:
        """Look at the follower's place with the earlier knowledge. Say if that settled things."""
        second = doubt.search.inspect(frame, found.pose)
        doubt.opinion = second.identity
        if _agree(second, found):
            if second.identity > VOUCHED:
                follower.credit = max(follower.credit, min(second.strength, 1.0))
            if second.identity > CLEARED and doubt.calm > 1:
                self._doubt = None
            return self._doubt is None
        if second.identity > max(NEARBY_BAR, found.identity + NEARBY_MARGIN):
            self._resume(frame, doubt, second, found.pose)
            return True
        doubt.opinion -= 1
        return False

    def _give_up(self, frame: Frame, doubt: _Doubt) -> None:
        self._follower, doubt.opinion = None, -math.inf
        self.home = doubt.search.known.pose.at(self.home.x, self.home.y)
        for _ in range(min(doubt.age + SNAPSHOT_EVERY, 20)):  # the frames that it has not seen
            doubt.search.known.method.miss(frame)

    def _search(self, frame: Frame, doubt: _Doubt, tiles: int, bar: float) -> None:
        search, follower = doubt.search, self._follower
        if not follower:
            self.home = search.known.method.miss(frame) or self.home
        bar = max(bar, doubt.opinion + MARGIN)
        where = Whereabouts(self.home, self._absence, follower.pose if follower else None)
        search.advance(frame, where, tiles, bar)
        if doubt is self._misgiving and search.lead and follower:
            # A follower that a cover caught stays where it was, and the target goes on.
            origin = search.known.pose
            if search.lead.candidate.pose.distance(origin) < follower.pose.distance(origin):
                search.evidence = 0.0
        if search.lead and search.evidence > ENOUGH_EVIDENCE:
            self._resume(frame, doubt, search.lead.candidate, search.lead.guess)

    def _resume(self, frame: Frame, doubt: _Doubt, found: Candidate, guess: Pose) -> None:
        """Follow a find with the earlier knowledge. The doubt stays until it proves itself."""
        credit = min(max(found.strength, 0.6), 1.0)
        self._follower = follower = Follower(doubt.search.known, self._judge, credit, 1.5)
        follower.method.locate(frame, guess)
        follower.move_on(frame, found, 0.0)
        self.home, self._absence = found.pose, 0.0
        if doubt is self._misgiving:
            self._misgiving = None
        doubt.search.lead, doubt.search.evidence = None, 0.0
        self._doubt = _Doubt(doubt.search, found.identity)


def _agree(second: Candidate, found: Candidate) -> bool:
    return second.pose.distance(found.pose) < 0.25 * found.pose.side

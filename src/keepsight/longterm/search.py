"""The search for a target that is lost or in doubt (section 3.5 of the coupled-filters paper).

Each frame gets a bounded share of the work: a few tiles of the sweep, a first sifting of what they
propose, and a close look at the best. The best of all is the lead. It is looked at again in the
next frame, and gathers evidence for as long as it stands out.
"""

import math
from typing import NamedTuple

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.edge_boxes import EdgeBoxes
from keepsight.longterm.judge import Candidate, Judge
from keepsight.longterm.memory import Knowledge
from keepsight.longterm.sweep import Sweep
from keepsight.longterm.views import BRIGHTNESS, COLOUR, GRADIENTS, MOST_AT_ONCE, TEXTURE
from keepsight.methods.protocol import Match
from keepsight.settings import Settings

ZOOMS = {1.0: 1.0, 0.72: 0.5, 1.39: 0.6, 0.53: 0.2, 1.9: 0.4}  # and how likely each is
CLOSE_LOOKS = 3  # a frame, while nothing is being followed
EDGE_PROPOSALS = 24
WIDENING = 0.05  # of the distance prior, in the target's diagonals for each frame of absence
RIVAL = 0.1  # rivalry from which a proposal may be a look-alike on the move
MOST_EVIDENCE = 1.25  # a frame, so that no single one decides
HOPELESS = -3.0  # log odds below which a lead is dropped
CROWD_WEIGHT, USUAL_CROWD = 0.5, -1.35  # the bar follows the odds of the runners-up


class Lead(NamedTuple):
    """A candidate, the guess that led to it, and its log odds with the distance prior (Eq. 33)."""

    candidate: Candidate
    guess: Pose
    odds: float


class Whereabouts(NamedTuple):
    """Where the target was last seen, how many frames ago, and a place that is followed now."""

    home: Pose
    absence: float
    taken: Pose | None


class Search:
    """Looks for the target as it was `known` before the doubt began."""

    def __init__(self, frame: Frame, known: Knowledge, judge: Judge, settings: Settings) -> None:
        self.known, self._judge, self._settings = known, judge, settings
        self._sweep = Sweep(frame.size, known.pose, known.method.reach, ZOOMS)
        self._edge_boxes = EdgeBoxes() if settings.edge_boxes else None
        self._rounds = 0
        self._crowd: float | None = None
        self.lead: Lead | None = None
        self.evidence = 0.0

    def inspect(self, frame: Frame, guess: Pose) -> Candidate:
        return self._judge.inspect(frame, guess, self.known.method, self.known.memory)

    def advance(self, frame: Frame, where: Whereabouts, tiles: int, bar: float) -> None:
        """Do one frame's share. The lead gains evidence by as much as its odds exceed `bar`."""
        self._rounds += 1
        leads = [self._weigh(frame, guess, where) for guess in self._guesses(frame, where, tiles)]
        leads = [lead for lead in leads if self._is_possible(lead.candidate.pose, where.taken)]
        last, self.lead = self.lead, max(leads, key=lambda lead: lead.odds, default=None)
        if self.lead is None:
            self.evidence = 0.0
            return
        place = self.lead.candidate.pose
        if last is None or place.distance(last.candidate.pose) > place.side:
            self.evidence = 0.0
        others = [
            lead.candidate for lead in leads if place.distance(lead.candidate.pose) > place.side
        ]
        if others:
            remembered = -math.inf if self._crowd is None else self._crowd - 0.1
            self._crowd = max(remembered, *(other.identity for other in others))
        if self._crowd is not None:
            bar += CROWD_WEIGHT * (min(max(self._crowd, -3), 1) - USUAL_CROWD)
        self.evidence = max(self.evidence + min(self.lead.odds - bar, MOST_EVIDENCE), 0.0)

    def _guesses(self, frame: Frame, where: Whereabouts, tiles: int) -> list[Pose]:
        """The few places that get a close look: the lead, home, then the best proposals."""
        home, absence, taken = where
        count, guesses = 1 if taken else CLOSE_LOOKS, []
        if self.lead and (self.evidence or (not taken and self.lead.odds > HOPELESS)):
            guesses.append(self.lead.candidate.pose)
        proposals = self._propose(frame, where, tiles) if len(guesses) < count else []
        if taken:
            proposals = [pose for pose in proposals if pose.distance(taken) > 0.7 * pose.side]
        elif absence < 10 or self._rounds % 3 == 0:
            proposals.insert(0, home)
        if self.evidence and guesses:  # a part of the target may pass for a small whole
            proposals.insert(0, self.known.pose.at(guesses[0].x, guesses[0].y))
        for pose in proposals:
            if len(guesses) < count and not any(_is_same(pose, other) for other in guesses):
                guesses.append(pose)
        return guesses

    def _weigh(self, frame: Frame, guess: Pose, where: Whereabouts) -> Lead:
        found, home = self.inspect(frame, guess), where.home
        spread = math.hypot(home.width, home.height) * (1 + WIDENING * where.absence)
        nearness = math.exp(-0.5 * (found.pose.distance(home) / spread) ** 2)  # Eq. 32
        return Lead(found, guess, found.identity + self._settings.distance_prior * nearness)

    def _is_possible(self, pose: Pose, taken: Pose | None) -> bool:
        like = self.known.pose
        sized = (
            max(abs(math.log(pose.width / like.width)), abs(math.log(pose.height / like.height)))
            < 1
        )
        return sized and not (taken and pose.box.overlap(taken.box) > 0.3)

    def _propose(self, frame: Frame, where: Whereabouts, tiles: int) -> list[Pose]:
        """Rough places, most promising first."""
        matches = []
        if self._settings.scan:
            spread = where.home.side * (3 + 0.3 * where.absence)
            for tile in self._sweep.visit(tiles, where.home, spread):
                matches += self.known.method.scan(frame, tile)
        if self._edge_boxes:
            matches += self._from_edges(self._edge_boxes, frame, where.home)
        best = sorted(matches, key=lambda match: -match.strength)[:MOST_AT_ONCE]
        sifted = self._judge.examine(frame, best, self.known.memory)
        for candidate in sifted:
            if candidate.rivalry > RIVAL:
                self._judge.look_alikes.keep_up(candidate.view, candidate.pose)
        return [candidate.pose for candidate in sorted(sifted, key=_promise, reverse=True)]

    def _from_edges(self, edge_boxes: EdgeBoxes, frame: Frame, home: Pose) -> list[Match]:
        """Edge Boxes near home and over the whole frame in turn, rescored by the method."""
        (width, height), like = frame.size, self.known.pose
        near = Pose(home.x, home.y, 6 * home.side, 6 * home.side)
        region = near if self._rounds % 2 else Pose(width / 2, height / 2, width, height)
        upright = Pose.of(like.box)
        poses = [
            like.at(box.x, box.y).scaled(box.side / upright.side, box.side / upright.side)
            for box in edge_boxes.propose(frame, region, upright, EDGE_PROPOSALS)
        ]
        return list(map(Match, poses, self.known.method.score(frame, poses))) if poses else []


def _promise(rough: Candidate) -> float:
    """A rough place is off by a cell or two, so its palettes count for more than usual."""
    seen = rough.seen
    looks = seen[GRADIENTS] + 0.5 * seen[TEXTURE] + 0.7 * seen[BRIGHTNESS] + 1.5 * seen[COLOUR]
    return 0.7 * rough.strength + looks - 2 * rough.rivalry


def _is_same(pose: Pose, other: Pose) -> bool:
    return pose.distance(other) < 0.7 * pose.side and abs(math.log(pose.side / other.side)) < 0.25

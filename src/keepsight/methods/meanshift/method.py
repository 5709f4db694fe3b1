"""Mean shift with many templates, after "Object Tracking with the Multi-Templates Regression Model
Based MS Algorithm". docs/meanshift.md lists where we depart from it, and what that gains.
"""

import copy
import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.kernels.compiler import Floats
from keepsight.methods.meanshift import kalman
from keepsight.methods.meanshift.climb import centre_of, climb, settle
from keepsight.methods.meanshift.model import Model
from keepsight.methods.meanshift.parts import SCORE, SPACING, Doubles, describe
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.survey import best_places, survey
from keepsight.methods.meanshift.window import Layout, Window
from keepsight.methods.protocol import Match

NEAR, FAR = 0.67, 1.35  # how far `locate` and `scan` look each way, in target sizes
USUAL_MOVE = 1.3  # target sizes from the guess, at which a score counts for 0.6 of itself
HOPEFUL = 0.7  # the share of the best start's score that makes another worth climbing from
SCAN_STARTS = 3
PROMISING = 0.15  # the strength from which a place that `scan` finds is refined
JUMP = 1.5  # target sizes; the path before a longer step says nothing of the motion after it
PATH_FRAMES = 20  # that the Kalman filter is run over, and then predicts for


class MultiTemplateMeanShift:
    """Climbs to the place whose histograms are most like those of the target's templates."""

    def __init__(self, frame: Frame, pose: Pose, settings: MeanShift) -> None:
        self._settings = settings
        layout = Layout.of(pose, settings)
        self._near, self._far, self._exact = (Window(layout, each) for each in (NEAR, FAR, 0))
        self.reach = self._far.reach
        self._usual_move = USUAL_MOVE * SPACING * settings.parts
        self._freedom = np.array([1, 1, settings.scale, settings.stretch, settings.angle], float)
        self._found, self._unmoved = np.zeros(SCORE + 1), False
        self._near.look(frame, pose)
        self._model = Model(layout, self._near, settings)
        self._second_templates: Sequence[Floats] = ()
        self._path: tuple[Pose | None, ...] = (pose,)
        self._motion: Doubles | None = None

    def locate(self, frame: Frame, guess: Pose) -> Match:
        window, settings = self._near, self._settings
        starts = self._starts(window, frame, guess, settings.starts, self._usual_move)
        if not settings.starts:
            starts = np.zeros((1, SCORE + 1))
        elif starts[0, SCORE] > 0:
            starts = starts[starts[:, SCORE] >= HOPEFUL * starts[0, SCORE]]
        for template in self._second_templates:
            proposal = np.zeros((1, SCORE + 1))
            self._climb(window, template, 0.0, settings.steps, proposal)
            starts = np.concatenate([starts, proposal])
        candidates = self._candidates(window, starts, settings.steps)
        by_score = self._model.regressing
        centre_of(candidates, settings.threshold, self._usual_move, by_score, self._found)
        self._unmoved = self._settle(window, self._found)
        return self._match(window, self._found)

    def score(self, frame: Frame, poses: Sequence[Pose]) -> list[float]:
        strengths = []
        for pose in poses:
            self._exact.look(frame, pose)
            candidates = self._candidates(self._exact, np.zeros((1, SCORE + 1)), 0)
            strengths.append(self._model.strength(candidates[:, SCORE].mean()))
        return strengths

    def scan(self, frame: Frame, around: Pose) -> list[Match]:
        places = self._starts(self._far, frame, around, SCAN_STARTS, math.inf)
        promising = sum(
            self._model.strength(each) > PROMISING for each in places[:, SCORE].tolist()
        )
        self._climb(self._far, *self._model.summary, self._settings.steps, places[:promising])
        matches: list[Match] = []
        for place in sorted(places, key=lambda place: -place[SCORE]):
            self._settle(self._far, place)
            match = self._match(self._far, place)
            if all(match.pose.distance(better.pose) > around.side / 4 for better in matches):
                matches.append(match)
        return matches

    def learn(self, frame: Frame, pose: Pose) -> None:
        self._model.learn(self._near, self._found, self._unmoved)
        last = self._expected()
        jumped = last is None or pose.distance(last) > JUMP * pose.side
        self._path = (pose,) if jumped else (*self._path[1 - PATH_FRAMES :], pose)
        self._second_templates, self._motion = (), None

    def miss(self, frame: Frame) -> Pose | None:
        settings = self._settings
        if settings.kalman and any(self._path):
            state = kalman.estimate(self._path) if self._motion is None else self._motion
            self._motion, _ = kalman.advance(state)
        guess = self._expected()
        self._path, self._second_templates = (*self._path[1 - PATH_FRAMES :], None), ()
        if guess is None:
            return None
        if settings.second_templates:
            window, offsets = self._near, self._model.offsets
            areas = self._starts(window, frame, guess, settings.second_templates, self._usual_move)
            descriptors = np.empty((len(areas), *self._model.summary[0].shape), np.float32)
            describe(window.cells, offsets, areas, descriptors)
            self._second_templates = tuple(descriptors)
        return guess if settings.kalman else None

    def move(self, frame: Frame, pose: Pose) -> None:
        self._near.look(frame, pose)
        self._model.take(self._near, 0.5)
        self._second_templates, self._motion, self._path = (), None, (pose,)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._model, twin._found = self._model.copy(), self._found.copy()
        return twin

    def _expected(self) -> Pose | None:
        """The last sighting, carried onward if it is lost. None once that is long ago."""
        last = next(filter(None, reversed(self._path)), None)
        return last if last is None or self._motion is None else last.at(*self._motion[:2].tolist())

    def _starts(self, window: Window, frame: Frame, pose: Pose, count: int, fade: float) -> Doubles:
        """Look around a pose, and return the best places of the coarse grid."""
        window.look(frame, pose)
        survey(window.cells, *self._model.summary, window.grid, window.scores)
        places = np.empty((count, SCORE + 1))
        best_places(window.scores, 0.0, 0.0, 0.0, fade, places)
        return places

    def _candidates(self, window: Window, starts: Doubles, steps: int) -> Doubles:
        """Where each start leads: by the regression if it is trained, else by every template."""
        if self._model.regressing:
            self._climb(window, *self._model.summary, steps, starts)
            return starts
        candidates = np.tile(starts, (len(self._model.template_weights), 1, 1))
        for weights, places in zip(self._model.template_weights, candidates, strict=True):
            self._climb(window, weights, 0.0, steps, places)
        return candidates.reshape(-1, SCORE + 1)

    def _climb(
        self, window: Window, weights: Floats, intercept: float, steps: int, places: Doubles
    ) -> None:
        climb(window.cells, self._model.offsets, weights, intercept, self._freedom, steps, places)

    def _settle(self, window: Window, place: Doubles) -> bool:
        return settle(place, self._model.spread, len(self._model.offsets), window.cell)

    def _match(self, window: Window, place: Doubles) -> Match:
        return Match(window.pose_at(place), self._model.strength(place[SCORE]))

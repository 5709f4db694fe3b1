"""Mean shift with many templates, after "Object Tracking with the Multi-Templates Regression Model
Based MS Algorithm". docs/meanshift.md lists where we depart from it, and what that gains.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.copying import shallow_copy
from keepsight.core.frame import Frame
from keepsight.kernels.compiler import Floats
from keepsight.methods.meanshift.climb import centre_of, climb, settle
from keepsight.methods.meanshift.model import Model
from keepsight.methods.meanshift.parameters import MeanShiftParameters
from keepsight.methods.meanshift.parts import SCORE, SPACING, Doubles, descriptors_of
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.survey import best_places
from keepsight.methods.meanshift.window import Layout, Survey, Window
from keepsight.methods.protocol import Match, Observation

SCAN_STARTS = 3
SAME_PLACE = 0.25  # target sizes


@dataclass(frozen=True, slots=True, kw_only=True)
class MeanShiftObservation(Observation):
    """`place` is where it lies in `window`. It is `unmoved` if that is as good as the middle."""

    window: Window
    survey: Survey
    place: Doubles
    unmoved: bool


class MultiTemplateMeanShift:
    """Climbs to the place whose histograms are most like those of the target's templates."""

    def __init__(
        self, frame: Frame, pose: Pose, settings: MeanShift, parameters: MeanShiftParameters
    ) -> None:
        self._settings, self._parameters = settings, parameters
        self._layout = Layout.of(pose, settings, parameters.elongation)
        self.reach = self._layout.reach(parameters.far)
        self._usual_move = parameters.usual_move * SPACING * settings.parts
        self._freedom = np.array([1, 1, settings.scale, settings.angle], float)
        self._gains = parameters.scale_gain, parameters.angle_gain
        self._model = Model(self._layout, self._near(frame, pose), settings, parameters)
        self._second_templates: Sequence[Floats] = ()

    def locate(self, frame: Frame, guess: Pose) -> MeanShiftObservation:
        settings, window = self._settings, self._near(frame, guess)
        survey = window.survey(*self._model.summary)
        starts = _best_of(survey, settings.starts, self._usual_move)
        if not settings.starts:
            starts = np.zeros((1, SCORE + 1))
        elif starts[0, SCORE] > 0:
            starts = starts[starts[:, SCORE] >= self._parameters.hopeful * starts[0, SCORE]]
        for template in self._second_templates:
            proposal = np.zeros((1, SCORE + 1))
            self._climb(window, template, 0.0, settings.steps, proposal)
            starts = np.concatenate([starts, proposal])
        candidates, place = self._candidates(window, starts, settings.steps), np.empty(SCORE + 1)
        centre_of(candidates, settings.threshold, self._usual_move, self._model.regressing, place)
        unmoved = self._settle(window, place)
        return MeanShiftObservation(
            pose=window.pose_at(place),
            strength=self._model.strength(place[SCORE]),
            window=window,
            survey=survey,
            place=place,
            unmoved=unmoved,
        )

    def refine(self, frame: Frame, observation: MeanShiftObservation) -> MeanShiftObservation:
        """Nothing is left to do."""
        return observation

    def score(self, frame: Frame, poses: Sequence[Pose]) -> list[float]:
        windows = (Window.around(frame, pose, self._layout, 0) for pose in poses)
        candidates = (self._candidates(window, np.zeros((1, SCORE + 1)), 0) for window in windows)
        return [self._model.strength(places[:, SCORE].mean()) for places in candidates]

    def scan(self, frame: Frame, around: Pose) -> list[Match]:
        model, window = (
            self._model,
            Window.around(frame, around, self._layout, self._parameters.far),
        )
        places = _best_of(window.survey(*model.summary), SCAN_STARTS, math.inf)
        strengths = map(model.strength, places[:, SCORE].tolist())
        promising = sum(strength > self._parameters.promising for strength in strengths)
        self._climb(window, *model.summary, self._settings.steps, places[:promising])
        matches: list[Match] = []
        for place in sorted(places, key=lambda place: -place[SCORE]):
            self._settle(window, place)
            pose = window.pose_at(place)
            if all(pose.distance(better.pose) > SAME_PLACE * around.side for better in matches):
                matches.append(Match(pose, model.strength(place[SCORE])))
        return matches

    def learn(self, frame: Frame, observation: MeanShiftObservation) -> Self:
        seen = observation
        return self._with(self._model.updated(seen.window, seen.survey, seen.place, seen.unmoved))

    def miss(self, frame: Frame, expected: Pose) -> Self:
        """The best areas of a failed frame become the second templates (section 3)."""
        if not (count := self._settings.second_templates):
            return self
        window = self._near(frame, expected)
        areas = _best_of(window.survey(*self._model.summary), count, self._usual_move)
        return self._with(self._model, [*descriptors_of(window.cells, self._model.offsets, areas)])

    def correct(self, frame: Frame, pose: Pose) -> Self:
        return self._with(self._model.corrected(self._near(frame, pose)))

    def _with(self, model: Model, second_templates: Sequence[Floats] = ()) -> Self:
        new = shallow_copy(self)
        new._model, new._second_templates = model, second_templates
        return new

    def _near(self, frame: Frame, pose: Pose) -> Window:
        return Window.around(frame, pose, self._layout, self._parameters.near)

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
        return settle(place, self._model.spread, len(self._model.offsets), window.cell, self._gains)


def _best_of(survey: Survey, count: int, fade: float) -> Doubles:
    places = np.empty((count, SCORE + 1))
    best_places(survey.scores, 0.0, 0.0, 0.0, fade, places)
    return places

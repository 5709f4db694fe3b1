"""What is known of the target's look, and how each success adds to it."""

from typing import Self

import numpy as np
from numba import carray

from keepsight.core.copying import shallow_copy
from keepsight.features.histograms import BINS
from keepsight.kernels.compiler import Floats, kernel
from keepsight.kernels.simd import aligned_empty, on_stack
from keepsight.methods.meanshift.parameters import MeanShiftParameters
from keepsight.methods.meanshift.parts import (
    ANGLE,
    SCALE,
    SCORE,
    Doubles,
    X,
    Y,
    describe,
    descriptors_of,
    part_offsets,
    squared_motion,
)
from keepsight.methods.meanshift.regression import Regression
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.survey import best_places, gather
from keepsight.methods.meanshift.templates import Templates
from keepsight.methods.meanshift.window import Layout, Survey, Window

NEGATIVES = 8  # places in the surroundings that are learnt from in each frame
FIRST_ROUNDS = 4  # for a box that is certain
MIN_CONTRAST = 0.05


class Model:
    """The first templates, the regression that sums them up, and the usual range of scores.

    Its private steps change it, and so run only on a new copy that nobody holds yet.

    Attributes:
        template_weights: For mean shift on each template. Kept up only until `regressing`.
    """

    template_weights: Floats

    def __init__(
        self, layout: Layout, window: Window, settings: MeanShift, parameters: MeanShiftParameters
    ) -> None:
        self._settings, self._parameters = settings, parameters
        self.offsets = part_offsets(layout.columns, layout.rows)
        self.spread = float((self.offsets**2).sum(1).mean())
        self._templates = Templates(self.offsets, settings)
        self._turn = 0
        free = {SCALE: settings.scale, ANGLE: settings.angle}
        misses = np.eye(SCORE + 1)[[axis for axis, on in free.items() if on]] * parameters.probe
        self._probes = np.concatenate([np.zeros((1, SCORE + 1)), misses, -misses])
        self._surroundings = np.zeros((len(self.offsets), BINS), np.float32)
        self._regression = Regression(self._surroundings, settings.pool)
        self._train(window, 1.0)
        self._calibrate(window, np.zeros(SCORE + 1))

    @property
    def regressing(self) -> bool:
        return self._regression.trained

    @property
    def summary(self) -> tuple[Floats, float]:
        """The weights and intercept of one score that stands for all the templates."""
        return self._regression.weights, self._regression.intercept

    def strength(self, score: float) -> float:
        """A score on the scale from the best of the surroundings, 0, to the usual target, 1."""
        strength = float(score - self._floor) / max(self._usual - self._floor, MIN_CONTRAST)
        return 1 + self._parameters.surplus * (strength - 1) if strength > 1 else strength

    def updated(self, window: Window, survey: Survey, place: Doubles, unmoved: bool) -> Self:
        """After a model update on a place in a window, and its score."""
        settings, rate, new = self._settings, self._parameters.level_rate, shallow_copy(self)
        new._usual += rate * (float(place[SCORE]) - self._usual)
        if self.regressing and unmoved and place[SCORE] > self._parameters.known:
            return new
        floor = new._study(window, survey, place, settings.learning_rate, settings.ridge)
        new._floor += rate * (floor - self._floor)
        if new.regressing != self.regressing:
            new._calibrate(window, place)
        return new

    def corrected(self, window: Window) -> Self:
        """After training on the middle of a window, which is certainly the target."""
        new = shallow_copy(self)
        new._train(window, self._parameters.correction_rate)
        if new.regressing != self.regressing:
            new._calibrate(window, np.zeros(SCORE + 1))
        return new

    def _train(self, window: Window, rate: float) -> None:
        middle, every = np.zeros(SCORE + 1), range(len(self._templates.variants))
        own = descriptors_of(window.cells, self.offsets, middle[None])[0]
        self._templates = self._templates.renewed(every, window.cells, middle, own, rate)
        if not self.regressing:
            self._weigh_templates()
        for _ in range(FIRST_ROUNDS):
            survey = window.survey(*self.summary)
            self._study(window, survey, middle, rate, self._parameters.first_ridge)

    def _calibrate(self, window: Window, place: Doubles) -> None:
        """Set the range of scores afresh, when the way of scoring is new."""
        weights, intercept = self.summary
        self._floor = float(
            self._negatives(window.survey(weights, intercept), place)[:, SCORE].mean()
        )
        descriptor = descriptors_of(window.cells, self.offsets, place[None])
        own = intercept + float(np.vdot(weights, descriptor))
        self._usual = self._floor + self._parameters.first_usual * (own - self._floor)

    def _negatives(self, survey: Survey, place: Doubles) -> Doubles:
        """The places around the target that score highest."""
        places = np.empty((NEGATIVES, SCORE + 1))
        best_places(survey.scores, place[X], place[Y], self._parameters.clearance, np.inf, places)
        return places

    def _study(
        self, window: Window, survey: Survey, place: Doubles, rate: float, ridge: float
    ) -> float:
        """Learn the target, near misses and negatives. Returns the negatives' mean score."""
        own, negatives = self._probes + place, self._negatives(survey, place)
        samples = aligned_empty(len(own) + NEGATIVES + 2, len(self.offsets), BINS)
        describe(window.cells, self.offsets, own, samples)
        gather(*survey, negatives, samples[len(own) :])
        # The copies take turns, so that a frame costs the same however many there are.
        copies = len(self._templates.variants) - 1
        self._turn = self._turn % copies + 1 if copies else 0
        due = {0, self._turn}
        self._templates = self._templates.renewed(due, window.cells, place, samples[0], rate)
        if not self.regressing:
            around = samples[len(own) : -2].mean(0) if self._settings.background else 0
            self._surroundings = self._surroundings + rate * (around - self._surroundings)
            self._weigh_templates()
            ridge = min(ridge, self._parameters.first_ridge)
        if self._settings.regression:
            self._pool(samples, np.concatenate([own, negatives]), ridge)
        return sum(negatives[:, SCORE].tolist()) / NEGATIVES

    def _weigh_templates(self) -> None:
        """Bins that the surroundings share count less. Each template scores 1 on itself."""
        templates, loss = (
            self._templates.descriptors,
            np.float32(self._parameters.surroundings_share),
        )
        weights = templates - loss * self._surroundings * (templates > 0)
        own = np.einsum("tpb,tpb->t", weights, templates)
        self.template_weights = weights / np.maximum(own, MIN_CONTRAST)[:, None, None]
        self._regression = self._regression._replace(weights=self.template_weights.mean(0))

    def _pool(self, samples: Floats, places: Doubles, ridge: float) -> None:
        """Pool the samples of these places, with two templates in the last two rows."""
        templates, similarities = self._templates, np.ones(len(samples))
        samples[-2], samples[-1] = templates.descriptors[0], templates.descriptors[self._turn]
        if self._settings.background:
            nearness(places, self.spread, self._parameters.tolerance, similarities)
            similarities[-1] = sum(templates.shown[self._turn].tolist()) / len(self.offsets)
        else:
            target = samples[-2] / max(np.vdot(samples[-2], samples[-2]), MIN_CONTRAST)
            similarities[:] = np.einsum("spb,pb->s", samples, target)
        self._regression = self._regression.adding(samples, similarities, ridge)


@kernel
def nearness(places: Doubles, spread: float, tolerance: float, similarities: Doubles) -> None:
    """A Gaussian of how far the parts of each place are from those of the first."""
    change = carray(on_stack(places, SCORE), SCORE)
    for index in range(len(places)):
        for column in range(SCORE):
            change[column] = places[index, column] - places[0, column]
        similarities[index] = np.exp(-0.5 * squared_motion(change, spread) / tolerance**2)

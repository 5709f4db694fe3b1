"""What is known of the target's look, and how each success adds to it."""

import copy
from typing import Self

import numpy as np
from numba import carray

from keepsight.features.histograms import BINS
from keepsight.kernels.compiler import Floats, kernel
from keepsight.kernels.simd import aligned_zeros, on_stack
from keepsight.methods.meanshift.parts import (
    ANGLE,
    SCALE,
    SCORE,
    SHEAR,
    STRETCH,
    Doubles,
    X,
    Y,
    describe,
    part_offsets,
    squared_motion,
)
from keepsight.methods.meanshift.regression import Regression
from keepsight.methods.meanshift.settings import MeanShift
from keepsight.methods.meanshift.survey import best_places, gather, survey
from keepsight.methods.meanshift.templates import Templates
from keepsight.methods.meanshift.window import Layout, Window

RIVALS = 8  # places in the surroundings that are learnt from in each frame
CLEARANCE = 1.2  # cells between the target and a rival
PROBE = 0.14  # how far a near miss is off in scale, stretch or angle
KNOWN = 0.85  # a target that has not moved, and scores this much, has nothing to teach
TOLERANCE = 0.75  # the cells that parts may be off, for a similarity of 0.6
BACKGROUND = 0.8  # the share of the surroundings' descriptor that a template's weights lose
FIRST_ROUNDS, FIRST_RIDGE = 4, 0.1  # for a box that is certain
LEVEL_RATE = 0.05
FIRST_USUAL = 0.7  # of the first view's lead over its rivals, which later views keep
MIN_CONTRAST = 0.05
SURPLUS = 0.1  # of strength above 1 that counts: scoring better than usual proves little more


class Model:
    """The first templates, the regression that sums them up, and the usual range of scores.

    Attributes:
        template_weights: For mean shift on each template. Kept only until `regressing`.
        summary: The weights and intercept of one score that stands for all the templates.
    """

    def __init__(self, layout: Layout, window: Window, settings: MeanShift) -> None:
        self._settings = settings
        self.offsets = part_offsets(layout.columns, layout.rows)
        self.spread = float((self.offsets**2).sum(1).mean())
        self._templates = Templates(self.offsets, settings)
        self._turn = 0
        # A lesson's samples: the result, near misses, rivals, and two templates.
        free = {SCALE: settings.scale, STRETCH: settings.stretch, ANGLE: settings.angle}
        misses = np.eye(SCORE + 1)[[axis for axis, on in free.items() if on]] * PROBE
        self._probes = np.concatenate([np.zeros((1, SCORE + 1)), misses, -misses])
        self._places = np.zeros((len(self._probes) + RIVALS, SCORE + 1))
        self._samples = aligned_zeros(len(self._places) + 2, len(self.offsets), BINS)
        self._similarities = np.ones(len(self._samples))
        self._surroundings = np.zeros_like(self._samples[0])
        self._regression = Regression(self._surroundings, settings.pool)
        self.take(window, 1.0)
        self._calibrate(window)

    @property
    def regressing(self) -> bool:
        return self._regression.trained

    @property
    def summary(self) -> tuple[Floats, float]:
        return self._regression.weights, self._regression.intercept

    def strength(self, score: float) -> float:
        """A score on the scale from the best of the surroundings, 0, to the usual target, 1."""
        strength = float(score - self._floor) / max(self._usual - self._floor, MIN_CONTRAST)
        return 1 + SURPLUS * (strength - 1) if strength > 1 else strength

    def take(self, window: Window, rate: float) -> None:
        """Learn the middle of a window, which is certainly the target, thoroughly."""
        middle = np.zeros(SCORE + 1)
        for index in range(len(self._templates.variants)):
            self._renew(index, window, middle, rate)
        if not self.regressing:
            self._weigh_templates()
        for _ in range(FIRST_ROUNDS):
            survey(window.cells, *self.summary, window.grid, window.scores)
            self._study(window, middle, rate, FIRST_RIDGE)

    def learn(self, window: Window, place: Doubles, unmoved: bool) -> None:
        """Learn a place in a window that has been surveyed, and its score."""
        regressed = self.regressing
        self._usual += LEVEL_RATE * (float(place[SCORE]) - self._usual)
        if regressed and unmoved and place[SCORE] > KNOWN:
            return
        self._study(window, place, self._settings.learning_rate, self._settings.ridge)
        self._floor += LEVEL_RATE * (self._rival_score() - self._floor)
        if self.regressing != regressed:
            self._calibrate(window)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._templates, twin._regression = self._templates.copy(), self._regression.copy()
        return twin

    def _calibrate(self, window: Window) -> None:
        """Set the range of scores from the window just studied, when the way of scoring is new."""
        weights, intercept = self.summary
        survey(window.cells, weights, intercept, window.grid, window.scores)
        x, y = self._places[0, [X, Y]]
        best_places(window.scores, x, y, CLEARANCE, np.inf, self._places[-RIVALS:])
        self._floor = self._rival_score()
        own = intercept + float(np.vdot(weights, self._samples[0]))
        self._usual = self._floor + FIRST_USUAL * (own - self._floor)

    def _study(self, window: Window, place: Doubles, rate: float, ridge: float) -> None:
        settings, samples, probes = self._settings, self._samples, len(self._probes)
        own, rivals = self._places[:probes], self._places[probes:]
        np.add(self._probes, place, out=own)
        describe(window.cells, self.offsets, own, samples)
        best_places(window.scores, place[X], place[Y], CLEARANCE, np.inf, rivals)
        gather(window.grid, window.scores, rivals, samples[probes:])
        # The copies take turns, so that a frame costs the same however many there are.
        copies = len(self._templates.variants) - 1
        self._turn = turn = self._turn % copies + 1 if copies else 0
        self._templates.renew(0, samples[0], rate)
        if self._templates.variants[turn].shear:
            self._renew(turn, window, place, rate)
        elif turn:
            self._templates.renew(turn, samples[0], rate)
        if not self.regressing:
            around = samples[probes:-2].mean(0) if settings.background else 0
            self._surroundings = self._surroundings + rate * (around - self._surroundings)
            self._weigh_templates()
        if settings.regression:
            self._pool(turn, ridge if self.regressing else min(ridge, FIRST_RIDGE))

    def _renew(self, index: int, window: Window, place: Doubles, rate: float) -> None:
        sheared = place[None].copy()
        sheared[0, SHEAR] = self._templates.variants[index].shear
        describe(window.cells, self.offsets, sheared, self._samples[-1:])
        self._templates.renew(index, self._samples[-1], rate)

    def _weigh_templates(self) -> None:
        """Bins that the surroundings share count less. Each template scores 1 on itself."""
        templates = self._templates.descriptors
        weights = templates - np.float32(BACKGROUND) * self._surroundings * (templates > 0)
        own = np.einsum("tpb,tpb->t", weights, templates)
        self.template_weights = weights / np.maximum(own, MIN_CONTRAST)[:, None, None]
        self._regression.weights[:] = self.template_weights.mean(0)

    def _pool(self, turn: int, ridge: float) -> None:
        samples, similarities = self._samples, self._similarities
        samples[-2], samples[-1] = self._templates.descriptors[0], self._templates.descriptors[turn]
        if self._settings.background:
            nearness(self._places, self.spread, similarities)
            similarities[-1] = self._templates.variants[turn].likeness
        else:
            target = samples[-2] / max(np.vdot(samples[-2], samples[-2]), MIN_CONTRAST)
            similarities[:] = np.einsum("spb,pb->s", samples, target)
        self._regression.add(samples, similarities, ridge)

    def _rival_score(self) -> float:
        return sum(self._places[-RIVALS:, SCORE].tolist()) / RIVALS


@kernel
def nearness(places: Doubles, spread: float, similarities: Doubles) -> None:
    """A Gaussian of how far the parts of each place are from those of the first."""
    change = carray(on_stack(places, SCORE), SCORE)
    for index in range(len(places)):
        for column in range(SCORE):
            change[column] = places[index, column] - places[0, column]
        similarities[index] = np.exp(-0.5 * squared_motion(change, spread) / TOLERANCE**2)

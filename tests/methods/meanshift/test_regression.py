import numpy as np
import pytest

from keepsight.features.histograms import BINS
from keepsight.methods.meanshift.parts import SCORE
from keepsight.methods.meanshift.regression import Regression
from tests.methods.meanshift.scenes import START
from tests.methods.meanshift.test_climb import TEMPLATE, described, window_on

RANDOM = np.random.default_rng(0)
SAMPLES = RANDOM.random((300, 1, BINS), np.float32)
WEIGHTS = RANDOM.normal(size=(1, BINS)).astype(np.float32)
TARGETS = 0.7 + (SAMPLES * WEIGHTS).sum((1, 2), float)


def test_it_waits_for_a_full_pool_then_recovers_known_coefficients():
    regression = Regression(np.zeros_like(WEIGHTS), 300)
    for batch in np.split(np.arange(300), 3):
        assert not regression.trained
        regression = regression.adding(SAMPLES[batch], TARGETS[batch], 0.001)
    assert regression.trained
    assert regression.weights == pytest.approx(WEIGHTS, abs=0.01)
    assert regression.intercept == pytest.approx(0.7, abs=0.03)


def test_the_dual_form_solves_the_normal_equations_with_a_prior():
    prior = np.ones_like(WEIGHTS)
    regression = Regression(prior, 1)
    regression = regression.adding(SAMPLES[:12], TARGETS[:12], 3.0)
    design = np.column_stack([np.ones(12), SAMPLES[:12, 0]])
    normal = design.T @ design + 3 * np.eye(BINS + 1)
    expected = np.linalg.solve(normal, design.T @ TARGETS[:12] + 3 * np.r_[0, prior[0]])
    assert np.r_[regression.intercept, regression.weights[0]] == pytest.approx(expected, abs=1e-3)


def test_it_tracks_the_true_similarity_on_unseen_candidates():
    places = np.zeros((200, SCORE + 1))
    places[:, :2] = np.random.default_rng(1).normal(0, 2.5, (200, 2))
    candidates = described(window_on(START).cells, places)
    similarities = (candidates * TEMPLATE).sum((1, 2), float)
    regression = Regression(np.zeros_like(TEMPLATE), 100)
    regression = regression.adding(candidates[:100], similarities[:100], 0.01)
    estimates = regression.intercept + (candidates[100:] * regression.weights).sum((1, 2))
    assert np.std(estimates - similarities[100:]) < 0.1 * np.std(similarities)

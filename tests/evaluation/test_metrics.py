from types import SimpleNamespace

import numpy as np
import pytest
from got10k.experiments import ExperimentOTB
from got10k.utils.metrics import center_error, rect_iou
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from keepsight.core.box import overlaps
from keepsight.evaluation import metrics

# Quarter pixels, so that errors and overlaps often fall exactly on a threshold.
BOXES = arrays(float, (12, 4), elements=st.integers(4, 240).map(lambda value: value / 4))


@given(BOXES, BOXES)
def test_curves_equal_got10ks(boxes, truth):
    bins = SimpleNamespace(nbins_iou=21, nbins_ce=51)
    success, precision = ExperimentOTB._calc_curves(
        bins, rect_iou(boxes, truth), center_error(boxes, truth)
    )
    errors = metrics.centre_errors(boxes, truth)
    assert metrics.success_curve(overlaps(boxes, truth)).tolist() == success.tolist()
    assert metrics.precision_curve(errors, metrics.PIXEL_THRESHOLDS).tolist() == precision.tolist()


@given(BOXES, BOXES)
def test_bounded_overlaps_equal_got10ks(boxes, truth):
    boxes -= (20, 20, 0, 0)
    ours = overlaps(*(metrics.inside_frame(each, (50, 40)) for each in (boxes, truth)))
    assert ours == pytest.approx(rect_iou(boxes, truth, bound=(50, 40)))


def test_a_missing_box_meets_no_threshold():
    boxes, truth = np.full((1, 4), np.nan), np.ones((1, 4))
    assert not metrics.success_curve(overlaps(boxes, truth)).any()
    errors = metrics.centre_errors(boxes, truth)
    assert not metrics.precision_curve(errors, metrics.PIXEL_THRESHOLDS).any()


def test_normalised_error_divides_each_axis_by_the_true_size():
    boxes, truth = np.array([[30.0, 4, 100, 10]]), np.array([[0.0, 0, 100, 10]])
    assert metrics.centre_errors(boxes, truth, normalised=True) == pytest.approx([0.5])


@given(st.integers(0, 2**32))
def test_long_term_scores_follow_their_definition(seed):
    random = np.random.default_rng(seed)
    clips = []
    for length in (10, 25):
        present = np.r_[True, random.random(length - 1) < 0.7]
        clips.append((random.random(length) * present, random.random(length).round(1), present))

    def at(threshold):
        chosen = [(overlap[sure >= threshold], present) for overlap, sure, present in clips]
        precision = np.mean([overlap.mean() if len(overlap) else 1 for overlap, _ in chosen])
        recall = np.mean([overlap.sum() / present.sum() for overlap, present in chosen])
        return precision, recall, 2 * precision * recall / (precision + recall or 1)

    best = max((at(level / 10) for level in range(11)), key=lambda scores: scores[2])
    assert metrics.long_term(clips) == pytest.approx(best)


def test_auroc_counts_pairs_and_halves_ties():
    assert metrics.auroc(np.array([0.9, 0.5]), np.array([0.5, 0.1])) == 3.5 / 4
    assert np.isnan(metrics.auroc(np.array([0.9]), np.array([])))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.pipeline.join import join
from keepsight.project.rows import ANGLE, SCORE, VISIBLE

COUNT = 41


def rows(x=0.0, score=0.9, lost=slice(0), angle=0.0):
    """A pass of a 20-pixel box."""
    result = np.tile([0, 0, 20, 20, 0, 0, 1.0], (COUNT, 1))
    result[:, 0], result[:, ANGLE], result[:, SCORE] = x, angle, score
    result[lost, SCORE], result[lost, VISIBLE] = 0.1, 0
    return result


def test_passes_that_agree_fade_evenly_from_mark_to_mark():
    assert join(rows(0), rows(8))[:, 0] == pytest.approx(np.linspace(0, 8, COUNT))


@pytest.mark.parametrize("lost", [slice(0), slice(35, 36)])
def test_a_confident_pass_that_slid_away_does_not_overrule_the_correction(lost):
    slid = np.where(np.arange(COUNT) < 10, 0, 100)
    joined = join(rows(slid, 0.99, lost), rows(0, 0.6))
    assert (joined[:, 0] == 0).all()
    assert joined[:, VISIBLE].all()


def test_each_pass_keeps_its_side_of_an_occlusion():
    frames = np.arange(COUNT)
    forward = rows(np.where(frames < 15, 0, 200), lost=slice(15, 25))
    backward = rows(np.where(frames >= 25, 100, 300), lost=slice(15, 25))
    joined = join(forward, backward)
    assert joined[joined[:, VISIBLE] > 0, 0].tolist() == [0] * 15 + [100] * 16


def test_a_gap_in_one_pass_is_filled_by_the_other():
    assert join(rows(lost=slice(5, 12)), rows(lost=slice(25, 30)))[:, VISIBLE].all()


def test_the_higher_scores_win_between_two_agreements():
    detour = np.where(abs(np.arange(COUNT) - 20) < 6, 100, 0)
    assert join(rows(detour, 0.6), rows(0, 0.9))[20, 0] == 0
    assert join(rows(detour, 0.9), rows(0, 0.6))[20, 0] == 100


def test_passes_on_different_things_are_bridged_and_the_bridge_is_lost():
    joined = join(rows(0), rows(100))
    visible = joined[:, VISIBLE] > 0
    assert set(joined[visible, 0]) == {0, 100}
    assert np.diff(joined[:, 0]).max() < 20
    assert np.flatnonzero(~visible).tolist() == list(range(18, 24))


def test_the_angle_runs_on_from_the_first_mark():
    turn = np.linspace(0, 200, COUNT)
    assert join(rows(angle=turn), rows(angle=turn - 200))[:, ANGLE] == pytest.approx(turn)


steps = st.tuples(st.sampled_from([0, 5, 100]), st.floats(0, 1), st.booleans())


@given(st.lists(st.tuples(steps, steps), min_size=3, max_size=12))
def test_any_two_passes_give_a_finite_track_through_both_marks(frames):
    forward, backward = (
        np.array([(x, 0, 20, 20, 0, score, visible) for x, score, visible in one], float)
        for one in zip(*frames, strict=True)
    )
    forward[0, SCORE:] = backward[-1, SCORE:] = 1
    joined = join(forward, backward)
    assert np.isfinite(joined).all()
    assert np.array_equal(joined[[0, -1]], [forward[0], backward[-1]])
    assert (joined[:, VISIBLE] <= np.maximum(forward, backward)[:, VISIBLE]).all()


def test_a_flicker_does_not_hurry_the_fade():
    joined = join(rows(0, lost=slice(2, 4)), rows(8))
    assert joined[:, 0] == pytest.approx(np.linspace(0, 8, COUNT))
    assert joined[:, VISIBLE].all()


def test_passes_that_differ_in_size_make_the_middle_doubtful():
    large = rows()
    large[:, :4] = -10, -10, 40, 40
    scores = join(rows(), large)[:, SCORE]
    assert (scores[8:-8] < 0.8).all()
    assert (scores[[0, 1, -2, -1]] > 0.8).all()


def test_a_pass_that_misses_the_other_mark_is_never_sure():
    joined = join(rows(100, 0.99), rows(0, lost=slice(30)))
    assert (joined[1:30, SCORE] < 0.8).all()


def test_a_pass_that_strayed_does_not_fill_a_loss_of_one_that_arrived():
    slid = np.where(np.arange(COUNT) < 15, 0, 100)
    joined = join(rows(slid, 0.99), rows(0, lost=slice(15, 25)))
    assert np.flatnonzero(joined[:, VISIBLE] == 0).tolist() == [*range(15, 25)]

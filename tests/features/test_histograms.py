import colorsys

import numpy as np
import pytest

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.histograms import BINS, DIRECTIONS, GREYS, PATTERNS, histogram_cells
from keepsight.features.sampling import sample

NOISE = np.random.default_rng(0).integers(0, 256, (14, 14, 3), np.uint8)


def cells_of(pixels, count=1, votes=(1, 1, 1)):
    patch, cells = np.empty((3, 14, 14), np.float32), np.empty((count, count, BINS), np.float32)
    sample(Frame.of(pixels.astype(np.uint8)), Pose(7, 7, 14, 14), patch)
    histogram_cells(patch, np.array(votes, np.float32), cells)
    return cells


def histogram(pixels, **options):
    """The votes of the mean pixel."""
    return cells_of(pixels, **options)[0, 0] / 144


@pytest.mark.parametrize("hue", np.arange(12) / 12)
@pytest.mark.parametrize("value", [100, 240])
def test_hue_bins_follow_the_colour_wheel_in_any_light(hue, value):
    hues = histogram(np.full((14, 14, 3), colorsys.hsv_to_rgb(hue, 1, value)))[:PATTERNS]
    assert hues.argmax() == round(hue * 48 - 4) % 48
    assert hues.sum() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("level", range(1, 11))
def test_grey_votes_for_brightness_and_for_no_hue(level):
    votes = histogram(np.full((14, 14), round(level * 255 / 11)))
    assert not votes[:PATTERNS].any()
    assert votes[GREYS:DIRECTIONS].argmax() == level


def test_texture_is_the_same_when_turned_and_directions_turn_with_it():
    upright, turned = histogram(NOISE), histogram(np.rot90(NOISE, -1))
    assert upright[PATTERNS:GREYS].sum() == pytest.approx(1)
    assert np.count_nonzero(upright[PATTERNS:GREYS]) > 15
    assert turned[PATTERNS:GREYS] == pytest.approx(upright[PATTERNS:GREYS])
    assert turned[DIRECTIONS:] == pytest.approx(np.roll(upright[DIRECTIONS:], 4), abs=1e-5)


def test_small_cells_add_up_to_a_large_one():
    assert cells_of(NOISE, 6).sum((0, 1)) == pytest.approx(cells_of(NOISE)[0, 0], abs=1e-3)


def test_a_histogram_that_is_off_gets_no_votes():
    colour = histogram(NOISE, votes=(1, 0, 0))
    assert not colour[PATTERNS:GREYS].any()
    assert not colour[DIRECTIONS:].any()
    assert colour + histogram(NOISE, votes=(0, 1, 1)) == pytest.approx(histogram(NOISE))

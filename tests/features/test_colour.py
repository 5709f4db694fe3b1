import numpy as np
import pytest

from keepsight.features import colour


def red_on_green():
    patch = np.empty((3, 82, 82), np.float32)
    patch[:] = np.reshape([0.4, 0.0, 0.2], (3, 1, 1))
    patch[:, 31:51, 21:61] = np.reshape([0.4, 0.3, -0.1], (3, 1, 1))
    return patch


def test_the_map_finds_the_targets_colour_and_its_extent():
    bins, counts = np.empty((40, 40), np.int32), np.empty((2, colour.BINS), np.float32)
    colour.colour_bins(red_on_green(), bins)
    colour.count_colours(bins, (20.0, 20.0, 10.0, 5.0), np.ones_like(counts), (1.0, 1.0), counts)
    assert counts.sum(1) == pytest.approx(1)
    likelihood = np.empty((40, 40), np.float32)
    colour.target_likelihood(bins, counts, likelihood)
    expected = np.zeros((40, 40))
    expected[15:25, 10:30] = 1
    np.testing.assert_allclose(likelihood, expected, atol=0.01)
    *box, filled = colour.extent(likelihood, (21.0, 20.0, 12.0, 8.0), 0.9)
    assert box == pytest.approx([10, 15, 20, 10], abs=0.9)
    assert filled == pytest.approx(200 / (24 * 16))


def test_exposure_changes_the_brightness_and_hardly_the_colour():
    patches = np.stack([red_on_green(), red_on_green() * 1.4])
    histograms = np.empty((2, 3, 4, 16), np.float32)
    colour.quadrant_histograms(patches, histograms)
    roots = np.sqrt(histograms / histograms.sum(3, keepdims=True))
    brightness, *differences = (roots[0] * roots[1]).sum(2).mean(1)
    assert brightness < 0.1
    assert min(differences) > 0.9

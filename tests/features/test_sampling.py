import mmap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.sampling import sample

PICTURE = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)
MIXING = np.array([[0.25, 0.5, 0.25], [0.5, 0, -0.5], [-0.25, 0.5, -0.25]]) / 255
LAYOUTS = [
    lambda picture: picture,
    np.asfortranarray,
    lambda picture: picture[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    lambda picture: np.rot90(np.rot90(picture).copy(), -1),
]


def patch_of(frame, pose, shape=(3, 19, 23)):
    patch = np.empty(shape, np.float32)
    assert sample(frame, pose, patch)
    return patch


@given(
    st.builds(Pose, *[st.floats(-20, 80)] * 2, *[st.floats(2, 50)] * 2, angle=st.floats(-7, 7)),
    st.sampled_from(LAYOUTS),
)
def test_it_interpolates_like_scipy(pose, layout):
    down, across = np.mgrid[:19, :23] + 0.5
    x, y = pose.point((across / 23 - 0.5) * pose.width, (down / 19 - 0.5) * pose.height)
    planes = np.moveaxis(PICTURE @ MIXING.T, 2, 0)
    expected = [map_coordinates(p, [y - 0.5, x - 0.5], order=1, mode="nearest") for p in planes]
    np.testing.assert_allclose(patch_of(Frame.of(layout(PICTURE)), pose), expected, atol=1e-4)


def test_wide_taps_keep_their_place_and_average_dither_away():
    rows, columns = np.indices((900, 900))
    picture = (columns / 900 + 0.2 * (-1) ** (rows + columns)).astype(np.float32)
    patch = patch_of(Frame.of(picture).with_levels(0, 1), Pose(450, 450, 810, 810), (1, 20, 20))
    expected = (45 + (np.arange(20) + 0.5) * 40.5 - 0.5) / 900
    np.testing.assert_allclose(patch[0], np.tile(expected, (20, 1)), atol=0.005)


def test_the_last_pixel_of_a_mapping_can_be_read():
    picture = np.frombuffer(mmap.mmap(-1, 64 * 64 * 3), np.uint8).reshape(64, 64, 3)
    picture[-1, -1] = picture[0, 0] = 255
    for view in picture, picture[::-1, ::-1]:
        for place in -50, 100:
            patch = patch_of(Frame.of(view), Pose(place, place, 9, 9))
            assert patch[0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("yuv", "options"),
    [
        ((81, 90, 240), {}),
        ((63, 102, 240), {"bt709": True}),
        ((76, 85, 255), {"full_range": True}),
        ((326, 361, 960), {"bits": 10}),
    ],
)
def test_red_in_planes_has_the_colour_of_red_in_rgb(yuv, options):
    kind = np.uint16 if "bits" in options else np.uint8
    planes = (np.full((side, side), v, kind) for side, v in zip((16, 8, 8), yuv, strict=True))
    patch = patch_of(Frame.from_yuv(*planes, **options), Pose(8, 8, 8, 8))
    assert patch[0, 0, 0] == pytest.approx(0.25, abs=0.06)
    assert patch[1:, 0, 0] == pytest.approx([0.5, -0.25], abs=0.01)

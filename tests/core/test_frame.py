import copy
import pickle

import numpy as np
import pytest

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.sampling import sample


def patch_of(frame):
    patch = np.empty((3, 4, 4), np.float32)
    sample(frame, Pose(8, 8, 8, 8), patch)
    return patch


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_reads_its_own_pixels(clone):
    pixels = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    frame = Frame.of(pixels[::-1])
    expected, twin = patch_of(frame), clone(frame)
    pixels[:] = 0
    assert patch_of(twin) == pytest.approx(expected, abs=1e-5)


def test_any_frame_can_be_read_as_rgb():
    orange = np.full((16, 16, 3), (255, 128, 0), np.uint8)
    planes = [np.full((16, 16), value, np.uint8) for value in (151, 43, 202)]
    frames = (
        Frame.of(orange),
        Frame.of(orange * 4.0).with_levels(0, 1020),
        Frame.from_yuv(*planes, full_range=True),
    )
    for frame in frames:
        assert patch_of(frame.in_rgb())[:, 0, 0] == pytest.approx((1, 0.5, 0), abs=0.01)
    assert patch_of(Frame.of(planes[0]).in_rgb()) == pytest.approx(151 / 255)

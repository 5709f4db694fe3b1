import numpy as np
import pytest

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.descriptors import describe, structure
from keepsight.longterm.distractors import Distractors
from keepsight.longterm.gallery import CAPACITY, Gallery
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.redetection.sweep import Sweep
from tests.scenes import texture

PLACE = Pose(64, 64, 60, 60)
PARAMETERS = LongTermParameters()


def descriptor(seed):
    return describe(Frame.of(texture(seed)), [PLACE])[0]


def test_a_descriptor_is_like_itself_and_unlike_another():
    gallery = Gallery(descriptor(0)[None])
    assert gallery.similarity(descriptor(0)) == pytest.approx((1, 1, 1, 1), abs=0.01)
    assert structure(gallery.similarity(descriptor(1))) < 0.4


def test_gallery_is_bounded_keeps_the_first_descriptor_and_leaves_older_ones_alone():
    gallery = first = Gallery(descriptor(0)[None])
    assert gallery.adding(descriptor(0), PARAMETERS) is gallery
    for seed in range(1, 40):
        gallery = gallery.adding(descriptor(seed), PARAMETERS)
    assert (len(first.descriptors), len(gallery.descriptors)) == (1, CAPACITY)
    assert min(structure(gallery.similarity(descriptor(seed))) for seed in (0, 39)) > 0.99


def test_a_distractor_is_known_by_its_place_as_it_moves():
    others, far = Distractors(PARAMETERS), PLACE.at(184, 64)
    others.add(descriptor(0), PLACE, 1.0, sweep_round=1)
    assert others.similarity(descriptor(0), PLACE) == pytest.approx((1, 1), abs=0.01)
    assert others.similarity(descriptor(0), far) == pytest.approx((1, 0), abs=0.01)
    for x in range(64, 185, 30):
        others.keep_up(descriptor(0), PLACE.at(x, 64))
    assert others.similarity(descriptor(0), far) == pytest.approx((1, 1), abs=0.01)
    others.forget(descriptor(0), far)
    assert others.similarity(descriptor(0), far) == (0, 0)


def test_a_sweep_starts_near_home_and_reaches_every_corner_at_every_size():
    home = Pose(100, 100, 40, 40)
    sweep = Sweep((1280, 720), home, (6, 6), {1.0: 1.0, 2.0: 0.4})
    tiles = [tile for _ in range(40) for tile in sweep.visit(4, home, 150, 0.3)]
    assert tiles[0].distance(home) < 120
    for side in 40, 80:
        centres = np.array([tile[:2] for tile in tiles if tile.width == side])
        for point in (0, 0), (1280, 0), (0, 720), (1280, 720), (640, 360):
            assert np.abs(centres - point).max(1).min() <= 3 * side

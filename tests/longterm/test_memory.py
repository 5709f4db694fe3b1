import numpy as np
import pytest

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.look_alikes import LookAlikes
from keepsight.longterm.memory import MOST_VIEWS, Memory
from keepsight.longterm.sweep import Sweep
from keepsight.longterm.views import Viewer, structure
from tests.scenes import texture

PLACE = Pose(64, 64, 60, 60)


def view(seed):
    return Viewer().describe(Frame.of(texture(seed)), [PLACE])[0]


def test_a_view_is_like_itself_and_unlike_another():
    memory = Memory(view(0)[None])
    assert memory.recall(view(0)) == pytest.approx((1, 1, 1, 1), abs=0.01)
    assert structure(memory.recall(view(1))) < 0.4


def test_memory_is_bounded_keeps_the_first_view_and_leaves_older_memories_alone():
    memory = first = Memory(view(0)[None])
    assert memory.adding(view(0)) is memory
    for seed in range(1, 40):
        memory = memory.adding(view(seed))
    assert (len(first.views), len(memory.views)) == (1, MOST_VIEWS)
    assert min(structure(memory.recall(view(seed))) for seed in (0, 39)) > 0.99


def test_a_look_alike_is_known_by_its_place_as_it_moves():
    others, far = LookAlikes(), PLACE.at(184, 64)
    others.add(view(0), PLACE, 1.0)
    assert others.recall(view(0), PLACE) == pytest.approx((1, 1), abs=0.01)
    assert others.recall(view(0), far) == pytest.approx((1, 0), abs=0.01)
    for x in range(64, 185, 30):
        others.keep_up(view(0), PLACE.at(x, 64))
    assert others.recall(view(0), far) == pytest.approx((1, 1), abs=0.01)
    others.forget(view(0), far)
    assert others.recall(view(0), far) == (0, 0)


def test_a_sweep_starts_near_home_and_reaches_every_corner_at_every_size():
    home = Pose(100, 100, 40, 40)
    sweep = Sweep((1280, 720), home, (6, 6), {1.0: 1.0, 2.0: 0.4})
    tiles = [tile for _ in range(40) for tile in sweep.visit(4, home, 150)]
    assert tiles[0].distance(home) < 120
    for side in 40, 80:
        centres = np.array([tile[:2] for tile in tiles if tile.width == side])
        for point in (0, 0), (1280, 0), (0, 720), (1280, 720), (640, 360):
            assert np.abs(centres - point).max(1).min() <= 3 * side

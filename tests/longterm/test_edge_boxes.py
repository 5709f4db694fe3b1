import pickle
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from keepsight.core.box import Box, Pose
from keepsight.core.frame import Frame
from keepsight.longterm.redetection.edge_boxes import (
    MAX_CHAIN,
    MAX_OVERLAP,
    EdgeBoxes,
    stake_claims,
)
from keepsight.longterm.redetection.edges import BOTTOM, LEFT, MASS, MAX_LINKS, NO_GROUP

WHOLE = Pose(160, 120, 320, 240)
LIKE = Pose(0, 0, 40, 40)
NOISE = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)


def scene(box, colour=(220, 220, 220), zoom=1):
    """An ellipse among long lines, which cross every box laid on them."""
    picture = Image.new("RGB", (320, 240), (100, 100, 100))
    pen = ImageDraw.Draw(picture)
    for x in range(10, 130, 12):
        pen.line((x, 0, x + 20, 240), "white", 4)
    pen.ellipse((box.x, box.y, box.x + box.width, box.y + box.height), colour)
    return Frame.of(picture.resize((320 * zoom, 240 * zoom)))


@pytest.mark.parametrize("side", [21, 30, 40, 58, 78])
def test_a_closed_shape_beats_crossing_lines_from_half_to_twice_the_size(side):
    box = Box(200, 90, side, side)
    assert EdgeBoxes().propose(scene(box), WHOLE, LIKE, 5)[0].box.overlap(box) > 0.65


def test_an_outline_in_colour_alone_is_found():
    box = Box(200, 90, 40, 40)
    best = EdgeBoxes().propose(scene(box, (170, 100, 30)), WHOLE, LIKE, 1)[0]
    assert best.box.overlap(box) > 0.7


def test_boxes_are_in_the_frames_pixels_and_of_the_targets_shape():
    frame = scene(Box(200, 90, 25, 60), zoom=8)
    near = Pose(1600, 900, 1200, 1200)
    best = EdgeBoxes().propose(frame, near, Pose(0, 0, 200, 480), 1)[0]
    assert best.box.overlap(Box(1600, 720, 200, 480)) > 0.8


def test_proposals_are_distinct_and_depend_on_no_earlier_call():
    used = EdgeBoxes()
    used.propose(scene(Box(200, 90, 40, 40)), Pose(200, 100, 90, 170), LIKE, 9)
    found = used.propose(Frame.of(NOISE), WHOLE, LIKE, 30)
    assert len(found) == 30
    assert max(a.box.overlap(b.box) for a, b in combinations(found, 2)) <= MAX_OVERLAP + 1e-6
    assert found == pickle.loads(pickle.dumps(used)).propose(Frame.of(NOISE), WHOLE, LIKE, 30)
    assert len(pickle.dumps(used)) < 200


def test_a_blank_frame_has_no_proposals():
    assert EdgeBoxes().propose(Frame.of(NOISE * 0), WHOLE, LIKE, 10) == []


sides = st.floats(2, 3000)


@given(st.floats(-500, 800), sides, sides, sides, sides)
def test_any_region_and_shape_give_boxes_within_the_region(x, across, down, width, height):
    region = Pose(x, 100, across, down)
    for pose in EdgeBoxes().propose(Frame.of(NOISE), region, Pose(0, 0, width, height), 5):
        assert abs(pose.x - x) + pose.width / 2 <= across / 2 + 1e-6
        assert abs(pose.y - 100) + pose.height / 2 <= down / 2 + 1e-6


@given(st.integers(0, 1000))
def test_claims_add_up_to_the_papers_score(seed):
    random, count = np.random.default_rng(seed), MAX_CHAIN - 1
    groups = np.zeros((count, BOTTOM + 1), np.float32)
    groups[:, MASS] = random.uniform(1, 5, count)
    groups[:, LEFT:] = np.tile(random.integers(0, 12, (count, 2)), 2) + np.array([0, 0, 3, 3])
    chains = np.triu(random.uniform(0.7, 1, (count, count)) * (random.random((count, count)) < 0.3))
    chains = np.maximum(chains, chains.T)
    links = np.full((count, MAX_LINKS), NO_GROUP, np.int32)
    affinities = np.zeros(links.shape, np.float32)
    for group, row in enumerate(chains):
        (others,) = row.nonzero()
        links[group, : len(others)], affinities[group, : len(others)] = others, row[others]
    claims = np.empty((count * MAX_CHAIN, 5), np.float32)
    claims = claims[: stake_claims(groups, links, affinities, claims)]

    def enclosed(bounds):
        return ((bounds >= 1) & (bounds <= 13)).all(1)

    for via in range(count):
        chains = np.maximum(chains, np.outer(chains[:, via], chains[via]))
    inside = enclosed(groups[:, LEFT:])
    escape = chains[inside][:, ~inside].max(1, initial=0)
    expected = groups[inside, MASS] @ (1 - escape)
    assert claims[enclosed(claims[:, :4]), 4].sum() == pytest.approx(expected, abs=1e-4)

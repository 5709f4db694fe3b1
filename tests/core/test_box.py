import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.core.box import Box, Pose

places, sides = st.floats(-500, 500), st.floats(2, 300)
boxes = st.builds(Box, places, places, sides, sides)
poses = st.builds(Pose, places, places, sides, sides, st.floats(-10, 10))


@given(boxes, boxes)
def test_overlap_is_symmetric_and_at_most_one(a, b):
    assert 0 <= a.overlap(b) == pytest.approx(b.overlap(a))
    assert a.overlap(b) <= a.overlap(a) + 1e-9 == pytest.approx(1)


@given(poses, places, places)
def test_offset_undoes_point(pose, across, down):
    assert pose.offset(*pose.point(across, down)) == pytest.approx((across, down), abs=1e-6)


@given(poses)
def test_a_pose_fitted_to_its_own_box_is_itself(pose):
    assert pose.scaled(1.3, 1.3).at(0, 0).fitted_to(pose.box) == pytest.approx(
        pose, rel=1e-6, abs=1e-6
    )


def test_a_quarter_turn_is_clockwise_on_screen():
    pose = Pose(0, 0, 4, 2, 1.5707963267948966)
    assert pose.corners[0] == pytest.approx((1, -2))
    assert pose.box == pytest.approx((-1, -2, 2, 4))

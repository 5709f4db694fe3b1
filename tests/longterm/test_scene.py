import cmath

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight import Tracker
from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm import scene as scene_module
from keepsight.longterm import trail
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.scene import Scene
from keepsight.longterm.scene.background import KEYFRAMES
from keepsight.longterm.scene.camera import CameraStep, Warp
from tests.scenes import COVER, draw, texture

WORLD = texture(5, (900, 700))
CORNERS = 0, 480, 320j, 480 + 320j


def filmed(warp=None):
    """The middle of the world, moved by a warp."""
    factor, shift = Warp(1, -210 - 190j).then(warp or Warp())
    matrix = [[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]]
    return cv2.warpAffine(WORLD, np.array(matrix, float), (480, 320))


def after(*pictures):
    scene = Scene(Frame.of(pictures[0]), LongTermParameters())
    for picture in pictures[1:]:
        scene.advance(Frame.of(picture))
    return scene


@given(st.floats(-90, 90), st.floats(-60, 60), st.floats(-0.01, 0.01), st.floats(-0.01, 0.01))
def test_the_cameras_shift_zoom_and_turn_are_measured(right, down, zoom, turn):
    warp = Warp(cmath.exp(complex(zoom, turn)), complex(right, down))
    scene = after(filmed(), filmed(warp))
    assert not scene.cut
    assert max(abs(scene.camera(corner) - warp(corner)) for corner in CORNERS) < 1.5


def test_a_still_camera_is_exactly_still_though_something_moves_before_it():
    noise = np.random.default_rng(0).integers(0, 8, (2, 320, 480, 3), np.uint8)
    pictures = [draw(None, (COVER, Pose(x, 160, 80, 200))) for x in (200, 206)]
    assert after(*map(cv2.add, pictures, noise)).camera == Warp()


@pytest.mark.parametrize(
    ("next_picture", "cut"),
    [(texture(6, (480, 320)), True), (np.zeros_like(filmed()), True), (filmed() // 3, False)],
    ids=["elsewhere", "black", "darker"],
)
def test_a_cut_is_known_on_its_first_frame(next_picture, cut):
    assert after(filmed(), filmed(), next_picture).cut == cut
    assert not after(filmed(), next_picture, next_picture).cut


def test_the_background_is_known_where_the_target_was_not_even_after_a_pan():
    target, spot, pan = Pose(100, 100, 50, 50), Pose(300, 200, 50, 50), Warp(1, -40 + 15j)
    scene = after(filmed())
    scene.note(target)
    picture = filmed(pan)
    picture[60:110, 160:210] = COVER[:50, :50]
    scene.advance(Frame.of(picture))
    assert 3 * scene.change(spot.at(260, 215)) < scene.change(spot.at(185, 85)) < 1
    assert scene.change(target.at(60, 115)) == np.inf


def test_keyframes_are_bounded_and_reach_far_back():
    scene, frame = after(filmed()), Frame.of(filmed())
    for _ in range(1000):
        scene.advance(frame)
        scene.note(Pose(100, 100, 50, 50))
    times = scene._background._times
    assert len(times) == KEYFRAMES
    assert times[0] == 1
    assert times[-1] > 950


def test_trackers_on_the_same_frames_share_the_work(monkeypatch):
    calls, measure = [], scene_module.measure_camera
    monkeypatch.setattr(scene_module, "measure_camera", lambda *a: calls.append(a) or measure(*a))
    first, second = Frame.of(filmed()), Frame.of(filmed(Warp(1, 5)))
    for _ in range(3):
        Scene(first, LongTermParameters()).advance(second)
    assert len(calls) == 1


def test_an_endless_zoom_does_not_overflow(monkeypatch):
    step = CameraStep(Warp(1.5 + 0j, -120 - 80j), 1.0)
    monkeypatch.setattr(scene_module, "measure_camera", lambda *_: step)
    monkeypatch.setattr(trail, "STALE", 100)
    tracker = Tracker(filmed(), (100, 100, 50, 50), "meanshift")
    assert all(np.isfinite(tracker.update(filmed()).box).all() for _ in range(2000))

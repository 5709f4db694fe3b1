import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from keepsight.app import recent
from keepsight.video import open_video
from tests.clips import number_of, numbered, write_video


@pytest.fixture
def video(tmp_path, monkeypatch):
    monkeypatch.setattr(recent, "MOST_KEPT", 8)
    with open_video(write_video(tmp_path / "numbered.mp4", numbered(60))) as source:
        yield recent.RecentVideo(source)


def numbers(pictures):
    return [number_of(picture.image()) for picture in pictures]


def test_frames_are_right_in_any_order_from_many_threads(video):
    order = [*range(60), *range(59, -1, -1), *random.Random(0).choices(range(60), k=40)]
    with ThreadPoolExecutor(3) as pool:
        assert numbers(pool.map(video.picture, order)) == order


def test_a_run_begins_on_the_kept_frames_and_goes_on_past_them(video):
    shown = video.picture(30)
    forward, backward = list(video.pictures(30)), list(video.pictures_backward(0, 31))
    assert forward[0].pixels is shown.pixels
    assert (numbers(forward), numbers(backward)) == ([*range(30, 60)], [*range(30, -1, -1)])


def test_quick_frames_are_keyframes(video):
    assert video.quick_frames() == [48, 24, 0]

import numpy as np
import pytest
import tifffile
from av import VideoFrame
from av import open as open_container
from hypothesis import given
from hypothesis import strategies as st

from keepsight.app.recent import RecentVideo
from keepsight.video import open_video
from keepsight.video.levels import levels_of
from tests.clips import numbered

GREY = numbered(12)[..., 1]
GREY[:, 60:80, 100:140] = 250  # so that every frame spans 20 to 250
SHOWN = (GREY - 20.0) * 255 / 230


def spoilt(fault):
    pages = GREY.astype(np.uint16) + 7000
    random = np.random.default_rng(0)
    match fault:
        case "hot and dead pixels":
            pages[:, 50, 50], pages[:, 52:54, 70:72], pages[:, 90, 9] = 65535, 65535, 0
        case "a hot column":
            pages[:, :, 50] = 65535
        case "a black page":
            pages[0] = 0
        case "dark pages":
            pages[:7] = random.integers(95, 105, pages[:7].shape)
        case "a flash":
            pages[0] = GREY[0].astype(np.uint16) * 250
    return pages


def as_stack(folder, pages):
    tifffile.imwrite(folder / "a.tif", pages)
    return folder / "a.tif"


def as_images(folder, pages):
    for number, page in enumerate(pages):
        tifffile.imwrite(folder / f"{number}.tif", page)
    return folder


def as_video(folder, pages):
    with open_container(folder / "a.mkv", "w") as out:
        stream = out.add_stream("ffv1", 25, width=160, height=96, pix_fmt="gray16le")
        for page in pages:
            out.mux(stream.encode(VideoFrame.from_ndarray(page, "gray16le")))
        out.mux(stream.encode())
    return folder / "a.mkv"


@pytest.mark.parametrize("write", [as_stack, as_images, as_video])
@pytest.mark.parametrize(
    "fault", ["hot and dead pixels", "a hot column", "a black page", "dark pages", "a flash"]
)
def test_no_fault_spoils_how_the_other_frames_are_shown(tmp_path, write, fault):
    with open_video(write(tmp_path, spoilt(fault))) as video:
        for picture in (video.picture(9), next(RecentVideo(video).pictures(9))):
            assert np.percentile(np.abs(picture.rgb()[..., 0] - SHOWN[9]), 99) <= 1
        if "page" in fault:
            assert video.picture(0).rgb().max() == 0


def test_a_small_bright_thing_on_a_dark_ground_sets_white():
    pixels = np.random.default_rng(0).normal(100, 5, (600, 600))
    pixels[300:306, 300:306] = 3000
    assert levels_of([pixels]) == pytest.approx((100, 3000), abs=15)


def test_a_glint_in_a_scene_does_not():
    pixels = np.tile(np.linspace(1000, 2000, 600), (600, 1))
    pixels[300:306, 300:306] = 65535
    assert levels_of([pixels]) == pytest.approx((1000, 2500), abs=15)


@given(st.lists(st.sampled_from([np.nan, np.inf, -np.inf, 0, 1, -5e4]), min_size=1), st.integers(0))
def test_levels_are_finite_and_apart_or_there_are_none(values, seed):
    pixels = np.random.default_rng(seed).choice(values, (3, 7, 9))
    levels = levels_of(pixels)
    assert levels is None or -np.inf < levels[0] < levels[1] < np.inf

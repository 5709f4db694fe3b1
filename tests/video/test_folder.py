from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from keepsight.video import open_video
from keepsight.video.stills import places_in_time
from tests.clips import number_of, numbered, numbers


@pytest.fixture
def folder(tmp_path):
    for number, frame in enumerate(numbered(12)):
        name = ("Shot{}.PNG", "shot{}.jpg", "SHOT{}.Jpeg")[number % 3].format(number + 1)
        Image.fromarray(frame).save(tmp_path / name)
    return tmp_path


def test_natural_order_without_strays(folder, caplog):
    for stray in ("Thumbs.db", "._shot1.jpg", "groundtruth.txt"):
        (folder / stray).write_text("not an image")
    (folder / "shot0.png").mkdir()
    Image.new("RGB", (9, 9)).save(folder / "preview.png")
    video = open_video(folder, fps=10)
    assert numbers(video.pictures()) == list(range(12))
    assert numbers(video.pictures_backward(2, 11)) == list(range(10, 1, -1))
    assert video.times[-1] == pytest.approx(1.1)
    assert "preview.png" in caplog.text


def test_an_unreadable_image_keeps_its_place(folder, caplog):
    (folder / "shot5.jpg").write_bytes(b"")
    assert numbers(open_video(folder).pictures(3, 6)) == [3, 3, 5]
    assert number_of(open_video(folder).picture(4).image()) == 3
    assert [each.stands_in for each in open_video(folder).pictures(3, 6)] == [False, True, False]
    assert "frame 4 " in caplog.text


def test_an_image_of_another_size_is_scaled(folder):
    Image.fromarray(numbered(13, (320, 192))[12]).save(folder / "shot13.png")
    assert open_video(folder).picture(12).frame.size == (160, 96)


def test_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(numbered(6)[5])).save(tmp_path / "1.jpg", exif=exif)
    video = open_video(tmp_path)
    assert (video.size, numbers(video.pictures())) == ((160, 96), [5])


def test_a_folder_without_images_points_to_the_one_inside(tmp_path):
    (tmp_path / "img").mkdir()
    with pytest.raises(ValueError, match=r"holds no images.*img"):
        open_video(tmp_path)


def test_an_image_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 500)
    with pytest.raises(ValueError, match=r"Shot1\.PNG: it is over 1,000 pixels"):
        open_video(folder)


def folder_of(folder, names):
    for name, frame in zip(names, numbered(len(names)), strict=True):
        Image.fromarray(frame).save(folder / name)
    return folder


@pytest.mark.parametrize(
    "pair",
    [
        ("{:04}.png", "{:04}_mask.png"),
        ("{:04}.jpg", "{:04}.png"),
        ("{:04}.png", "{}.png"),
        ("left{}.png", "right{}.png"),
        ("cam1_{}.png", "cam2_{}.png"),
        ("t{}_c0.tif", "t{}_c1.tif"),
        ("{}.png", "thumb_{}00.png"),
        ("2024-03-01_12-00-0{}_cam1.png", "2024-03-01_12-00-0{}_cam2.png"),
    ],
)
@pytest.mark.parametrize("others", [2, 6])
def test_mixed_series_are_refused_with_a_name_from_each(tmp_path, pair, others):
    first, second = ([name.format(n) for n in range(1, 7)] for name in pair)
    with pytest.raises(ValueError, match="mixes series") as refusal:
        open_video(folder_of(tmp_path, first + second[:others]))
    assert all(any(name in str(refusal.value) for name in each) for each in (first, second))


@pytest.mark.parametrize(
    "names",
    [
        "0 5 10 15",
        "a b c d",
        "1000 1033 1067 1100",
        "1_cat 2_cat 3_dog 4_dog",
        "run7_1_v2 run7_2_v2 run7_3_v2",
        "1_1700000000 2_1700000900 3_1700000950",
        "1700000000.50 1700000000.75 1700000001.00 1700000001.25 1700000001.50",
        "IMG_20240131_120058 IMG_20240131_120059 IMG_20240131_120100",
        "20240130_0600 20240130_1800 20240131_0600 20240131_1800 20240201_0600",
        "12-00-00 12-00-30 12-01-00 12-01-30",
        "2024-01-30 2024-01-31 2024-02-01",
        "12-00-59 12-05-59 12-10-59",
    ],
)
def test_one_series_is_evenly_spaced_however_it_is_named(tmp_path, caplog, names):
    names = [f"{name}.png" for name in names.split()]
    video = open_video(folder_of(tmp_path, names), 10)
    assert numbers(video.pictures()) == list(range(len(names)))
    assert video.times == pytest.approx(np.arange(len(names)) / 10)
    assert not caplog.text


@pytest.mark.parametrize("fps", [None, 10])
def test_a_gap_keeps_the_frame_numbers_and_the_true_times(tmp_path, caplog, fps):
    kept = np.array([1, 2, 3, 9, 10, 12])
    video = open_video(folder_of(tmp_path, [f"{n:04}.png" for n in kept]), fps)
    assert numbers(video.pictures()) == list(range(6))
    assert video.times == pytest.approx((kept - 1) / (fps or 30))
    assert video.fps == (fps or 30)
    assert "6 images are missing, first between 0003.png and 0009.png" in caplog.text


@given(st.sets(st.integers(2, 150)), st.integers(0, 5000), st.integers(1, 10))
def test_any_gaps_in_any_numbering(later, first, step):
    places = [0, 1, *sorted(later)]
    files = [Path(f"take2_{first + step * place}.png") for place in places]
    assert places_in_time(files).tolist() == places


def test_numbers_that_count_no_frames_give_no_times(tmp_path, caplog):
    video = open_video(folder_of(tmp_path, ["1.png", "2.png", "90000.png"]), 1)
    assert video.times.tolist() == [0, 1, 2]
    assert "evenly spaced" in caplog.text


def test_a_folder_of_mostly_empty_files_is_refused(folder):
    for file in sorted(folder.iterdir())[1:]:
        file.write_bytes(b"")
    with pytest.raises(ValueError, match="11 of its 12 images are empty"):
        open_video(folder)


def test_a_folder_of_stacks_says_that_it_takes_first_pages(tmp_path, caplog):
    for number in range(2):
        tifffile.imwrite(tmp_path / f"{number}.tif", numbered(9)[number::2])
    assert numbers(open_video(tmp_path).pictures()) == [0, 1]
    assert "0.tif has several pages" in caplog.text

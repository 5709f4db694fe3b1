import numpy as np
import pytest
import tifffile
from PIL import Image

from keepsight.video import open_video
from tests.clips import number_of, numbered


def numbers(pictures):
    return [number_of(picture.image()) for picture in pictures]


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


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"compression": "zlib"}])
def test_a_stack_keeps_its_full_depth(tmp_path, colour, options):
    narrow = numbered(6).astype(np.uint16) // 4 + 30000
    pages = narrow if colour else narrow[..., 1]
    tifffile.imwrite(tmp_path / "stack.TIF", pages, **options)
    with open_video(tmp_path / "stack.TIF") as video:
        assert np.array_equal([picture.pixels for picture in video.pictures()], pages)
        assert np.array_equal([video.picture(n).pixels for n in (4, 2, 3)], pages[[4, 2, 3]])
        assert numbers(video.pictures(1)) == [1, 2, 3, 4, 5]


def test_a_folder_without_images_points_to_the_one_inside(tmp_path):
    (tmp_path / "img").mkdir()
    with pytest.raises(ValueError, match=r"holds no images.*img"):
        open_video(tmp_path)


def test_a_stack_cut_off_keeps_its_readable_pages(tmp_path, caplog):
    first, *rest = map(Image.fromarray, numbered(10))
    path = tmp_path / "cut.tif"
    first.save(path, save_all=True, append_images=rest)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert numbers(open_video(path).pictures()) == list(range(5))
    assert "cut off after frame 4" in caplog.text


def test_an_image_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 500)
    with pytest.raises(ValueError, match=r"Shot1\.PNG: it is over 1,000 pixels"):
        open_video(folder)

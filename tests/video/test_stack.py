import hashlib
import os
import sys

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import keepsight
from keepsight import MarkedObject, Marks
from keepsight.app.server import serve
from keepsight.stamp import VideoStamp
from keepsight.video import open_video
from keepsight.video.tracked import open_tracked
from tests.clips import moving_square, number_of, numbered, numbers

GREY = numbered(6)[..., 1]
OME = {"ome": True, "photometric": "minisblack"}
KINDS = {
    "imagej": {"imagej": True},
    "one header": {"imagej": True, "truncate": True, "byteorder": ">"},
    "compressed": {"imagej": True, "compression": "zlib"},
    "ome": OME,
    "shaped": {"photometric": "minisblack"},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stack.tif"


def hyperstack():
    """Axes TZCYX. A faint second channel spells the time, in one slice; the first is bright."""
    planes = np.zeros((6, 3, 2, 96, 160), np.uint16)
    planes[:, :, 0] = np.linspace(0, 40000, 160)
    planes[range(6), [0, 1, 2] * 2, 1] = GREY
    return planes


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


def test_a_stack_cut_off_keeps_its_readable_pages(tmp_path, caplog):
    first, *rest = map(Image.fromarray, numbered(10))
    path = tmp_path / "cut.tif"
    first.save(path, save_all=True, append_images=rest)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert numbers(open_video(path).pictures()) == list(range(5))
    assert "cut off after frame 4" in caplog.text


@pytest.mark.parametrize("kind", KINDS)
def test_channels_and_slices_make_one_frame_a_time_point(path, caplog, kind):
    caplog.set_level("INFO")
    tifffile.imwrite(path, hyperstack(), metadata={"axes": "TZCYX"}, **KINDS[kind])
    with open_video(path) as video:
        assert numbers(video.pictures()) == list(range(6))
        assert number_of(video.picture(5).image()) == 5
        assert np.diff(video.picture(2).rgb()[0, ::20, 0].astype(int)).min() > 20
    assert [record.levelname for record in caplog.records] == ["INFO"]
    assert "6 frames; 2 channels as colours; the brightest of 3 slices" in caplog.text


@given(st.permutations("TZC"))
def test_any_order_of_axes(tmp_path_factory, order):
    path = tmp_path_factory.mktemp("order") / "a.ome.tif"
    planes = hyperstack().transpose(*map("TZC".index, order), 3, 4)
    tifffile.imwrite(path, planes, metadata={"axes": "".join(order) + "YX"}, **OME)
    assert numbers(open_video(path).pictures()) == list(range(6))


@pytest.mark.parametrize("channel", [0, 1])
@pytest.mark.parametrize("channels", [2, 3, 5])
def test_a_target_in_any_channel_is_tracked(path, channels, channel):
    frames, truth = moving_square(20)
    planes = np.random.default_rng(0).poisson(50, (20, channels, 120, 160)).astype(np.uint16)
    planes[:, :, 80:100, 100:140] += 2000
    planes[:, channel] = frames[..., 1]
    tifffile.imwrite(path, planes, imagej=True, metadata={"axes": "TCYX"})
    track = keepsight.track(path, {"cell": truth[0]}, workers=1)["cell"]
    assert track.visible.all()
    assert track.boxes == pytest.approx(np.array(truth), abs=2)


@pytest.mark.parametrize("axis", "TZC")
@pytest.mark.parametrize("kind", KINDS)
def test_a_stacks_only_axis_is_time_whatever_it_is_called(path, kind, axis):
    tifffile.imwrite(path, GREY, metadata={"axes": f"{axis}YX"}, **KINDS[kind])
    assert np.array_equal([picture.pixels for picture in open_video(path).pictures()], GREY)


@pytest.mark.parametrize(
    ("kind", "about", "times"),
    [
        ("imagej", {"finterval": 2.0}, 2.0 * np.arange(6)),
        ("imagej", {"finterval": 50, "tunit": "ms"}, 0.05 * np.arange(6)),
        ("one header", {"finterval": 10, "tunit": "min"}, 600 * np.arange(6)),
        ("ome", {"TimeIncrement": 250, "TimeIncrementUnit": "µs"}, 250e-6 * np.arange(6)),
        ("ome", {"TimeIncrement": 1, "Plane": {"DeltaT": [3, 4, 6, 7, 8, 9]}}, [0, 1, 3, 4, 5, 6]),
        ("ome", {"TimeIncrement": 1, "Plane": {"DeltaT": [0] * 6}}, np.arange(6)),
        ("imagej", {"finterval": 0}, None),
        ("imagej", {"fps": 7}, None),  # only the speed of ImageJ's animation
        ("imagej", {"finterval": 2, "tunit": "moons"}, None),
    ],
)
def test_stated_times(path, caplog, kind, about, times):
    tifffile.imwrite(path, GREY, metadata={"axes": "TYX", **about}, **KINDS[kind])
    video = open_video(path)
    assert video.has_clock == (times is not None)
    assert video.times == pytest.approx(np.arange(6) / 30 if times is None else times)
    assert ("moons" in caplog.text) == ("moons" in about.values())
    assert open_video(path, 4).times == pytest.approx(np.arange(6) / 4)


@pytest.mark.skipif(sys.platform == "win32", reason="the file is not sparse there")
def test_over_4_gb_behind_a_single_header(path):
    count = 2**32 // GREY[0].nbytes + 50
    about = f"ImageJ=1.54f\nimages={count}\nframes={count}\n"
    tifffile.imwrite(path, GREY[0], description=about, metadata=None)
    with path.open("r+b") as file:
        file.seek((count - 2) * GREY[0].nbytes, os.SEEK_END)
        file.write(GREY[5].tobytes())
    with open_video(path) as video:
        assert (len(video), number_of(video.picture(count - 1).image())) == (count, 5)
    path.unlink()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@given(share=st.floats(0, 1))
def test_a_cut_anywhere_gives_true_frames_or_a_refusal(tmp_path_factory, kind, share):
    path = tmp_path_factory.mktemp("cut") / "cut.tif"
    tifffile.imwrite(path, hyperstack(), metadata={"axes": "TZCYX"}, **KINDS[kind])
    os.truncate(path, int(share * path.stat().st_size))
    try:
        pictures = [each for each in open_video(path).pictures() if not each.stands_in]
    except ValueError as error:
        assert "cut.tif: " in str(error)  # noqa: PT017
    else:
        assert numbers(pictures[1:]) == [picture.index for picture in pictures[1:]]


def test_a_hyperstack_cut_off_keeps_its_whole_frames(path, caplog):
    tifffile.imwrite(path, hyperstack(), imagej=True, metadata={"axes": "TZCYX"})
    os.truncate(path, path.stat().st_size * 3 // 4)
    assert numbers(open_video(path).pictures()) == [0, 1, 2, 3]
    assert "cut off after frame 3" in caplog.text


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("RGB", "tiff_lzw"), ("L", "jpeg"), ("P", None), ("CMYK", None), ("RGBA", None), ("1", None)],
)
def test_other_kinds_of_page(path, mode, compression):
    first, *rest = (Image.fromarray(x).convert(mode, dither=0) for x in numbered(6))
    first.save(path, save_all=True, append_images=rest, compression=compression)
    assert numbers(open_video(path).pictures()) == list(range(6))


@pytest.mark.parametrize("dtype", ["i2", "u4", "f2", "f8"])
def test_pages_written_one_by_one_in_any_number_type(path, dtype):
    for page in GREY:
        tifffile.imwrite(path, page.astype(dtype), append=True)
    assert numbers(open_video(path).pictures()) == list(range(6))


def test_further_series_are_not_taken_for_later_frames(path, caplog):
    with tifffile.TiffWriter(path, ome=True) as writer:
        for position in (GREY, GREY[::-1]):
            writer.write(position, metadata={"axes": "TYX"})
    assert numbers(open_video(path).pictures()) == list(range(6))
    assert "leaving out all but the first of its 2 series" in caplog.text


@pytest.mark.parametrize("kind", KINDS)
def test_marks_that_count_pages_keep_their_frames(path, kind):
    def first_release():
        digest = hashlib.sha256()
        data = path.read_bytes()
        last = max(len(data) - 2**18, 0)
        for start in (0, last // 2, last):
            digest.update(data[start : start + 2**18])
        return VideoStamp(path.name, 160, 96, digest.hexdigest()[:16])

    tifffile.imwrite(path, GREY, metadata={"axes": "TYX"}, **KINDS[kind])
    assert VideoStamp.of(path, (160, 96)) == first_release()
    tifffile.imwrite(path, hyperstack(), metadata={"axes": "TZCYX"}, **KINDS[kind])
    VideoStamp.of(path, (160, 96)).check(path, (160, 96))
    with pytest.raises(ValueError, match="count each page"):
        first_release().check(path, (160, 96))

    with Image.open(path) as image:  # which is how that release counted
        pages = image.n_frames
    marks = Marks([MarkedObject("a", {pages - 1: (9, 9, 20, 20)})], video=first_release())
    tracks = keepsight.track(path, marks, start=pages - 1)
    assert tracks.frame_count == pages
    with open_tracked(tracks) as video:
        assert len(video) == pages
    marks.save(f"{path}.marks.json")
    with serve(path) as served:
        assert len(served.project.video) == pages
        assert served.project._history.stamp == first_release(), "stored tracks are filed under it"

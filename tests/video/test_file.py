import re
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from keepsight.video import open_video
from tests.clips import add_tone, number_of, numbered, numbers, write_video

COUNT = 40
FRAMES = numbered(COUNT)
OPEN_GOP = {"x264-params": "keyint=12:bframes=3:b-adapt=0:scenecut=0:open-gop=1"}
KINDS = {
    "plain.mp4": {},
    "sound.mov": {"sound": True},
    "plain.mkv": {"sound": True},
    "plain.ts": {},
    "plain.flv": {},
    "raw.h264": {},
    "h264.avi": {},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "open-gop.mp4": {"options": OPEN_GOP},
    "open-gop.ts": {"options": OPEN_GOP},
    "interlaced.ts": {"options": {"x264-params": "keyint=12:interlaced=1"}},
    "10-bit.mp4": {"pix_fmt": "yuv420p10le"},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "keyint=12:log-level=none"}},
    "vp8.webm": {"codec": "libvpx", "options": {"g": "12"}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "12", "deadline": "realtime"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "raw.avi": {"codec": "rawvideo", "pix_fmt": "bgr24"},
    "plain.wmv": {"codec": "wmv2"},
    "plain.gif": {"codec": "gif", "pix_fmt": "rgb8"},
}


def packets_of(path):
    with av.open(str(path)) as container:
        return [(p.pos, p.size, p.pts, p.is_keyframe) for p in container.demux(video=0) if p.size]


@pytest.mark.parametrize("name", KINDS)
def test_a_frame_is_the_same_by_seeking_as_by_reading(tmp_path, name, caplog):
    with open_video(write_video(tmp_path / name, FRAMES, **KINDS[name])) as video:
        assert (len(video), video.size) == (COUNT, (160, 96))
        assert video.times == pytest.approx(np.arange(COUNT) / 25, abs=1e-3)
        read = [picture.image() for picture in video.pictures()]
        assert [number_of(image) for image in read] == list(range(COUNT))
        for index in (39, 25, 26, 24, 23, 11, 12, 13, 35, 1, 0, 2):
            assert video.picture(index).image() == read[index]
        assert [picture.image() for picture in video.pictures_backward()] == read[::-1]
        assert video.picture(5).frame.size == (160, 96)
    assert not caplog.messages


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_times_come_from_timestamps_and_start_at_zero(tmp_path, suffix):
    times = np.cumsum(np.random.default_rng(0).choice([0.02, 0.04, 0.2], COUNT)) + 3
    path = write_video(tmp_path / f"uneven.{suffix}", FRAMES, times=times)
    video = open_video(path)
    assert video.times == pytest.approx(times - times[0], abs=1e-4)
    assert video.start_time == pytest.approx(times[0], abs=0.01)
    assert numbers(map(video.picture, (30, 7, 19))) == [30, 7, 19]
    slow_motion = open_video(path, fps=240)
    assert slow_motion.times == pytest.approx(np.arange(COUNT) / 240)
    assert slow_motion.play_times.tolist() == video.times.tolist()


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    video = open_video(write_video(tmp_path / "cut.mp4", FRAMES, times=np.arange(-5, 35) / 25))
    assert numbers(video.pictures()) == list(range(5, COUNT))
    assert number_of(video.picture(20).image()) == 25


def test_joined_streams_whose_clock_starts_again(tmp_path):
    parts = [write_video(tmp_path / f"{at}.ts", FRAMES[at : at + 20]) for at in (0, 20)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    video = open_video(tmp_path / "joined.ts")
    assert video.times == pytest.approx(np.arange(COUNT) / 25)
    assert numbers(map(video.picture, (35, 5, 21))) == [35, 5, 21]


def test_a_stream_that_starts_between_keyframes(tmp_path, caplog):
    path = write_video(tmp_path / "late.ts", FRAMES)
    path.write_bytes(path.read_bytes()[packets_of(path)[4][0] :])
    assert numbers(open_video(path).pictures()) == list(range(12, COUNT))
    assert "first 8 frames cannot be read" in caplog.text


def test_a_change_of_size_is_scaled_to_the_first(tmp_path):
    small = write_video(tmp_path / "small.ts", FRAMES[:10])
    large = write_video(tmp_path / "large.ts", numbered(20, (320, 192))[10:])
    small.write_bytes(small.read_bytes() + large.read_bytes())
    picture = open_video(small).picture(15)
    assert picture.frame.size == picture.image().size == (160, 96)
    assert number_of(picture.image()) == 15


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_display_matrix_is_applied(tmp_path, rotation, mirror):
    stored = np.rot90(FRAMES[:3, :, ::-1] if mirror else FRAMES[:3], -rotation // 90, (1, 2))
    path = write_video(tmp_path / "phone.mp4", stored, rotation=rotation, mirror=mirror)
    picture = open_video(path).picture(2)
    assert picture.frame.size == (160, 96)
    assert np.abs(np.asarray(picture.image(), float) - FRAMES[2]).mean() < 3
    assert np.array_equal(picture.rgb((80, 48)), picture.image((80, 48)))
    assert picture.rgb((80, 48)).shape == (48, 80, 3)


def test_a_display_matrix_that_is_not_a_quarter_turn(tmp_path):
    video = open_video(write_video(tmp_path / "tilted.mp4", FRAMES[:2], rotation=20))
    plain = open_video(write_video(tmp_path / "plain.mp4", FRAMES[:2]))
    expected = np.asarray(plain.picture(1).image().rotate(20), float)
    assert np.abs(np.asarray(video.picture(1).image()) - expected).mean() < 5


@pytest.mark.parametrize(("rotation", "expected"), [(0, Fraction(4, 3)), (90, Fraction(3, 4))])
def test_pixel_aspect_is_that_of_the_upright_picture(tmp_path, rotation, expected):
    path = tmp_path / "wide.mp4"
    write_video(path, FRAMES[:2], pixel_aspect=Fraction(4, 3), rotation=rotation)
    assert open_video(path).pixel_aspect == expected


@pytest.mark.parametrize("name", ["a b é 视频.mp4", "clip%d.mp4", "pipe:0.mp4", "-x.mp4"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    write_video(tmp_path / "clip.mp4", FRAMES[:3]).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert numbers(open_video(name).pictures()) == [0, 1, 2]


def test_an_images_name_is_not_a_pattern(tmp_path):
    for name, frame in zip(["1.png", "2.png", "%d.png"], FRAMES, strict=False):
        Image.fromarray(frame).save(tmp_path / name)
    assert numbers(open_video(tmp_path / "%d.png").pictures()) == [2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "empty"),
        ("notes.txt", b"some words\n" * 200, "not a video"),
        ("notes.mp4", b"some words\n" * 200, "not a video"),
        ("empty.tif", b"", "not an image"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        open_video(tmp_path / name)


def test_a_frame_past_the_limit_is_refused(tmp_path):
    path = write_video(tmp_path / "wide.mkv", np.zeros((1, 16, 17000, 3), np.uint8), codec="ffv1")
    with pytest.raises(ValueError, match=r"wide\.mkv: a 17000x16 frame.* 16384"):
        open_video(path)


def test_sound_only_and_missing_files(tmp_path):
    with av.open(str(tmp_path / "song.m4a"), "w") as container:
        add_tone(container, 0, 1)
    with pytest.raises(ValueError, match=r"song\.m4a: .*sound but no video"):
        open_video(tmp_path / "song.m4a")
    with pytest.raises(FileNotFoundError, match=r"gone\.mp4: no such file"):
        open_video(tmp_path / "gone.mp4")


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi"])
def test_a_file_cut_off_keeps_its_readable_frames(tmp_path, name, caplog):
    options = {"movflags": "faststart"} if name == "cut.mp4" else None
    path = write_video(tmp_path / name, FRAMES, container_options=options)
    path.write_bytes(path.read_bytes()[: packets_of(path)[24][0] + 10])
    assert numbers(open_video(path).pictures())[:24] == list(range(24))
    assert re.search("cut off after frame 2[34] ", caplog.text)


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    path = write_video(tmp_path / "tagged.mkv", FRAMES)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "café".encode("latin-1")))
    assert numbers(open_video(path).pictures()) == list(range(COUNT))


def test_an_mp4_cut_off_before_its_index_says_so(tmp_path):
    path = write_video(tmp_path / "cut.mp4", FRAMES)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ValueError, match="cut off"):
        open_video(path)


@pytest.mark.parametrize("packet", [2, 14, 38])
def test_a_damaged_packet_does_not_shift_later_frames(tmp_path, caplog, packet):
    path = write_video(tmp_path / "damaged.mp4", FRAMES)
    position, size, pts, _ = packets_of(path)[packet]
    damaged = pts // 512
    data = bytearray(path.read_bytes())
    data[position : position + size] = b"\xff" * size
    path.write_bytes(data)
    video = open_video(path)
    seen = numbers(video.pictures())
    assert len(seen) == COUNT
    assert seen[:damaged] == list(range(damaged))
    assert seen[damaged] == number_of(video.picture(damaged).image()) == damaged - 1
    assert seen[24:36] == list(range(24, 36))
    assert f"frame {damaged} " in caplog.text


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return open_video(write_video(tmp_path_factory.mktemp("clip") / "plain.mp4", FRAMES))


@given(st.integers(0, COUNT), st.integers(0, COUNT + 3), st.integers(1, 20))
def test_any_range_in_either_direction(plain, start, stop, chunk):
    expected = list(range(start, min(stop, COUNT)))
    assert numbers(plain.pictures(start, stop)) == expected
    room = chunk * plain.picture(0).nbytes
    assert numbers(plain.pictures_backward(start, stop, room)) == expected[::-1]


def test_a_frame_past_the_end_is_refused(plain):
    with pytest.raises(ValueError, match="frames 0 to 39, not 40"):
        plain.picture(COUNT)


@pytest.mark.parametrize("name", ["palette.avi", "palette.mov"])
@pytest.mark.parametrize("changes", [False, True])
def test_a_palette_outlasts_a_seek(tmp_path, name, changes):
    greys = np.column_stack([np.full(256, 255), *[np.arange(256)] * 3]).astype(np.uint8)
    with av.open(tmp_path / name, "w") as out:
        stream = out.add_stream("rawvideo", 25, width=160, height=96, pix_fmt="pal8")
        for number, pixels in enumerate(FRAMES[..., 1]):
            turned = changes and name.endswith("avi") and 10 <= number < 30
            planes = (255 - pixels, greys[::-1].copy()) if turned else (pixels.copy(), greys)
            out.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "pal8")))
    with open_video(tmp_path / name) as video:
        for index in (20, 35, 5, 12, 9, 30):
            assert np.array_equal(video.picture(index).rgb()[..., 1], FRAMES[index, ..., 1])
        assert numbers(video.pictures_backward()) == list(range(COUNT))[::-1]


def phone_clip(folder, tag, **more):
    options = {"movflags": "use_metadata_tags"}
    tags = {"com.android.capture.fps": tag}
    return write_video(folder / "phone.mp4", FRAMES, container_options=options, tags=tags, **more)


@pytest.mark.parametrize(
    ("tag", "played", "filmed"),
    [
        ("240.000000", 30, 240),
        ("120", 30, 120),
        ("0.5", 30, 0.5),  # a time lapse
        ("240", 200, 200),  # stored at its true speed
        ("30", 15, 15),  # in poor light
        *((tag, 30, 30) for tag in ("0", "-240", "nan", "inf", "fast")),
    ],
)
def test_a_phones_filmed_rate_is_used_and_told(tmp_path, caplog, tag, played, filmed):
    caplog.set_level("INFO")
    video = open_video(phone_clip(tmp_path, tag, fps=played))
    assert video.times == pytest.approx(np.arange(COUNT) / filmed, abs=1e-6)
    assert video.play_rate == pytest.approx(played)
    assert (f"filmed at {filmed} frames a second" in caplog.text) == (filmed != played)


def test_slow_motion_keeps_a_dropped_frames_gap_and_yields_to_a_given_rate(tmp_path):
    places = np.delete(np.arange(COUNT + 1), 7)
    path = phone_clip(tmp_path, "240", times=places / 30)
    assert open_video(path).times == pytest.approx(places / 240)
    assert open_video(path, 100).times == pytest.approx(np.arange(COUNT) / 100)

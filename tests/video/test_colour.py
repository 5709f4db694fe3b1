"""Patches of known light are encoded by the standards' forward formulas, and read back."""

import av
import numpy as np
import pytest

import keepsight
from keepsight.app.recent import RecentVideo
from keepsight.video import open_video
from keepsight.video.review import render

PATCHES = np.array(
    [(0, 0, 0), (60, 60, 60), (128, 128, 128), (200, 70, 60), (70, 160, 80), (70, 90, 200)]
)
LIGHT = (PATCHES / 255) ** 2.4
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
WIDE = LIGHT @ TO_BT2020.T
LUMA = np.array([0.2627, 0.678, 0.0593])


def pq(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(light):
    shown = light * 203 / 1000
    scene = shown * np.maximum(shown @ LUMA, 1e-9)[:, None] ** (-1 / 6)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene < 1 / 12, np.sqrt(3 * scene), high)


def ycbcr(rgb):
    luma = rgb @ LUMA
    return luma, (rgb[:, 2] - luma) / 1.8814, (rgb[:, 0] - luma) / 1.4746


def ycgco(rgb):
    return np.array([[1, 2, 1], [-1, 2, -1], [2, 0, -2]]) @ rgb.T / 4


def constant_luminance(rgb):
    light = np.where(rgb < 0.081, rgb / 4.5, ((rgb + 0.099) / 1.099) ** (1 / 0.45)) @ LUMA
    luma = np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)
    blue, red = rgb[:, 2] - luma, rgb[:, 0] - luma
    return luma, blue / np.where(blue > 0, 1.5816, 1.9404), red / np.where(red > 0, 0.9936, 1.7184)


KINDS = {  # signal, matrix, transfer, primaries
    "pq": (ycbcr(pq(WIDE)), 9, 16, 9),
    "hlg": (ycbcr(hlg(WIDE)), 9, 18, 9),
    "hlg without primaries": (ycbcr(hlg(WIDE)), 9, 18, 2),
    "wide gamut": (ycbcr(WIDE ** (1 / 2.4)), 9, 14, 9),
    "ycgco": (ycgco(PATCHES / 255), 8, 1, 1),
    "constant luminance": (constant_luminance(WIDE ** (1 / 2.4)), 10, 14, 9),
}


def write(path, signal, matrix, transfer, primaries):
    """Three frames of 10 bits, with a stripe 32 pixels wide for each value."""
    codes = np.array(signal) * [[876], [896], [896]] + [[64], [512], [512]]
    planes = codes.round().astype(np.uint16).repeat(32, 1)[:, None].repeat(128, 1)
    with av.open(path, "w") as out:
        stream = out.add_stream("libx264", 25, {"qp": "0"}, width=planes.shape[2], height=128)
        codec = stream.codec_context
        codec.pix_fmt, codec.color_range = "yuv420p10le", 1
        codec.colorspace, codec.color_trc, codec.color_primaries = matrix, transfer, primaries
        for _ in range(3):
            frame = av.VideoFrame(codec.width, codec.height, codec.pix_fmt)
            for plane, values, step in zip(frame.planes, planes, (1, 2, 2), strict=True):
                rows = np.frombuffer(plane, np.uint16).reshape(plane.height, -1)
                rows[:, : plane.width] = values[::step, ::step]
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    return path


def stripes(rgb, width=32):
    return np.asarray(rgb)[-4, width // 2 :: width].astype(int)


def assert_true(colours):
    """In light, because the faint channel of a strong colour is known less exactly."""
    assert colours[:3] == pytest.approx(PATCHES[:3], abs=4)
    assert (colours / 255) ** 2.4 == pytest.approx(LIGHT, abs=0.035)


@pytest.mark.parametrize("kind", KINDS)
def test_colours_are_true_when_shown_and_in_the_review(tmp_path, kind):
    path = write(tmp_path / "a.mp4", *KINDS[kind])
    with open_video(path) as video:
        assert_true(stripes(video.picture(1).rgb()))
        small = RecentVideo(video).picture(0).image((96, 64))
        assert_true(stripes(small, 16))
    render(keepsight.track(path, {"a": (20, 20, 24, 24)}), tmp_path / "review.mp4")
    with av.open(tmp_path / "review.mp4") as review:
        frame = next(review.decode(video=0))
    assert (frame.colorspace, frame.color_trc, frame.color_primaries) == (1, 1, 1)
    assert_true(stripes(frame.to_ndarray(format="rgb24")))


@pytest.mark.parametrize(("curve", "transfer"), [(pq, 16), (hlg, 18)])
def test_white_is_bright_and_highlights_are_brighter_still(tmp_path, curve, transfer):
    light = np.array([[1.0], [1.5], [4.0]]).repeat(3, 1)
    path = write(tmp_path / "a.mp4", ycbcr(curve(light)), 9, transfer, 9)
    white, brighter, brightest = stripes(open_video(path).picture(0).rgb())[:, 1]
    assert 230 < white < brighter < brightest


@pytest.mark.parametrize("matrix", [11, 12, 13, 14])
def test_a_matrix_that_is_not_known_is_shown_roughly_and_told(tmp_path, caplog, matrix):
    path = write(tmp_path / "a.mp4", ycbcr(PATCHES[:3] / 255), matrix, 1, 1)
    assert stripes(open_video(path).picture(1).rgb()) == pytest.approx(PATCHES[:3], abs=3)
    assert f"colour matrix {matrix}" in caplog.text

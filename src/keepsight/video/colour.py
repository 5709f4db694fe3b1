"""Colours that a plain conversion to RGB gets wrong: HDR, wide gamuts and rare matrices.

FFmpeg's scaler refuses those matrices, and takes seconds to set up its own tone mapping. So each
kind of video gets one look-up table, from the formulas of H.273, BT.2020 and BT.2100.
"""

import logging
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc, Interpolation
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Values = NDArray[np.float64]

# Matrix coefficients, by their numbers in H.273.
BT709, UNSPECIFIED, RESERVED, BT601, YCGCO, BT2020, CONSTANT_LUMINANCE = 1, 2, 3, 6, 8, 9, 10
SCALER_MATRICES = {0, BT709, UNSPECIFIED, 4, 5, BT601, 7, BT2020}
PQ, HLG = ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67

GAMMA = 2.4  # of an ordinary screen
PAPER_WHITE = 203  # cd/m² in HDR video
KNEE = 0.7  # light up to this share of paper white is shown as it is
TABLE_SIDE = 52  # so that every fifth value of 255 is exact

_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_TO_BT709: dict[int, list[list[float]]] = {
    ColorPrimaries.BT2020: [
        [1.6605, -0.5876, -0.0729],
        [-0.1246, 1.1329, -0.0083],
        [-0.0182, -0.1006, 1.1188],
    ],
    ColorPrimaries.SMPTE432: [
        [1.2249, -0.2249, 0],
        [-0.0421, 1.0421, 0],
        [-0.0196, -0.0786, 1.0982],
    ],
}


class Colour(NamedTuple):
    """A video's colour tags, where they call for a look-up table."""

    matrix: int
    transfer: int
    primaries: int

    @classmethod
    def of(cls, frame: VideoFrame) -> Self | None:
        matrix, transfer, primaries = frame.colorspace, frame.color_trc, frame.color_primaries
        if transfer in (PQ, HLG) and primaries == ColorPrimaries.UNSPECIFIED:
            primaries = ColorPrimaries.BT2020
        if matrix not in {*SCALER_MATRICES, RESERVED, YCGCO, CONSTANT_LUMINANCE}:
            message = "colour matrix %d of H.273 is not known, so colours are shown only roughly"
            logging.getLogger("keepsight").warning(message, matrix)
        special = transfer in (PQ, HLG) or primaries == ColorPrimaries.BT2020
        return (
            cls(matrix, transfer, primaries) if special or matrix not in SCALER_MATRICES else None
        )

    def untag(self, frame: VideoFrame) -> None:
        """Take off the tags that the scaler would refuse or act on."""
        frame.color_trc, frame.color_primaries = UNSPECIFIED, UNSPECIFIED
        if frame.colorspace not in SCALER_MATRICES:
            frame.colorspace = UNSPECIFIED

    def to_rgb(self, frame: VideoFrame, size: tuple[int, int]) -> NDArray[Any]:
        """An untagged frame as an ordinary screen should show it, scaled to `size`."""
        how = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
        if self.matrix in (YCGCO, CONSTANT_LUMINANCE):
            limited = ColorRange.MPEG
            planes = frame.reformat(*size, "yuv444p", interpolation=how, dst_color_range=limited)
            signal = np.dstack(list(planes.to_ndarray()))
        else:
            signal = frame.reformat(*size, "rgb24", interpolation=how).to_ndarray()
        return np.asarray(Image.fromarray(signal).filter(_table(self)))


@cache
def _table(colour: Colour) -> ImageFilter.Color3DLUT:
    steps = np.linspace(0, 1, TABLE_SIDE)
    signal = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], -1).reshape(-1, 3)
    if colour.matrix in (YCGCO, CONSTANT_LUMINANCE):
        decode = _from_ycgco if colour.matrix == YCGCO else _from_constant_luminance
        signal = decode(*((255 * signal - (16, 128, 128)) / (219, 224, 224)).T)
    to_light = {PQ: _pq_light, HLG: _hlg_light}.get(ColorTrc(colour.transfer))
    light = to_light(signal.clip(0, 1)) / PAPER_WHITE if to_light else _power(signal, GAMMA)
    light = light @ np.transpose(_TO_BT709.get(colour.primaries, np.eye(3)))
    # Values out of range are kept, so that interpolation is right up to where Pillow clips them.
    shown = _power(_roll_off(light) if to_light else light, 1 / GAMMA)
    return ImageFilter.Color3DLUT(TABLE_SIDE, shown.astype(np.float32))


def _power(values: Values, exponent: float) -> Values:
    return np.asarray(np.sign(values) * np.abs(values) ** exponent)


def _from_ycgco(luma: Values, green: Values, orange: Values) -> Values:
    return np.column_stack([luma - green + orange, luma + green, luma - green - orange])


def _from_constant_luminance(luma: Values, to_blue: Values, to_red: Values) -> Values:
    """Luma is mixed from linear light here, so green has to be solved for there."""
    red = luma + to_red * np.where(to_red > 0, 0.9936, 1.7184)
    blue = luma + to_blue * np.where(to_blue > 0, 1.5816, 1.9404)
    known = np.array([luma, red, blue])
    light = np.where(known < 0.081, known / 4.5, _power((known + 0.099) / 1.099, 1 / 0.45))
    rest = (light[0] - _BT2020_LUMA[::2] @ light[1:]) / _BT2020_LUMA[1]
    green = np.where(rest < 0.018, 4.5 * rest, 1.099 * _power(rest, 0.45) - 0.099)
    return np.column_stack([red, green, blue])


def _pq_light(signal: Values) -> Values:
    """In cd/m²."""
    root = signal ** (1 / 78.84375)
    ratio = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
    return 10_000 * _power(ratio, 1 / 0.1593017578125)


def _hlg_light(signal: Values) -> Values:
    """In cd/m², on the reference screen of 1,000."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal > 0.5, bright, signal**2 / 3)
    return np.asarray(1000 * scene * _power(scene @ _BT2020_LUMA, 0.2)[:, None])


def _roll_off(light: Values) -> Values:
    """Fit all that is above the knee under 1. The channels are scaled alike, which keeps hues."""
    peak = light.max(axis=1, keepdims=True).clip(KNEE)
    shown = 1 - (1 - KNEE) ** 2 / (peak + 1 - 2 * KNEE)
    return np.asarray(light * shown / peak)

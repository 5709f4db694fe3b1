"""Generated H.264 videos of any length, kept in the temporary folder between runs."""

import tempfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from keepsight import Box
from keepsight.core.atomic import atomic_write

FOLDER = Path(tempfile.gettempdir()) / "keepsight-benchmarks"
FPS = 30
PERIOD = 240  # frames after which all motion repeats; also the distance between keyframes
OBJECTS = 20
FULL_HD = (1920, 1080)


def true_boxes(frame, size=FULL_HD):
    """Where each of the objects is: each circles within its own cell of a 5 by 4 grid."""
    across, down = size[0] / 5, size[1] / 4
    side = round(down / 3)
    boxes = []
    for number in range(OBJECTS):
        turn = 2 * np.pi * (frame / PERIOD * (1 + number % 2) + number / 7)
        x = (number % 5 + 0.5 + 0.25 * np.cos(turn)) * across - side / 2
        y = (number // 5 + 0.5 + 0.25 * np.sin(turn)) * down - side / 2
        boxes.append(Box(round(x), round(y), side, side))
    return boxes


def video(seconds, size=FULL_HD):
    """The path of an MP4 of this length. One period is encoded, and its packets are repeated."""
    path = FOLDER / f"{size[0]}x{size[1]}-{seconds}s.mp4"
    if not path.exists():
        with av.open(str(_period(size))) as source, atomic_write(path) as draft:
            template = source.streams.video[0]
            packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux() if p.size]
            period = round(Fraction(PERIOD, FPS) / template.time_base)
            with av.open(str(draft), "w") as out:
                stream = out.add_stream_from_template(template)
                for count in range(seconds * FPS):
                    lap, place = divmod(count, PERIOD)
                    data, pts, dts, is_keyframe = packets[place]
                    packet = av.Packet(data)
                    packet.pts, packet.dts = pts + lap * period, dts + lap * period
                    packet.stream, packet.time_base = stream, template.time_base
                    packet.is_keyframe, packet.duration = is_keyframe, period // PERIOD
                    out.mux(packet)
    return path


def _period(size):
    """A swaying, grainy scene at a usual bit rate: 8 Mbit/s at 1080p."""
    width, height = size
    path = FOLDER / f"{width}x{height}-period.mp4"
    if path.exists():
        return path
    random = np.random.default_rng(0)

    def texture(width, height, cell):
        coarse = random.integers(0, 256, (height // cell + 1, width // cell + 1, 3), np.uint8)
        return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))

    sway = height // 20
    extent = width + 2 * sway, height + 2 * sway
    scene = texture(*extent, 60) // 2 + texture(*extent, 4) // 8 + 40
    grounds = [scene + texture(*extent, 2) // 24 for _ in range(7)]
    side = true_boxes(0, size)[0].width
    looks = [texture(side, side, side // 6) for _ in range(OBJECTS)]
    options = {"preset": "veryfast", "x264-params": f"keyint={PERIOD}:scenecut=0"}
    with atomic_write(path) as draft, av.open(str(draft), "w") as out:
        stream = out.add_stream("libx264", FPS, options, width=width, height=height)
        stream.codec_context.bit_rate = 4 * width * height
        for index in range(PERIOD):
            turn = 2 * np.pi * index / PERIOD
            left, top = round(sway * (1 + np.sin(turn))), round(sway * (1 + np.cos(turn)))
            pixels = grounds[index % 7][top : top + height, left : left + width].copy()
            for (x, y, _, _), look in zip(true_boxes(index, size), looks, strict=True):
                pixels[y : y + side, x : x + side] = look
            out.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        out.mux(stream.encode())
    return path

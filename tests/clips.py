"""Small videos for tests."""

from fractions import Fraction

import av
import numpy as np

from keepsight import Box

BITS = 10


def numbered(count, size=(160, 96)):
    """RGB frames that spell their number in stripes, over a red patch at the bottom left."""
    width, height = size
    stripe = np.arange(width) * BITS // width
    frames = np.full((count, height, width, 3), 128, np.uint8)
    for number, frame in enumerate(frames):
        frame[: height // 2] = (30 + 200 * (number >> stripe & 1))[:, None]
        frame[height // 2 :, : width // 4] = (220, 20, 20)
    return frames


def number_of(image):
    """The number that an upright frame of `numbered` spells, at any size."""
    pixels = np.asarray(image)
    height, width = pixels.shape[:2]
    row = pixels[height // 4, :, 1]
    return sum(int(row[int((bit + 0.5) * width / BITS)] > 128) << bit for bit in range(BITS))


def numbers(pictures):
    return [number_of(picture.image()) for picture in pictures]


def moving_square(count=30, size=(160, 120), side=24, start=(20, 30), step=(2, 1), hidden=()):
    """RGB frames of a patterned square that crosses a faint texture, and its true boxes."""
    width, height = size
    random = np.random.default_rng(0)
    ground = random.integers(90, 130, (height // 8 + 1, width // 8 + 1, 3), np.uint8)
    ground = ground.repeat(8, 0).repeat(8, 1)[:height, :width]
    cells = np.arange(side) * 4 // side
    square = random.integers(0, 256, (4, 4, 3), np.uint8)[cells][:, cells]
    frames, boxes = np.stack([ground] * count), []
    for index, frame in enumerate(frames):
        x, y = (round(origin + speed * index) for origin, speed in zip(start, step, strict=True))
        if index not in hidden:
            frame[y : y + side, x : x + side] = square
        boxes.append(Box(x, y, side, side))
    return frames, boxes


def write_video(
    path,
    frames,
    *,
    fps=25,
    times=None,
    codec="libx264",
    pix_fmt="yuv420p",
    options=None,
    rotation=0,
    mirror=False,
    pixel_aspect=None,
    sound=False,
    container_format=None,
    container_options=None,
    tags=None,
):
    """Encode RGB frames. `times` are in seconds; a player turns by `rotation` anticlockwise."""
    if options is None and codec == "libx264":
        options = {
            "crf": "16",
            "preset": "veryfast",
            "x264-params": "keyint=12:bframes=2:b-adapt=0:scenecut=0",
        }
    tick = Fraction(1, fps if times is None else 1000)
    times = np.arange(len(frames)) / fps if times is None else times
    with av.open(f"file:{path}", "w", container_format, container_options=container_options) as out:
        stream = out.add_stream(codec, fps, options, time_base=tick)
        out.metadata.update(tags or {})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = pix_fmt, tick, 1
        if pixel_aspect:
            encoder.sample_aspect_ratio = pixel_aspect
        if rotation or mirror:
            stream.set_display_rotation(rotation, hflip=mirror)
        if sound:
            add_tone(out, times[0], times[-1] + 1 / fps)
        for pixels, time in zip(frames, times, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round(time / tick), tick
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    return path


def add_tone(container, start, stop, rate=16000):
    stream = container.add_stream("aac", rate, layout="mono")
    samples = np.sin(np.arange(round((stop - start) * rate), dtype=np.float32) / 5)[None] / 4
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = rate, round(start * rate), Fraction(1, rate)
    container.mux(stream.encode(frame) + stream.encode())

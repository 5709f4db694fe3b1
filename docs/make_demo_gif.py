"""Make demo.gif from what the tracker really does: `python docs/make_demo_gif.py`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import keepsight
from keepsight import demo
from keepsight.video import open_video
from keepsight.video.canvas import Canvas
from keepsight.video.overlay import Overlay

SIZE = (640, 360)
STEP = 2
COLOURS = 127
NOISE = 16  # a GIF stores only what changes, so smaller changes are dropped

with TemporaryDirectory() as folder:
    clip = Path(folder, "beach.mp4")
    demo.write_clip(clip)
    tracks = keepsight.track(clip, {"ball": demo.BOX})
    overlay, frames = Overlay(tracks, SIZE), []
    with open_video(clip) as video:
        for index in range(0, len(video), STEP):
            canvas = Canvas.of(video.picture(index), SIZE)
            overlay.draw(canvas, index)
            frames.append(canvas.to_frame().to_ndarray(format="rgb24"))

ground = np.median(frames[::5], axis=0).astype(np.uint8)
moving = [np.abs(frame.astype(int) - ground).max(axis=2) > NOISE for frame in frames]
samples = [
    ground[::2, ::2].reshape(-1, 3),
    *(f[m][::8] for f, m in zip(frames, moving, strict=True)),
]
palette = Image.fromarray(np.concatenate(samples)[None]).quantize(COLOURS, kmeans=2)
still = Image.fromarray(ground).quantize(palette=palette)
images = [
    Image.composite(
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE),
        still,
        Image.fromarray(mask),
    )
    for frame, mask in zip(frames, moving, strict=True)
]
path = Path(__file__).with_name("demo.gif")
images[0].save(
    path,
    save_all=True,
    append_images=images[1:],
    duration=round(1000 * STEP / demo.FPS, -1),
    loop=0,
)
print(f"{path}: {path.stat().st_size // 1000} kB")

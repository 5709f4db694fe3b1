"""The exports that need pictures, at 1080p: `python -m benchmarks.review [SECONDS]`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks import videos
from benchmarks.exports import wandering
from keepsight.formats import save
from keepsight.video import open_video
from keepsight.video.encode import write_mp4
from keepsight.video.review import render


def transcode(source, path):
    """The floor: the same decoder and encoder, with nothing drawn."""
    with open_video(source) as video:
        step = 1 / videos.FPS
        frames = ((p.pixels, p.index * step, (p.index + 1) * step) for p in video.pictures())
        write_mp4(path, frames, videos.FPS)


def main(seconds):
    source, count = videos.video(seconds), seconds * videos.FPS
    one, many = (wandering(objects, count, video=source) for objects in (1, 100))
    jobs = {
        "decode and encode alone": lambda folder: transcode(source, folder / "a.mp4"),
        "review video, 1 object": lambda folder: render(one, folder / "a.mp4"),
        "review video, 100 objects": lambda folder: render(many, folder / "a.mp4"),
        "yolo, every frame": lambda folder: save(one, folder / "a", "yolo"),
        "yolo, every 10th": lambda folder: save(one, folder / "a", "yolo", every=10),
    }
    for name, job in jobs.items():
        with TemporaryDirectory() as folder:
            began = perf_counter()
            job(Path(folder))
            print(f"{name:28}{count / (perf_counter() - began):6.0f} frames of video a second")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 8)

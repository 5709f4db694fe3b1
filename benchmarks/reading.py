"""Time the video reader on 1080p H.264: opening, counting frames, jumping, and both directions.

python -m benchmarks.reading [--seconds N]
"""

import argparse
from collections import deque
from time import perf_counter

import numpy as np

from benchmarks.videos import PERIOD, video
from keepsight.video import open_video


def timed(action, *arguments):
    began = perf_counter()
    result = action(*arguments)
    return perf_counter() - began, result


def main(seconds):
    path = video(seconds)
    opening, opened = timed(open_video, path)
    counting, count = timed(len, opened)
    print(f"{path.stat().st_size / 1e9:.1f} GB: open in {1000 * opening:.0f} ms")
    print(f"{count} frames counted in {counting:.2f} s")
    targets = np.random.default_rng(0).integers(count, size=10).tolist()
    jumps = [1000 * timed(opened.picture, index)[0] for index in targets]
    print(f"A jump: median {np.median(jumps):.0f} ms, worst {max(jumps):.0f} ms")
    forward, _ = timed(deque, opened.pictures(0, PERIOD), 0)
    backward, _ = timed(deque, opened.pictures_backward(0, PERIOD), 0)
    print(
        f"Forward {PERIOD / forward:.0f} frames/s; backward {backward / forward:.1f} times slower"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=120)
    main(parser.parse_args().seconds)

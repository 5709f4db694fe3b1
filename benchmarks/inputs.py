"""The cost of an update for each kind of frame and box, against the usual one.

python -m benchmarks.inputs [METHOD]
"""

import subprocess
import sys
import time
import timeit

import numpy as np
import psutil
from PIL import Image

import keepsight
from benchmarks.timing import run, warm_up
from tests.scenes import texture

COUNT = 40
KINDS = {
    "Grey": lambda frame: frame[..., 1].copy(),
    "A reversed view, `[..., ::-1]`": lambda frame: frame[..., ::-1],
    "RGBA": lambda frame: np.dstack([frame, frame[..., 0]]),
    "Fortran order": np.asfortranarray,
    "uint16": lambda frame: frame.astype(np.uint16) * 16,
    "float16": lambda frame: frame.astype(np.float16),
    "float32": lambda frame: frame.astype(np.float32),
    "float64": lambda frame: frame.astype(np.float64),
    "PIL image": Image.fromarray,
}


def panning(size, box, grain=1):
    """A drifting picture, each frame in memory of its own, and a box in its middle."""
    width, height = size
    ground = Image.fromarray(texture(0, (width // grain + 99, height // grain + 99)))
    ground = np.asarray(ground.resize((ground.width * grain, ground.height * grain)))
    frames = [ground[n : n + height, 2 * n : 2 * n + width].copy() for n in range(COUNT)]
    return frames, ((width - box[0]) / 2, (height - box[1]) / 2, *box)


def cases():
    frames, box = panning((640, 480), (60, 60))
    yield "RGB bytes, 640x480, a 60x60 box", frames, box
    for name, convert in KINDS.items():
        yield name, [*map(convert, frames)], box
    yield "A 6x6 box", *panning((640, 480), (6, 6))
    frames, box = panning((3840, 2160), (60, 60))
    yield "4K", frames, box
    yield "4K, PIL image", [*map(Image.fromarray, frames)], box
    yield "4K, lost", frames[:1] + [frame[::-1] for frame in frames], box
    yield "4K, a 1500x900 box", *panning((3840, 2160), (1500, 900), grain=12)


def main(method="correlation"):
    warm_up(method)
    print("| Input | ms an update | Against the first |\n|---|--:|--:|")
    usual = None
    for name, frames, box in cases():
        cost = min(run(method, frames, box)[1].mean() for _ in range(3))
        usual = usual or cost
        print(f"| {name} | {cost * 1000:.2f} | {cost / usual:.1f} |", flush=True)

    frames, box = panning((640, 480), (60, 60))
    creation = min(timeit.repeat(lambda: keepsight.Tracker(frames[0], box, method), number=1))
    print(f"\nCreating a tracker: {creation * 1000:.1f} ms")
    tracker, sizes = keepsight.Tracker(frames[0], box, method), []
    for _ in range(4):
        for frame in (frames + frames[::-1]) * (5000 // (2 * COUNT) + 1):
            tracker.update(frame)
        sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    print(f"The process after each 5,000 updates: {', '.join(sizes)} MB")
    first = "import numpy; f = numpy.eye(99, dtype='u1'); "
    first += f"keepsight.Tracker(f, (9, 9, 30, 30), {method!r}).update(f)"
    for name, program in ("import keepsight", "pass"), ("to a first update", first):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", f"import keepsight; {program}"], check=True)
        print(f"A new process, {name}: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])

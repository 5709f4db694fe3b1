"""Time `keepsight track` on 1080p H.264, from the start of the process to its end.

python -m benchmarks.pipeline [decoding] [cores] [memory] [--seconds N]

`cores` and `memory` need Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.videos import FOLDER, FPS, OBJECTS, true_boxes, video
from keepsight.video.decoder import default_threads

OUTPUT = FOLDER / "tracks.csv"
BARE = """
import av, sys
with av.open(sys.argv[1]) as container:
    codec = container.streams.video[0].codec_context
    codec.thread_type, codec.thread_count = "AUTO", int(sys.argv[2])
    for frame in container.decode(video=0):
        pass
"""


def track_command(seconds, objects=1, frame=0):
    boxes = [f"--box={','.join(map(str, box))}" for box in true_boxes(frame)[:objects]]
    command = "-m", "keepsight", "track", video(seconds), "--frame", str(frame), "-o", OUTPUT
    return [sys.executable, *command, *boxes]


def timed(command, cores=None):
    began = time.perf_counter()
    pin = cores and (lambda: os.sched_setaffinity(0, cores))
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL, preexec_fn=pin)
    return time.perf_counter() - began


def peak_megabytes(command):
    """The most that the command and its worker processes held in memory together."""
    process, peak = psutil.Popen(command, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            workers = sum(child.memory_full_info().uss for child in process.children())
            peak = max(peak, process.memory_info().rss + workers)
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak / 1e6


def visible_share():
    return np.loadtxt(OUTPUT, delimiter=",", skiprows=1, usecols=-1).mean()


def decoding(seconds=120):
    bare = timed([sys.executable, "-c", BARE, video(seconds), str(default_threads())])
    ours = timed(track_command(seconds))
    frames = seconds * FPS
    print(f"One object, {seconds} s: {frames / ours:.0f} frames/s, {visible_share():.0%} visible")
    print(f"Bare PyAV, same threads: {frames / bare:.0f} frames/s. Ratio {bare / ours:.0%}")


def cores(seconds=40):
    command, available = track_command(seconds, OBJECTS), sorted(os.sched_getaffinity(0))
    one = timed(command, available[:1])
    alone = OUTPUT.read_bytes()
    two = timed(command, available[:2])
    same = "identical" if OUTPUT.read_bytes() == alone else "DIFFERENT"
    print(f"{OBJECTS} objects, {seconds} s: {one:.1f} s on one core, {two:.1f} s on two")
    print(f"{one / two:.2f} times as fast; {same} results, {visible_share():.0%} visible")


def memory(seconds=16):
    for direction in ("forward", "backward"):
        for length in (seconds, 10 * seconds):
            frame = 0 if direction == "forward" else length * FPS - 1
            peak = peak_megabytes(track_command(length, frame=frame))
            print(f"One object {direction}, {length} s: {peak:.0f} MB")
        frame = 0 if direction == "forward" else seconds * FPS - 1
        peak = peak_megabytes(track_command(seconds, OBJECTS, frame))
        print(f"{OBJECTS} objects {direction}, {seconds} s: {peak:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (decoding, cores, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["decoding"], help=", ".join(parts))
    parser.add_argument("--seconds", type=int, help="of video")
    arguments = parser.parse_args()
    timed(track_command(1))  # compiles the kernels, if they are not in the cache yet
    for name in arguments.parts:
        parts[name](*filter(None, [arguments.seconds]))

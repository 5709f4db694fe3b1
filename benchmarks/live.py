"""Time from a decoded frame to its JSON line, for 1080p H.264 sent down a pipe at its own rate.

python -m benchmarks.live [--seconds N] [--objects N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from benchmarks.videos import FPS, true_boxes, video
from keepsight.cli.live import print_lines
from keepsight.pipeline.live import Command, LiveTrackers
from keepsight.pipeline.runner import warm_up
from keepsight.settings import Correlation
from keepsight.video.connection import Address
from keepsight.video.live import LiveSource
from keepsight.video.receiver import Receiver

SENDER = """
import av, sys, time
with av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w", "mpegts") as out:
    stream, began = out.add_stream_from_template(source.streams.video[0]), time.monotonic()
    for packet in source.demux():
        if packet.size:
            time.sleep(max(began + packet.dts * packet.time_base - time.monotonic(), 0))
            packet.stream = stream
            out.mux(packet)
"""


def main(seconds, objects):
    trackers = LiveTrackers(Correlation())
    for number, box in enumerate(true_boxes(0)[:objects]):
        trackers.commands.put(Command(str(number), box))
    warm_up(Correlation())
    delays = []
    with tempfile.TemporaryDirectory() as folder, Path(folder, "lines").open("w") as lines:
        pipe = f"{folder}/video"
        os.mkfifo(pipe)
        with subprocess.Popen([sys.executable, "-c", SENDER, video(seconds), pipe]):
            source = LiveSource(Receiver(Address(pipe)))
            for arrival in source.arrivals(threading.Event()):
                print_lines(trackers, arrival, lines)
                delays.append(1000 * (time.perf_counter() - arrival.decoded_at))
    median, p99, worst = np.percentile(delays, [50, 99, 100])
    print(f"{objects} object(s), {len(delays)} of {seconds * FPS} frames, {source.dropped} dropped")
    print(f"To the last line: median {median:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=40)
    parser.add_argument("--objects", type=int, default=1)
    main(**vars(parser.parse_args()))

"""Updates a second on one thread, beside OpenCV's CSRT and KCF in the same run.

    python -m benchmarks.speed [DATASET] [--frames 150]

Searching for a lost target is on the clock; decoding is not. The default is the demo clip.
"""

import argparse

import numpy as np

from benchmarks.timing import openings, run, warm_up

TRACKERS = "correlation", "meanshift", "correlation:paper", "meanshift:paper", "kcf", "csrt"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset", nargs="?")
    parser.add_argument("--frames", type=int, default=150, help="of each clip")
    options = parser.parse_args()
    warm_up(*TRACKERS)
    seconds = {name: [] for name in TRACKERS}
    for frames, truth in openings(options.dataset, options.frames):
        for name, times in seconds.items():
            times.extend(run(name, frames, truth[0])[1])
    print("| Tracker | Frames a second | Times CSRT | Times KCF | Median, ms | 99%, ms |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, times in seconds.items():
        ratios = (f"{sum(seconds[peer]) / sum(times):.1f}" for peer in ("csrt", "kcf"))
        costs = (f"{cost * 1000:.2f}" for cost in np.percentile(times, [50, 99]))
        print("|", " | ".join([name, f"{1 / np.mean(times):,.0f}", *ratios, *costs]), "|")


if __name__ == "__main__":
    main()

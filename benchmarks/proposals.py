"""How often Edge Boxes proposes the true box, and what a call costs.

python -m benchmarks.proposals DATASET
"""

import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np

from keepsight.core.box import Box, Pose
from keepsight.core.frame import Frame
from keepsight.evaluation.datasets import find_clips
from keepsight.longterm.redetection.edge_boxes import EdgeBoxes

COUNTS = (10, 50, 200)
FRAMES = range(0, 120, 15)
NEAR = 5  # the side of the near region, in target sides


def trials(dataset):
    """Frames with their true boxes."""
    for entry in find_clips(dataset):
        clip = entry.read()
        for number, pixels in enumerate(islice(clip.arrays(), FRAMES.stop)):
            if number in FRAMES and clip.present[number]:
                yield Frame.of(pixels), Box(*(clip.truth[number] - clip.shift).tolist())


def main(dataset):
    proposer, random = EdgeBoxes(), np.random.default_rng(0)
    rows = {"near": [], "whole frame": []}
    for frame, truth in trials(dataset):
        target, size = Pose.of(truth), frame.size
        # As after a loss, the last known place and size are both off.
        x, y = target.point(*random.uniform(-1, 1, 2) * target.side)
        like = target.scaled(*[2 ** random.uniform(-0.5, 0.5)] * 2)
        regions = Pose(x, y, NEAR * like.side, NEAR * like.side), Pose.of(Box(0, 0, *size))
        for results, region in zip(rows.values(), regions, strict=True):
            began = time.process_time()
            poses = proposer.propose(frame, region, like, max(COUNTS))
            seconds = time.process_time() - began
            hits = [pose.box.overlap(truth) > 0.5 for pose in poses]
            results.append([seconds, *(any(hits[:count]) for count in COUNTS)])
    for name, results in rows.items():
        seconds, *hits = np.transpose(results)
        recalls = (f"{hit.mean():.2f} in {n}" for hit, n in zip(hits, COUNTS, strict=True))
        print(f"{name}: recall {', '.join(recalls)}; {np.median(seconds) * 1000:.2f} ms a call")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Mean shift's time per frame against the number of templates, with the regression and without.

python -m benchmarks.templates
"""

import time
from itertools import islice

from keepsight import MeanShift, demo
from keepsight.core.box import Box, Pose
from keepsight.core.frame import Frame
from keepsight.methods.meanshift.method import MultiTemplateMeanShift
from keepsight.methods.meanshift.parameters import MeanShiftParameters

COUNTS = (1, 3, 4, 8, 16, 32, 64)
FRAMES = 30  # of the demo clip, in which the ball rolls in plain sight
REPEATS = 5


def microseconds(frames, settings):
    """The mean cost of finding the target and learning it."""
    pose = Pose.of(Box(*demo.BOX))
    method = MultiTemplateMeanShift(frames[0], pose, settings, MeanShiftParameters())
    began = time.process_time()
    for frame in frames[1:]:
        seen = method.locate(frame, pose)
        method, pose = method.learn(frame, seen), seen.pose
    return (time.process_time() - began) / (len(frames) - 1) * 1e6


def main():
    frames = [Frame.of(pixels.copy()) for pixels in islice(demo.frames(), FRAMES)]
    print("| Templates | With the regression, µs | Without, µs | Ratio |\n|---|---|---|---|")
    for count in COUNTS:
        fitted, plain = (
            min(
                microseconds(frames, MeanShift(templates=count, regression=on))
                for _ in range(REPEATS)
            )
            for on in (True, False)
        )
        print(f"| {count} | {fitted:.0f} | {plain:.0f} | {plain / fitted:.1f} |")


if __name__ == "__main__":
    main()

"""Run one sequence as got10k's experiments do, and score it with got10k's own overlap.

python examples/got10k_sequence.py

With a data set on disk: ExperimentOTB("data/OTB").run(Got10kTracker())
"""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from got10k.utils.metrics import rect_iou
from PIL import Image

from keepsight import demo
from keepsight.integrations.got10k import Got10kTracker

FRAMES = 30

with TemporaryDirectory() as folder:
    files = [Path(folder, f"{number:04d}.jpg") for number in range(FRAMES)]
    for file, frame in zip(files, islice(demo.frames(), FRAMES), strict=True):
        Image.fromarray(frame).save(file)
    boxes, seconds = Got10kTracker().track(files, demo.BOX)

print(f"mean overlap {rect_iou(boxes, demo.truth()['ball'].boxes[:FRAMES]).mean():.2f}")

"""A row of a clip's frames with every tracker's box on them."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from keepsight.evaluation.regions import Floats
from keepsight.evaluation.scores import Trial
from keepsight.project.palette import colour_of

FRAMES = 5
SIDE = 360  # of each frame, the longer way
GAP = 4
DASH = 6


def draw_strip(trials: Mapping[str, Trial]) -> Image.Image:
    """The truth is white. A box is dashed where its tracker says that the target is lost."""
    clip = next(iter(trials.values())).clip
    shown = np.unique(np.linspace(0, len(clip.frames) - 1, FRAMES).round().astype(int)).tolist()
    scale = SIDE / max(clip.frame_size)
    width, height = (max(round(side * scale), 1) for side in clip.frame_size)
    strip = Image.new("RGB", (len(shown) * (width + GAP) - GAP, height), "white")
    font = ImageFont.load_default(18)
    for place, image in enumerate(clip.thumbnails(shown, (width, height))):
        frame, canvas = shown[place], ImageDraw.Draw(image)
        _outline(canvas, (clip.truth[frame] - clip.shift) * scale, "white", 2)
        for index, trial in enumerate(trials.values()):
            box = (trial.run.boxes[frame] - clip.shift) * scale
            _outline(canvas, box, colour_of(index), 3, dashed=not trial.run.visible[frame])
        canvas.text((6, 3), str(frame), "white", font, stroke_width=2, stroke_fill="black")
        strip.paste(image, (place * (width + GAP), 0))
    return strip


def _outline(
    canvas: ImageDraw.ImageDraw, box: Floats, ink: str, weight: int, *, dashed: bool = False
) -> None:
    if np.isnan(box).any():
        return
    left, top, right, bottom = np.r_[box[:2], box[:2] + box[2:]].clip(-DASH, SIDE + DASH).tolist()
    if not dashed:
        canvas.rectangle((left, top, right, bottom), outline=ink, width=weight)
        return
    for x in np.arange(left, right, 2 * DASH).tolist():
        for y in (top, bottom):
            canvas.line((x, y, min(x + DASH, right), y), ink, weight)
    for y in np.arange(top, bottom, 2 * DASH).tolist():
        for x in (left, right):
            canvas.line((x, y, x, min(y + DASH, bottom)), ink, weight)

"""What happens in the demo clip, and its exact truth."""

import math
from collections.abc import Iterator

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray
from PIL import Image

from keepsight.core.atomic import PathLike, atomic_write
from keepsight.core.box import Box, Pose
from keepsight.demo import scenery
from keepsight.project.tracks import Track, Tracks
from keepsight.video.canvas import to_yuv
from keepsight.video.encode import write_mp4

SIZE = (960, 540)
FPS = 30
LENGTH = 270
BOX = Box(70.0, 320.0, 60.0, 60.0)

_PARASOL_CENTRE, _PARASOL_RADIUS = (440.0, 290.0), 104.0
_RETURN_TIME = 5.7


def _target(time: float) -> Pose:
    if time < _RETURN_TIME:  # under the parasol, and out at the right
        x = BOX.centre[0] + 165 * time + 8 * time**2
        y = BOX.centre[1] - 62 * math.sin(time * math.pi / 3.8)
        return Pose(x, y, BOX.width, BOX.height, 0.4 * math.sin(1.2 * time))
    rolled = 1 - math.exp(-0.75 * (time - _RETURN_TIME))  # in from below, slowing down
    x, y = 120 + 470 * rolled, 590 - 330 * rolled + 190 * rolled**2
    return Pose(x, y, BOX.width, BOX.height, 0.2 - 0.7 * rolled)


def _twin(time: float) -> Pose:
    x, y = 770 + 26 * math.sin(0.6 * time), 205 + 9 * math.sin(0.9 * time)
    return Pose(x, y, BOX.width, BOX.height, 0.25 * math.sin(0.6 * time))


def frames() -> Iterator[NDArray[np.uint8]]:
    """The clip as RGB arrays. `BOX` is the ball on the first."""
    ground, parasol = scenery.beach(SIZE), _parasol()
    scenery.lay(ground, parasol, drop=16)
    bounds = parasol.getbbox()
    parasol = parasol.crop(bounds)
    for index in range(LENGTH):
        picture = ground.copy()
        scenery.paint_ball(picture, _twin(index / FPS))
        scenery.paint_ball(picture, _target(index / FPS))
        picture.paste(parasol, bounds, parasol)
        yield np.asarray(picture)


def write_clip(path: PathLike) -> None:
    """Write the clip as an MP4."""
    timed = (
        (to_yuv(VideoFrame.from_numpy_buffer(pixels, "rgb24")), index / FPS, (index + 1) / FPS)
        for index, pixels in enumerate(frames())
    )
    with atomic_write(path) as draft:
        write_mp4(draft, timed, FPS)


def truth() -> Tracks:
    """Where the "ball" is. Its score is the share of it in sight; over half counts as visible."""
    times = np.arange(LENGTH) / FPS
    poses = [_target(time) for time in times]
    boxes, angles = np.array([p.box for p in poses]), np.degrees([p.angle for p in poses])
    clear = _parasol().getchannel("A").point(lambda alpha: 255 - alpha)
    offsets = np.indices((int(BOX.height), int(BOX.width))) + 0.5 - BOX.width / 2
    disc = np.hypot(*offsets) <= BOX.width / 2
    # Pillow fills what is cropped from beyond the picture with 0: not in sight.
    corners = boxes[:, :2].round()
    crops = (clear.crop((x, y, x + BOX.width, y + BOX.height)) for x, y in corners.tolist())
    in_sight = np.array([np.asarray(crop)[disc].mean() / 255 for crop in crops])
    ball = Track("ball", "ball", boxes, angles, in_sight, in_sight > 0.5)
    return Tracks([ball], np.arange(LENGTH), times, SIZE)


def _parasol() -> Image.Image:
    return scenery.parasol(SIZE, _PARASOL_CENTRE, _PARASOL_RADIUS)

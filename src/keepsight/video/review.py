"""The review video: the tracks drawn over their pictures, with the source's timing and sound."""

from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from keepsight.core.atomic import PathLike, atomic_write, check_destination
from keepsight.project.tracks import Tracks
from keepsight.video.canvas import Canvas
from keepsight.video.encode import check_mp4_name, write_mp4
from keepsight.video.overlay import Overlay
from keepsight.video.sound import sound_between
from keepsight.video.source import Stills, Video
from keepsight.video.tracked import open_tracked

LONGEST_SIDE = 4096  # what browsers' decoders can be relied on to play
TIME_LAPSE_FPS = 10  # for images that were taken over a second apart


def render(
    tracks: Tracks, path: PathLike, *, progress: Callable[[int], object] | None = None
) -> None:
    """Write an MP4 of the tracked frames of `tracks.video`, atomically.

    `progress` is told how many frames are done. An exception from it cancels the writing.
    """
    check_review(path, tracks.video)
    if not len(tracks.frames):
        raise ValueError(f"cannot write {path}: no frame was tracked")
    with open_tracked(tracks) as video, atomic_write(path) as draft:
        times = _shown_times(video, tracks)
        sound = sound_between(video.path, *(video.start_time + times[[0, -1]]))
        times -= times[0]
        frames = zip(_drawn(video, tracks, progress), times[:-1], times[1:], strict=True)
        rate = len(tracks.frames) / times[-1]
        with closing(sound):
            write_mp4(draft, frames, rate, sound if video.has_sound else ())


def check_review(path: PathLike, *inputs: PathLike | None) -> None:
    """Refuse now a path that `render` would refuse later, or that is one of the `inputs`."""
    check_destination(path, *inputs)
    check_mp4_name(path)


def _shown_times(video: Video, tracks: Tracks) -> NDArray[np.float64]:
    """When each tracked frame is shown, and when the last one ends."""
    if isinstance(video, Stills):
        times = np.append(tracks.times, tracks.times[-1] + 1 / video.fps)
        return times if video.fps >= 1 else times * video.fps / TIME_LAPSE_FPS
    times = video.play_times
    last_step = times[-1] - times[-2] if len(times) > 1 else 1 / tracks.frame_rate
    return np.append(times, times[-1] + last_step)[[*tracks.frames, tracks.frames[-1] + 1]]


def _drawn(
    video: Video, tracks: Tracks, progress: Callable[[int], object] | None
) -> Iterator[VideoFrame]:
    size = _shown_size(video)
    overlay = Overlay(tracks, size)
    for position, index in enumerate(tracks.frames.tolist()):
        canvas = Canvas.of(video.picture(index), size)
        overlay.draw(canvas, position)
        yield canvas.to_frame()
        if progress:
            progress(position + 1)


def _shown_size(video: Video) -> tuple[int, int]:
    """Square pixels, so that every player shows the right shape; even sides, for 4:2:0."""
    aspect = float(video.pixel_aspect)
    width, height = video.size[0] * max(aspect, 1), video.size[1] / min(aspect, 1)
    shrink = min(LONGEST_SIDE / max(width, height), 1)
    across, down = (max((round(side * shrink) + 1) // 2 * 2, 2) for side in (width, height))
    return across, down

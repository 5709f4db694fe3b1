"""Going back to the pictures that some tracks were made from."""

from keepsight.project.tracks import Tracks
from keepsight.video import Video, open_video


def open_tracked(tracks: Tracks) -> Video:
    """Open `tracks.video`, and refuse one that the tracks do not fit."""
    if tracks.video is None:
        raise ValueError("this needs the pictures, and these tracks do not say of which video")
    rate = tracks.frame_rate or None  # the tracks have settled it
    video = open_video(tracks.video, rate, stamp=tracks.stamp)
    if video.size != tracks.frame_size or tracks.frames.max(initial=0) >= len(video):
        raise ValueError(f"{tracks.video} has changed its size or length since it was tracked")
    return video

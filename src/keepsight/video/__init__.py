"""Pictures in, from a video file, a folder of images or a TIFF stack."""

import math
from pathlib import Path

from keepsight.core.atomic import PathLike
from keepsight.core.tiff_layout import TIFF_SUFFIXES
from keepsight.stamp import VideoStamp
from keepsight.video.file import VideoFile
from keepsight.video.folder import Folder
from keepsight.video.picture import Picture
from keepsight.video.source import Video
from keepsight.video.stack import Stack

__all__ = ["Picture", "Video", "open_video"]


def open_video(
    path: PathLike, fps: float | None = None, *, threads: int = 0, stamp: VideoStamp | None = None
) -> Video:
    """Open a video file, a folder of images or a TIFF stack.

    Args:
        fps: The rate at which it was filmed, in place of what the file says.
        threads: For each decoder; 0 suits them to the machine.
        stamp: That of the marks to be used on it, so that frames are numbered as they are there.
    """
    path = Path(path)
    if fps is not None and not 0 < fps < math.inf:
        raise ValueError(f"fps must be a positive number, not {fps}")
    if not path.exists():
        raise FileNotFoundError(f"{path}: no such file or folder")
    if not (path.is_dir() or path.is_file()):
        raise ValueError(f"{path}: a pipe or a device can be read only once; use keepsight live")
    if path.is_dir():
        return Folder(path, fps)
    if path.suffix.lower() in TIFF_SUFFIXES:
        return Stack(path, fps, by_pages=bool(stamp and stamp.counts_pages(path)))
    return VideoFile(path, fps, threads)

"""Enough about a video to notice that marks are being used on another one."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from keepsight.core.atomic import PathLike
from keepsight.core.tiff_layout import TIFF_FAULTS, TIFF_SUFFIXES, layout_of

# Parts of the marks format: stored digests depend on them.
IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_SAMPLE_BYTES = 1 << 18


@dataclass(frozen=True)
class VideoStamp:
    """A video's name, upright size and digest. Renaming or copying it keeps the last two."""

    name: str
    width: int
    height: int
    digest: str = ""

    @classmethod
    def of(cls, video: PathLike, frame_size: tuple[int, int], by_pages: bool = False) -> Self:
        path = Path(video)
        return cls(path.absolute().name, *frame_size, _digest(path, by_pages))

    def counts_pages(self, stack: Path) -> bool:
        """Whether it is of a stack's pages, where those are not the stack's time points."""
        return self.digest == _digest(stack, by_pages=True) != _digest(stack, by_pages=False)

    def check(self, video: PathLike, frame_size: tuple[int, int], by_pages: bool = False) -> None:
        """Raise ValueError unless this is the stamped video, with its frames counted alike."""
        if tuple(frame_size) != (self.width, self.height):
            raise ValueError(
                f"the marks were drawn on {self.name or 'a video'} at {self.width}x{self.height}, "
                f"but {video} is {frame_size[0]}x{frame_size[1]}"
            )
        if not self.digest or self.digest == _digest(Path(video), by_pages):
            return
        if self.counts_pages(Path(video)):
            raise ValueError(f"the marks count each page of {video} as a frame; open it with them")
        raise ValueError(
            f"the marks were drawn on {self.name}, and {video} has other contents; "
            'if it shows the same frames, delete "digest" from the marks file'
        )


def _digest(path: Path, by_pages: bool) -> str:
    """A stack whose frames are not its pages has a digest of its own.

    The first release numbered pages, so its marks and stored tracks mean other pictures there.
    """
    digest = _digest_of_bytes(path)
    if path.suffix.lower() in TIFF_SUFFIXES and not by_pages:
        from tifffile import TiffFile

        with suppress(*TIFF_FAULTS), TiffFile(path) as tiff:
            if not layout_of(tiff).frames_are_pages:
                return f"{digest}-t"
    return digest


def _digest_of_bytes(path: Path) -> str:
    """Hash the start, middle and end of a file, or of a folder's first image."""
    if path.is_dir():
        images = (
            file.name
            for file in path.iterdir()
            if not file.name.startswith(".") and file.suffix.lower() in IMAGE_SUFFIXES
        )
        # Frames are numbered, and a stray cover.png is not.
        path /= min((name for name in images if any(map(str.isdigit, name))), default="")
    if not path.is_file():
        return ""
    digest = hashlib.sha256()
    last = max(path.stat().st_size - _SAMPLE_BYTES, 0)
    with path.open("rb") as file:
        for offset in (0, last // 2, last):
            file.seek(offset)
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]

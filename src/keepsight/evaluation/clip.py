"""One annotated sequence, whichever data set it came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from keepsight.batch.task import file_fingerprint, fingerprint
from keepsight.evaluation.regions import Flags, Floats
from keepsight.video import open_video


@dataclass(frozen=True)
class Clip:
    """Some consecutive frames of a video or a folder of images, and where the target is in them.

    Attributes:
        frames: Their numbers in `source`, from 0.
        truth: (frames, 4) in the data set's own pixels, with NaN where the target is absent.
            Only the first row, in a test set that withholds the rest.
        origin: What the data set calls the first column and row of pixels, 0 or 1.
        attributes: OTB's, such as "OCC".
        got10k: Whether it belongs to GOT-10k, which has its own scores and result folders.
        result_prefix: What pytracking puts before its name in a folder of results.
    """

    name: str
    source: Path
    frames: range
    frame_size: tuple[int, int]
    truth: Floats
    origin: int = 1
    attributes: tuple[str, ...] = ()
    got10k: bool = False
    result_prefix: str = ""

    @property
    def withheld(self) -> bool:
        return len(self.truth) < len(self.frames)

    @property
    def present(self) -> Flags:
        return ~np.isnan(self.truth[:, 0])

    @property
    def shift(self) -> Floats:
        """What to add to a box of keepsight's to get one of the data set's."""
        return np.array([self.origin, self.origin, 0.0, 0.0])

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the pictures. The truth is not part of it."""
        return fingerprint(file_fingerprint(self.source), self.frames, self.origin)

    def arrays(self) -> Iterator[NDArray[np.uint8]]:
        """Every frame, as 8-bit RGB that any tracker takes: contiguous and writable."""
        with open_video(self.source, threads=1) as video:
            for picture in video.pictures(self.frames.start, self.frames.stop):
                yield np.require(picture.rgb(), requirements=["C", "W"])

    def thumbnails(self, indices: Iterable[int], size: tuple[int, int]) -> list[Image.Image]:
        with open_video(self.source, threads=1) as video:
            return [video.picture(self.frames[index]).image(size) for index in indices]

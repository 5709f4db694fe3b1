"""A folder of images, or the pages of a TIFF stack, as a video."""

import logging
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from keepsight.video.picture import Pixels
from keepsight.video.source import DEFAULT_FPS, Video

STACK_SUFFIXES = {".tif", ".tiff"}
IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".webp", *STACK_SUFFIXES}
UNREADABLE = (OSError, EOFError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError)
OTHER_BYTE = {";16B": ";16L", ";16L": ";16B", ";16N": ";16B"}

log = logging.getLogger("keepsight")


class Stills(Video):
    """Images have no clock, so they play at `fps`, or at 30 frames a second."""

    has_clock = False

    def __init__(self, path: Path, fps: float | None) -> None:
        self.files = image_files(path) if path.is_dir() else []
        self.path = path
        length = len(self.files) or _count_pages(path)
        self._play_times = np.arange(length) / (fps or DEFAULT_FPS)
        first = next(self._decode(0, length), None)
        if first is None:
            raise ValueError(f"{path}: not one image in it can be read")
        super().__init__(path, fps, first[1])

    @property
    def play_times(self) -> NDArray[np.float64]:
        return self._play_times

    def _entry_point(self, index: int) -> int:
        return index

    def _decode(self, start: int, stop: int) -> Generator[tuple[int, Pixels], None, None]:
        if not self.files:
            yield from _read_pages(self.path, range(start, stop))
            return
        for index in range(start, stop):
            for _, pixels in _read_pages(self.files[index], [0]):
                yield index, pixels


def image_files(folder: Path) -> list[Path]:
    """The folder's images in natural order, without those that stray from its numbering."""
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in IMAGE_SUFFIXES and file.name[0] != "." and file.is_file()
    ]
    if not files:
        below = sorted(child.name for child in folder.iterdir() if child.is_dir())
        hint = f"; are they in a folder inside it, such as {below[0]}?" if below else ""
        raise ValueError(f"{folder}: the folder holds no images{hint}")
    files.sort(key=_natural_key)
    patterns = [re.sub(r"\d+", "0", file.stem.casefold()) for file in files]
    sizes = Counter(patterns)
    if 2 * max(sizes.values()) <= len(files):
        return files
    strays = {file for file, pattern in zip(files, patterns, strict=True) if sizes[pattern] == 1}
    if not strays or len(files) == 1:
        return files
    message = "%s: ignoring %d not numbered like the other images, such as %s"
    log.warning(message, folder, len(strays), min(strays).name)
    return [file for file in files if file not in strays]


def _natural_key(file: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if part.isdecimal() else part for part in parts], file.name


def _count_pages(path: Path) -> int:
    pages = 0
    try:
        with Image.open(path) as stack:
            for pages in count(1):
                stack.seek(pages)
    except EOFError:
        pass
    except UNREADABLE:
        if not pages:
            raise ValueError(f"{path}: not a TIFF file that can be read") from None
        log.warning("%s: the file is cut off after frame %d", path, pages - 1)
    return pages


def _read_pages(path: Path, pages: Iterable[int]) -> Iterator[tuple[int, NDArray[Any]]]:
    """Those of a file's pages that can be read: upright, grey or RGB, at full depth."""
    with suppress(*UNREADABLE), Image.open(path) as image, Image.open(path) as twin:
        for page in pages:
            with suppress(*UNREADABLE):
                image.seek(page)
                deep_colour = image.mode in ("RGB", "RGBA") and ";16" in str(image.tile[:1])
                pixels = _upright_array(image)
                if deep_colour and image.format != "BMP":
                    twin.seek(page)
                    pixels = pixels.astype(np.uint16) << 8 | _low_bytes(twin)
                yield page, pixels


def _upright_array(image: Image.Image) -> NDArray[Any]:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        return np.asarray(image).astype(np.uint16, copy=False)
    if image.mode in ("I", "F"):
        return np.asarray(image, np.float32)
    return np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB"))


def _low_bytes(image: ImageFile.ImageFile) -> NDArray[Any]:
    """Pillow keeps the high byte of 16-bit colour. Told the other byte order, it keeps the low."""

    def swapped(argument: Any) -> Any:
        if isinstance(argument, str):
            return re.sub(";16[BLN]", lambda order: OTHER_BYTE[order[0]], argument)
        return (swapped(argument[0]), *argument[1:])

    image.tile = [tile._replace(args=swapped(tile.args)) for tile in image.tile]
    return _upright_array(image)

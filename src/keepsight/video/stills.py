"""A folder of images, or the pages of a TIFF stack, as a video."""

import logging
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from keepsight.stamp import IMAGE_SUFFIXES
from keepsight.video.picture import Pixels
from keepsight.video.source import DEFAULT_FPS, Reader, Video

STACK_SUFFIXES = {".tif", ".tiff"}
UNREADABLE = (OSError, EOFError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError)
OTHER_BYTE = {";16B": ";16L", ";16L": ";16B", ";16N": ";16B"}

log = logging.getLogger("keepsight")


class Stills(Video):
    """Images have no clock, so they play at `fps`, or at 30 frames a second."""

    has_clock = False

    def __init__(self, path: Path, fps: float | None) -> None:
        self.path, self.files = path, image_files(path) if path.is_dir() else []
        length = len(self.files) or _count_pages(path)
        with closing(self._open_reader()) as reader:
            first = next(reader.read(0, length), None)
        self._play_times = np.arange(length) / (fps or DEFAULT_FPS)
        if first is None:
            raise _refusal(self.files[0] if self.files else path)
        super().__init__(path, fps, first[1])

    @property
    def play_times(self) -> NDArray[np.float64]:
        return self._play_times

    def _entry_point(self, index: int) -> int:
        return index

    def _open_reader(self) -> Reader:
        return _Folder(self.files) if self.files else _Pages(self.path)


class _Folder:
    def __init__(self, files: list[Path]) -> None:
        self._files = files

    def read(self, start: int, stop: int) -> Iterator[tuple[int, Pixels]]:
        for index in range(start, stop):
            with closing(_Pages(self._files[index])) as pages:
                read = [(index, pixels) for _, pixels in pages.read(0, 1)]
            yield from read

    def close(self) -> None:
        """No file stays open."""


class _Pages:
    """The pages of one file. It stays open, as finding a page means walking all before it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._images: dict[str, ImageFile.ImageFile] = {}

    def read(self, start: int, stop: int) -> Iterator[tuple[int, Pixels]]:
        """Upright, grey or RGB, at full depth."""
        for page in range(start, stop):
            with suppress(*UNREADABLE):
                image = self._at(page, "high bytes")
                deep = image.format != "BMP" and ";16" in str(image.tile[:1])
                pixels = _upright_array(image)
                if deep and pixels.ndim == 3:
                    pixels = pixels.astype(np.uint16) << 8 | _low_bytes(self._at(page, "low bytes"))
                yield page, pixels

    def close(self) -> None:
        for image in self._images.values():
            image.close()

    def _at(self, page: int, purpose: str) -> ImageFile.ImageFile:
        image = self._images.get(purpose)
        if image is None or image.tell() == page:  # a page that is loaded cannot be loaded again
            if image:
                image.close()
            image = self._images[purpose] = Image.open(self._path)
        image.seek(page)
        return image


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


def _refusal(path: Path) -> ValueError:
    """Why this image cannot be read."""
    try:
        with Image.open(path) as image:
            image.load()
    except Image.DecompressionBombError:
        return ValueError(f"{path}: it is over {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels")
    except UNREADABLE as error:
        return ValueError(f"{path}: not an image that can be read: {error}")
    return ValueError(f"{path}: its kind of pixels cannot be read")


def _count_pages(path: Path) -> int:
    pages = 0
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as stack:
            for pages in count(1):
                stack.seek(pages)
    except EOFError:
        pass
    except UNREADABLE:
        if not pages:
            raise _refusal(path) from None
        log.warning("%s: the file is cut off after frame %d", path, pages - 1)
    return pages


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

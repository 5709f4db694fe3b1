"""Which images of a folder are its frames, and where each stands in time, by their names."""

import logging
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsight.stamp import IMAGE_SUFFIXES

_DATE = r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_. t:hm]?\d+)*"
_CLOCK = r"\d\d?[-_.:h][0-5]\d[-_.:m][0-5]\d(?:[-_.s]\d+)?"
FIELD = re.compile(rf"({_DATE}|{_CLOCK}(?!\d)|\d+(?:\.\d+)?)")  # a date or a time is one number
SPARSEST = 100  # numbers to an image; sparser ones are not a count of frames

log = logging.getLogger("keepsight")


def image_files(folder: Path) -> list[Path]:
    """The folder's one series of images in natural order, without those that stray from it."""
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
    sizes = Counter(map(_pattern, files))
    strays = {file for file in files if sizes[_pattern(file)] == 1}
    if 2 * len(strays) > len(files):  # named by words or hashes
        return files
    if strays and 2 * max(sizes.values()) > len(files):
        message = "%s: ignoring %d not numbered like the other images, such as %s"
        log.warning(message, folder, len(strays), min(strays).name)
        files = [file for file in files if file not in strays]
    if pair := _from_two_series(files):
        raise ValueError(
            f"{folder}: the folder mixes series of images, such as {pair[0].name} and "
            f"{pair[1].name}; put the series to be tracked in a new folder"
        )
    return files


def places_in_time(files: list[Path]) -> NDArray[np.int64]:
    """Each image's time in frame intervals. A gap in their numbers is a gap in time."""
    steps = np.array([after - before for before, after in pairwise(_counter(files))], float)
    if not steps.size or steps.min() <= 0:
        return np.arange(len(files))
    # Every fifth frame of a video, or a clock in milliseconds, steps by more than one.
    steps = (steps / np.median(steps[steps < 1.5 * steps.min()])).round()
    if steps.max() > 1:
        gap = int(np.argmax(steps > 1))
        where = f"{files[gap].name} and {files[gap + 1].name}"
        if steps.sum() > SPARSEST * len(files):
            message = "%s: the numbers jump, as between %s; taking the images as evenly spaced"
            log.warning(message, files[0].parent, where)
            return np.arange(len(files))
        message = "%s: %d images are missing, first between %s; the others keep their true times"
        log.warning(message, files[0].parent, steps.sum() - len(steps), where)
    return np.cumsum([0, *steps]).astype(np.int64)


def _pattern(file: Path) -> str:
    return re.sub(r"\d+", "0", file.stem.casefold())


def _natural_key(file: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if part.isdecimal() else part for part in parts], file.name


def _from_two_series(files: list[Path]) -> tuple[Path, Path] | None:
    """Two images that show a mix. In one series, some number tells all the images apart."""
    names = [FIELD.split(file.stem.casefold()) for file in files]
    pair, most = (files[0], files[-1]), 0
    for at in range(1, min(map(len, names)), 2):
        for file, name in zip(files, names, strict=True):
            if name[at - 1] != names[0][at - 1]:
                return files[0], file
        numbers = [name[at].lstrip("0") for name in names]
        counts = Counter(numbers)
        if len(counts) == len(files):
            return None
        if len(counts) > most:
            [(repeated, _)] = counts.most_common(1)
            twins = [
                file for file, number in zip(files, numbers, strict=True) if number == repeated
            ]
            pair, most = (twins[0], twins[1]), len(counts)
    return pair


def _counter(files: list[Path]) -> list[int]:
    """The first number that differs between the names, unless it is a date or a time of day."""
    for digits in zip(*(re.findall(r"\d+", file.stem) for file in files), strict=False):
        numbers = list(map(int, digits))
        if len(set(numbers)) > 1:
            # 120059 is followed by 120100, and 20240131 by 20240201.
            like_a_clock = len(digits[0]) >= 6 and all(number % 100 < 60 for number in numbers)
            return [] if like_a_clock and numbers[0] // 100 != numbers[-1] // 100 else numbers
    return []

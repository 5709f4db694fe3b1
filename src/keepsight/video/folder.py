"""A folder of images as a video."""

import logging
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from keepsight.video.pages import UNREADABLE, Pages, refusal
from keepsight.video.picture import Pixels
from keepsight.video.source import Reader, Stills
from keepsight.video.stills import image_files, places_in_time


class Folder(Stills):
    def __init__(self, path: Path, fps: float | None) -> None:
        self._files = files = image_files(path)
        empty = [file for file in files if not file.stat().st_size]
        if 2 * len(empty) >= len(files):
            raise ValueError(
                f"{path}: {len(empty)} of its {len(files)} images are empty files, "
                f"such as {empty[0].name}"
            )
        super().__init__(path, fps, places_in_time(files))
        with suppress(*UNREADABLE), closing(Pages(files[0])) as pages:
            pages.read(1)
            message = "%s: %s has several pages, and only the first of each file is used"
            logging.getLogger("keepsight").warning(message, path, files[0].name)

    def _open_reader(self) -> Reader:
        return _FolderReader(self._files)

    def _refusal(self) -> ValueError:
        return refusal(self._files[0])


class _FolderReader:
    def __init__(self, files: list[Path]) -> None:
        self._files = files

    def read(self, start: int, stop: int) -> Iterator[tuple[int, Pixels]]:
        for index in range(start, stop):
            with suppress(*UNREADABLE):
                with closing(Pages(self._files[index])) as pages:
                    pixels = pages.read(0)
                yield index, pixels

    def close(self) -> None:
        """No file stays open."""

"""Writes exports to a private folder, from which the browser fetches each one once."""

import secrets
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from keepsight.formats.saving import FORMATS, Format, save
from keepsight.project.tracks import Tracks
from keepsight.video.review import render

REVIEW = "review"
MENU = {**FORMATS, REVIEW: Format("Review video", ".mp4")}


class _CancelledError(Exception):
    pass


class Downloads:
    """While a review video is being written, `progress` is the part of it that is done."""

    def __init__(self) -> None:
        self.progress: float | None = None
        self._folder = TemporaryDirectory(prefix="keepsight-", ignore_cleanup_errors=True)
        self._ready: dict[str, tuple[Path, str]] = {}
        self._cancel = threading.Event()
        self._writing = threading.Lock()

    def write(self, tracks: Tracks, format: str, stem: str, every: int = 1) -> str | None:
        """Return the ticket for `take`, or None if the writing was cancelled."""
        if format not in MENU:
            raise ValueError(f"there is no export called {format!r}")
        ticket, suffix = secrets.token_hex(8), MENU[format].suffix
        path = Path(self._folder.name, ticket + suffix)
        with self._writing:
            try:
                if format == REVIEW:
                    self._render(tracks, path)
                else:
                    save(tracks, path, format, every=every)
            except _CancelledError:
                return None
        kind = "" if suffix == f".{format}" else f"-{format}"
        self._ready[ticket] = path, f"{stem}{kind}{suffix}"
        return ticket

    def take(self, ticket: str) -> tuple[Path, str]:
        """The file, which is now the caller's to delete, and the name to save it under."""
        if ticket not in self._ready:
            raise ValueError("That download is no longer here. Export it again.")
        return self._ready.pop(ticket)

    def cancel(self) -> None:
        self._cancel.set()

    def close(self) -> None:
        self._folder.cleanup()

    def _render(self, tracks: Tracks, path: Path) -> None:
        def progress(done: int) -> None:
            if self._cancel.is_set():
                raise _CancelledError
            self.progress = done / len(tracks.frames)

        self._cancel.clear()
        try:
            progress(0)
            render(tracks, path, progress=progress)
        finally:
            self.progress = None

"""Messages and progress, which all go to standard error."""

import logging
import os
import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from rich.console import Console

INTERRUPTED = 130  # the exit status that shells give to Ctrl-C
REMEMBERED_MESSAGES = 10_000

console = Console(stderr=True)


def say(message: str, style: str | None = None) -> None:
    """Print one line as it is: names and paths in it are not read as markup."""
    console.print(message, style=style, markup=False, emoji=False, highlight=False, soft_wrap=True)


class _Handler(logging.Handler):
    """Says each thing once, though a command may open a video twice or in several processes."""

    def __init__(self) -> None:
        super().__init__()
        self._say = lru_cache(REMEMBERED_MESSAGES)(say)
        self._folder = rf"(?<!\S){re.escape(f'{Path.cwd()}{os.sep}')}"

    def emit(self, record: logging.LogRecord) -> None:
        # A file is named in one way, whether it was opened by a relative or an absolute path.
        message = re.sub(self._folder, "", record.getMessage())
        if record.levelno >= logging.ERROR:
            self._say(f"error: {message}", "red")
        elif record.levelno >= logging.WARNING:
            self._say(f"warning: {message}", "yellow")
        else:
            self._say(message)


@contextmanager
def show_log() -> Iterator[None]:
    """Print the library's notes and warnings."""
    log, handler = logging.getLogger("keepsight"), _Handler()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a bar, on a terminal only. Call what this yields with the amount done so far."""
    if not console.is_terminal:
        yield lambda done: None
        return
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    title = TextColumn("{task.description}", markup=False)
    columns = title, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def stop_on_interrupt() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or `kill` into an event, so that work can stop at a clean point."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    earlier = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)

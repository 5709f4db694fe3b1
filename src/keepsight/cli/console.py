"""Messages and progress, which all go to standard error."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

INTERRUPTED = 130  # the exit status that shells give to Ctrl-C

console = Console(stderr=True)


def say(message: str, style: str | None = None) -> None:
    """Print one line as it is: names and paths in it are not read as markup."""
    console.print(message, style=style, markup=False, emoji=False, highlight=False, soft_wrap=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            say(f"error: {record.getMessage()}", "red")
        elif record.levelno >= logging.WARNING:
            say(f"warning: {record.getMessage()}", "yellow")
        else:
            say(record.getMessage())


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

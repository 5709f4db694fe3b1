"""A piece of work that writes files, and is not done again while they are up to date."""

import hashlib
import logging
import os
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from traceback import extract_tb

from keepsight.formats.outputs import Output

THIS_PROCESS = uuid.uuid4()

log = logging.getLogger("keepsight")


@dataclass(frozen=True, slots=True)
class Task:
    """`work(*drafts)` writes the files that become `outputs`.

    Attributes:
        name: What to call the task if it fails.
        outputs: With absolute paths, as workers have other working folders.
        fingerprint: Of all that the outputs depend on.
    """

    name: str
    outputs: Sequence[Output]
    fingerprint: str
    work: Callable[..., None]

    @property
    def finished(self) -> bool:
        return all(output.is_finished(self.fingerprint) for output in self.outputs)

    def attempt(self, caller: uuid.UUID) -> tuple[str | None, list[str]]:
        """Do the work, in a worker. Returns why it failed, if it did, and what it warned of."""
        heard = BufferingHandler(capacity=1000)
        heard.setLevel(logging.WARNING)
        if caller != THIS_PROCESS:  # a caller in this process hears warnings by itself
            log.addHandler(heard)
        try:
            if not self.finished:  # it may be, by a worker that outlived an earlier command
                self._write()
            failure = None
        except Exception as error:
            failure = describe(error)
        finally:
            log.removeHandler(heard)
        return failure, [record.getMessage() for record in heard.buffer]

    def _write(self) -> None:
        with ExitStack() as writing:
            self.work(*(writing.enter_context(o.write(self.fingerprint)) for o in self.outputs))


def describe(error: BaseException) -> str:
    """One line. Type and place are shown only for errors that were not written for users."""
    message = " ".join(str(error).split())
    if message and isinstance(error, ValueError | OSError):
        return message
    for place in extract_tb(error.__traceback__)[-1:]:
        message += f" ({Path(place.filename).name}, line {place.lineno})"
    return f"{type(error).__name__}: {message}"


def fingerprint(*inputs: object) -> str:
    """A digest of these values, by their `repr`."""
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()


def file_fingerprint(path: Path) -> str:
    """Changes when a file, or any in a folder, is edited or replaced. No contents are read."""
    if not path.is_dir():
        return fingerprint(path, _stamp(path))
    with os.scandir(path) as entries:
        files = [(e.name, _stamp(e)) for e in entries if e.is_file() and e.name[0] != "."]
    return fingerprint(path, sorted(files))


def _stamp(file: Path | os.DirEntry[str]) -> str:
    try:
        status = file.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"

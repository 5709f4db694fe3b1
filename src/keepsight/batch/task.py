"""A piece of work that writes one file, and the receipt that spares it from being done twice."""

import hashlib
import logging
import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from traceback import extract_tb

from keepsight.core.atomic import atomic_write

RECEIPTS = ".finished"
THIS_PROCESS = uuid.uuid4()

log = logging.getLogger("keepsight")


@dataclass(frozen=True, slots=True)
class Task:
    """`work(draft)` writes the file that becomes `output`.

    Attributes:
        name: What to call the task if it fails.
        output: An absolute path, as workers have other working folders.
        fingerprint: Of all that the output depends on.
    """

    name: str
    output: Path
    fingerprint: str
    work: Callable[[Path], None]

    @property
    def finished(self) -> bool:
        try:
            replaced, _, fingerprint = self._receipt.read_text("ascii").partition("\n")
        except (OSError, ValueError):
            return False
        return fingerprint == self.fingerprint and _stamp(self.output) not in ("", replaced)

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
        with atomic_write(self.output) as draft:
            self.work(draft)
            # The receipt names the file that is being replaced, so it comes into force with the
            # rename: there is no moment at which a kill leaves a new output without a receipt.
            self._receipt.parent.mkdir(exist_ok=True)
            self._receipt.write_text(f"{_stamp(self.output)}\n{self.fingerprint}", "ascii")

    @property
    def _receipt(self) -> Path:
        return self.output.parent / RECEIPTS / self.output.stem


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

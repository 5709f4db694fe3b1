"""Writing a result so that its name holds the old one or the new one, never half of either."""

import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PathLike = str | os.PathLike[str]

_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_DRAFT = re.compile(r"\.keepsight-(?P<host>[0-9a-f]{8})-(?P<process>\d+)-[0-9a-f]{8}(\.[^.]*)?")
_STALE_SECONDS = 24 * 3600  # for drafts whose process cannot be looked up from here


@contextmanager
def atomic_write(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which becomes `path` if the block succeeds.

    The block makes a file or a folder there. A file replaces only a file, and a folder only a
    folder. Missing parents are created, and a link is followed. A pipe or a device cannot be
    replaced, so it is yielded itself.
    """
    given = Path(path)
    if is_pipe_or_device(given):
        yield given
        return
    final = given.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    with scratch_path(final.parent, given.suffix) as draft:
        try:
            yield draft
            if draft.is_dir():
                _replace_folder(draft, final)
            else:
                _replace_file(draft, final)
        except OSError as error:
            if error.errno and error.filename in (None, str(draft)):  # users never saw the draft
                raise OSError(error.errno, error.strerror, str(given)) from error
            raise


@contextmanager
def scratch_path(folder: Path, suffix: str = "") -> Iterator[Path]:
    """Yield an unused, hidden name in `folder`, and afterwards remove whatever has that name."""
    path = folder / f".keepsight-{_HOST}-{os.getpid()}-{secrets.token_hex(4)}{suffix}"
    try:
        yield path
    finally:
        _remove(path)


def remove_stale_drafts(folder: Path) -> None:
    """Remove what killed processes left in `folder`. Drafts that are being written stay."""
    for path in folder.glob(".keepsight-*"):
        with suppress(OSError):  # another user's, or another process has just removed it
            if (name := _DRAFT.fullmatch(path.name)) and _is_stale(path, name):
                _remove(path)


def check_destination(path: PathLike, *inputs: PathLike | None) -> None:
    """Refuse an output that would replace one of the inputs, or that cannot be created."""
    file = Path(path)
    if file.exists():
        for source in (Path(source).resolve() for source in inputs if source):
            if source.exists() and any(map(file.samefile, (source, *source.parents))):
                raise ValueError(f"writing {path} would replace the input, {source.name}")
    if is_pipe_or_device(file):
        return
    folder = next(parent for parent in file.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ValueError(f"cannot write {path}: {folder} is not a writable folder")


def is_pipe_or_device(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


def _is_stale(path: Path, name: re.Match[str]) -> bool:
    if name["host"] != _HOST or os.name != "posix":
        return time.time() - path.stat().st_mtime > _STALE_SECONDS
    try:
        os.kill(int(name["process"]), 0)  # signal 0 only asks whether the process exists
    except ProcessLookupError:
        return True
    return False


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _replace_file(draft: Path, final: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    if final.is_file():
        shutil.copymode(final, draft)
    draft.replace(final)


def _replace_folder(draft: Path, final: Path) -> None:
    if not final.is_dir():
        draft.rename(final)
        return
    # Not a draft's name: after a kill at this point, it is the only copy.
    earlier = final.rename(final.with_name(f"{final.name}.earlier-{secrets.token_hex(4)}"))
    try:
        draft.rename(final)
    except BaseException:
        earlier.rename(final)
        raise
    shutil.rmtree(earlier)

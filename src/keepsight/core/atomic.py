"""Writing a result so that its name holds the old one or the new one, never half of either."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which becomes `path` if the block succeeds.

    The block makes a file or a folder there. A file replaces only a file, and a folder only a
    folder. Missing parents are created, and a link is followed. A pipe or a device cannot be
    replaced, so it is yielded itself.
    """
    given = Path(path)
    if given.exists() and not (given.is_file() or given.is_dir()):
        yield given
        return
    final = given.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    draft = final.with_name(f".keepsight-{secrets.token_hex(6)}{given.suffix}")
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
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


def check_destination(path: PathLike, *inputs: PathLike | None) -> None:
    """Refuse an output that would replace one of the inputs, or that cannot be created."""
    file = Path(path)
    if file.exists():
        for source in (Path(source).resolve() for source in inputs if source):
            if source.exists() and any(map(file.samefile, (source, *source.parents))):
                raise ValueError(f"writing {path} would replace the input, {source.name}")
        if not (file.is_file() or file.is_dir()):
            return
    folder = next(parent for parent in file.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ValueError(f"cannot write {path}: {folder} is not a writable folder")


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
    earlier = final.rename(draft.with_name(f"{draft.name}.earlier"))
    try:
        draft.rename(final)
    except BaseException:
        earlier.rename(final)
        raise
    shutil.rmtree(earlier)

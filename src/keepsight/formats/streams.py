"""Outputs that are added to and never replaced: standard output, pipes and open descriptors."""

import sys
from collections.abc import Iterable
from pathlib import Path

from keepsight.core.atomic import PathLike, is_pipe_or_device

STANDARD_OUTPUT = "-"


def is_stream(path: PathLike) -> bool:
    file = Path(path)
    return path == STANDARD_OUTPUT or _descriptor(file) is not None or is_pipe_or_device(file)


def write_stream(path: PathLike, texts: Iterable[str]) -> None:
    """Write UTF-8, whatever encoding the system gives to standard output."""
    if path != STANDARD_OUTPUT:
        # Opening /dev/stdout by its name would empty the file that the shell has redirected it to.
        number = _descriptor(Path(path))
        with open(path if number is None else number, "wb", closefd=number is None) as stream:
            stream.writelines(map(str.encode, texts))
    elif hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.writelines(map(str.encode, texts))
        sys.stdout.buffer.flush()
    else:  # a notebook's takes only text
        sys.stdout.writelines(texts)


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    while path.exists():
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None

"""keepsight inside other programs: OpenCV loops, got10k, the VOT toolkit and supervision."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def optional_import(module: str, package: str) -> Iterator[None]:
    """Say what to install if `module` is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != module:
            raise
        message = f"this integration needs {package}: pip install {package}"
        raise ModuleNotFoundError(message, name=module) from None

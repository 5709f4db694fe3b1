"""How every kernel is compiled: fast float maths, no GIL, cached on disk."""

import logging
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the promise that no NaN occurs: frames may hold some.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}

cache_failures: list[str] = []  # why kernels were not kept, so that the next run compiles again


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache, which here never stops a run: what cannot be loaded is compiled again."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except MemoryError:
            raise
        except Exception:  # a power cut leaves empty or torn files, which fail in many ways
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except (OSError, EOFError, UnpicklingError) as error:
            self._forget()  # or the index could point at an older file of the same name
            cause = f"{self.cache_path}: {getattr(error, 'strerror', None) or error}"
            if not cache_failures:
                logging.getLogger("keepsight").warning("compiled kernels are not kept in %s", cause)
            cache_failures.append(cause)

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


@cache
def _fingerprint() -> int:
    """Changes with any source that is compiled."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return zlib.crc32(
        b"".join(text for text in sources if re.search(rb"\n@(kernel|inline)|numba", text))
    )


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # numba keys its cache on the name and the kernel's own file, not on the files it draws on.
    function.__qualname__ += f"_{_fingerprint():08x}"
    compiled = numba.njit(**_OPTIONS)(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        cache_failures.append("no folder for them is writable")
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, into each of its callers."""
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


@cache
def _announce() -> None:
    logging.getLogger("keepsight").warning(
        "Compiling keepsight's kernels for this processor. This happens once."
    )


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run."""

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("keepsight."):
            _announce()

    def on_end(self, compilation: Any) -> None:
        """Required by the interface; there is nothing to say."""


event.register("numba:compile", _Announcer())

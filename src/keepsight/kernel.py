"""How every kernel is compiled: fast float maths, no GIL, cached on disk."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the promise that no NaN occurs: frames may hold some.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable folder anywhere: compile in each process
        compiled.enable_caching()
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

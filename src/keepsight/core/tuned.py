"""How a tuned number is declared."""

from dataclasses import field
from typing import Any


def tuned(
    value: float | tuple[float, ...], step: float, low: float = -1e9, high: float = 1e9
) -> Any:
    """A dataclass field that `tuning/` fits: its value, a change worth trying, and its range.

    A step of 0 leaves it as it is. For a tuple, the step is a share of each value.
    """
    return field(default=value, metadata={"step": step, "range": (low, high)})

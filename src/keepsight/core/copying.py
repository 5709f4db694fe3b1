"""How a model that never changes makes its next version."""

from typing import TypeVar

Model = TypeVar("Model")


def shallow_copy(model: Model) -> Model:
    """As `copy.copy` on a plain object, in a fifth of the time. A frame takes several."""
    new = object.__new__(type(model))
    new.__dict__.update(model.__dict__)
    return new

"""The methods by name, and their settings as users type them. Nothing here loads the compiler."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, TypeAlias

from keepsight.methods.correlation.settings import Correlation
from keepsight.methods.meanshift.settings import MeanShift

Settings: TypeAlias = Correlation | MeanShift
METHODS: dict[str, type[Settings]] = {"correlation": Correlation, "meanshift": MeanShift}


def settings_for(method: str | Settings, /, **changes: Any) -> Settings:
    """The settings of a method given by name or as settings, with some fields changed."""
    if isinstance(method, str) and method.strip().lower() in METHODS:
        method = METHODS[method.strip().lower()]()
    if not isinstance(method, Correlation | MeanShift):
        raise ValueError(f"unknown method {method!r}: expected {' or '.join(METHODS)}")
    known = [setting.name for setting in fields(method)]
    for name in changes:
        if name not in known:
            raise ValueError(f"{method.name} has no setting {name!r}; it has {', '.join(known)}")
    return replace(method, **changes)


def parse_settings(text: str) -> Settings:
    """Read a method as typed: `correlation`, or `correlation:ridge=0.1,mask=false`."""
    method, _, rest = text.partition(":")
    pairs = (pair.partition("=") for pair in rest.split(",") if pair.strip())
    return settings_for(method, **{name.strip(): _parse_value(value) for name, _, value in pairs})


def _parse_value(text: str) -> bool | int | float | str:
    for number in int, float:
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.strip().lower(), text)

"""When the frames of an ImageJ or OME stack were taken, where it says so."""

import logging
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from tifffile import TiffFile

# ImageJ's unit is free text, and it escapes what is not ASCII.
_SPELLINGS = {
    1e-9: "ns nsec nanosecond",
    1e-6: r"us µs μs \u00b5s usec µsec \u00b5sec microsecond",
    1e-3: "ms msec millisecond",
    1: "s sec second",
    60: "m min minute",
    3600: "h hr hour",
    86400: "d day",
}
SECONDS = {unit: seconds for seconds, units in _SPELLINGS.items() for unit in units.split()}


def stated_times(tiff: TiffFile, count: int) -> NDArray[Any] | None:
    """Seconds from 0 for each of the stack's `count` frames."""
    try:
        times = _ome_times(tiff.ome_metadata, count) if tiff.ome_metadata else None
        if times is None:
            about = tiff.imagej_metadata or next(iter(tiff.shaped_metadata or ()), {})
            times = np.arange(count) * _seconds(about, "finterval", "tunit")
    except (ValueError, TypeError, ElementTree.ParseError) as error:
        message = "%s: its frame times cannot be used: %s"
        logging.getLogger("keepsight").warning(message, tiff.filehandle.path, error)
        return None
    return times if _rise(times) else None


def _ome_times(xml: str, count: int) -> NDArray[Any] | None:
    """Each frame's own time where all have one, or else the interval's."""
    pixels = ElementTree.fromstring(xml).find(".//{*}Pixels")
    if pixels is None:
        return None
    taken = np.full(count, np.nan)
    for plane in pixels.iterfind("{*}Plane"):
        if (frame := int(plane.get("TheT", 0))) in range(count):
            taken[frame] = np.fmin(taken[frame], _seconds(plane.attrib, "DeltaT", "DeltaTUnit"))
    even = np.arange(count) * _seconds(pixels.attrib, "TimeIncrement", "TimeIncrementUnit")
    return next((times for times in (taken - taken[0], even) if _rise(times)), None)


def _seconds(entries: dict[str, Any], key: str, unit_key: str) -> float:
    """NaN where the key is missing."""
    if key not in entries:
        return np.nan
    unit = str(entries.get(unit_key, "s")).strip(" .").lower()
    if not (factor := SECONDS.get(unit) or SECONDS.get(unit.removesuffix("s"))):
        raise ValueError(f"{unit!r} is not a known unit of time")
    return float(entries[key]) * factor


def _rise(times: NDArray[Any]) -> bool:
    return len(times) > 1 and bool(np.isfinite(times).all() and (np.diff(times) > 0).all())

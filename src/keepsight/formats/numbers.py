"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable, Sequence

_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1.204 and 1,204
_DECIMAL = re.compile(r"[+-]?\d*([.,])\d+(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:([.,' \xa0\u202f])\d{3})(?:\1\d{3})*(?:[.,]\d+)?")
_FIXED_FORMAT = 4  # so many numbers in a row with three digits after the mark are a box, in %.3f


def parse_number(text: str) -> float:
    """NaN and infinity are numbers here. A single point or comma is taken as the decimal mark."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        if grouped := _GROUPED.fullmatch(text):
            head, _, tail = text.rpartition(grouped[1])
            if len(tail) == 3 or not tail.isdigit():
                return float((head.replace(grouped[1], "") + tail).replace(",", "."))
        raise


def is_number(text: str) -> bool:
    try:
        parse_number(text)
    except ValueError:
        return False
    return True


def ambiguous_mark(text: str) -> str | None:
    """The point or comma in a number where it may also separate thousands."""
    found = _AMBIGUOUS.fullmatch(text)
    return found[1] if found else None


def decimal_marks(rows: Iterable[Sequence[str]]) -> set[str]:
    """The marks that these rows of numbers show to be decimal ones."""
    marks = set()
    for cells in rows:
        decimals = [found for cell in cells if (found := _DECIMAL.fullmatch(cell))]
        is_fixed = len(decimals) >= _FIXED_FORMAT
        marks |= {found[1] for found in decimals if is_fixed or not ambiguous_mark(found[0])}
    return marks

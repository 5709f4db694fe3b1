"""The one reader of tables: jobs, MOT files, ground truth and trackers' results.

It takes them as people save them: with any common separator, empty rows, and a title on top.
Every fault is a `ValueError` that names the file and the line.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, takewhile
from pathlib import Path

from keepsight.core.box import Box
from keepsight.formats.columns import Columns, box_columns, box_from
from keepsight.formats.numbers import ambiguous_mark, decimal_marks, is_number, parse_number

_SEPARATORS = ";\t, "  # a comma beside a semicolon or a tab is a decimal comma
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's #DIV/0!
_CODE_FENCE = re.compile(r"^```.*", re.MULTILINE)
_HEADER_PREFIX = re.compile(r"^[#%] *(?=\w)")  # as NumPy and Matlab write a header
_QUOTED = re.compile(r'"[^"]*"')
_ENOUGH_CELLS = 3  # so many known names make a line a header, and so many numbers make it data
_MOST_TITLE_LINES = 1000
_NO_NAMES = Columns()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path}: not UTF-8 text; save it with the encoding UTF-8") from None


class Table:
    """Iterate over it for the rows that hold anything.

    Attributes:
        header: The names as they are written; empty if there is no header.
        positions: Where each column is. Without a header, the caller may fill it in.
    """

    def __init__(self, path: Path, columns: Columns = _NO_NAMES) -> None:
        self.path, self._columns = path, columns
        self._text = _CODE_FENCE.sub("", read_text(path))
        self._first_line, self._separator, self.header = self._find_start()
        try:
            has_names = self.header or columns.needs_header
            self.positions = columns.positions(self.header) if has_names else {}
        except ValueError as error:
            raise self.error(max(self._first_line - 1, 1), str(error)) from None

    def __iter__(self) -> Iterator["Row"]:
        margin = 0 if self.header else None  # a spreadsheet's empty columns on the left
        for line, cells in self._split():
            if margin is None:
                margin = next(place for place, cell in enumerate(cells) if cell)
            if any(cells[:margin]):
                raise self.error(self._first_line, "the first value is missing")
            if self.header and len(cells) > len(self.header):
                raise self.error(
                    line,
                    f"more values than the header's {len(self.header)} columns; "
                    f"put a value that contains {self._separator!r} in double quotes",
                )
            if cells != self.header:  # files that were joined repeat it
                yield Row(self, line, cells[margin:])

    def error(self, line: int, reason: str) -> ValueError:
        return ValueError(f"{self.path}, line {line}: {reason}")

    @cached_property
    def box_columns(self) -> tuple[str, ...]:
        return box_columns(self.positions)

    @cached_property
    def decimal_mark(self) -> str | None:
        """What this file shows to be its decimal mark, if it does."""
        if self._separator in ", " and '"' not in self._text:  # no number here can hold a comma
            return "."
        numeric = {at for name, at in self.positions.items() if name not in self._columns.texts}
        marks = decimal_marks(
            [cell for at, cell in enumerate(cells) if at in numeric or not self.header]
            for _, cells in self._split()
        )
        if self._separator in ", ":  # where the comma is decimal, it is not the separator
            return None if "," in marks else "."
        return marks.pop() if len(marks) == 1 else None

    def _find_start(self) -> tuple[int, str, list[str]]:
        """The first line of data, the separator, and the header if there is one."""
        top = islice(io.StringIO(self._text), _MOST_TITLE_LINES)
        above = list(takewhile(lambda line: not _is_data(line), top))
        readings = [
            (number + 1, separator, _cells(_HEADER_PREFIX.sub("", line), separator))
            for number, line in enumerate(above, 1)
            for separator in _SEPARATORS
        ]
        known = [sum(bool(self._columns.meaning(name)) for name in each[2]) for each in readings]
        if max(known, default=0) >= (1 if self._columns.needs_header else _ENOUGH_CELLS):
            return readings[known.index(max(known))]
        data = next(islice(io.StringIO(self._text), len(above), None), "")
        separator = _separator_in(data)
        width = _filled(data, separator)
        for number, line in enumerate(above, 1):  # a header in unknown words is no title
            is_as_wide = _filled(line, separator) == width >= _ENOUGH_CELLS
            if self._columns.spellings and is_as_wide and not _COMMENT.match(line):
                return number + 1, separator, _cells(line, separator)
        return len(above) + 1, separator, []

    def _split(self) -> Iterator[tuple[int, list[str]]]:
        lines = enumerate(io.StringIO(self._text), 1)
        more = (line for _, line in lines)  # for a quoted value that holds line breaks
        is_text = self._columns.needs_header
        for number, line in lines:
            if number < self._first_line or (not is_text and _COMMENT.match(line)):
                continue
            # Files of numbers may mix their separators: some of OTB's do.
            is_usual = is_text or (self._separator != " " and self._separator in line)
            separator = self._separator if is_usual else _separator_in(line)
            try:
                cells = _read_row(chain([line], more), separator, strict=True)
            except csv.Error as error:
                raise self.error(number, f"a quotation mark is out of place ({error})") from None
            if cells:
                yield number, cells


@dataclass(slots=True)
class Row:
    """One row. Its cells have no spaces around them, and the last one is not empty."""

    table: Table
    line: int
    cells: list[str]

    def error(self, reason: str) -> ValueError:
        return self.table.error(self.line, reason)

    def text(self, column: str) -> str:
        """Empty if the row or the table lacks this column."""
        position = self.table.positions.get(column, len(self.cells))
        return self.cells[position] if position < len(self.cells) else ""

    def number(self, column: str) -> float:
        return self.parse(self.text(column), column)

    def numbers(self) -> list[float]:
        return [self.parse(cell) for cell in self.cells]

    def box(self) -> Box:
        columns = self.table.box_columns
        return box_from(columns, [self.number(column) for column in columns])

    def parse(self, text: str, what: str = "a value") -> float:
        if (mark := ambiguous_mark(text)) and mark != self.table.decimal_mark:
            raise self.error(
                f"{what} is {text!r}, which may hold thousands or decimals; "
                f"write {text.replace(mark, '')} or {text.replace(mark, '.')}0"
            )
        try:
            return parse_number(text)
        except ValueError:
            raise self.error(f"{what} is {text!r}; expected a number like 1234.5") from None


def _read_row(lines: Iterator[str], separator: str, *, strict: bool) -> list[str]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    cells = [cell.strip() for cell in next(reader)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _cells(line: str, separator: str) -> list[str]:
    """A line above the data, where a quotation mark may be part of a title."""
    return _read_row(iter([line[: csv.field_size_limit()]]), separator, strict=False)


def _filled(line: str, separator: str) -> int:
    return sum(map(bool, _cells(line, separator)))


def _separator_in(line: str) -> str:
    unquoted = _QUOTED.sub('"', line)
    inner = unquoted.strip().rstrip(_SEPARATORS)
    marks = (mark for text in (inner, unquoted) for mark in _SEPARATORS if mark in text)
    return next(marks, " ")


def _is_data(line: str) -> bool:
    if _COMMENT.match(line):
        return False
    separator = _separator_in(line)
    cells = list(filter(None, _cells(line, separator)))
    numbers = sum(map(is_number, cells))
    return 2 * numbers > len(cells) or (numbers >= _ENOUGH_CELLS and separator != " ")

"""Delimited text as people save it: any common separator, empty rows, a title on top.

`read_records` reads tables with named columns and `read_rows` reads bare rows of numbers.
Both raise `ValueError` naming the file and the line.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

SEPARATORS = ";\t,"  # a comma beside one of the others is a decimal comma
COMMA_IN_NUMBER = re.compile(r"\d,\d")
COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's #DIV/0!
CODE_FENCE = re.compile(r"^```.*", re.MULTILINE)
GROUPED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(slots=True)
class Line:
    """A place in a file, and how that file writes numbers."""

    path: Path
    line: int
    decimal_comma: bool

    def error(self, reason: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.line}: {reason}")

    def parse(self, text: str, what: str = "a value") -> float:
        """The number that `text` spells. NaN and infinity are numbers here."""
        plain = text
        if self.decimal_comma:
            if "." in text or GROUPED_THOUSANDS.fullmatch(text):
                raise self.error(
                    f"{what} is {text!r}, which may hold thousands or decimals; "
                    "write every number with a decimal point and no grouping, like 1234.5"
                )
            plain = text.replace(",", ".")
        try:
            return float(plain)
        except ValueError:
            raise self.error(f"{what} is {text!r}; expected a number like 1234.5") from None


@dataclass(slots=True)
class Row(Line):
    """One line of a table with no header."""

    cells: list[str]

    def numbers(self) -> list[float]:
        return [self.parse(cell) for cell in self.cells]


@dataclass(slots=True)
class Record(Line):
    """One row of a table with a header, by lower-case column name."""

    cells: dict[str, str]

    def text(self, column: str) -> str:
        """The cell without surrounding spaces; empty if the row or the table lacks it."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        return self.parse(self.text(column), column)


def read_rows(path: Path) -> Iterator[Row]:
    """Each row that is not empty, from the first with a number. Comment lines start with `#`."""
    text = _read_text(path)
    has_commas = bool(COMMA_IN_NUMBER.search(text))
    begun = False
    for number, line in enumerate(text.replace('"', "").split("\n"), 1):
        line = "" if COMMENT.match(line) else line.strip()
        separator = next((mark for mark in SEPARATORS if mark in line), "\t")
        line = line.rstrip(SEPARATORS + " ")
        # OTB mixes tabs with spaces, even within a file.
        cells = line.split() if separator == "\t" else [c.strip() for c in line.split(separator)]
        begun = begun or any(map(_is_number, cells))
        if begun and line:
            yield Row(path, number, has_commas and separator != ",", cells)


def read_records(path: Path, required: Sequence[str]) -> Iterator[Record]:
    """Each row that holds anything, below the first line that names the `required` columns."""
    text = _read_text(path)
    lines = io.StringIO(text)
    header_line, separator, names = _find_header(path, lines, required)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[tuple[int, list[str]]] = []
    try:
        rows.extend((header_line + reader.line_num, [c.strip() for c in row]) for row in reader)
    except csv.Error as error:
        line = rows[-1][0] + 1 if rows else header_line + 1
        raise Line(path, line, False).error(f"a quotation mark is out of place ({error})") from None
    decimal_comma = separator != "," and any(
        "," in cell and _is_number(cell) for _, cells in rows for cell in cells
    )
    for line, cells in rows:
        record = Record(path, line, decimal_comma, dict(zip(names, cells, strict=False)))
        if any(cells[len(names) :]):
            raise record.error(
                f"more values than the header's {len(names)} columns; "
                f"put a value that contains {separator!r} in double quotes"
            )
        if any(cells):
            yield record


def _find_header(
    path: Path, lines: Iterator[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """Consume lines up to the header. Returns its number, its separator and its column names."""
    missing = list(required)
    for number, line in enumerate(lines, 1):
        for separator in SEPARATORS:
            names = [cell.strip().strip('"').strip().lower() for cell in line.split(separator)]
            missing = min(missing, [name for name in required if name not in names], key=len)
            if missing:
                continue
            while not names[-1]:
                names.pop()
            if twice := [name for name in required if names.count(name) > 1]:
                raise Line(path, number, False).error(f"two columns are named {twice[0]}")
            return number, separator, names
    raise ValueError(
        f"{path}: no column named {', '.join(missing)}; "
        f"the table needs a header with {','.join(required)}"
    )


def _read_text(path: Path) -> str:
    try:
        return CODE_FENCE.sub("", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True

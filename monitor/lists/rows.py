"""The rows of a list, with their cells made uniform."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from model import Security, read_code
from monitor.formats import rows as saved
from monitor.formats.tables import read_table
from monitor.formats.text import Unreadable

_WRAPPING = " \t\n\0=\"'‘’“”\u200b\ufeff"
_AROUND_A_HEADING = re.compile(r"[\s_*]|\([^()]*\)$")
_ANY_HEADING = re.compile(r"\w{0,8}(?:代[码碼]|[简簡名][称稱]|CODE|SYMBOL|TICKER|NAME)S?")
"""Enough to tell the delimiter. Each kind of list knows its own headings."""
_REMARK = re.compile(r"[合总小]计|汇总|TOTAL|数据来源|注:")


class BadList(ValueError):
    """The message says which line is wrong, and how."""


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def code(self, column: int) -> Security:
        if security := read_code(self.cell(column)):
            return security
        raise BadList(f"line {self.line}: expected a security's code, found {self.cell(column)[:30]!r}")

    def headings(self, pattern: re.Pattern[str]) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if pattern.fullmatch(_AROUND_A_HEADING.sub("", cell))]


Sheet = list[Row]


def sheets_in(content: bytes) -> list[Sheet]:
    """The visible ones."""
    try:
        sheets = read_table(content, _count_headings, is_typed=True)
        return [list(_tidy(sheet.rows)) for sheet in sheets if not sheet.is_hidden]
    except Unreadable as error:
        raise BadList(f"it {error}") from None


def below(header: Row, sheet: Sheet) -> Sheet:
    return [row for row in sheet if row.line > header.line and row.cells != header.cells]


def numeric_columns(rows: Sheet) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if read_code(cell)})


def first_with_codes(sheets: list[Sheet]) -> Sheet:
    """For a workbook without a header, whose first sheet may hold only notes."""
    coded = (sheet for sheet in sheets if any(is_whole_code(cell) for row in sheet for cell in row.cells))
    return next(coded, None) or next(filter(None, sheets), [])


def is_whole_code(cell: str) -> bool:
    """A row number or a quantity looks like a code that lost its zeros."""
    return bool(re.search(r"\d{6}|^0\d{4}|HK", cell) and read_code(cell))


def _count_headings(cells: Sequence[str]) -> int:
    return len(Row(0, list(map(_uniform, cells[:200]))).headings(_ANY_HEADING))


def _tidy(rows: Iterable[saved.Row | saved.BadRow]) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, saved.BadRow):
            raise BadList(f"line {row.line}: {row.cause}")
        cells = list(map(_uniform, row.cells))
        if any(cells) and not _REMARK.match(next(filter(None, cells))):
            yield Row(row.line, cells)


def _uniform(cell: str) -> str:
    return saved.in_digits(unicodedata.normalize("NFKC", cell).upper().strip(_WRAPPING))

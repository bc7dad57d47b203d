"""The rows of a list, as spreadsheets, brokers' software and Notepad save it."""

import csv
import re
import unicodedata
from typing import NamedTuple

from charset_normalizer import from_bytes

from model import Security, read_code
from monitor.announcements.files.files import OLD_OFFICE, ZIP
from monitor.announcements.files.records import Unreadable

_COMMENT = re.compile(r'^\s*#(?![,;\t]|N/A|[A-Z/0]+[!?]).*| #[^"]*$')
"""Neither a column headed # nor a spreadsheet's #N/A is one."""
_PADDED = re.compile(r"(?<!\S)(?:[一-鿿] ){1,2}[一-鿿][AB]?(?!\S)")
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
        return [column for column, cell in enumerate(self.cells) if pattern.fullmatch(re.sub("[ _*]", "", cell))]


Sheet = list[Row]


def sheets_in(content: bytes) -> list[Sheet]:
    """Goes by the content, since brokers give their text files the name .xls."""
    if content.startswith(OLD_OFFICE):
        raise BadList("it is an old Office file or needs a password; save it as xlsx or CSV")
    if content.startswith(ZIP):
        from monitor.announcements.files.workbooks import visible_sheets  # openpyxl is slow to import.

        try:
            return [_tidy([Row(number, cells) for number, cells in sheet]) for sheet in visible_sheets(content)]
        except Unreadable as error:
            raise BadList(f"it {error}") from None
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1).best()
    if decoded is None:
        raise BadList("it is not text in UTF-8, UTF-16 or GB18030")
    return [_split(str(decoded))]


def below(header: Row, sheet: Sheet) -> Sheet:
    return [row for row in sheet if row.line > header.line and row.cells != header.cells]


def numeric_columns(rows: Sheet) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if read_code(cell)})


def _split(text: str) -> Sheet:
    lines = unicodedata.normalize("NFKC", text).replace("、", ",").splitlines()
    lines = [_COMMENT.sub("", line) for line in lines]
    # Brokers put a tab beside each code of a CSV, to keep its zeros, so a tab counts only where it parts two cells.
    counts = {mark: sum(bool(re.search(rf"[^\s,\"]\"?[{mark}]\s*[^\s,]", line)) for line in lines) for mark in "\t;|"}
    counts[","] = sum("," in line for line in lines)
    delimiter = max(counts, key=counts.__getitem__) if any(counts.values()) else " "
    if delimiter == " ":
        # Exchanges pad a name of three characters, as in 万  科Ａ.
        lines = [re.sub(r"(?<![^ ]\w)(?<=[一-鿿]) (?=[一-鿿]A?B?(?: |$))", "", " ".join(one.split())) for one in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return _tidy([Row(reader.line_num, cells) for cells in reader])
    except csv.Error as error:
        raise BadList(f"line {reader.line_num}: {error}") from None


def _tidy(rows: Sheet) -> Sheet:
    wrapping = " \t\0=\"'‘’“”\u200b\ufeff"
    rows = [
        Row(line, [unicodedata.normalize("NFKC", c).upper().strip(wrapping) for c in cells]) for line, cells in rows
    ]
    return [row for row in rows if any(row.cells) and not _REMARK.match(next(filter(None, row.cells)))]

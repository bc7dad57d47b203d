"""Watchlists and tables of old and new codes, as spreadsheets, brokers' software and Notepad save them."""

import csv
import re
import unicodedata
from typing import NamedTuple

from model import normal_code

_MISTYPED_CODE = re.compile(r"[A-Z]{0,2}\d[A-Z\d.+]{3,10}")
_HEADING = re.compile(
    r"(?:证券|證券|股票|[AB]股|债券|可?转债|正股|基金|WIND)?代[码碼]|(?:SEC|SECURITY|STOCK|TS)?(?:CODE|SYMBOL|TICKER)S?"
)
_OLD_HEADING = re.compile(r"(?:旧|舊|原|变更前).*代[码碼]|OLD(?:CODE)?")
_NEW_HEADING = re.compile(r"(?:新|现|变更后).*代[码碼]|NEW(?:CODE)?")
_COMMENT = re.compile(r'^\s*#(?![,;\t]|N/A|[A-Z/0]+[!?]).*| #[^"]*$')
"""Neither a column headed # nor a spreadsheet's #N/A is one."""
_REMARK = re.compile(r"合计|总计|TOTAL|数据来源|注:")


class BadList(ValueError):
    """The message says which line is wrong, and how."""


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def code(self, column: int) -> str:
        if code := normal_code(self.cell(column)):
            return code
        raise BadList(f"line {self.line}: expected a security's code, found {self.cell(column)[:30]!r}")

    def headings(self, pattern: re.Pattern[str]) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if pattern.fullmatch(re.sub("[ _*]", "", cell))]


def read_watchlist(text: str) -> dict[str, str]:
    """Each code, mapped to itself."""
    rows = _rows(text)
    header = next((row for row in rows if row.headings(_HEADING)), None)
    rows = _body(rows, header)
    columns = header.headings(_HEADING) if header else _unnamed_code_columns(rows)
    codes = [row.code(column) for row in rows for column in [*filter(row.cell, columns)] or columns]
    return {code: code for code in codes}


def read_code_changes(text: str) -> dict[str, str]:
    """Each old code, mapped to the latest one, however many changes lie between."""
    rows = _rows(text)
    header = next((row for row in rows if row.headings(_OLD_HEADING) and row.headings(_NEW_HEADING)), None)
    rows = _body(rows, header)
    columns = [header.headings(_OLD_HEADING)[0], header.headings(_NEW_HEADING)[0]] if header else _numeric_columns(rows)
    if len(columns) != 2:
        raise BadList("cannot tell the old codes from the new; head their columns old_code and new_code")
    steps: dict[str, str] = {}
    for row in rows:
        old, new = map(row.code, columns)
        if old != new and steps.setdefault(old, new) != new:
            raise BadList(f"line {row.line}: {old} becomes both {steps[old]} and {new}")
    return {old: _latest(old, steps) for old in steps}


def _latest(code: str, steps: dict[str, str]) -> str:
    passed = set()
    while code in steps:
        if code in passed:
            raise BadList(f"the changes of {code} lead back to {code}")
        passed.add(code)
        code = steps[code]
    return code


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).upper().strip(" \t=\"'‘’“”\u200b\ufeff")


def _rows(text: str) -> list[_Row]:
    lines = unicodedata.normalize("NFKC", text).replace("、", ",").splitlines()
    lines = [_COMMENT.sub("", line) for line in lines]
    # Brokers put a tab beside each code of a CSV, to keep its zeros, so a tab counts only where it parts two cells.
    counts = {mark: sum(bool(re.search(rf"[^\s,\"]\"?[{mark}]\s*[^\s,]", line)) for line in lines) for mark in "\t;|"}
    counts[","] = sum("," in line for line in lines)
    delimiter = max(counts, key=counts.__getitem__) if any(counts.values()) else " "
    lines = [" ".join(line.split()) if delimiter == " " else line for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [_Row(reader.line_num, [_tidy(cell) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise BadList(f"line {reader.line_num}: {error}") from None
    return [row for row in rows if any(row.cells) and not _REMARK.match(next(filter(None, row.cells)))]


def _body(rows: list[_Row], header: _Row | None) -> list[_Row]:
    """The rows below the header and any titles."""
    if header:
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
    else:
        coded = (row.line for row in rows for cell in row.cells if normal_code(cell) or _MISTYPED_CODE.fullmatch(cell))
        first = next(coded, None)
        body = [row for row in rows if first and row.line >= first]
    if not body:
        raise BadList("it has no codes")
    return body


def _numeric_columns(rows: list[_Row]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if normal_code(cell)})


def _unnamed_code_columns(rows: list[_Row]) -> list[int]:
    """A row number or a quantity looks like a code that lost its zeros, so beside those only whole codes will do."""
    columns = _numeric_columns(rows)
    if len(columns) < 2:
        return columns or [0]
    whole = [column for column in columns if all(_is_whole(row.cell(column)) for row in rows if row.cell(column))]
    if columns[0] not in whole or any(_is_whole(row.cell(at)) for row in rows for at in {*columns} - {*whole}):
        line = next(row.line for row in rows if any(normal_code(row.cell(column)) for column in columns[1:]))
        raise BadList(f"line {line}: several columns hold numbers; head the one with the codes 证券代码 or code")
    return whole


def _is_whole(cell: str) -> bool:
    return bool(re.search(r"\d{6}|^0\d{4}|HK", cell) and normal_code(cell))

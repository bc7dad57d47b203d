"""An xlsx workbook in which text is always text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from monitor.errors import MonitorError
from monitor.terminal import tell
from monitor.tools.exports import Record, Write
from monitor.tools.exports.cells import as_text, looks_like_figure, looks_like_formula

MAX_RECORDS = 1_048_575
"""Excel's rows, less the header."""
MAX_CELL_CHARACTERS = 32_767
MAX_DIGITS = 15
FIRST_YEAR = 1900

# What XML can't hold or would change, and text that Excel would take for such an escape.
_ESCAPED = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = {"evidence": 60, "title": 40}


@contextmanager
def workbook(file: IO[bytes], columns: Sequence[str], expected: int) -> Iterator[Write]:
    _check_size(expected)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("events")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(columns, 1):
        # A date in too narrow a column shows as ####.
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 20)
    sheet.append(list(columns))
    count = 0

    def write(record: Record) -> None:
        nonlocal count
        count += 1
        _check_size(count)
        sheet.append([safe_cell(sheet, record[name], f"row {count + 1}, {name}") for name in columns])

    try:
        yield write
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{count + 1}"
    finally:
        sheet.close()
    book.save(file)


def _check_size(records: int) -> None:
    if records > MAX_RECORDS:
        raise MonitorError(f"a sheet holds {MAX_RECORDS:,} events, not {records:,}; narrow the search, or export CSV")


def _needs_text(value: object) -> bool:
    """Excel would round a longer number, and has no earlier dates."""
    if isinstance(value, Decimal):
        return len(as_text(value).replace(".", "").lstrip("-0")) > MAX_DIGITS
    return isinstance(value, dict) or (isinstance(value, date) and value.year < FIRST_YEAR)


def safe_cell(sheet: Any, value: object, place: str) -> object:
    if _needs_text(value):
        value = as_text(value) or None
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)  # Excel knows no zones.
    if not isinstance(value, str):
        return value
    text = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
    if len(text) > MAX_CELL_CHARACTERS:
        tell(f"{place}: cut to the {MAX_CELL_CHARACTERS:,} characters that a cell holds")
    cell = WriteOnlyCell(sheet, text[:MAX_CELL_CHARACTERS])
    cell.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error.
    if looks_like_figure(value) or looks_like_formula(value):
        cell.number_format = "@"  # It stays text when someone edits it.
    return cell

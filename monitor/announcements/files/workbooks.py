"""The sheets of an xlsx workbook."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import chain, islice
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from monitor.announcements.files.records import Problem, Record, Unreadable
from monitor.announcements.files.tables import HEADER_ROWS, NO_HEADER, Row, find_header, read_rows
from monitor.errors import describe
from monitor.settings.feed_fields import FeedFields

MAX_UNPACKED_BYTES = 256 * 1024 * 1024
MAX_ROWS = 1_048_576
"""Excel's own limit. A file can claim a row far beyond it."""


def read_xlsx(place: str, content: bytes, feed_fields: FeedFields) -> Iterator[Record | Problem]:
    with _worksheets(content) as sheets:
        yield from _read_sheets(place, sheets, feed_fields)


def visible_sheets(content: bytes) -> list[list[tuple[int, list[str]]]]:
    """For each, the number and the cells of every row that is not empty."""
    with _worksheets(content) as sheets:
        return [list(_cells(sheet)) for sheet in sheets if sheet.sheet_state == "visible"]


@contextmanager
def _worksheets(content: bytes) -> Iterator[list[Any]]:
    try:
        with closing(_open(content)) as workbook:
            yield workbook.worksheets
    except Unreadable:
        raise
    except Exception as error:  # openpyxl passes on whatever the zip and XML libraries raise.
        raise Unreadable(f"is a damaged workbook, or not xlsx ({describe(error)})") from None


def _open(content: bytes) -> Any:
    # zipfile unpacks no more than a part's stated size, so the sum can be trusted.
    with ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise Unreadable("is an archive but not an xlsx workbook; unpack it, or save it in another format")
    if size > MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to {size:,} bytes, which is over the limit of {MAX_UNPACKED_BYTES:,}")
    with warnings.catch_warnings(action="ignore"):  # They concern styles.
        return load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)


def _read_sheets(place: str, sheets: list[Any], feed_fields: FeedFields) -> Iterator[Record | Problem]:
    passed_over, found_table = [], False
    for index, sheet in enumerate(sheets):
        name = f"{place}[{sheet.title}]" if len(sheets) > 1 else place
        rows = _rows(name, sheet, index, len(sheets))
        head = list(islice(rows, HEADER_ROWS))
        header = find_header(head, feed_fields)
        if header is not None and sheet.sheet_state == "visible":
            found_table = True
            yield from read_rows(head[header], chain(head[header + 1 :], rows), feed_fields)
        elif head:
            passed_over.append(Problem(name, NO_HEADER if header is None else "is hidden, and is not read", False))
    if not found_table:
        raise Unreadable(passed_over[0].cause if passed_over else "is empty")
    yield from passed_over


def _rows(place: str, sheet: Any, index: int, sheet_count: int) -> Iterator[Row]:
    stated_rows = sheet.max_row or MAX_ROWS
    for number, texts in _cells(sheet):
        yield Row(f"{place}:{number}", texts, (index + min(number / stated_rows, 1)) / sheet_count)


def _cells(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some writers state too few rows, and the rest would be lost.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS:
            raise Unreadable(f"has a row past the limit of {MAX_ROWS:,}")
        if any(texts := [_text(cell) for cell in cells]):
            yield number, texts


def _text(cell: Any) -> str:
    """The cell as CSV would have it, so that both give the same announcement."""
    value = cell.value
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, datetime):
        is_date = value.time() == time.min and "h" not in cell.number_format.lower()
        return (value.date() if is_date else value).isoformat()
    if isinstance(value, float) and value.is_integer():
        # Excel keeps 15 digits, so a longer id has lost its end; this form is refused as an id.
        return str(int(value)) if abs(value) < 1e15 else f"{value:E}"
    return "" if value is None else str(value)

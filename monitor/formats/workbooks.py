"""The sheets of an xlsx workbook."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from monitor.errors import describe
from monitor.formats.rows import Row, Sheet
from monitor.formats.text import Unreadable

MAX_UNPACKED_BYTES = 256 * 1024 * 1024
MAX_ROWS = 1_048_576
"""Excel's own limit. A file can claim a row far beyond it."""
_CODE_FORMATS = ("00000", "000000")
"""They show a code with its zeros, and 00971 is another security than 971."""


def read_workbook(content: bytes) -> Iterator[Sheet]:
    """A sheet's rows can be read until the last sheet has been passed."""
    with _damage_named(), closing(_open(content)) as workbook:
        sheets = workbook.worksheets
        for index, sheet in enumerate(sheets):
            name = sheet.title if len(sheets) > 1 else ""
            yield Sheet(_rows(sheet, index, len(sheets)), name, is_hidden=sheet.sheet_state != "visible")


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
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


def _rows(sheet: Any, index: int, sheet_count: int) -> Iterator[Row]:
    with _damage_named():
        stated_rows = sheet.max_row or MAX_ROWS
        sheet.reset_dimensions()  # Some writers state too few rows, and the rest would be lost.
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > MAX_ROWS:
                raise Unreadable(f"has a row past the limit of {MAX_ROWS:,}")
            if any(texts := [_text(cell) for cell in cells]):
                yield Row(number, texts, (index + min(number / stated_rows, 1)) / sheet_count)


def _text(cell: Any) -> str:
    """The cell as CSV would have it, so that both give the same result."""
    value = cell.value
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, datetime):
        is_date = value.time() == time.min and "h" not in cell.number_format.lower()
        return (value.date() if is_date else value).isoformat()
    if isinstance(value, int | float) and cell.number_format in _CODE_FORMATS and value % 1 == 0:
        return str(int(value)).zfill(len(cell.number_format))
    if isinstance(value, float) and value.is_integer():
        # Excel keeps 15 digits, so a longer id has lost its end; this form is refused as an id.
        return str(int(value)) if abs(value) < 1e15 else f"{value:E}"
    return "" if value is None else str(value)

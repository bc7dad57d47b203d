"""A few records as a table for the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from uuid import UUID

from rich.cells import cell_len

from model import BEIJING
from monitor.terminal import printable


def aligned(records: Sequence[Mapping[str, object]], columns: Sequence[str]) -> Iterator[str]:
    """The headings, and a line for each record. An id is cut to the eight characters that commands accept."""
    rows = [list(columns), *([_cell(record[name]) for name in columns] for record in records)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()


def _cell(value: object) -> str:
    if isinstance(value, UUID):
        return value.hex[:8]
    if isinstance(value, datetime):
        return f"{value.astimezone(BEIJING):%Y-%m-%d %H:%M}"
    return printable(str(value)) if value not in (None, "") else "-"

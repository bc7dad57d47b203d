"""Rows under a header, whether they come from CSV or from a workbook."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from monitor.announcements.feeds import NO_VALUE, field_of
from monitor.announcements.files.records import Problem, Record
from monitor.settings.feed_fields import FeedFields, FieldName

HEADER_ROWS = 30
"""The header is among this many first rows."""
NO_HEADER = "has no header with a column such as title or body; name your own columns in [feed_fields]"
EXCEL_CELL_LENGTH = 32_767
_NO_VALUE = NO_VALUE | {"#value!", "#ref!", "#name?"}
_WHOLE_NUMBER = re.compile(r"""(?:="|')?(\d+)(?:\.0+)?"?""")
"""As pandas writes it in a column with gaps, or as a person keeps Excel from rounding it."""
_DAY_COUNT = re.compile(r"([3-6]\d{4})(\.\d+)?")
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)


class Row(NamedTuple):
    place: str
    cells: Sequence[str]
    progress: float


def fields_named(cells: Sequence[str], feed_fields: FeedFields) -> set[FieldName]:
    """What the row's columns hold if it is a header; nothing unless one of them is text."""
    fields = {field for cell in cells[:200] if 0 < len(cell) < 100 and (field := field_of(cell, feed_fields))}
    return fields if fields & {"title", "body"} else set()


def find_header(head: Sequence[Row], feed_fields: FeedFields) -> int | None:
    """The index of the first row that names the most fields. Above it may stand a caption, or notes."""
    counts = [len(fields_named(row.cells, feed_fields)) for row in head]
    return counts.index(max(counts)) if any(counts) else None


def read_rows(header: Row, rows: Iterator[Row | Problem], feed_fields: FeedFields) -> Iterator[Record | Problem]:
    names = [cell.strip().lstrip("\ufeff") for cell in header.cells]
    columns = {name: field_of(name, feed_fields) for name in names if name}
    if twice := [name for name, count in Counter(names).items() if count > 1 and columns.get(name)]:
        yield Problem(header.place, f"two columns are named {twice[0]}; rename one")
        return
    missing = [field for field in ("body", "published", "security_code") if field not in columns.values()]
    if missing not in ([], ["body"]) and (unknown := [name for name, field in columns.items() if not field]):
        cause = f"no column gives {' or '.join(missing)}; if one of {', '.join(unknown[:12])} does, see [feed_fields]"
        yield Problem(header.place, cause, skipped=False)

    is_empty = True
    for row in rows:
        if isinstance(row, Problem):
            is_empty = False
            yield row
            continue
        cells = [cell.strip().lstrip("\ufeff") for cell in row.cells]
        if not any(cells) or cells == names:
            continue
        is_empty = False
        content = {
            # The body loses only the padding at its end, since offsets count the rest.
            name: written.rstrip(" \t\xa0") if columns[name] == "body" else _restore(cell, columns[name])
            for name, cell, written in zip(names, cells, row.cells, strict=False)
            if name and cell.lower() not in _NO_VALUE
        }
        if any(len(cell) == EXCEL_CELL_LENGTH for cell in row.cells):
            yield Problem(row.place, f"Excel has probably cut the text at {EXCEL_CELL_LENGTH:,} characters", False)
        yield Record(row.place, content, row.progress)
    if is_empty:
        yield Problem(header.place, "the header has no rows below it", skipped=False)


def _restore(cell: str, field: FieldName | None) -> str:
    """An id or a time as it was before a spreadsheet took it for a number."""
    if field in ("id", "published") and (whole := _WHOLE_NUMBER.fullmatch(cell)):
        cell = whole[1]
    if field == "published" and (days := _DAY_COUNT.fullmatch(cell)):
        moment = _EXCEL_DAY_ZERO + timedelta(seconds=round(float(cell) * 86_400))
        return (moment if days[2] else moment.date()).isoformat()
    return cell

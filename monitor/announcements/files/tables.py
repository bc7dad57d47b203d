"""The rows of a table as records, by the header above them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import chain, islice

from monitor.announcements.feeds import NO_VALUE, field_of
from monitor.announcements.files.records import Problem, Record, Unreadable
from monitor.formats.delimited import best_header
from monitor.formats.rows import HEADER_ROWS, BadRow, Row, Sheet, in_digits
from monitor.formats.tables import read_table
from monitor.settings.feed_fields import FeedFields, FieldName

NO_HEADER = "has no header with a column such as title or body; name your own columns in [feed_fields]"
EXCEL_CELL_LENGTH = 32_767
_HEAD_CHARACTERS = 50_000
_NO_VALUE = NO_VALUE | {"#value!", "#ref!", "#name?"}
_WHOLE_NUMBER = re.compile(r"""(?:="|')?(\d+)(?:\.0+)?"?""")
"""As pandas writes it in a column with gaps, or as a person keeps Excel from rounding it."""
_DAY_COUNT = re.compile(r"([3-6]\d{4})(\.\d+)?")
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_TOTAL = re.compile(r"(?:[合总小]计|total)[:：]?", re.IGNORECASE)
_FIGURE = re.compile(r"[\d,. ]+[条份篇]?")


def looks_like_table(text: str, feed_fields: FeedFields) -> bool:
    """For text whose name doesn't say: Excel saves "Unicode text" as .txt. A table inside a notice doesn't count."""
    lines = text[:_HEAD_CHARACTERS].partition("。")[0].split("\n")
    return best_header(lines, partial(_fields_named, feed_fields))[0] > 1


def read_records(place: str, content: bytes, feed_fields: FeedFields) -> Iterator[Record | Problem]:
    passed_over, found_table = [], False
    for sheet in read_table(content, partial(_fields_named, feed_fields)):
        name = f"{place}[{sheet.name}]" if sheet.name else place
        head = list(islice(sheet.rows, HEADER_ROWS))
        # The first row that names the most fields. Above it may stand a caption, or notes.
        rows = [row for row in head if isinstance(row, Row) and _fields_named(feed_fields, row.cells)]
        header = max(rows, key=lambda row: _fields_named(feed_fields, row.cells), default=None)
        if header and not sheet.is_hidden:
            found_table = True
            below = chain(head[head.index(header) + 1 :], sheet.rows)
            yield from _read_rows(name, header, _aligned(header, sheet._replace(rows=below)), feed_fields)
        elif head:
            passed_over.append(Problem(name, "is hidden, and is not read" if header else NO_HEADER, skipped=False))
    if not found_table:
        raise Unreadable(passed_over[0].cause if passed_over else "is empty")
    yield from passed_over


def _fields_named(feed_fields: FeedFields, cells: Sequence[str]) -> int:
    """How many fields the row's columns hold if it is a header; none unless one of them is text."""
    fields = {field for cell in cells[:200] if 0 < len(cell) < 100 and (field := field_of(cell, feed_fields))}
    return len(fields) if fields & {"title", "body"} else 0


def _aligned(header: Row, sheet: Sheet) -> Iterator[Row | BadRow]:
    """After a broken quotation, the lines of its text look like short rows until a whole row comes."""
    width, recovering = len(header.cells), False
    for row in sheet.rows:
        if isinstance(row, BadRow):
            recovering = True
        elif sheet.is_delimited and ("".join(row.cells[width:]).strip() or (recovering and len(row.cells) < width)):
            row = BadRow(row.line, f"has {len(row.cells)} cells where the header has {width}; check its quotes")
        else:
            recovering = False
        yield row


def _read_rows(
    place: str, header: Row, rows: Iterator[Row | BadRow], feed_fields: FeedFields
) -> Iterator[Record | Problem]:
    at_header = f"{place}:{header.line}"
    names = [cell.strip().lstrip("\ufeff") for cell in header.cells]
    columns = {name: field_of(name, feed_fields) for name in names if name}
    if twice := [name for name, count in Counter(names).items() if count > 1 and columns.get(name)]:
        yield Problem(at_header, f"two columns are named {twice[0]}; rename one")
        return
    missing = [field for field in ("body", "published", "security_code") if field not in columns.values()]
    if missing not in ([], ["body"]) and (unknown := [name for name, field in columns.items() if not field]):
        cause = f"no column gives {' or '.join(missing)}; if one of {', '.join(unknown[:12])} does, see [feed_fields]"
        yield Problem(at_header, cause, skipped=False)

    is_empty = True
    for row in rows:
        where = f"{place}:{row.line}"
        if isinstance(row, BadRow):
            is_empty = False
            yield Problem(where, row.cause)
            continue
        cells = [cell.strip().lstrip("\ufeff") for cell in row.cells]
        if not any(cells) or cells == names or _is_total(cells):
            continue
        is_empty = False
        content = {
            # The body loses only the padding at its end, since offsets count the rest.
            name: written.rstrip(" \t\xa0") if columns[name] == "body" else _restore(cell, columns[name])
            for name, cell, written in zip(names, cells, row.cells, strict=False)
            if name and cell.lower() not in _NO_VALUE
        }
        if any(len(cell) == EXCEL_CELL_LENGTH for cell in row.cells):
            yield Problem(where, f"Excel has probably cut the text at {EXCEL_CELL_LENGTH:,} characters", False)
        yield Record(where, content, row.progress)
    if is_empty:
        yield Problem(at_header, "the header has no rows below it", skipped=False)


def _is_total(cells: Sequence[str]) -> bool:
    first, *rest = filter(None, cells)
    return bool(_TOTAL.fullmatch(first)) and all(map(_FIGURE.fullmatch, rest))


def _restore(cell: str, field: FieldName | None) -> str:
    """An id, a code or a time as it was before a spreadsheet took it for a number."""
    if field == "security_code":
        return in_digits(cell)
    if field in ("id", "published") and (whole := _WHOLE_NUMBER.fullmatch(cell)):
        cell = whole[1]
    if field == "published" and (days := _DAY_COUNT.fullmatch(cell)):
        moment = _EXCEL_DAY_ZERO + timedelta(seconds=round(float(cell) * 86_400))
        return (moment if days[2] else moment.date()).isoformat()
    return cell

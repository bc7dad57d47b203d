"""A saved list of halts as sheets, whether it is a table or JSON."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from monitor.announcements.files.json_records import looks_like_json, read_json
from monitor.announcements.files.records import Problem
from monitor.formats.rows import BadRow, Headings, in_digits
from monitor.formats.tables import OLD_OFFICE, ZIP, read_table
from monitor.formats.text import Unreadable, decode, without_fence
from monitor.lists.rows import BadList, Row, Sheet
from monitor.settings.feed_fields import NO_FEED_FIELDS

_HAS_MORE_PAGES = re.compile(r'"has_more"\s*:\s*true|"pages"\s*:\s*(?!1\b)[1-9]')
_WRAPPING = " \t\n\0=\"'‘’“”\u200b\ufeff"
_CUT_DATE = re.compile(r"\d{4}-\d\d-\d")


@dataclass
class Saved:
    sheets: list[Sheet] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Each names a row that is broken."""
    unit: str = "line"
    has_more_pages: bool = False


def read_saved(content: bytes, headings: Headings) -> Saved:
    try:
        if not content.startswith((ZIP, OLD_OFFICE)) and looks_like_json(text := without_fence(decode(content))):
            return _from_json(text)
        return _from_table(content, headings)
    except Unreadable as error:
        raise BadList(f"it {error}") from None


def _from_table(content: bytes, headings: Headings) -> Saved:
    """Not as a typed list, where the ， or 、 in a halt's reason would part it into two cells."""
    saved = Saved()
    for sheet in read_table(content, lambda cells: headings(_uniform(cells[:200]))):
        if sheet.is_hidden:
            continue
        rows = []
        for row in sheet.rows:
            if isinstance(row, BadRow):
                saved.faults.append(f"line {row.line}: {row.cause}")
            else:
                rows.append(Row(row.line, _uniform(row.cells)))
        if sheet.is_delimited and not content.rstrip(b"\0").endswith((b"\n", b"\r")) and _breaks_off(rows):
            saved.faults.append(f"line {rows.pop().line}: the file ends in the middle of this row")
        saved.sheets.append(rows)
    return saved


def _breaks_off(rows: Sheet) -> bool:
    if len(rows) < 2 or not any(map(str.isdecimal, "".join(rows[-1].cells[:1]))):
        return False
    # 2026-03-16 without its last digit is still a date.
    return len(rows[-1].cells) < len(rows[-2].cells) or bool(_CUT_DATE.fullmatch(rows[-1].cells[-1]))


def _from_json(text: str) -> Saved:
    saved = Saved(unit="record", has_more_pages=bool(_HAS_MORE_PAGES.search(text)))
    records: list[Any] = []
    for found in read_json("line", text, NO_FEED_FIELDS):
        if not isinstance(found, Problem):
            records += _unindexed(found.content)
        elif found.skipped:
            saved.faults.append(f"{found.place.replace(':', ' ')}: {found.cause}")
    if len(records) == 1 and isinstance(records[0], dict) and (message := records[0].get("msg")):
        raise BadList(f"it is an error message, and no list: {message!s:.200}")
    named = {number: record for number, record in enumerate(records, 1) if isinstance(record, dict)}
    saved.faults += [f"record {at}: its cells have no names" for at in range(1, len(records) + 1) if at not in named]
    names = list(dict.fromkeys(name for record in named.values() for name in record))[:200]
    rows = [Row(number, _uniform(str(record.get(name)) for name in names)) for number, record in named.items()]
    saved.sheets = [[Row(0, _uniform(names)), *rows]] if rows else []
    return saved


def _unindexed(content: Any) -> Sequence[Any]:
    """pandas can key the records by their numbers."""
    is_indexed = isinstance(content, dict) and all(map(str.isdecimal, content))
    return list(content.values()) if is_indexed else [content]


def _uniform(cells: Iterable[str]) -> list[str]:
    return [in_digits(unicodedata.normalize("NFKC", cell).upper().strip(_WRAPPING)) for cell in cells]

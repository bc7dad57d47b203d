"""CSV, with whichever delimiter a spreadsheet chose."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from monitor.announcements.files.records import Problem, Record, Unreadable
from monitor.announcements.files.tables import HEADER_ROWS, NO_HEADER, Row, fields_named, read_rows
from monitor.settings.feed_fields import FeedFields

DELIMITERS = ",\t;|"
_HEAD_CHARACTERS = 50_000


def looks_like_table(text: str, feed_fields: FeedFields) -> bool:
    """For text whose name doesn't say: Excel saves "Unicode text" as .txt. A table inside a notice doesn't count."""
    count, _, _ = _find_header(text[:_HEAD_CHARACTERS].partition("。")[0], feed_fields)
    return count > 1


def read_csv(place: str, text: str, feed_fields: FeedFields) -> Iterator[Record | Problem]:
    count, start, delimiter = _find_header(text[:_HEAD_CHARACTERS], feed_fields)
    if not count:
        raise Unreadable(NO_HEADER)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    rows = _rows(place, list(io.StringIO(text)), start, delimiter)
    header = next(rows)
    yield from [header] if isinstance(header, Problem) else read_rows(header, rows, feed_fields)


def _find_header(head: str, feed_fields: FeedFields) -> tuple[int, int, str]:
    """How many fields the best line names, its index, and its delimiter."""
    candidates = (
        (len(fields_named(cells, feed_fields)), index, delimiter)
        for index, line in enumerate(head.split("\n")[:HEADER_ROWS])
        for delimiter in DELIMITERS
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    )
    return max(candidates, key=lambda candidate: candidate[0], default=(0, 0, ""))


def _rows(place: str, lines: list[str], start: int, delimiter: str) -> Iterator[Row | Problem]:
    """The header and each row. After a broken quotation it goes on from the next line that is a whole row."""
    width, recovering = 0, False
    while start < len(lines):
        first = start
        rest = (lines[index] for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                where, start = f"{place}:{start + 1}", first + reader.line_num
                width = width or len(cells)
                if "".join(islice(cells, width, None)).strip() or (recovering and 0 < len(cells) < width):
                    yield Problem(where, f"has {len(cells)} cells where the header has {width}; check its quotes")
                else:
                    recovering &= not cells
                    yield Row(where, cells, start / len(lines))
        except csv.Error:
            yield Problem(f"{place}:{start + 1}", 'a quotation is not closed, or a " inside it is not doubled')
            start, recovering = start + 1, True

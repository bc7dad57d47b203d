"""The table of a halt's days. In plain text its empty cells vanish, so nothing says which day is the 复牌日."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from monitor.announcements.pages.layout import Glyph, Line, rows_of, spaced, text_of

_HEADING = re.compile(
    "(?:证券|股票|债券|转债|基金)(?:代码|简称)|停复牌类型|停牌(?:起始|开始|终止|结束)?日期?|停牌期间|复牌日期?"
)
_HEADING_CHARACTERS = set(_HEADING.pattern) - set("(?:|)")
_CODE = re.compile(r"\d{6}")
_DAY = re.compile(r"20\d\d[-/.年]\d\d?[-/.月]\d\d?日?(?:[(（].{2,4}[)）])?")
_NOTHING = re.compile("[-—–－/]*|无|不适用")
_PROSE = re.compile("[。，；]")
# In multiples of the font's size.
_BETWEEN_CELLS, _BETWEEN_ROWS = 0.6, 4


class _Column(NamedTuple):
    heading: str
    left: float
    right: float


def with_labelled_cells(lines: list[Line]) -> list[Line]:
    """Where such a table gives a 复牌日, each of its rows becomes 证券代码：…；复牌日：…。 Anything in doubt stays."""
    if not set("复牌日") <= {glyph.text[0] for line in lines for glyph in line}:
        return lines
    rows, end = rows_of(lines), 0
    for is_header, group in groupby(rows, lambda row: all(glyph.text[0] in _HEADING_CHARACTERS for glyph in row)):
        header = list(group)
        end += len(header)
        if is_header and (columns := _columns(header)):
            body = _body(rows[end - 1 :], columns)
            if sentences := _sentences(body, columns):
                lines = _in_place_of([*header, *body], sentences, lines)
    return lines


def _cells(glyphs: Line) -> list[Line]:
    cells: list[Line] = []
    right = float("-inf")
    for glyph in sorted(glyphs, key=lambda glyph: glyph.left):
        if glyph.left - right > _BETWEEN_CELLS * glyph.size:
            cells.append([])
        cells[-1].append(glyph)
        right = max(right, glyph.right)
    return cells


def _text(cell: Line) -> str:
    """A narrow cell breaks its word or its date over several lines."""
    return "".join(text_of(spaced(row)) for row in rows_of([cell]))


def _columns(header: list[Line]) -> list[_Column]:
    cells = _cells([glyph for row in header for glyph in row])
    columns = [_Column(_text(cell).replace(" ", ""), cell[0].left, cell[-1].right) for cell in cells]
    is_known = all(_HEADING.fullmatch(column.heading) for column in columns)
    return columns if is_known and any(column.heading.endswith("代码") for column in columns) else []


def _overlaps(cell: Line, columns: list[_Column]) -> list[float]:
    return [min(cell[-1].right, column.right) - max(cell[0].left, column.left) for column in columns]


def _by_column(rows: list[Line], columns: list[_Column]) -> dict[str, str]:
    placed: dict[str, Line] = {column.heading: [] for column in columns}
    for cell in (cell for row in rows for cell in _cells(row)):
        placed[max(zip(_overlaps(cell, columns), columns, strict=True))[1].heading] += cell
    return {heading: _text(cell) for heading, cell in placed.items()}


def _code(row: Line, columns: list[_Column]) -> str:
    return next(text for heading, text in _by_column([row], columns).items() if heading.endswith("代码"))


def _body(rows: list[Line], columns: list[_Column]) -> list[Line]:
    """`rows` begin with the header's last."""
    body = []
    for above, row in pairwise(rows):
        spans_columns = any(sum(overlap > 0 for overlap in _overlaps(cell, columns)) > 1 for cell in _cells(row))
        is_far = row[0].baseline - above[0].baseline > _BETWEEN_ROWS * row[0].size
        if (
            spans_columns
            or is_far
            or _PROSE.search(text_of(row))
            or not _CODE.fullmatch(_code(row, columns) or "0" * 6)
        ):
            break
        body.append(row)
    return body


def _sentences(body: list[Line], columns: list[_Column]) -> list[str]:
    with_codes = [at for at, row in enumerate(body) if _code(row, columns)]
    if not with_codes:
        return []
    # One security's lines end at the widest gap before the next code.
    cuts = [
        max(range(later, earlier, -1), key=lambda at: round(body[at][0].baseline - body[at - 1][0].baseline))
        for earlier, later in pairwise(with_codes)
    ]
    records = [_by_column(body[start:end], columns) for start, end in pairwise([0, *cuts, len(body)])]
    filled = [[(name, text) for name, text in record.items() if not _NOTHING.fullmatch(text)] for record in records]
    days = [(name, text.replace(" ", "")) for record in filled for name, text in record if "日" in name]
    if not all(_DAY.fullmatch(text) for _, text in days) or not any(name.startswith("复牌") for name, _ in days):
        return []
    return ["；".join(map("：".join, record)) + "。" for record in filled]


def _in_place_of(table: list[Line], sentences: list[str], lines: list[Line]) -> list[Line]:
    first, last = table[0][0], table[-1][0]
    top, bottom = first.baseline - first.size / 2, last.baseline + last.size / 2
    place = next(at for at, line in enumerate(lines) if any(top < glyph.baseline < bottom for glyph in line))
    rest = [[glyph for glyph in line if not top < glyph.baseline < bottom] for line in lines]
    written = [[Glyph(sentence, first.left, first.right, first.baseline, first.size)] for sentence in sentences]
    return list(filter(None, [*rest[:place], *written, *rest[place:]]))

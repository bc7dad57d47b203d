"""Characters with their places on a page, and the order in which they are read."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

CHINESE = re.compile("[\u4e00-\u9fff]")
# In multiples of the font's size.
_SAME_ROW, _SPACE, _TOUCHING, _OVERPRINTED, _WATERMARK = 0.4, 0.2, 0.3, 0.15, 2


class Glyph(NamedTuple):
    """In points from the top left corner. `text` ends in the white space that follows the character."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    line: int = 0
    """Which of the page's lines it was drawn in."""


Line = list[Glyph]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


def text_of(line: Iterable[Glyph]) -> str:
    return "".join(glyph.text for glyph in line).strip()


def box_of(line: Line) -> Box:
    top = min(glyph.baseline - glyph.size for glyph in line)
    bottom = max(glyph.baseline + glyph.size / 4 for glyph in line)
    return Box(min(glyph.left for glyph in line), top, max(glyph.right for glyph in line), bottom)


def usual_size(lines: list[Line]) -> float:
    return median([glyph.size for line in lines for glyph in line] or [0])


def in_reading_order(lines: list[Line]) -> list[Line]:
    """The order of drawing keeps a table's cells and a page's columns whole, so it stands unless it parts a line."""
    rows = rows_of(lines)
    is_chinese = {line[0].line: bool(CHINESE.search(text_of(line))) for line in lines}
    return list(map(spaced, rows)) if any(_is_drawn_in_passes(row, is_chinese) for row in rows) else lines


def rows_of(lines: list[Line]) -> list[Line]:
    """What stands at one height, from left to right, whenever it was drawn."""
    large = _WATERMARK * usual_size(lines)
    rows: list[Line] = []
    last: dict[bool, Line] = {}
    for glyph in sorted((glyph for line in lines for glyph in line), key=lambda glyph: glyph.baseline):
        row = last.get(glyph.size > large)
        if not row or glyph.baseline - row[0].baseline > _SAME_ROW * max(glyph.size, row[0].size):
            rows.append(row := [])
            last[glyph.size > large] = row
        row.append(glyph)
    return [_without_overprint(sorted(row, key=lambda glyph: glyph.left)) for row in rows]


def spaced(row: Line) -> Line:
    """With a space wherever the eye sees one."""
    gaps = [after.left - glyph.right > _SPACE * glyph.size for glyph, after in pairwise(row)]
    return [glyph._replace(text=glyph.text.strip() + " " * gap) for glyph, gap in zip(row, [*gaps, False], strict=True)]


def _without_overprint(row: Line) -> Line:
    """Bold type is often faked by drawing a line twice."""
    return row[:1] + [
        glyph
        for before, glyph in pairwise(row)
        if glyph.text[0] != before.text[0] or glyph.left - before.left > _OVERPRINTED * glyph.size
    ]


def _is_drawn_in_passes(row: Line, is_chinese: dict[int, bool]) -> bool:
    """One line fills the gaps of another, or digits that were drawn apart touch the Chinese."""
    drawn = [line for line, _ in groupby(glyph.line for glyph in row)]
    return len(drawn) > len(set(drawn)) or any(
        is_chinese[glyph.line] != is_chinese[after.line] and after.left - glyph.right < _TOUCHING * glyph.size
        for glyph, after in pairwise(row)
    )

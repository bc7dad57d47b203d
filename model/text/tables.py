"""Finds long tables and lists of securities. The network reads a few rows of each, and the rest follow them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from model.text.folding import FOLDING

Range = tuple[int, int]
Row = tuple[Range, ...]
"""Where each cell stands in the body."""

ROWS_READ = 5
_FEWEST_ROWS = 9
_LONGEST_ROW, _LONGEST_NAME, _MOST_CELLS = 300, 12, 24

_DIGITS = r"(?<![\d.])\d{6}(?!\d|\.\d)"
_CODE = re.compile(_DIGITS)
_NAMES = re.compile(rf"、(?:[^、，。；]{{2,{_LONGEST_NAME}}}、){{{_FEWEST_ROWS - 1}}}")
_IN_A_NUMBER = r"(?<=\d)(?::(?=\d\d(?!\d))|,(?=\d{3}(?!\d)))"
_CELL = re.compile(rf'{_DIGITS}|(?:(?!{_DIGITS})[^\s|,;、():。「」"]|{_IN_A_NUMBER})+')
_PIECE = re.compile(r'[^\s,;、():。「」"][^,;、():。「」"]*(?<!\s)')
"""A cell of running text, in which white space is only where a line was broken."""
_LINE = re.compile(r"[^\n]+")
_ITEMS = [re.compile(rf"(?:\([^()]{{0,60}}\)|[^{ends}])+") for ends in (",;、:。", ";。")]
_DAY = re.compile(r"[\d一二三四五六七八九十]\s*月\s*[\d一二三四五六七八九十]|\d{4}[-/.]\d\d?[-/.]\d|^(?:19|20)\d{6}$")
_HEADING = re.compile("代码|简称|名称|序号")
_REMARK = re.compile("是|否|无|不.{1,3}|.{0,3}(?:取消|除外|正常).{0,3}")


@dataclass(frozen=True)
class Table:
    """Rows that are alike in all but their values."""

    rows: list[Row]

    @property
    def unread(self) -> list[Range]:
        return [(row[0][0], row[-1][1]) for row in self.rows[ROWS_READ:]]


def long_tables(body: str, words: re.Pattern[str]) -> list[Table]:
    """`words` are the event types'. Rows that differ in those, as 停牌 and 复牌 do, are two tables."""
    has_codes = len(list(islice(_CODE.finditer(body), _FEWEST_ROWS))) == _FEWEST_ROWS
    if not (has_codes or _NAMES.search(body)):
        return []
    text = _Text(body.translate(FOLDING), words)
    cuts = [text.lines(), text.periodic(), *map(text.items, _ITEMS)] if has_codes else [text.items(_ITEMS[0])]
    return max(map(text.tables, cuts), key=lambda tables: sum(len(row) for table in tables for row in table.rows))


def without_unread_rows(body: str, tables: Iterable[Table]) -> str:
    """They become spaces, with the punctuation after them, so that offsets hold."""
    characters = list(body)
    for start, end in (place for table in tables for place in table.unread):
        trailing = re.match(r"[)）”」\"]*[ |、，,；;]*[“「]?", body[end : end + 8])
        end += trailing.end() if trailing else 0
        characters[start:end] = " " * (end - start)
    return "".join(characters)


class _Text:
    def __init__(self, folded: str, words: re.Pattern[str]) -> None:
        self._text, self._words = folded, words
        self._kinds: dict[str, str] = {}

    def lines(self) -> Iterator[Row]:
        for line in _LINE.finditer(self._text):
            if len(line[0]) <= _LONGEST_ROW and 1 <= len(_CODE.findall(line[0])) <= 2:
                yield self._cells(_CELL, *line.span())

    def items(self, pattern: re.Pattern[str]) -> Iterator[Row]:
        """As in 甲(600001)、乙(600002), or names alone between 、."""
        for item in pattern.finditer(self._text):
            start, end = item.span()
            codes = len(_CODE.findall("".join(item[0].split()))) if end - start <= _LONGEST_ROW else 2
            is_name = not codes and end - start <= _LONGEST_NAME and self._text[start - 1 : end + 1].count("、") == 2
            if (codes == 1 or is_name) and (row := self._cells(_PIECE, start, end)):
                yield row

    def periodic(self) -> list[Row]:
        """A table that has lost its lines, or has one for each cell. A row begins where most rows come out alike."""
        cells = self._cells(_CELL, 0, len(self._text))
        codes = [at for at, cell in enumerate(cells) if _CODE.fullmatch(self._text[cell[0] : cell[1]])]
        periods = Counter(later - earlier for earlier, later in pairwise(codes))
        period = periods.most_common(1)[0][0] if periods else 0
        if not 0 < period <= _MOST_CELLS:
            return []
        kinds = list(map(self._kind, cells))

        def alike(before: int) -> tuple[int, int]:
            shapes = Counter(tuple(kinds[at - before : at - before + period]) for at in codes if at >= before)
            return max(shapes.values(), default=0), before

        _, before = max(map(alike, range(period)))
        starts = [at - before for at in codes if at >= before]
        return [
            cells[at : at + period] for at, following in pairwise([*starts, len(cells)]) if at + period <= following
        ]

    def tables(self, rows: Iterable[Row]) -> list[Table]:
        alike: dict[tuple[object, ...], list[Row]] = defaultdict(list)
        section, end = 0, 0
        for row in rows:
            section += self._begins_a_section(self._text[end : row[0][0]])
            end = row[-1][1]
            alike[section, *map(self._kind, row)].append(row)
        return [Table(rows) for rows in alike.values() if len(rows) >= _FEWEST_ROWS]

    def _begins_a_section(self, between: str) -> bool:
        """A page's number or a repeated heading does not."""
        said = between.strip('\n |,;、()。「」"')
        is_prose = len(said) > _LONGEST_ROW or "。" in said or said.endswith(":")
        return bool(is_prose or self._words.search(said) or _DAY.search(said))

    def _cells(self, pattern: re.Pattern[str], start: int, end: int) -> Row:
        return tuple(cell.span() for cell in pattern.finditer(self._text, start, end))

    def _kind(self, cell: Range) -> str:
        text = self._text[cell[0] : cell[1]]
        if text not in self._kinds:
            self._kinds[text] = self._kind_of("".join(text.split()))
        return self._kinds[text]

    def _kind_of(self, text: str) -> str:
        if self._words.search(text) or _HEADING.search(text) or _REMARK.fullmatch(text):
            return re.sub(r"\d+", "0", text)
        if _DAY.search(text):
            return "day"
        if _CODE.search(text):
            return "code" if _CODE.fullmatch(text) else f"code at {_CODE.sub('|', text).index('|') > 0}"
        return "name" if re.search(r"[^\W\d]", text) else "number" if re.search(r"\d", text) else "blank"

"""Finds a known value in a text by its meaning, so that 2027-03-09 finds 明日."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cached_property

from model.events import Document
from model.schema import Role, ValueKind
from model.text.dates import DateReader
from model.text.folding import fold
from model.text.passage import MARK, Passage
from model.text.values import typed_value
from model.training.alignment import occurrences

_NUMERAL = r"[\d〇○o零一二两三四五六七八九十]"
_DAY = rf"(?:{_NUMERAL}{{4}}年)?{_NUMERAL}{{1,2}}月{_NUMERAL}{{1,3}}日|\d{{4}}[-/.]\d\d?[-/.]\d\d?|[今明][日天]"
_TIME = r"[上下]午开市|开市|(?:[上下]午)?\d\d?(?::\d\d(?::\d\d)?|[时点](?:\d\d?分(?:\d\d?秒)?)?)"
_SPELLINGS = {
    ValueKind.DATE: re.compile(_DAY),
    ValueKind.TIME: re.compile(_TIME),
    ValueKind.DATETIME: re.compile(rf"(?:{_DAY})(?:{_TIME})?|{_TIME}"),
    ValueKind.PERIOD: re.compile(rf"(?:{_DAY})起?至(?:{_DAY})"),
    ValueKind.DURATION: re.compile(rf"{_NUMERAL}+个?(?:年|月|天|小时|分钟)"),
    ValueKind.NUMBER: re.compile(r"\d(?:[\d,]*\d)?(?:\.\d+)?[万亿]?[元股份张手%]"),
    ValueKind.EXCHANGE: re.compile(
        r"(?:上海|深圳|北京)证券交易所|[上深北港联]交所|全国股转公司|全国中小企业股份转让系统"
    ),
}
SENTENCE = re.compile(rf"[^{MARK}。;]+")
CLAUSE = re.compile(rf"[^{MARK}。;,]+")
_MIDNIGHT = re.compile(r"[ T]0?0:00(?::00)?$")


class SearchedText:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.passage = Passage.of(document)

    @cached_property
    def _calendar(self) -> DateReader:
        return DateReader(self.document.day, _SPELLINGS[ValueKind.DATE].findall(self.passage.text))

    def places(self, cell: str, role: Role, same_day: date | None = None) -> list[tuple[int, int]]:
        """Where the text writes the cell's value, in any spelling."""
        value = cell_value(cell, role)
        if role.kind not in _SPELLINGS or value is None:
            return list(occurrences(self.passage, value or cell))
        spellings = _SPELLINGS[role.kind].finditer(self.passage.text)
        return [m.span() for m in spellings if typed_value(m[0], role, self._calendar, same_day) == value]

    def quote(self, place: tuple[int, int]) -> str:
        return self.document.quote(self.passage.span(*place))

    def has_date(self, place: tuple[int, int]) -> bool:
        return bool(_SPELLINGS[ValueKind.DATE].search(self.passage.text, *place))


def cell_value(cell: str, role: Role) -> str | None:
    """Cells hold a value as notices write it, as this project stores it, or as a spreadsheet has changed it."""
    if role.kind is ValueKind.CODE and cell.isdecimal() and len(cell) < 5:
        cell = cell.zfill(6)
    if role.kind in (ValueKind.DATE, ValueKind.DATETIME):
        cell = _MIDNIGHT.sub("", cell)
    if value := typed_value(cell, role, DateReader(None)):
        return value
    if role.kind is ValueKind.NUMBER:
        with suppress(InvalidOperation):
            return f"{Decimal(fold(cell).replace(',', '')).normalize():f}"
    is_stored_form = re.fullmatch(r"PT?\d+[A-Z]|[A-Z]{3,4}|[-\d]{10}(?:/[-\d]{10}|T[\d:]{8}\+08:00)", cell)
    return cell if is_stored_form else None

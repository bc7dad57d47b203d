"""Distant supervision, as DLEMC's authors built their corpus: known events are found again in their announcements."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cached_property

from model.events import Document
from model.schema import Role, Schema, ValueKind
from model.text.dates import DateReader
from model.text.folding import fold
from model.text.passage import MARK, Passage
from model.text.values import typed_value
from model.training.alignment import occurrences
from model.training.data import Label, Notice
from model.training.tables import KnownEvent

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
_SENTENCE = re.compile(rf"[^{MARK}。;]+")
_CLAUSE = re.compile(rf"[^{MARK}。;,]+")
_MIDNIGHT = re.compile(r"[ T]0?0:00(?::00)?$")
_DAYS_AHEAD = range(-1, 91)
"""How long before its event a notice may be published. One that comes later only recites it."""


@dataclass(frozen=True)
class Shortfall:
    line: int
    cause: str
    aligned: bool
    """True where the event was labelled all the same, without one of its values."""


@dataclass
class Alignment:
    notices: list[Notice] = field(default_factory=list)
    shortfalls: list[Shortfall] = field(default_factory=list)


class _Unaligned(Exception):
    pass


class _Text:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.passage = Passage.of(document)
        self.labels: list[tuple[int, Label]] = []
        """Each with the place of its type's first word."""

    @cached_property
    def _calendar(self) -> DateReader:
        return DateReader(self.document.day, _SPELLINGS[ValueKind.DATE].findall(self.passage.text))

    def places(self, cell: str, role: Role, same_day: date | None = None) -> list[tuple[int, int]]:
        """Where the text writes the cell's value, in any spelling."""
        value = _cell_value(cell, role)
        if role.kind not in _SPELLINGS or value is None:
            return list(occurrences(self.passage, value or cell))
        spellings = _SPELLINGS[role.kind].finditer(self.passage.text)
        return [m.span() for m in spellings if typed_value(m[0], role, self._calendar, same_day) == value]

    def quote(self, place: tuple[int, int]) -> str:
        return self.document.quote(self.passage.span(*place))

    def notice(self) -> Notice:
        leading = min(self.labels, key=lambda placed: placed[0])[1].type
        labels = [label.model_copy(update={"master": label.type == leading}) for _, label in self.labels]
        document = self.document
        return Notice(id=document.id, title=document.title, body=document.body, published=document.day, events=labels)


def align_table(events: Sequence[KnownEvent], documents: Sequence[Document], schema: Schema) -> Alignment:
    texts = [_Text(document) for document in documents]
    by_id = defaultdict(list)
    for text in texts:
        by_id[text.document.id].append(text)
    result = Alignment()
    for event in events:
        try:
            candidates = by_id[event.announcement_id] if event.announcement_id else texts
            causes = _align_event(event, candidates, schema)
            result.shortfalls += [Shortfall(event.line, cause, aligned=True) for cause in causes]
        except _Unaligned as cause:
            result.shortfalls.append(Shortfall(event.line, str(cause), aligned=False))
    result.notices = [text.notice() for text in texts if text.labels]
    return result


def _align_event(event: KnownEvent, texts: Sequence[_Text], schema: Schema) -> list[str]:
    """Labels every text that announces the event, and returns what none of them states."""
    name = _type_of(event, schema)
    event_type = schema.types[name]
    day = _effective_day(event, schema)
    if not event.announcement_id:
        anchors = {role: cell for role, cell in event.values.items() if role in (*event_type.anchors, "company")}
        if not anchors or not day:
            raise _Unaligned("a row without an id needs a security and an effective_date")
        texts = [text for text in texts if _is_timely(text.document, day) and _names(text, anchors, schema)]
        if not texts:
            raise _Unaligned(f"no announcement of the 90 days up to {day} names {' or '.join(anchors.values())}")
    elif not texts:
        raise _Unaligned(f"no announcement has the id {event.announcement_id}")
    values = {role: cell for role, cell in event.values.items() if role in event_type.roles}
    stated: set[str] = set()
    announced = False
    for text in texts:
        places = {role: text.places(cell, schema.roles[role], day) for role, cell in values.items()}
        dates = places.get("effective_date", [])
        evidence = _announcing_clause(text.passage, event_type.chinese[-2:], dates, certain=bool(event.announcement_id))
        if evidence:
            forms = {role: list(dict.fromkeys(map(text.quote, found))) for role, found in places.items() if found}
            label = Label(type=name, on=day if dates else None, evidence=text.quote(evidence), arguments=forms)
            first = text.passage.text.find(event_type.chinese[-2:])
            if (first, label) not in text.labels:
                text.labels.append((first if first >= 0 else evidence[0], label))
            stated |= forms.keys()
            announced = True
    if not announced:
        raise _Unaligned(f"no sentence has {event_type.chinese}" + (f" with the date {day}" if day else ""))
    return [
        f"{role} {cell} is not in the text" if role in values else f"{name} has no role {role}"
        for role, cell in event.values.items()
        if role not in stated
    ]


def _type_of(event: KnownEvent, schema: Schema) -> str:
    written = event.type.lower().replace(" ", "_")
    try:
        if written not in schema.groups:
            return schema.resolve(written)[0]
    except ValueError as error:
        raise _Unaligned(str(error)) from error
    raise _Unaligned(f"{written} is a group of types, not one type")


def _effective_day(event: KnownEvent, schema: Schema) -> date | None:
    if not (cell := event.values.get("effective_date")):
        return None
    if value := _cell_value(cell, schema.roles["effective_date"]):
        return date.fromisoformat(value)
    raise _Unaligned(f"cannot read the effective_date {cell}: write the year first, as in 2026-03-09")


def _is_timely(document: Document, day: date) -> bool:
    return document.day is None or (day - document.day).days in _DAYS_AHEAD


def _names(text: _Text, anchors: dict[str, str], schema: Schema) -> bool:
    return any(
        text.places(cell, schema.roles[role]) or _cell_value(cell, schema.roles[role]) == text.document.security_code
        for role, cell in anchors.items()
    )


def _announcing_clause(
    passage: Passage, word: str, dates: Sequence[tuple[int, int]], *, certain: bool
) -> tuple[int, int] | None:
    """The shortest stretch with the type's word and the date. For a notice named by its id, either will do."""

    def stretches(pattern: re.Pattern[str], worded: bool, dated: bool) -> list[tuple[int, int]]:
        return [
            match.span()
            for match in pattern.finditer(passage.text)
            if (not worded or word in match[0])
            and (not dated or any(match.start() <= a < match.end() for a, _ in dates))
        ]

    found = stretches(_CLAUSE, True, True) or stretches(_SENTENCE, True, True)
    if certain:
        found = found or stretches(_CLAUSE, False, True) or stretches(_CLAUSE, True, False)
    return found[0] if found else None


def _cell_value(cell: str, role: Role) -> str | None:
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

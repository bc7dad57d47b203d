"""Distant supervision, as DLEMC's authors built their corpus: known events are found again in their announcements."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from model.events import Document
from model.schema import Schema
from model.text.passage import Passage
from model.training.data import Label, Notice
from model.training.finding import CLAUSE, SENTENCE, SearchedText, cell_value
from model.training.tables import KnownEvent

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


class _Text(SearchedText):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.labels: list[tuple[int, Label]] = []
        """Each with the place of its type's first word."""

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
    if value := cell_value(cell, schema.roles["effective_date"]):
        return date.fromisoformat(value)
    raise _Unaligned(f"cannot read the effective_date {cell}: write the year first, as in 2026-03-09")


def _is_timely(document: Document, day: date) -> bool:
    return document.day is None or (day - document.day).days in _DAYS_AHEAD


def _names(text: _Text, anchors: dict[str, str], schema: Schema) -> bool:
    return any(
        text.places(cell, schema.roles[role]) or cell_value(cell, schema.roles[role]) == text.document.security_code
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

    found = stretches(CLAUSE, True, True) or stretches(SENTENCE, True, True)
    if certain:
        found = found or stretches(CLAUSE, False, True) or stretches(CLAUSE, True, False)
    return found[0] if found else None

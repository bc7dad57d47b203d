"""What goes into the extractor and what comes out."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from enum import StrEnum
from typing import Any, Literal

BEIJING = timezone(timedelta(hours=8))

Field = Literal["title", "body"]


class SecurityKind(StrEnum):
    SHARE = "share"
    PREFERRED = "preferred"
    BOND = "bond"
    FUND = "fund"


@dataclass(frozen=True, slots=True)
class Span:
    """Code points `start` to `end` of a document's title or body, as received."""

    field: Field
    start: int
    end: int

    def to_json(self) -> dict[str, Any]:
        return {"field": self.field, "start": self.start, "end": self.end}


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """An announcement's text, and what its feed says about it. A `published` without a zone is Beijing time."""

    id: str = ""
    title: str = ""
    body: str = ""
    published: date | datetime | None = None
    security_code: str | None = None
    short_name: str | None = None
    other_codes: tuple[str, ...] = ()
    """The other securities that the feed files it under, such as a B share."""

    @property
    def day(self) -> date | None:
        """The day of publication in Beijing."""
        if isinstance(self.published, datetime):
            return (self.published.astimezone(BEIJING) if self.published.tzinfo else self.published).date()
        return self.published

    def quote(self, span: Span) -> str:
        return (self.title if span.field == "title" else self.body)[span.start : span.end]

    def before(self, span: Span, length: int) -> str:
        return self.quote(Span(span.field, max(span.start - length, 0), span.start))

    def after(self, span: Span, length: int) -> str:
        return self.quote(Span(span.field, span.end, span.end + length))


@dataclass(frozen=True, slots=True)
class Argument:
    """What fills a role: its fullest mention, its typed value (None rather than a guess) and all its mentions.

    An argument taken from the feed rather than from the text has no mentions. Where a role holds several values,
    each is in `values`; `text` then lists them all, and `value` is None.
    """

    text: str
    value: str | None
    mentions: tuple[Span, ...] = ()
    values: tuple["Argument", ...] = ()

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Argument":
        mentions = tuple(Span(**span) for span in fields["mentions"])
        return cls(fields["text"], fields["value"], mentions, tuple(map(cls.from_json, fields.get("values", ()))))

    def to_json(self) -> dict[str, Any]:
        values = {"values": [value.to_json() for value in self.values]} if self.values else {}
        return {
            "text": self.text,
            "value": self.value,
            "mentions": [span.to_json() for span in self.mentions],
            **values,
        }


@dataclass(frozen=True, slots=True)
class Event:
    type: str
    master: bool
    confidence: float
    evidence: Span
    arguments: dict[str, Argument]
    security_kind: SecurityKind | None = None

    def value(self, role: str) -> str | None:
        argument = self.arguments.get(role)
        return argument.value if argument else None

    def arguments_without(self, *roles: str) -> dict[str, Argument]:
        return {role: argument for role, argument in self.arguments.items() if role not in roles}

    def to_json(self) -> dict[str, Any]:
        return {
            "type": self.type,
            "master": self.master,
            "confidence": self.confidence,
            "evidence": self.evidence.to_json(),
            "arguments": {role: argument.to_json() for role, argument in self.arguments.items()},
        }


@dataclass(frozen=True, slots=True)
class Extraction:
    """The events of one document, master events first."""

    id: str
    events: tuple[Event, ...]
    considered: dict[str, float] = field(default_factory=dict)
    """The confidence of each type that came into question, whether or not it reached its threshold."""

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "events": [event.to_json() for event in self.events]}

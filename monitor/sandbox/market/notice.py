"""An invented notice, with the events that a model would find in it."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from model import Argument, DateReader, Document, Event, Extraction, Schema, SecurityKind, Span, typed_value
from monitor.announcements.job import Job, Rejection
from monitor.announcements.message import ALERTS_HEADER, ALERTS_OFF, Message
from monitor.identifiers import digest
from monitor.kafka.ledger import Ledger

FILINGS, WIRE, OTHER_WIRE = "cninfo", "晨钟快讯", "远帆财经"


class Issuer(NamedTuple):
    code: str
    name: str
    company: str

    @property
    def exchange(self) -> str:
        return "上海证券交易所" if self.code.startswith(("6", "11")) else "深圳证券交易所"

    @property
    def kind(self) -> SecurityKind:
        return SecurityKind.BOND if self.code.startswith("1") else SecurityKind.SHARE


class Statement(NamedTuple):
    """An event: the clause that announces it, and each role as the notice spells it."""

    type: str
    clause: str
    spellings: Mapping[str, str] = {}


@dataclass(frozen=True)
class Notice:
    issuer: Issuer
    published: datetime
    title: str
    body: str = ""
    statements: tuple[Statement, ...] = ()
    source: str = FILINGS
    confidence: float | None = None
    received: datetime | None = None
    """If it came late."""
    is_backfill: bool = False
    rejection: Rejection | None = field(default=None, kw_only=True)

    @property
    def id(self) -> str:
        return str(1_200_000_000 + digest(self.source, self.title, self.published.isoformat()).int % 10**8)

    @property
    def at(self) -> datetime:
        return self.received or self.published + timedelta(seconds=5 + int(self.id) % 30)

    def doubted(self, confidence: float) -> Self:
        return replace(self, confidence=confidence)

    def job(self, topic: str, offset: int, schema: Schema) -> Job:
        record = {"id": self.id, "source": self.source, "title": self.title, "body": self.body}
        record |= {"published": self.published.isoformat(), "url": f"https://example.com/notices/{self.id}"}
        if self.source == FILINGS:
            record |= {"security_code": self.issuer.code, "short_name": self.issuer.name}
        value = json.dumps(record, ensure_ascii=False).encode()
        job = Garbled(self.at, value, self.is_backfill).job(topic, offset, schema)
        assert job.announcement
        job.rejection = self.rejection
        job.extraction = Extraction(self.id, tuple(self._events(job.announcement.document, schema)))
        return job

    def _events(self, document: Document, schema: Schema) -> Iterator[Event]:
        dates = DateReader(document.day)
        for ordinal, (event_type, clause, spellings) in enumerate(self.statements):
            evidence = _places(clause, document)[-1]
            names = {"company": self.issuer.company, "short_name": self.issuer.name, "security_code": self.issuer.code}
            arguments: dict[str, Argument] = {}
            for role, text in {**names, **spellings}.items():
                mentions = _places(text, document)
                mentions = tuple(one for one in mentions if role in names or _within(one, evidence)) or mentions
                if mentions or (role != "company" and self.source == FILINGS):
                    day = arguments.get("effective_date")
                    same_day = date.fromisoformat(day.value) if day and day.value else None
                    arguments[role] = Argument(text, typed_value(text, schema.roles[role], dates, same_day), mentions)
            confidence = self.confidence or 0.94 + (int(self.id) + ordinal) % 59 / 1000
            yield Event(event_type, not ordinal, round(confidence, 3), evidence, arguments, self.issuer.kind)


class Garbled(NamedTuple):
    """Any bytes in the topic."""

    at: datetime
    value: bytes
    is_backfill: bool = False

    def job(self, topic: str, offset: int, _: Schema) -> Job:
        headers = ((ALERTS_HEADER, ALERTS_OFF),) if self.is_backfill else ()
        message = Message(topic=topic, partition=0, offset=offset, timestamp=self.at, value=self.value, headers=headers)
        return Job.parse(message, Ledger(offset))


def _places(text: str, document: Document) -> tuple[Span, ...]:
    in_title = (Span("title", *found.span()) for found in re.finditer(re.escape(text), document.title))
    return *in_title, *(Span("body", *found.span()) for found in re.finditer(re.escape(text), document.body))


def _within(inner: Span, outer: Span) -> bool:
    return inner.field == outer.field and outer.start <= inner.start and inner.end <= outer.end

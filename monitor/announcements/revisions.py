"""Which of an announcement's revisions are current, and what a model found in them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from hashlib import md5
from typing import NamedTuple, Self
from uuid import UUID

from model import BEIJING, Event, fold, name_stem, read_code
from monitor.announcements.announcement import Announcement
from monitor.announcements.message import Message
from monitor.identifiers import digest

_NUMBER = re.compile(r"\d+")


class Position(NamedTuple):
    """Where in Kafka some content was first seen. Sending it again does not move it."""

    kafka_timestamp: datetime
    kafka_partition: int
    kafka_offset: int


@dataclass(frozen=True)
class Extracted:
    """The events that one model found in one revision."""

    announcement: Announcement
    model_version: str
    events: Sequence[Event]

    def event_id(self, ordinal: int) -> UUID:
        return digest(str(self.announcement.revision), self.model_version, ordinal)


@dataclass(eq=False, kw_only=True)
class Revision:
    key: UUID
    has_body: bool
    published: date | datetime | None
    security_code: str | None
    named_as: str | None
    """The name, or else the code, by which its text names the security that it is filed under."""
    text_hash: str
    first_seen: Position
    model_version: str
    is_current: bool = False
    is_muted: bool = False
    """It came with alerts off, and no live message has stood for it since."""

    @classmethod
    def of(cls, announcement: Announcement, message: Message, model_version: str) -> Self:
        return cls(
            key=announcement.revision,
            has_body=announcement.has_body,
            published=announcement.published,
            security_code=announcement.security_code,
            named_as=_named_as(announcement),
            text_hash=md5((announcement.title + announcement.body).encode(), usedforsecurity=False).hexdigest(),
            first_seen=Position(message.timestamp, message.partition, message.offset),
            model_version=model_version,
            is_muted=message.is_muted,
        )

    def copy(self) -> Self:
        return replace(self)


def _named_as(announcement: Announcement) -> str | None:
    if not (code := announcement.security_code):
        return None
    text = f"{announcement.title}。{announcement.body}"
    name = name_stem(announcement.short_name) if announcement.short_name else ""
    if len(name) > 1 and name in text:  # Most filings end here, and are spared the folding.
        return name
    text = fold(text)
    if len(name) > 1 and name in text:
        return name
    return code if code in text and code in _NUMBER.findall(text) else None


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), BEIJING)


def start_of(published: date) -> datetime:
    return published if isinstance(published, datetime) else midnight(published)


def receive(revisions: dict[UUID, Revision], arrival: Revision) -> bool:
    """Adds a message to the revisions of its announcement. Returns whether that changed anything."""
    if not revisions:
        arrival.is_current = True
        revisions[arrival.key] = arrival
        return True
    known = revisions.setdefault(arrival.key, arrival)
    is_first_live = known.is_muted and not arrival.is_muted
    if known is not arrival and arrival.first_seen >= known.first_seen and not is_first_live:
        return False
    known.first_seen = min(known.first_seen, arrival.first_seen)
    current = _current(revisions.values())
    for revision in revisions.values():
        revision.is_current = revision in current
        # A backfill may have brought this text, or a fuller one, first. It must not silence the live message.
        if not arrival.is_muted and (revision is known or revision.is_current):
            revision.is_muted = False
    return True


def oldest_first(revisions: Collection[Revision]) -> list[Revision]:
    """A title alone comes before any body. Publication decides as far as every rival states it, and then Kafka."""
    if len(revisions) == 1:
        return [*revisions]
    ordered: list[Revision] = []
    for has_body in (False, True):
        rivals = sorted((one for one in revisions if one.has_body == has_body), key=lambda one: one.first_seen)
        stamps = {one: start_of(one.published).astimezone(BEIJING) for one in rivals if one.published}
        if any(stamp.time() == time() for stamp in stamps.values()):  # Feeds write midnight for a day.
            stamps = {one: midnight(stamp.date()) for one, stamp in stamps.items()}
        ordered += sorted(rivals, key=stamps.__getitem__) if len(stamps) == len(rivals) else rivals
    return ordered


def _current(revisions: Collection[Revision]) -> set[Revision]:
    """The latest one. A notice that is rightly filed under several securities has a latest one under each."""
    ordered = oldest_first(revisions)
    copies_of_text: dict[tuple[str, date | None], list[Revision]] = {}
    for one in ordered:
        copies_of_text.setdefault((one.text_hash, one.published), []).append(one)
    filings = {
        one.security_code
        for copies in copies_of_text.values()
        for one in copies
        if any(_are_two_filings(one, other) for other in copies)
    }
    return {
        next(one for one in reversed(ordered) if one.security_code == code or one.security_code not in filings)
        for code in filings
    } or {ordered[-1]}


def _are_two_filings(one: Revision, other: Revision) -> bool:
    """For two copies of one text. Otherwise the later one corrects a wrong code."""
    first, second = read_code(one.security_code or ""), read_code(other.security_code or "")
    if not (first and second) or first == second:
        return False
    if first.may_share_an_issuer(second):
        return True
    # A feed that corrects a code leaves the name, so one name under two codes is still one security.
    names = one.named_as or "", other.named_as or ""
    return names[0] not in names[1] and names[1] not in names[0]

"""An announcement and its events become entries."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from model import Event, Schema, Security, SecurityKind, fold, kinds_named, market_named, read_code
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Extracted, Position, Revision, oldest_first, start_of
from monitor.book.directory import MAX_NAME_LENGTH, Naming, Reference, Role
from monitor.book.entries import STOPS, Entry, EventJson, Mark, Origin, Reading, plausible
from monitor.book.marks import called_off, is_progress, marks_of_event, marks_of_notice, marks_of_title, title_of
from monitor.book.sightings import header_of, security_of, sightings_in
from monitor.identifiers import digest

_MOST_GONE = 8
_NAMES_OF_A_SECURITY = ("security_code", "short_name", "security_name")
_OFFICIAL_SOURCES = ("cninfo", "sse", "szse", "bse", "neeq", "hkex")
_TITLE_OF_A_FILING = re.compile(r"(?:(?!发布|披露).)*公告(?:\(.*\))?")


class _Read(NamedTuple):
    """A revision with its text."""

    found: Extracted
    first_seen: Position
    is_muted: bool
    earlier_events: Sequence[Event]
    """Those of the revisions that it replaces."""

    @property
    def announced(self) -> datetime:
        published = self.found.announcement.published
        return plausible(start_of(published) if published else self.first_seen.kafka_timestamp)


@dataclass(frozen=True, eq=False)
class Filing:
    """All that one announcement now says. It takes the place of whatever that announcement said before."""

    origin: Origin
    entries: list[Entry]
    sightings: list[tuple[Naming, date]]
    is_muted: bool
    is_new: bool = False
    """Nothing of this announcement was stored before."""
    is_history: bool | None = None
    """Whether it is too old for a first alert. None leaves that to DLEMC_MAX_ALERT_AGE."""


def filing_of(
    revisions: Collection[Revision],
    texts: Mapping[UUID, Announcement],
    events: Mapping[UUID, Sequence[Event]],
    schema: Schema,
    *,
    is_muted: bool,
    is_new: bool = False,
) -> Filing:
    """For all `revisions` of one announcement. It needs the `events` of each, and `texts` for the current ones."""
    earlier = [event for one in revisions if not one.is_current for event in events[one.key]]
    read = {
        one: _Read(Extracted(texts[one.key], one.model_version, events[one.key]), one.first_seen, one.is_muted, earlier)
        for one in oldest_first(revisions)
        if one.key in texts
    }
    current = [read[one] for one in read if one.is_current]
    entries = [entry for revision in current for entry in _entries(revision, schema)]
    # Names are learned from every revision, since one that is stored in time would have taught them too.
    sightings = [sighting for one in read.values() for sighting in sightings_in(one.found, one.announced.date())]
    return Filing(_origin_of(current[-1].found), entries, sightings, is_muted, is_new)


def _origin_of(found: Extracted) -> Origin:
    about = found.announcement
    return Origin(about.identity, about.revision, found.model_version, citation_of(about, about.revision))


class Cited(NamedTuple):
    """As much of an announcement as an alert cites."""

    id: str
    source: str
    title: str
    url: str | None
    published: date | None


def citation_of(about: Announcement | Cited, revision: UUID) -> dict[str, str | None]:
    return {
        "id": about.id,
        "source": about.source,
        "revision": str(revision),
        "title": about.title,
        "url": about.url,
        "published": about.published.isoformat() if about.published else None,
    }


def quoted(event: Event, evidence: str) -> EventJson:
    written = event.to_json()
    written["evidence"]["text"] = evidence
    return written


def _entries(revision: _Read, schema: Schema) -> Iterator[Entry]:
    found, announcement = revision.found, revision.found.announcement
    document = announcement.document
    title = title_of(document)
    calls_off = called_off(title, document, found.events)
    if not (found.events or calls_off or is_progress(title)):
        return
    blank = Entry(
        id=digest(str(announcement.revision), "notice"),
        event=None,
        reading=Reading(Reference()),
        origin=_origin_of(found),
        announced=revision.announced,
        first_seen=revision.first_seen,
        is_muted=revision.is_muted,
    )
    references, title_marks = _references(found.events, announcement), marks_of_title(title)
    official = {Mark.OFFICIAL} if _is_official(announcement, title) else set()
    stated: dict[tuple[str | None, str], set[date | None]] = {}
    for event, reference in zip(found.events, references, strict=True):
        stated.setdefault((reference.lookup, event.type), set()).add(_day(event))
    earlier: dict[tuple[str | None, str], set[date | None]] = {}
    for event in revision.earlier_events:
        earlier.setdefault((event.value("security_code"), event.type), set()).add(_day(event))
    codes = {None, *(event.value("security_code") for event in found.events)}
    gone: dict[str, list[tuple[str, date]]] = defaultdict(list)
    for (code, kind), days in earlier.items():
        gone[kind] += [(code, day) for day in days if code and day and code not in codes][
            : _MOST_GONE - len(gone[kind])
        ]

    for ordinal, (event, reference) in enumerate(zip(found.events, references, strict=True)):
        others = ("resumption",) if event.type in STOPS else STOPS if event.type == "resumption" else ()
        days = {day for code in (event.value("security_code"), None) for day in earlier.get((code, event.type), ())}
        reading = Reading(
            reference,
            marks_of_event(event, document, title, title_marks) | official,
            anchors_of(event, schema),
            frozenset(filter(None, days - stated[reference.lookup, event.type])),
            frozenset(gone[event.type]),
            calls_off,
            tuple((kind, day) for kind in others for day in sorted(stated.get((reference.lookup, kind), ()), key=str)),
            announcement.security,
        )
        written = quoted(event, document.quote(event.evidence))
        yield replace(blank, id=found.event_id(ordinal), event=written, reading=reading, ordinal=ordinal)

    states_trading = any(event.type in (*STOPS, "resumption") for event in found.events)
    if (calls_off or is_progress(title)) and not states_trading and (filer := _filer(announcement, title)):
        yield replace(blank, reading=Reading(filer, marks_of_notice(title), calls_off=calls_off))


def _is_official(announcement: Announcement, title: str) -> bool:
    """A vendor may carry both filings and news under one name, so a filing is also known by its form."""
    is_filed = announcement.security and _TITLE_OF_A_FILING.fullmatch(title)
    return bool(announcement.source.lower() in _OFFICIAL_SOURCES or is_filed or header_of(announcement))


def _day(event: Event) -> date | None:
    written = event.value("effective_date")
    return date.fromisoformat(written) if written and "1900" < written < "3000" else None


def _references(events: Sequence[Event], announcement: Announcement) -> list[Reference]:
    """An event that has only a name takes the code that another event of the notice has with that name."""
    own = [_reference(event, announcement) for event in events]
    coded: dict[tuple[str | None, str | None], set[Security]] = defaultdict(set)
    for one in own:
        if one.name and one.security:
            coded[one.name, one.market].add(one.security)

    def completed(one: Reference) -> Reference:
        fitting = [security for security in coded[one.name, one.market] if one.kind in (None, *security.kinds)]
        return replace(one, security=fitting[0]) if len(fitting) == 1 and not one.security else one

    return list(map(completed, own))


def _reference(event: Event, announcement: Announcement) -> Reference:
    kind, market = event.security_kind, market_named(event, announcement.document)
    name, role = event.value("short_name") or event.value("security_name"), Role.SHORT_NAME
    if not name and kind in (None, SecurityKind.SHARE):
        name, role = event.value("company"), Role.COMPANY
    return Reference(security_of(event, announcement), name and fold(name)[:MAX_NAME_LENGTH], role, kind, market)


def _filer(announcement: Announcement, title: str) -> Reference | None:
    """The security of a notice without events, unless its title is about another kind of security."""
    security = announcement.security or next((security for security, _ in header_of(announcement)), None)
    kinds = kinds_named([title]) if re.search("[停复摘]牌", title) else set()
    if security:
        return None if kinds and security.kinds and not kinds & security.kinds else Reference(security)
    name = announcement.short_name or (title.partition(":")[0] if 2 <= title.find(":") <= 8 else None)
    return Reference(name=fold(name)[:MAX_NAME_LENGTH]) if name and not read_code(name) else None


def anchors_of(event: Event, schema: Schema) -> tuple[str, ...] | None:
    if (declared := schema.types.get(event.type)) is None:
        return None
    values = [event.value(role) for role in declared.anchors if role not in _NAMES_OF_A_SECURITY]
    return tuple(map(str, values)) if all(values) else None

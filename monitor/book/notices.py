"""An announcement and its events become entries."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from model import Document, Event, Schema, Security, SecurityKind, Span, fold, kinds_named, market_named, read_code
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Extracted, Position, Revision, oldest_first, start_of
from monitor.book.directory import MAX_NAME_LENGTH, Naming, Reference, Role
from monitor.book.entries import EXITS, STOPS, Entry, EventJson, Mark, Origin, Reading, plausible
from monitor.book.sightings import header_of, security_of, sightings_in
from monitor.identifiers import digest

_SENTENCE_LENGTH = 120
_MOST_GONE = 8
_TITLE_LENGTH = 300
_NAMES_OF_A_SECURITY = ("security_code", "short_name", "security_name")

_WITHDRAWN_FILING = re.compile(r"[(【\[]已?(?:取消|作废|撤销)[)】\]]")
_POSTPONES = re.compile(
    r"继续停牌|延长.{0,4}停牌|停牌延期|(?:延期|延迟|推迟|暂不|暂缓|取消|无法按期|不能按期)复牌|复牌延期"
)
_PROGRESS = re.compile(f"停牌|进展|{_POSTPONES.pattern}")
_PLANNED = re.compile(r"(?:原定|原计划|原拟|原预计|无法|不能)[^,]{0,6}$")
_CONTINUES = re.compile(r"停牌[^暨]{0,6}进展|停牌期[间满届]")
_GOES_ON = re.compile(r"继续(?:停牌|暂停)|延期复牌")
_ABOUT_THE_PAST = re.compile(r"停牌前|不停牌|转股")
_SECOND_HAND = re.compile(r"意见|说明|议案|股东大?会|董事会决议")
_RESUMES = re.compile(r"(?<!延期|延迟|推迟|暂不|暂缓|取消|按期)复牌(?!延期)")
_CORRECTS = re.compile(
    r"更正|修正|(?:调整|变更).{0,4}[停复摘]牌(?:时间|日)|[停复摘]牌(?:时间|日期?)的?(?:调整|变更)|提前复牌"
)
_HEDGE = re.compile(r"预计|预期|不超过|不晚于|不迟于|不少于|最[长多迟晚]|至[少多]|以内|日内|原则上|争取|累计|左右|暂定")
_AGAIN = re.compile(r"(?:再次|再度|[二两三]次|二度).{0,6}临时?停")
_RISK = re.compile(r"(?:上市|摘牌)的?(?:第.{1,3}次)?风险提示")
_CALLS_OFF = re.compile(
    r"(?:取消|撤销|撤回|不再?)(?:本次|此次|公司|股票|申请|实施|临时)*(停牌|摘牌|暂停上市|终止上市)(?!风险)"
)
_IS_CALLED_OFF = re.compile(r"(停牌)(?:申请|事项|安排)?的?(?:取消|撤销|撤回)(?=的?(?:提示性)?公告|$)")
_CALLED_OFF = {
    "停牌": STOPS,
    "摘牌": ("delisting",),
    "暂停上市": ("listing_suspension",),
    "终止上市": ("listing_termination",),
}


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


def citation_of(about: Announcement, revision: UUID) -> dict[str, str | None]:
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
    document, title = announcement.document, _WITHDRAWN_FILING.sub("", fold(announcement.title[:_TITLE_LENGTH]))
    words = _CALLS_OFF.findall(title) + _IS_CALLED_OFF.findall(title)
    calls_off = frozenset(kind for word in words for kind in _CALLED_OFF[word])
    if not (found.events or calls_off or _PROGRESS.search(title)):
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
    references, title_marks = _references(found.events, announcement), _title_marks(title)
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
            _marks(event, document, title, title_marks),
            _anchors(event, schema),
            frozenset(filter(None, days - stated[reference.lookup, event.type])),
            frozenset(gone[event.type]),
            calls_off,
            tuple((kind, day) for kind in others for day in sorted(stated.get((reference.lookup, kind), ()), key=str)),
            announcement.security,
        )
        written = quoted(event, document.quote(event.evidence))
        yield replace(blank, id=found.event_id(ordinal), event=written, reading=reading, ordinal=ordinal)

    is_progress = _PROGRESS.search(title) and not _ABOUT_THE_PAST.search(title)
    states_trading = any(event.type in (*STOPS, "resumption") for event in found.events)
    if (calls_off or is_progress) and not states_trading and (filer := _filer(announcement, title)):
        marks = set(title_marks)
        if _SECOND_HAND.search(title):  # An adviser's opinion on a postponement is filed on any day.
            marks -= {Mark.POSTPONES}
        yield replace(blank, reading=Reading(filer, frozenset(marks - {Mark.ABOUT_A_STOP}), calls_off=calls_off))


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


def _title_marks(title: str) -> set[Mark]:
    found = {
        Mark.POSTPONES: _POSTPONES.search(title) and not _RESUMES.search(title),
        Mark.CONTINUES: _POSTPONES.search(title) or _CONTINUES.search(title),
        Mark.ABOUT_A_STOP: "停牌" in title and not _RESUMES.search(title),
        Mark.CORRECTS: _CORRECTS.search(title),
    }
    return {mark for mark, is_there in found.items() if is_there}


def _marks(event: Event, document: Document, title: str, title_marks: set[Mark]) -> frozenset[Mark]:
    marks, evidence = set(title_marks), fold(document.quote(event.evidence))
    if event.type not in STOPS:
        is_put_off = event.type == "resumption" and Mark.POSTPONES in marks and _is_only_planned(event, document)
        marks &= {Mark.CORRECTS, Mark.POSTPONES} if is_put_off else {Mark.CORRECTS}
        if event.type in EXITS and _RISK.search(title) and not _day(event):
            marks.add(Mark.ONLY_A_RISK)
        return frozenset(marks)
    if _GOES_ON.search(evidence):
        marks |= {Mark.CONTINUES, Mark.POSTPONES, Mark.LATER_DAY}
    if _AGAIN.search(title + evidence):
        marks.add(Mark.AGAIN)
    lengths = (argument for role in ("duration", "until") if (argument := event.arguments.get(role)))
    if any(
        _HEDGE.search(_before(document, span) + document.quote(replace(span, end=span.end + 2)))
        for argument in lengths
        for span in argument.mentions
    ):
        marks.add(Mark.EXPECTED_END)
    return frozenset(marks)


def _is_only_planned(event: Event, document: Document) -> bool:
    """A postponement recites the day that it gives up: 原定于3月16日复牌."""
    day = event.arguments.get("effective_date")
    return not day or any(_PLANNED.search(_before(document, one)) for one in day.mentions)


def _before(document: Document, span: Span) -> str:
    """The span's sentence, as far as the span."""
    text = document.quote(Span(span.field, max(span.start - _SENTENCE_LENGTH, 0), span.start))
    return re.split("[。;]", fold(text))[-1]


def _anchors(event: Event, schema: Schema) -> tuple[str, ...] | None:
    if (declared := schema.types.get(event.type)) is None:
        return None
    values = [event.value(role) for role in declared.anchors if role not in _NAMES_OF_A_SECURITY]
    return tuple(map(str, values)) if all(values) else None

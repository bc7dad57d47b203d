"""A request becomes an announcement of its own, for alerts and views to cite, and its entries in the books."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from uuid import UUID

from model import Argument, Event, Schema, SecurityKind, Span, TradingCalendar, fold, read_code
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Extracted, Position, midnight
from monitor.book.directory import Reference
from monitor.book.entries import STOPS, Entry, Mark, Origin, Reading, details
from monitor.book.notices import Filing, anchors_of, citation_of, quoted
from monitor.book.rulings import DECIDED, Rank, Ruling
from monitor.identifiers import digest
from monitor.review.request import Outranked, Refused, Request, one_type, read_values
from monitor.review.target import Target

SOURCES = {Rank.PERSON: "review", Rank.LIST: "halt_list"}

_AUTHORITIES = {Rank.PERSON: "人工", Rank.LIST: "按停复牌名单"}
_ACTIONS = {"confirm": "确认", "reject": "驳回", "correct": "更正", "add": "补录", "undo": "撤销"}
_NAMES = ("short_name", "security_name", "company")
_ENDS = ("until", "duration")
_KEPT_MARKS = frozenset({Mark.CONTINUES, Mark.LATER_DAY, Mark.EXPECTED_END, Mark.AGAIN})


def announcement_of(decision_id: int, action: str, rank: Rank, who: str, reason: str, at: datetime) -> Announcement:
    heading = f"{_AUTHORITIES[rank]}{_ACTIONS[action]} ({action}, {who})"
    title = f"{heading}: {reason}" if reason else heading
    return _keyed(Announcement(id=str(decision_id), source=SOURCES[rank], title=title, published=at), action)


def undoing(announcement: Announcement) -> Filing:
    return Filing(_origin_of(announcement), [], [], is_muted=False, is_history=False)


def _keyed(announcement: Announcement, action: str) -> Announcement:
    """A feed's keys are made from text alone, so no message can pass for a revision of a decision."""
    number = int(announcement.id)
    vars(announcement).update(identity=digest(DECIDED, number), revision=digest(DECIDED, number, action))
    return announcement


def _origin_of(about: Announcement) -> Origin:
    return Origin(about.identity, about.revision, DECIDED, citation_of(about, about.revision))


@dataclass(frozen=True)
class Decision:
    id: int
    request: Request
    target: Target | None
    made_at: datetime
    schema: Schema
    calendar: TradingCalendar
    known_name: str | None = None
    """The short name of the code that the request gives."""

    def check(self) -> None:
        ruling = self.target and self.target.fact and self.target.fact.ruling
        if ruling and ruling.rank > self.request.rank:
            raise Outranked(f"a person has decided otherwise, in decision {ruling.decision_id}")
        if not (event := self.event):
            return
        if self.request.action == "correct" and not self.changes:
            raise Refused("the event already says that; to stand by it, confirm it")
        if self.request.action == "add" and not (event.value("effective_date") or event.value("last_trading_date")):
            raise Refused("give the day on which it takes effect")
        if self.request.action == "add" and not self._reference.lookup:
            raise Refused("give the security's code, or at least its short name")
        day, until = event.value("effective_date"), event.value("until")
        if event.value("effective_time") and not day and "effective_time" in self.changes:
            raise Refused("a time needs a date")
        begins = f"{day}T{event.value('effective_time') or ''}"
        if day and until and "until" in self.changes and until < begins:
            raise Refused(f"it would end ({until[:16].replace('T', ' ')}) before it begins ({day})")

    @cached_property
    def type(self) -> str:
        if self.request.type or not self.target:
            return one_type(self.request.type or "", self.schema)
        return self.target.entry.type

    @cached_property
    def event(self) -> Event | None:
        """What is so. A rejection has none."""
        if self.request.action == "reject":
            return None
        given = read_values(self.request.values, self.type, self.schema)
        arguments: dict[str, Argument | None] = {**self._arguments_before}
        if self._is_of_another_security:
            arguments |= dict.fromkeys(_NAMES)
        if self.known_name and "security_code" in given and not arguments.get("short_name"):
            arguments["short_name"] = Argument(self.known_name, self.known_name)
        if given.keys() & _ENDS:
            arguments |= dict.fromkeys(_ENDS)
        declared = self.schema.types.get(self.type)
        kept = {
            role: one for role, one in (arguments | given).items() if one and (not declared or role in declared.roles)
        }
        text = self.announcement
        evidence = Span("body", 0, len(text.body)) if text.body else Span("title", 0, len(text.title))
        kinds = security.kinds if (security := self._reference.security) else set()
        kind = self.target.reference.kind if self.target and not self._is_of_another_security else None
        return Event(self.type, True, 1.0, evidence, kept, kind or (next(iter(kinds)) if len(kinds) == 1 else None))

    @cached_property
    def changes(self) -> dict[str, tuple[str | None, str | None]]:
        """Each role that changes, and `type`, as it was and as it is."""
        if not self.event:
            return {}
        before = {role: one.value or one.text for role, one in self._arguments_before.items()}
        before |= {"type": self.target.entry.type} if self.target else {}
        after = details(self.event.to_json()) | {"type": self.type}
        if self.target and (old := self.target.entry.security) and (new := self._reference.security) and old != new:
            before["security_code"], after["security_code"] = str(old), str(new)
        roles = sorted(before | after)
        return {role: (before.get(role), after.get(role)) for role in roles if before.get(role) != after.get(role)}

    @cached_property
    def announcement(self) -> Announcement:
        """Its body is the clause that was reviewed, so that an alert still quotes the notice."""
        request = self.request
        own = announcement_of(self.id, request.action, request.rank, request.who, request.reason, self.made_at)
        if not self.target:
            return own
        reviewed = self.target.entry
        body, url = (reviewed.event or {})["evidence"]["text"], reviewed.origin.citation["url"]
        return _keyed(replace(own, body=body, url=url), request.action)

    @property
    def extracted(self) -> Extracted:
        return Extracted(self.announcement, DECIDED, [self.event] if self.event else [])

    @cached_property
    def filing(self) -> Filing:
        statement = self._statement(self.event) if self.event else None
        entries = [statement] if statement else []
        if self.target and (not statement or self._moves):
            # A code that becomes known is an update. Another security's halt is not an update of this one's.
            gains_code = statement and not self.target.entry.security and self.type == self.target.entry.type
            entries.insert(0, self._rejection(self.target, statement.id if statement and gains_code else None))
        origin = _origin_of(self.announcement)
        return Filing(origin, entries, [], is_muted=False, is_new=True, is_history=self.request.is_history)

    @property
    def meant(self) -> Sequence[Entry]:
        """The events that it is about."""
        if not self.target:
            return []
        return [self.target.entry] if self.request.only_this_event else self.target.entries

    @cached_property
    def _arguments_before(self) -> Mapping[str, Argument]:
        return self.target.arguments if self.target else {}

    @cached_property
    def _reference(self) -> Reference:
        given = read_values(self.request.values, self.type, self.schema)
        if code := given.get("security_code"):
            security = read_code(code.text)
            old = self.target and self.target.entry.security
            if not (
                self.target and old and security and old.may_be(security) and (old.exchange or not security.exchange)
            ):
                return Reference(security)
        elif (name := given.get("short_name")) and not (self.target and self.target.entry.security):
            bond = SecurityKind.BOND if self.schema.types[self.type].concerns is SecurityKind.BOND else None
            return Reference(name=fold(name.text), kind=bond)
        elif "security_code" in given:
            raise Refused("a code cannot be removed; give the right one, or reject the event")
        return self.target.reference if self.target else Reference()

    @property
    def _is_of_another_security(self) -> bool:
        old, new = self.target and self.target.entry.security, self._reference.security
        return bool(old and new and self._moves_book and not old.may_be(new))

    @property
    def _moves_book(self) -> bool:
        return bool(self.target and self._reference != self.target.reference)

    @property
    def _moves(self) -> bool:
        return bool(self.target and (self._moves_book or self.type != self.target.entry.type))

    def _statement(self, event: Event) -> Entry:
        written = event.value("effective_date") or event.value("last_trading_date")
        day = date.fromisoformat(written) if written else None
        stays = self.target if not self._moves else None
        earlier = stays and stays.fact and stays.fact.decision and stays.fact.decision.ruling
        changed = {*self.changes, *(earlier.changed if earlier else ())} - {"type"}
        if not self.target:
            changed = set(event.arguments) - {*_NAMES, "security_code"}
        marks = self.target.marks & _KEPT_MARKS if self.target else frozenset()
        if changed & {"effective_date", *_ENDS}:
            marks -= {Mark.CONTINUES, Mark.LATER_DAY}
        if changed & {*_ENDS}:
            marks -= {Mark.EXPECTED_END}

        # It takes its place where the notice was, or would have been, so that later notices find its fact.
        eve = midnight(self.calendar.before(day or self.made_at.date()))
        announced = self.target.entries[0].announced if self.target else min(eve, self.made_at)
        days = [announced.date(), *filter(None, [day]), *(stays.span if stays else ())]
        through = self.request.stopped_through or (earlier.stopped_through if earlier else None)
        is_running = self.request.rank is Rank.PERSON and (stays.is_running if stays else True)
        ruling = replace(
            self._ruling(self.type, (min(days), max(days))),
            seen=stays.seen(self.meant) if stays else (),
            changed=tuple(sorted(changed)),
            heard_on=(self.made_at.date() if is_running else through) if self.type in STOPS else None,
            stopped_through=through if self.type == "suspension" else None,
        )
        replaces = {one.day for one in self.meant if stays and one.day and not one.has(Mark.CONTINUES)} - {day}
        anchors = anchors_of(event, self.schema)
        reading = Reading(self._reference, marks, anchors, frozenset(filter(None, replaces)), ruling=ruling)
        if stays:
            reading = replace(reading, filer=stays.entry.reading.filer)
        told = quoted(event, self.announcement.document.quote(event.evidence))
        return replace(self._entry(reading, announced), id=self.extracted.event_id(0), event=told)

    def _rejection(self, target: Target, moved_to: UUID | None) -> Entry:
        ruling = replace(
            self._ruling(target.entry.type, target.span),
            seen=target.seen(self.meant),
            takes_copies=not self.request.only_this_event,
            moved_to=moved_to,
        )
        marks = frozenset(mark for one in self.meant for mark in one.reading.marks) & {Mark.OFFICIAL, Mark.AGAIN}
        reading = Reading(target.reference, marks, target.entry.reading.anchors, ruling=ruling)
        return self._entry(reading, target.entry.announced)

    def _ruling(self, event_type: str, span: tuple[date, date]) -> Ruling:
        rank, about = self.request.rank, self.target.entries[0].origin.identity if self.target else None
        return Ruling(decision_id=self.id, rank=rank, made_at=self.made_at, type=event_type, span=span, about=about)

    def _entry(self, reading: Reading, announced: datetime) -> Entry:
        return Entry(
            id=digest(str(self.announcement.revision), "notice"),
            event=None,
            reading=reading,
            origin=_origin_of(self.announcement),
            announced=announced,
            first_seen=position_of(self.id, self.made_at),
        )


def position_of(decision_id: int, at: datetime) -> Position:
    """A decision was never in Kafka, and has no partition."""
    return Position(at, -1, decision_id)

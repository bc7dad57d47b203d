"""What a request says is so, and the announcement of its own that alerts and views cite for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from model import Argument, Event, Schema, SecurityKind, Span, TradingCalendar, fold, read_code
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Extracted
from monitor.book.directory import Reference
from monitor.book.entries import Entry, details
from monitor.book.rulings import DECIDED, Rank
from monitor.identifiers import digest
from monitor.review.request import Outranked, Refused, Request, one_type, read_values
from monitor.review.target import Target

SOURCES = {Rank.PERSON: "review", Rank.LIST: "halt_list"}

_AUTHORITIES = {Rank.PERSON: "人工", Rank.LIST: "按停复牌名单"}
_ACTIONS = {"confirm": "确认", "reject": "驳回", "correct": "更正", "add": "补录", "undo": "撤销"}
NAMES = ("short_name", "security_name", "company")
ENDS = ("until", "duration")


def announcement_of(decision_id: int, action: str, rank: Rank, who: str, reason: str, at: datetime) -> Announcement:
    heading = f"{_AUTHORITIES[rank]}{_ACTIONS[action]} ({action}, {who})"
    title = f"{heading}: {reason}" if reason else heading
    return _keyed(Announcement(id=str(decision_id), source=SOURCES[rank], title=title, published=at), action)


def _keyed(announcement: Announcement, action: str) -> Announcement:
    """A feed's keys are made from text alone, so no message can pass for a revision of a decision."""
    number = int(announcement.id)
    vars(announcement).update(identity=digest(DECIDED, number), revision=digest(DECIDED, number, action))
    return announcement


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
        if self.request.action == "add" and not self.reference.lookup:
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
        text = self.announcement
        evidence = Span("body", 0, len(text.body)) if text.body else Span("title", 0, len(text.title))
        kinds = security.kinds if (security := self.reference.security) else set()
        kind = self.target.reference.kind if self.target and not self._is_of_another_security else None
        kind = kind or (next(iter(kinds)) if len(kinds) == 1 else None)
        return Event(self.type, True, 1.0, evidence, self._arguments, kind)

    @cached_property
    def changes(self) -> dict[str, tuple[str | None, str | None]]:
        """Each role that changes, and `type`, as it was and as it is."""
        if not self.event:
            return {}
        before = {role: one.value or one.text for role, one in self._arguments_before.items()}
        before |= {"type": self.target.entry.type} if self.target else {}
        after = details(self.event.to_json()) | {"type": self.type}
        if self.target and (old := self.target.entry.security) and (new := self.reference.security) and old != new:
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

    @property
    def meant(self) -> Sequence[Entry]:
        """The events that it is about."""
        if not self.target:
            return []
        return [self.target.entry] if self.request.only_this_event else self.target.entries

    @cached_property
    def reference(self) -> Reference:
        """The security that it is about."""
        old = self.target.entry.security if self.target else None
        if "security_code" in self._given:
            if not (code := self._given["security_code"]):
                raise Refused("a code cannot be removed; give the right one, or reject the event")
            new = read_code(code.text)
            if not (old and new and old.may_be(new) and (old.exchange or not new.exchange)):
                return Reference(new)
        elif (name := self._given.get("short_name")) and not old:
            is_bond = self.schema.types[self.type].concerns is SecurityKind.BOND
            return Reference(name=fold(name.text), kind=SecurityKind.BOND if is_bond else None)
        return self.target.reference if self.target else Reference()

    @property
    def moves(self) -> bool:
        """It gives the event another security or type, and so rejects the event as it stood."""
        return bool(self.target and (self.reference, self.type) != (self.target.reference, self.target.entry.type))

    @cached_property
    def _given(self) -> Mapping[str, Argument | None]:
        return read_values(self.request.values, self.type, self.schema)

    @cached_property
    def _arguments_before(self) -> Mapping[str, Argument]:
        return self.target.arguments if self.target else {}

    @property
    def _arguments(self) -> dict[str, Argument]:
        kept = dict(self._arguments_before)
        gone = {*(NAMES if self._is_of_another_security else ()), *(ENDS if self._given.keys() & ENDS else ())}
        if self.target and self.type != self.target.entry.type:
            gone |= kept.keys() - self.schema.types[self.type].roles
        kept = {role: one for role, one in kept.items() if role not in gone}
        if self.known_name and "security_code" in self._given and "short_name" in self.schema.types[self.type].roles:
            kept.setdefault("short_name", Argument(self.known_name, self.known_name))
        return {role: one for role, one in {**kept, **self._given}.items() if one}

    @property
    def _is_of_another_security(self) -> bool:
        old, new = self.target and self.target.entry.security, self.reference.security
        return bool(old and new and not old.may_be(new))

"""An event under review, with the fact that its book has made of it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Self

from model import Argument, TradingCalendar
from monitor.book.chapters import Book
from monitor.book.directory import Reference
from monitor.book.entries import RELAY_DAYS, STOPS, Entry, Mark
from monitor.book.facts import Fact
from monitor.book.rulings import Ruling, Seen
from monitor.review.request import Request


@dataclass(frozen=True)
class Target:
    entry: Entry
    fact: Fact | None
    neighbours: list[Entry]
    """The entries of its book."""
    is_running: bool
    """Nothing has ended the stop, if it is one."""
    calendar: TradingCalendar

    @classmethod
    def find(cls, wanted: Entry, book: Book, now: datetime, calendar: TradingCalendar) -> Self:
        chapter, entry = next((one, entry) for one in book.chapters for entry in one.entries if entry.id == wanted.id)
        fact = next((fact for fact in chapter.facts if entry in fact.entries), None)
        ends = [period.ends_at for period in book.periods if fact and period.event_id == fact.lead.id]
        is_running = not any(end and end <= now for end in ends)
        neighbours = [one for each in book.chapters for one in each.entries]
        return cls(entry, fact, neighbours, is_running, calendar)

    @property
    def entries(self) -> list[Entry]:
        """Every event of its fact, the first one first."""
        return self.fact.entries if self.fact else [self.entry]

    @property
    def reference(self) -> Reference:
        """A decision is on the security that was shown. Only one on an unknown name follows that name."""
        own = self.entry.reading.reference
        return Reference(self.entry.security, kind=own.kind) if self.entry.security else own

    @property
    def basis(self) -> Entry:
        """An event that agrees with its fact stands for all that is known of it. One that dissents, for itself."""
        return self.fact.lead if self.fact and self.entry not in self.fact.dissent else self.entry

    @property
    def arguments(self) -> dict[str, Argument]:
        """Without their mentions, which point into other texts."""
        merged = {
            role: _unplaced(Argument.from_json(argument))
            for entry in (self.entry, self.basis)
            for role, argument in (entry.event or {})["arguments"].items()
            if entry is self.basis or not role.startswith(("effective_", "until", "duration"))
        }
        if self.fact and self.basis is self.fact.lead:
            for role in ("last_trading_date", "new_short_name"):
                if value := self.fact.latest_with(role).value(role):
                    merged[role] = Argument(value, value)
        if security := self.entry.security:
            merged["security_code"] = Argument(str(security), security.code)
        return merged

    @property
    def marks(self) -> frozenset[Mark]:
        return self.basis.reading.marks

    @property
    def span(self) -> tuple[date, date]:
        days = [day for one in self.entries for day in (one.announced.date(), one.day) if day]
        if not self.basis.day:
            days.append(self.calendar.next_opening(self.basis.announced).date())
        return min(days), max(days)

    @property
    def is_the_only_kind_of_stop(self) -> bool:
        """It is a suspension or a temporary halt, and no notice of its fact states the other."""
        identities = {one.origin.identity for one in self.entries}
        stated = {one.type for one in self.neighbours if one.origin.identity in identities}
        return stated & {*STOPS} == {self.entry.type}

    def repeated_rejection(self, request: Request) -> Ruling | None:
        """One in force that already says all that the request would. Otherwise one undo would not take it back."""
        ruling = self.fact.ruling if self.fact and not self.fact.stands else None
        if not (ruling and request.action == "reject" and ruling.rank == request.rank):
            return None
        known = {one.revision for one in ruling.seen if one.is_meant}
        is_same_kind = ruling.takes_copies != request.only_this_event
        return ruling if is_same_kind and all(one.origin.revision in known for one in self.entries) else None

    def seen(self, meant: Collection[Entry], moved_to: date | None = None) -> tuple[Seen, ...]:
        """With the events of other facts that might pass for its copies. It merges with one of the day `moved_to`."""
        identities, (first, last) = {one.origin.identity for one in meant}, self.span
        return tuple(
            Seen(one.origin.identity, one.origin.revision, one.day, one.clock, one in meant, one.reading.anchors)
            for one in self.neighbours
            if one.type == self.entry.type
            if one.origin.identity in identities
            or (first - RELAY_DAYS <= one.starts.date() <= last + RELAY_DAYS and not (moved_to and one.day == moved_to))
        )


def _unplaced(argument: Argument) -> Argument:
    return Argument(argument.text, argument.value, values=tuple(map(_unplaced, argument.values)))

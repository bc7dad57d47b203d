"""One halt, one resumption, one delisting: however many notices state it."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from uuid import UUID

from model import TradingCalendar
from monitor.announcements.revisions import midnight
from monitor.book.ends import End, stated_end
from monitor.book.entries import STOPS, Entry, Mark
from monitor.book.jurisdiction import came_after
from monitor.book.rulings import Rank, Ruling

SILENT_DAYS = 15
"""The trading days without a progress notice after which a stop is unconfirmed."""


@dataclass(eq=False)
class Fact:
    lead: Entry
    """The entry that gives its day."""
    calendar: TradingCalendar
    entries: list[Entry] = field(default_factory=list)
    """The events that state it, oldest first."""
    deferred_to: datetime | None = None
    """For a resumption that leaves its moment open: the moment that the book gives it."""
    withdrawn_by: Entry | None = None
    is_disputed: bool = False
    """Notices disagree on it, and none of them corrects the other."""
    rival: "Fact | None" = None
    """For a resumption: the stop whose notices speak against it."""
    objections: list[Entry] = field(default_factory=list)
    end: End | None = None
    """The latest end that was stated."""
    outlasts_end: bool = False
    last_heard: date = date.min
    decision: Entry | None = None
    """The decision that states it. No notice that came before can move it or call it off."""

    @property
    def id(self) -> UUID:
        return self.entries[0].id

    @property
    def type(self) -> str:
        return self.lead.type

    @property
    def stands(self) -> bool:
        return self.withdrawn_by is None

    @property
    def ruling(self) -> Ruling | None:
        """That of the decision by which it stands or falls."""
        decisive = self.withdrawn_by or self.decision
        return decisive.ruling if decisive else None

    @property
    def notice(self) -> Entry:
        """The lead, or the notice that a decision has taken the lead from."""
        return self.entries[0] if self.lead.ruling else self.lead

    @property
    def starts(self) -> datetime:
        return self.deferred_to or self.lead.starts

    @property
    def slot(self) -> datetime:
        return self.deferred_to or self.lead.slot

    @property
    def day(self) -> date | None:
        return self.lead.day or (self.deferred_to.date() if self.deferred_to and not self.awaits_day else None)

    @property
    def known_days(self) -> set[date | None]:
        """Its day, and those that a decision has moved it from."""
        return {self.day, *(self.decision.reading.replaces if self.decision else ())}

    @property
    def awaits_day(self) -> bool:
        """A resumption whose day could not be read ends no stop. Its `slot` is only the earliest that it may be."""
        return self.lead.has_unread_day

    @property
    def clock(self) -> time | None:
        return self.lead.clock

    @property
    def open_end(self) -> End | None:
        """The stated end, unless a later notice shows the stop going on past it."""
        return None if self.outlasts_end else self.end

    @property
    def ends_by_itself(self) -> datetime | None:
        end = self.open_end
        return end.at if end and end.is_definite else None

    @property
    def lapses_at(self) -> datetime:
        end = self.open_end
        last = max(self.last_heard, self.starts.date(), end.at.date() if end and end.at else date.min)
        return midnight(self.calendar.after(last, SILENT_DAYS) + timedelta(1))

    @property
    def dissent(self) -> list[Entry]:
        """The entries that state another day."""
        return [one for one in self.entries if one.day not in (None, self.day) and not one.has(Mark.CONTINUES)]

    @property
    def upheld(self) -> list[Entry]:
        """The entries that are true as they stand. Unless a stop was moved, its other days are days that it lasts."""
        is_moved = self.type not in STOPS or self.lead.has(Mark.CORRECTS) or self.lead.reading.replaces
        wrong = set(self.dissent if is_moved else ())
        return [one for one in self.entries if not (one in wrong or self._corrects(one))] if self.stands else []

    def latest_with(self, role: str) -> Entry:
        """The latest entry that gives the role a value, or else the lead."""
        giving = (entry for entry in reversed(self.entries) if entry.value(role))
        if self.decision and self.ruling and self.ruling.changes(role):
            return next(filter(self.yields_to, giving), self.decision)
        return next(giving, self.lead)

    def yields_to(self, entry: Entry) -> bool:
        """A decision speaks of what was known. It gives way only to a later notice which says that this has changed."""
        if not (self.decision and self.decision.ruling):
            return True
        reading = entry.reading
        is_change = reading.marks & {Mark.CORRECTS, Mark.POSTPONES} or reading.replaces or reading.calls_off
        return bool(is_change) and came_after(entry, self.decision.ruling)

    def withdraw(self, entry: Entry) -> None:
        if self.yields_to(entry):
            self.withdrawn_by = entry

    def add(self, entry: Entry, *, leads: bool = False) -> None:
        self.entries.append(entry)
        if leads and self.yields_to(entry):
            self.decision = None
        leads = leads and self._leaves_open(entry)
        if leads:
            self.lead, self.deferred_to = entry, None
        if self.type not in STOPS:
            return
        end = stated_end(entry, self.calendar) if self._takes_end_of(entry) else None
        if leads and entry.day and (entry.has(Mark.CORRECTS) or entry.reading.replaces):
            self.end = None
        # A relay that loses the date, or a reminder that counts from the first day again, says nothing new.
        is_known = self.end and not self.outlasts_end and self.end.at
        if end and (entry.has(Mark.CONTINUES) or not is_known or (end.at and entry.day)):
            self.end, self.outlasts_end = end, False
        self.hear(entry)
        if ruling := self.decision and self.decision.ruling:
            self._hear_decision(ruling)

    def _corrects(self, entry: Entry) -> bool:
        """Whether a person has given a role another value than the entry gives it. Its day is judged apart."""
        if not (self.decision and (ruling := self.decision.ruling) and ruling.rank is Rank.PERSON):
            return False
        roles = {*ruling.changed} - {"effective_date", "security_code", "short_name"}
        differs = any(entry.value(role) not in (None, self.decision.value(role)) for role in roles)
        return differs and not (self.type in STOPS and entry.has(Mark.CONTINUES)) and not self.yields_to(entry)

    def _leaves_open(self, entry: Entry) -> bool:
        """Whether the entry only adds a day or a time that the decision, if there is one, does not give."""
        if not ((decision := self.decision) and decision.ruling):
            return True
        if not decision.day or decision.has(Mark.LATER_DAY):
            return not decision.ruling.changes("effective_date")
        has_its_time = decision.clock or decision.ruling.changes("effective_time") or decision.ruling.stopped_through
        return entry.day == decision.day and not has_its_time

    def _takes_end_of(self, entry: Entry) -> bool:
        if not ((decision := self.decision) and (ruling := decision.ruling)):
            return True
        is_fixed, is_moved = ruling.changes("until", "duration"), ruling.changes("effective_date", "effective_time")
        if entry is decision:
            return is_fixed or self.end is None
        if entry.ruling or is_fixed:
            return entry.has(Mark.CONTINUES) and came_after(entry, ruling)
        # A length that counts from the wrong start gives the wrong end.
        return entry.has(Mark.CONTINUES) or not (is_moved or entry.day in decision.reading.replaces)

    def _hear_decision(self, ruling: Ruling) -> None:
        self.last_heard = max(self.last_heard, ruling.heard_on or date.min)
        if (end := self.end) and end.at:
            is_firm = end.is_definite or ruling.changes("until", "duration")
            self.outlasts_end |= end.at.date() <= ((ruling.stopped_through if is_firm else ruling.heard_on) or date.min)

    def hear(self, entry: Entry) -> None:
        """Takes a sign that the stop goes on."""
        self.last_heard = max(self.last_heard, entry.announced.date())
        end = self.end
        if not (end and end.at) or end.entry is entry:
            return
        if end.is_definite:
            self.outlasts_end |= entry.has(Mark.POSTPONES)
        elif entry.has(Mark.CONTINUES) or (entry.event and not entry.day):
            self.outlasts_end |= end.at <= max(entry.slot, entry.announced)

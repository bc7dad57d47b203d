"""One halt, one resumption, one delisting: however many notices state it."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from uuid import UUID

from model import TradingCalendar
from monitor.announcements.revisions import midnight
from monitor.book.ends import End, stated_end
from monitor.book.entries import STOPS, Entry, Mark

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
    def starts(self) -> datetime:
        return self.deferred_to or self.lead.starts

    @property
    def slot(self) -> datetime:
        return self.deferred_to or self.lead.slot

    @property
    def day(self) -> date | None:
        return self.lead.day or (self.deferred_to.date() if self.deferred_to and not self.awaits_day else None)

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
        return [one for one in self.entries if one not in wrong] if self.stands else []

    def latest_with(self, role: str) -> Entry:
        """The latest entry that gives the role a value, or else the lead."""
        return next((entry for entry in reversed(self.entries) if entry.value(role)), self.lead)

    def add(self, entry: Entry, *, leads: bool = False) -> None:
        self.entries.append(entry)
        if leads:
            self.lead, self.deferred_to = entry, None
        if self.type not in STOPS:
            return
        end = stated_end(entry, self.calendar)
        if leads and entry.day and (entry.has(Mark.CORRECTS) or entry.reading.replaces):
            self.end = None
        # A relay that loses the date, or a reminder that counts from the first day again, says nothing new.
        is_known = self.end and not self.outlasts_end and self.end.at
        if end and (entry.has(Mark.CONTINUES) or not is_known or (end.at and entry.day)):
            self.end, self.outlasts_end = end, False
        self.hear(entry)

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

"""What a list must leave alone: a person's decision, a newer list's, and notices that came after it."""

from dataclasses import dataclass
from datetime import date, timedelta

from model import TradingCalendar
from monitor.book.facts import SILENT_DAYS
from monitor.review.reconciling.stops import Decided, Held, Stop

NEWER_LIST = "a newer list has been applied"
NEAR = timedelta(5)
"""How far a notice's day may be from the list's, and still be of the same halt."""


@dataclass(frozen=True)
class Standing:
    """Each method gives the reason against one kind of change, or None."""

    held: Held
    list_day: date
    newest_list: date
    today: date
    calendar: TradingCalendar

    def against_moving(self, decided: Decided | None, old: date, new: date) -> str | None:
        if decided and not decided.is_persons and (decided.action == "confirm" or new < old == decided.day):
            return None  # One day's list shows only that it had happened by that day.
        return self._against(decided)

    def against_rejecting(self, decided: Decided | None) -> str | None:
        return self._against(decided)

    def against_a_halt(self, first: date, through: date, *, is_start_known: bool) -> str | None:
        """A decision speaks of the days up to its own, so it does not keep out a halt that a later list shows."""
        denials = [(one.day, one.decided) for one in self.held.rejections if one.is_of_a_stop]
        if not is_start_known:
            ended = ((stop.resumed, stop.end_decided) for stop in self.held.stops)
            denials += [(day, decided) for day, decided in ended if day and decided and decided.is_persons]
        for day, decided in denials:
            reach = day + NEAR if is_start_known else max(day, decided.day)
            if day <= through and first <= reach and (reason := self._against(decided)):
                return reason
        return None

    def against_an_open_end(self, through: date) -> str | None:
        """The halt would run on into days on which a newer list did not have it."""
        return NEWER_LIST if through < min(self.newest_list, self.calendar.before(self.today + timedelta(1))) else None

    def against_ending(self, stop: Stop, day: date) -> str | None:
        decided = stop.decided
        if decided and decided.is_persons and not stop.resumption_id and day <= max(decided.day, stop.first):
            return self._against(decided)
        for is_of_a_stop, denied, decided in self.held.rejections:
            is_of_this_stop = not is_of_a_stop and stop.first - NEAR <= denied <= day
            if decided.is_persons and is_of_this_stop and day <= max(denied, decided.day):
                return self._against(decided)
        return NEWER_LIST if stop.listed_through > self.list_day else None

    def is_heard_of_later(self, stop: Stop) -> bool:
        """Progress notices without an event show only in how late the stop lapses."""
        if stop.last_published and stop.last_published.date() > self.list_day:
            return True
        known = max(self.list_day, stop.first, stop.expected_end.date() if stop.expected_end else date.min)
        return bool(stop.lapses_at and stop.lapses_at.date() > self.calendar.after(known, SILENT_DAYS) + timedelta(1))

    def _against(self, decided: Decided | None) -> str | None:
        if decided and decided.is_persons:
            return f"a person has decided otherwise, in decision {decided.number}"
        return NEWER_LIST if decided and decided.day > self.list_day else None

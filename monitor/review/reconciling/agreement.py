"""Stops that the list bears out."""

from datetime import date

from monitor.review.reconciling.check import Check
from monitor.review.reconciling.differences import Difference, Kind
from monitor.review.reconciling.listed import Halt
from monitor.review.reconciling.stops import Stop


class Agreement(Check):
    def confirmations(self) -> list[Difference]:
        halts = self.evidence.listed.halts
        return [one for halt in halts for stop in self.stops if (one := self._agreed(halt, stop))]

    def _agreed(self, halt: Halt, stop: Stop) -> Difference | None:
        """A stop that still runs is confirmed, and so is one that had become unconfirmed."""
        last = min(halt.through, self.calendar.before(stop.resumed) if stop.resumed else date.max)
        if stop.is_off_the_market or not max(halt.first, stop.first) <= last <= self.standing.today:
            return None
        is_needed = stop.has_lapsed_by(last) or (
            stop.covers(self.standing.today) and last >= self.evidence.halt_list.day
        )
        if not is_needed or last <= stop.listed_through or (stop.decided and stop.decided.is_persons):
            return None
        if stop.status == "suspended":
            step = self.steps.confirm(stop, halt._replace(through=last))
        elif stop.overdue_at and (day := self.calendar.next_opening(stop.overdue_at).date()) <= last:
            step = self.steps.halt(Halt(max(day, halt.first), last, halt.expected))
        else:
            return None
        return self._difference(Kind.AGREED, last, last, stop, "", [step], None)

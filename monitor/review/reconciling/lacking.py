"""Days on which the list has a security as halted, and the book does not."""

from collections.abc import Iterator
from datetime import date, timedelta

from monitor.review.reconciling.check import Check
from monitor.review.reconciling.differences import Difference, Kind
from monitor.review.reconciling.listed import Halt
from monitor.review.reconciling.reading import trading_days
from monitor.review.reconciling.standing import NEAR
from monitor.review.reconciling.stops import Stop
from monitor.review.reconciling.words import halt_in_words


class Lacking(Check):
    def differences(self) -> list[Difference]:
        found = [self._lacking(halt, *gap) for halt in self.evidence.listed.halts for gap in self._gaps(halt)]
        return found + [one for stop in self.stops for one in self._ended_early(stop)]

    def _gaps(self, halt: Halt) -> Iterator[tuple[date, date]]:
        """The first and last of each run of its days that the book has as trading."""
        day = halt.first
        for stop in self.stops:
            if stop.first > halt.through or day > halt.through:
                break
            if (stop.resumed or date.max) > max(day, stop.first):
                if stop.first > day:
                    yield day, self.calendar.before(stop.first)
                day = stop.resumed or date.max
        if day <= halt.through:
            yield day, halt.through

    def _lacking(self, halt: Halt, first: date, last: date) -> Difference:
        evidence, standing, steps = self.evidence, self.standing, self.steps
        resumed, next_day = evidence.resumption_of(halt), self.calendar.after(last)
        is_start_known = evidence.has_traded(self.calendar.before(halt.first))
        earlier = next((one for one in self.stops if one.first < first == one.resumed), None)
        later = next((one for one in self.stops if one.first == next_day and one.covers(next_day)), None)
        has_an_end = resumed or (later and not later.ends_by_itself) or last < halt.through
        too_old = None if has_an_end else standing.against_an_open_end(halt.through)
        # It goes in first, or the halt would take in later notices for a moment, and receivers would hear of that.
        ending = [steps.resume(resumed)] if resumed and not any(one.covers(resumed) for one in self.stops) else []
        listed = halt_in_words(halt, resumed, is_start_known)

        if earlier and (first > halt.first or not is_start_known):
            reason = standing.against_rejecting(earlier.end_decided) or too_old
            if earlier.decided and earlier.decided.is_persons and not earlier.resumption_id:
                reason = standing.against_rejecting(earlier.decided)
            fix = steps.prolong(earlier, halt, ending, resumed if last == halt.through else None)
            return self._difference(Kind.MISDATED_END, first, last, earlier, listed, fix, reason)

        is_one_halt = later and (last < halt.through or not (resumed or later.ends_by_itself))
        stop = later if is_one_halt else self._near_miss(halt)
        if stop and not stop.is_off_the_market:
            reason = standing.against_moving(stop.decided, stop.first, first)
            fix = steps.move(stop, halt)
            return self._difference(Kind.MISDATED_START, first, last, stop, listed, fix, reason)

        reason = standing.against_a_halt(first, halt.through, is_start_known=is_start_known) or too_old
        earliest = first - (NEAR if is_start_known else 6 * NEAR)
        if namesake := next((one for one in self.namesakes if earliest <= one.day <= last), None):
            fix = [steps.give_code(namesake, halt)]
            return self._difference(Kind.MISSED, first, last, namesake, listed, fix, reason)
        fix = [*ending, steps.halt(halt._replace(first=first))]
        return self._difference(Kind.MISSED, first, last, None, listed, fix, reason)

    def _near_miss(self, halt: Halt) -> Stop | None:
        """A stop close to the halt, on all of whose own days the security traded."""
        for stop in self.stops:
            if stop.status == "suspended" and abs(stop.first - halt.first) <= NEAR:
                last = min((stop.resumed or date.max) - timedelta(1), self.evidence.last_day)
                days = list(trading_days(self.calendar, stop.first, last))
                if days and all(self.evidence.has_traded(day, stop) for day in days):
                    return stop
        return None

    def _ended_early(self, stop: Stop) -> Iterator[Difference]:
        """A resumption on the list's first day shows that the stop lasted until then."""
        listed, days = self.evidence.listed, self.evidence.halt_list.days
        if not (stop.status == "suspended" and stop.resumed and days and days[0] in listed.resumed):
            return
        eve = self.calendar.before(days[0])
        is_unlisted = not (listed.mentions(eve) or listed.pauses or listed.halt_on(days[0]))
        is_alone = not any(stop.resumed <= one.first <= days[0] for one in self.stops)
        if days[0] - NEAR <= stop.resumed <= eve and is_unlisted and is_alone:
            fix = self.steps.prolong(stop, Halt(stop.resumed, eve), [self.steps.resume(days[0])], days[0])
            reason = self.standing.against_rejecting(stop.end_decided)
            yield self._difference(Kind.MISDATED_END, stop.resumed, eve, stop, f"resumed {days[0]}", fix, reason)

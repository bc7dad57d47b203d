"""Days on which the book has a security as stopped, and the list does not."""

from dataclasses import replace

from monitor.book.entries import CORRECTION_DAYS
from monitor.review.reconciling.check import Check
from monitor.review.reconciling.differences import Difference, Kind, Step
from monitor.review.reconciling.evidence import Stretch
from monitor.review.reconciling.standing import NEAR
from monitor.review.reconciling.stops import Stop
from monitor.review.reconciling.words import days_in_words, halt_in_words


class Surplus(Check):
    def differences(self) -> list[Difference]:
        stops = [stop for stop in self.stops if stop.status == "listing_suspended" or not stop.is_off_the_market]
        return [self._surplus(stop, stretch) for stop in stops for stretch in self.evidence.stretches(stop)]

    def _surplus(self, stop: Stop, stretch: Stretch) -> Difference:
        found = self._if_it_traded(stop, stretch)
        return (
            replace(found, left_because=stretch.doubt, is_in_doubt=True)
            if stretch.doubt and not found.left_because
            else found
        )

    def _if_it_traded(self, stop: Stop, stretch: Stretch) -> Difference:
        listed, standing, steps = self.evidence.listed, self.standing, self.steps
        day = stretch.traded or stretch.first
        following = next((one for one in listed.halts if one.first > day and stop.covers(one.first)), None)
        is_resumption = stretch.first in listed.resumed
        has_run = (is_resumption and day > stop.first) or any(
            one.first < day and one.through >= stop.first for one in listed.halts
        )
        was_listed = has_run or stop.first <= stop.listed_through < day
        begins_here = day == stop.first and not was_listed and stop.starts_at.date() <= day
        words = f"resumed {stretch.first}" if is_resumption else f"not halted {days_in_words(*stretch[:2])}"

        if following and not was_listed and (begins_here or following.first - stop.first <= CORRECTION_DAYS):
            words = halt_in_words(following, self.evidence.resumption_of(following), is_start_known=True)
            reason = standing.against_moving(stop.decided, stop.first, following.first)
            fix = steps.move(stop, following)
            return self._difference(Kind.MISDATED_START, stretch.first, stretch.last, stop, words, fix, reason)

        is_heard_of_later = not following and standing.is_heard_of_later(stop)
        reason = None if following and stop.listed_through <= following.through else standing.against_ending(stop, day)
        if following and stop.decided and stop.decided.is_persons:
            reason = standing.against_ending(stop, day)
        if is_heard_of_later and stop.covers(standing.today):
            reason = reason or "notices after the list's day say that it is stopped"
        has_an_end = (stop.resumption_id or stop.ends_by_itself) and not following
        kind = Kind.MISDATED_END if has_an_end else Kind.MISSED_RESUMPTION
        if following:
            fix = [steps.halt(following), steps.resume(day)]
        elif begins_here and not is_heard_of_later:
            fix, reason = [Step("reject", stop.event_id)], reason or standing.against_rejecting(stop.decided)
        else:
            is_same_end = stop.resumed and (
                stop.resumed - day <= NEAR or self.calendar.after(stretch.last) == stop.resumed
            )
            fix = [steps.redate(stop, day) if stop.resumption_id and is_same_end else steps.resume(day)]
            reason = reason or standing.against_moving(stop.end_decided, stop.resumed or day, day)
        kind = kind if has_run or following else Kind.FALSE
        return self._difference(kind, stretch.first, stretch.last, stop, words, fix, reason)

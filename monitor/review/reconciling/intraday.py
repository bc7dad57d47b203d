"""Halts of part of a day. Lists often lack them, so one that only the book has is no difference."""

from model import CLOSE, OPENING
from monitor.review.reconciling.check import Check
from monitor.review.reconciling.differences import Difference, Kind
from monitor.review.reconciling.listed import Pause
from monitor.review.reconciling.reading import at


class Intraday(Check):
    def differences(self) -> list[Difference]:
        return [one for pause in self.evidence.listed.pauses if (one := self._pause(pause))]

    def _pause(self, pause: Pause) -> Difference | None:
        day, listed = pause.day, self.evidence.listed
        if listed.halt_on(day):
            return None
        starts_at, ends_at = pause.starts_at or at(day, OPENING), pause.ends_at or at(day, CLOSE)
        stop = next((one for one in self.stops if one.overlaps(starts_at, ends_at)), None)
        words = f"halted {day} " + (
            f"{starts_at:%H:%M} to {ends_at:%H:%M}" if pause.starts_at else "for part of the day"
        )
        if not stop:
            just_ended = next((one for one in self.stops if one.resumed == day and one.first < day), None)
            reason = self.standing.against_a_halt(day, day, is_start_known=True)
            return self._difference(Kind.MISSED, day, day, None, words, self.steps.pause(pause, just_ended), reason)
        is_endless = stop.status == "halted" and stop.starts_at.date() == day and not stop.ends_at
        goes_on = ends_at >= at(day, CLOSE) or listed.halt_on(self.calendar.after(day))
        if is_endless and not goes_on:
            reason = self.standing.against_rejecting(stop.decided)
            return self._difference(Kind.MISDATED_END, day, day, stop, words, [self.steps.time(stop, pause)], reason)
        return None

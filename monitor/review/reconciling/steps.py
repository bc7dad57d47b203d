"""The decisions that a list makes on one security, and which of them receivers should hear of as news."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from model import OPENING
from monitor.book.facts import SILENT_DAYS
from monitor.review.reconciling.differences import Step
from monitor.review.reconciling.evidence import Evidence
from monitor.review.reconciling.listed import Halt, Pause
from monitor.review.reconciling.stops import Stop, Uncoded


@dataclass(frozen=True)
class Steps:
    evidence: Evidence
    today: date
    was_stopped: bool
    """Before the list was applied, the book had the security as stopped today, and not as unconfirmed."""

    def halt(self, halt: Halt) -> Step:
        values = (*self._names, ("effective_date", str(halt.first)))
        deadline = [("until", str(halt.expected))] if halt.expected and halt.expected > halt.through else []
        return Step("add", None, "suspension", (*values, *deadline), halt.through, self._runs(halt))

    def resume(self, day: date) -> Step:
        values = (*self._names, ("effective_date", str(day)))
        return Step("add", None, "resumption", values, is_news=self._is_news(day))

    def confirm(self, stop: Stop, halt: Halt) -> Step:
        return Step("confirm", stop.event_id, stopped_through=halt.through, is_news=self._runs(halt))

    def redate(self, stop: Stop, resumed: date) -> Step:
        values = _at_the_opening(resumed) if stop.is_end_put_off else _on(resumed)
        return Step("correct", stop.resumption_id, values=values, is_news=self._is_news(resumed))

    def give_code(self, uncoded: Uncoded, halt: Halt) -> Step:
        return Step("correct", uncoded.event_id, values=self._names[:1], is_news=self._runs(halt))

    def move(self, stop: Stop, halt: Halt) -> list[Step]:
        """Makes the stop begin with the halt."""
        if stop.status != "suspended":
            return [self.halt(halt), *([Step("reject", stop.event_id)] if stop.first < halt.first else [])]
        through = max(halt.through, stop.listed_through)
        return [Step("correct", stop.event_id, None, _on(halt.first), through, self._runs(halt))]

    def prolong(self, stop: Stop, halt: Halt, ending: Sequence[Step], resumed: date | None) -> list[Step]:
        """For a stop that the book ends too soon. `resumed` is given if no other stop lies before that day."""
        assert stop.resumed
        if stop.resumption_id and resumed:
            return [self.redate(stop, resumed)]
        is_persons = stop.decided and stop.decided.is_persons
        if stop.resumption_id and (stop.end_decided or is_persons or stop.status != "suspended"):
            return [*ending, Step("reject", stop.resumption_id)]
        if stop.status != "suspended":
            return [*ending, self.halt(halt._replace(first=stop.resumed))]
        return [*ending, self.confirm(stop, halt)]

    def pause(self, pause: Pause, just_ended: Stop | None) -> list[Step]:
        step = Step("add", None, "temporary_halt", (*self._names, *_times(pause)), is_news=pause.day >= self.today)
        if not (just_ended and just_ended.resumption_id) or just_ended.end_decided or not pause.starts_at:
            return [step]
        # The book puts a resumption without a time after that day's halt.
        opening = _at_the_opening(pause.day)
        is_timed = just_ended.ends_at and just_ended.ends_at.time() > OPENING
        return [step] if is_timed else [Step("correct", just_ended.resumption_id, values=opening), step]

    def time(self, stop: Stop, pause: Pause) -> Step:
        return Step("correct", stop.event_id, values=_times(pause), is_news=pause.day >= self.today)

    @property
    def _names(self) -> tuple[tuple[str, str], ...]:
        code, name = ("security_code", str(self.evidence.security)), self.evidence.listed.name
        return (code, ("short_name", name)) if name else (code,)

    def _runs(self, halt: Halt) -> bool:
        """As far as the list shows, and the list is not so old that the stop would be unconfirmed."""
        evidence = self.evidence
        is_last = halt.through >= evidence.halt_list.day and not evidence.resumption_of(halt)
        return is_last and evidence.calendar.after(halt.through, SILENT_DAYS) >= self.today

    def _is_news(self, resumed: date) -> bool:
        is_last = all(halt.first < resumed for halt in self.evidence.listed.halts)
        return is_last and (resumed >= self.today or self.was_stopped)


def _on(day: date) -> tuple[tuple[str, str], ...]:
    return ("effective_date", str(day)), ("effective_time", "")


def _at_the_opening(day: date) -> tuple[tuple[str, str], ...]:
    return ("effective_date", str(day)), ("effective_time", f"{OPENING:%H:%M}")


def _times(pause: Pause) -> tuple[tuple[str, str], ...]:
    day = "effective_date", str(pause.day)
    if not (pause.starts_at and pause.ends_at):
        return day, ("until", str(pause.day))
    return day, ("effective_time", f"{pause.starts_at:%H:%M:%S}"), ("until", pause.ends_at.isoformat())

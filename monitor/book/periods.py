"""Facts become periods of time, each with one trading status."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from monitor.announcements.revisions import midnight
from monitor.book.entries import EXITS, STOPS, Mark
from monitor.book.facts import Fact

STOPPED = ("suspended", "halted", "listing_suspended")

_WAY_OUT = {
    "listing_suspension": "listing_suspended",
    "last_trading_date": "trading_ended",
    "early_redemption": "trading_ended",
    "listing_termination": "listing_terminated",
    "maturity_redemption": "matured",
    "delisting": "delisted",
}
"""A security moves only down this list, unless it is listed again."""
_STAGES = {status: stage for stage, status in enumerate(_WAY_OUT.values(), 1)}
_REPAYMENTS = ("maturity_redemption", "early_redemption")
_LISTINGS = ("listing", "bond_transfer")
_AT_ONE_MOMENT = (
    "until",
    "duration",
    *_LISTINGS,
    "suspension",
    "resumption",
    "temporary_halt",
    "delisting_period",
    *_WAY_OUT,
)
_DAY = timedelta(1)


@dataclass(kw_only=True)
class Period:
    """A row of the table `periods`. Nothing in it depends on the present time."""

    ordinal: int = 0
    status: str = "unknown"
    starts_at: datetime | None = None
    start_is_stated: bool | None = None
    begun_by: str | None = None
    event_id: UUID | None = None
    last_event_id: UUID | None = None
    is_disputed: bool = False
    expected_end: datetime | None = None
    stated_end: str | None = None
    overdue_at: datetime | None = None
    """From when a stop shows as resumption_expected."""
    lapses_at: datetime | None = None
    """From when it shows as unconfirmed."""
    is_leaving: bool = False
    leaving_since: datetime | None = None
    """From when it shows as delisting_announced."""
    leaving_event_id: UUID | None = None
    ends_at: datetime | None = None
    next_status: str | None = None
    ended_by: str | None = None
    end_event_id: UUID | None = None
    end_is_stated: bool | None = None

    def reopened(self) -> "Period":
        return replace(self, ends_at=None, next_status=None, ended_by=None, end_event_id=None, end_is_stated=None)


class Step(NamedTuple):
    kind: str
    """A type of event, or the role that gives the moment."""
    at: datetime
    slot: datetime
    is_stated: bool
    event_id: UUID
    fact: Fact
    is_dated: bool = True


def steps_of(facts: Iterable[Fact]) -> list[Step]:
    """What may change the trading status, in the order in which it takes effect."""
    standing = [fact for fact in facts if fact.stands and fact.type in _AT_ONE_MOMENT and not fact.awaits_day]
    resumed: dict[object, Fact] = {
        key: fact
        for fact in standing
        if fact.type == "resumption"
        for key in (fact.slot, *(entry.origin.revision for entry in fact.entries))
    }
    steps = [step for fact in standing for step in _steps(fact, resumed)]
    return sorted(steps, key=lambda step: (step.slot, _AT_ONE_MOMENT.index(step.kind), step.fact.lead.order))


def periods_of(steps: Iterable[Step], opening: Period | None = None) -> list[Period]:
    """They cover all time from the start of `opening`, without gaps or overlaps."""
    timeline = _Timeline(opening)
    for step in steps:
        timeline.take(step)
    return timeline.periods if opening or len(timeline.periods) > 1 else []


def _steps(fact: Fact, resumed: dict[object, Fact]) -> Iterator[Step]:
    step = Step(
        fact.type,
        fact.starts,
        fact.slot,
        bool(fact.lead.day) and not fact.deferred_to,
        fact.lead.id,
        fact,
        bool(fact.day),
    )
    first = fact.entries[0]
    if fact.type in ("listing_termination", "delisting") and fact.day and not first.day and first.slot < fact.starts:
        yield Step(fact.type, first.slot, first.slot, False, first.id, fact, is_dated=False)
    if fact.type == "delisting_period" and not fact.day:
        # Its first notice comes while the shares are still stopped. A reminder shows that they trade.
        for reminder in [entry for entry in fact.entries if entry.has(Mark.CONTINUES)][:1]:
            yield Step(fact.type, reminder.slot, reminder.slot, False, reminder.id, fact)
    last = fact.latest_with("last_trading_date")
    if last_day := last.moment("last_trading_date"):
        over = last_day + _DAY
        yield Step("last_trading_date", over, over, True, last.id, fact)
        if fact.day and fact.type != "delisting_period" and over > fact.starts:
            step = step._replace(at=over, slot=over, is_stated=False)
    yield step
    if fact.end and (at := fact.ends_by_itself):
        own = resumed.get(fact.end.entry.origin.revision) or resumed.get(at)
        if not (own and own.slot > fact.slot and (own.clock or fact.type == "suspension")):
            yield Step(fact.end.role, at, at, fact.end.is_exact, fact.end.entry.id, fact)


class _Timeline:
    def __init__(self, opening: Period | None) -> None:
        self.periods = [opening.reopened() if opening else Period()]
        self._stop: Fact | None = None
        """The fact whose end ends the running stop."""

    def take(self, step: Step) -> None:
        now = self.periods[-1]
        stage = _STAGES.get(now.status, 0)
        is_later_day = now.starts_at is None or step.at.date() > now.starts_at.date()
        trading = "delisting_period" if now.is_leaving or now.status == "listing_terminated" else "trading"

        if step.kind in STOPS:
            if not stage:
                self._take_stop(step, now)
        elif step.kind in ("until", "duration"):
            if step.fact is self._stop:
                self._begin(trading, step)
        elif step.kind == "resumption":
            may_return = now.status in ("listing_suspended", "listing_terminated") and is_later_day
            if may_return or now.status in ("unknown", "suspended", "halted"):
                self._begin(trading, step)
        elif step.kind in _LISTINGS:
            # New shares of a listed company are listed too, even while it is suspended.
            if (stage and is_later_day) or now.starts_at is None:
                self._begin("trading" if step.is_dated else "unknown", step).is_leaving = False
            elif step.is_dated and now.status in ("unknown", "delisting_announced"):
                self._begin("trading", step).is_leaving = False
        elif step.kind == "delisting_period" and step.is_dated:
            ruling = self._stop and self._stop.ruling
            if ruling and ruling.stopped_through and step.at.date() <= ruling.stopped_through:
                now.is_leaving = True  # A list has it as stopped then, so the period begins with its resumption.
            elif now.status not in ("delisting_period", "trading_ended", "delisted", "matured"):
                self._begin("delisting_period", step)
        elif step.kind in EXITS and step.kind != "listing_suspension" and not step.is_dated:
            if step.kind not in _REPAYMENTS and stage <= 1 and not now.is_leaving:
                self._announce_exit(step, now)
        elif _STAGES[_WAY_OUT[step.kind]] > stage:
            self._begin(_WAY_OUT[step.kind], step)

    def _announce_exit(self, step: Step, now: Period) -> None:
        if now.status in STOPPED:
            now.is_leaving, now.leaving_since, now.leaving_event_id = True, step.at, step.event_id
        else:
            self._begin("delisting_announced", step)

    def _take_stop(self, step: Step, now: Period) -> None:
        fact = step.fact
        if step.kind == "temporary_halt":
            if now.status == "suspended" and now.lapses_at and step.at < now.lapses_at:
                return
            is_extended = now.status == "halted" and now.expected_end and step.at < now.expected_end
            period = now if is_extended else self._begin("halted", step)
        else:
            period = self._begin("suspended", step)
        end, self._stop = fact.open_end, fact
        period.last_event_id = (end.entry if end else fact.entries[-1]).id
        period.expected_end, period.stated_end = (end.at, end.words) if end else (None, None)
        period.overdue_at, period.lapses_at, period.is_disputed = period.expected_end, fact.lapses_at, fact.is_disputed
        if step.kind == "temporary_halt" and not period.expected_end:
            # It is due at the end of its day. If it has no date, that may be the next day.
            period.overdue_at = midnight(step.at.date() + (1 if fact.day else 2) * _DAY)

    def _begin(self, status: str, step: Step) -> Period:
        before = self.periods[-1]
        at = max(step.at, before.starts_at or step.at)
        period = Period(
            ordinal=before.ordinal + 1,
            status=status,
            starts_at=at,
            start_is_stated=step.is_stated,
            begun_by=step.kind,
            event_id=step.event_id,
            last_event_id=step.event_id,
            is_leaving=before.is_leaving or status.startswith("delisting_"),
        )
        if at == before.starts_at and len(self.periods) > 1:
            # Two steps fall on one moment. The first still ends the period before them, unless it is a stop.
            period.ordinal = self.periods.pop().ordinal
        if before is self.periods[-1] or before.begun_by in STOPS:
            before = self.periods[-1]
            before.ends_at, before.ended_by = at, step.kind
            before.end_event_id, before.end_is_stated = step.event_id, step.is_stated
        self.periods[-1].next_status = status
        self.periods.append(period)
        self._stop = None
        return period

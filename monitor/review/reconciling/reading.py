"""From a list's rows to what they promise. A day that lies ahead, or is only expected, ends no halt."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from model import BEIJING, CLOSE, OPENING, Security, TradingCalendar, read_code
from monitor.lists.halts import HaltRow, HaltTable, Moment
from monitor.lists.rows import BadList
from monitor.review.reconciling.listed import Halt, HaltList, Listed, Pause

PAGE_SIZES = frozenset({50, 100, 200, 500, 1000, 2000, 3000, 4000, 5000, 6000, 8000, 10_000})
_FURTHEST_AHEAD = timedelta(60)
_DAY = timedelta(1)


def trading_days(calendar: TradingCalendar, first: date, last: date) -> Iterator[date]:
    day = calendar.first_from(first)
    while day <= last:
        yield day
        day = calendar.after(day)


@dataclass(frozen=True)
class Reader:
    calendar: TradingCalendar
    today: date
    code_changes: Mapping[str, str]
    day: date | None = None
    """The day of the list, if the user gives it."""
    since: date | None = None
    """The first day for which it has every halt, likewise."""

    def read(self, table: HaltTable) -> HaltList:
        if self.day and self.day > self.calendar.after(self.today):
            raise BadList(f"its day, {self.day}, lies ahead")
        far = {row.place: row for row in table.rows if _start(row) > self.today + _FURTHEST_AHEAD}
        faults = [*table.faults, *(f"{place}: {_start(row)} lies too far ahead" for place, row in far.items())]
        rows = [self._renumbered(row) for row in table.rows if far.get(row.place) is not row]
        notes = []
        if foreign := sum(row.security.exchange == "HKEX" for row in rows):
            notes.append(f"{foreign:,} rows of Hong Kong were left out: only the mainland is compared")
            rows = [row for row in rows if row.security.exchange != "HKEX"]
        if not rows:
            raise BadList(f"it has no row to compare; {[*faults, *notes][0]}")

        found = self._by_day(rows) if _has_a_row_a_day(rows) else self._by_halt(rows, "expected" in table.columns)
        if self.since and self.since > found.day:
            raise BadList(f"--since is later than its day, {found.day}")
        for listed in found.securities.values():
            listed.halts = self._joined(listed.halts)
        count, cut_short = len(table.rows) + len(table.faults), None
        if table.has_more_pages:
            cut_short = "the answer says that it has more pages"
        elif count in PAGE_SIZES:
            cut_short = f"the list has exactly {count:,} rows, as one page would"
        days = [day for day in found.days if (self.since or day) <= day <= self.today]
        return replace(found, days=days, faults=faults, cut_short=cut_short, notes=[*notes, *found.notes])

    def _by_day(self, rows: Sequence[HaltRow]) -> HaltList:
        closed = sorted({_start(row) for row in rows if not self.calendar.is_open(_start(row))})
        days = sorted({_start(row) for row in rows}.difference(closed))
        if not days:
            raise BadList(f"it is of {closed[0]}, when the market was closed; if it was not, set open_days")
        day = self._on_or_before(self.day or days[-1])
        if day not in days:
            raise BadList(f"it has no row of {day}; its last day is {days[-1]}")
        securities: dict[Security, Listed] = defaultdict(Listed)
        for row in rows:
            if (own := _start(row)) <= day and self.calendar.is_open(own):
                self._take_day(securities[row.security], row, own)
        notes = [f"rows of days on which the market was closed were left out, the first of {one}" for one in closed[:1]]
        return HaltList(securities=dict(securities), days=[one for one in days if one <= day], day=day, notes=notes)

    def _take_day(self, listed: Listed, row: HaltRow, day: date) -> None:
        listed.name = row.name or listed.name
        # 09:30-09:30 runs to the next opening.
        is_whole = not row.hours or any(start <= OPENING and not start < end < CLOSE for start, end in row.hours)
        if row.is_resumption:
            (listed.resumed if day <= self.today else listed.unclear).add(day)
        elif row.resumed == day or not is_whole:
            self._take_pauses(listed, day, row.hours)
        elif row.resumed and row.resumed <= self.today:
            self._take_ended(listed, day, row.resumed)
        else:
            listed.halts.append(Halt(day, day, row.resumed))

    def _by_halt(self, rows: Sequence[HaltRow], is_of_one_day: bool) -> HaltList:
        ends = [row.resumed for row in rows if row.resumed and row.resumed <= self.today]
        own_days = sorted({self._on_or_before(row.day) for row in rows if row.day})
        given = self.day or max(own_days, default=None)
        day = self._on_or_before(given or min(max(map(_start, rows)), self.today))
        # An end that has come shows that the list is at least that new, but not that it has the halts up to then.
        newest = day if given else max([day, *ends])
        securities: dict[Security, Listed] = defaultdict(Listed)
        for security, own in _by_security(rows).items():
            for row, later in pairwise([*_without_twins(own), None]):
                assert row
                as_of = self._on_or_before(row.day or newest)
                if later and not (row.day or _end(row)):
                    as_of = min(as_of, self.calendar.before(_start(later)))
                self._take_halt(securities[security], row, as_of, is_day_known=bool(given))

        ended = [one for listed in securities.values() for one in listed.resumed]
        # Nothing shows that the list has the halts that were over before the first of its own ended.
        first = self.since or min([day, *(() if is_of_one_day else map(self.calendar.before, ended))])
        days = own_days if own_days and not self.since else list(trading_days(self.calendar, first, day))
        # A row leaves a day's list once its halt is over.
        leaving = [row.expected for row in rows if row.expected and row.expected >= day]
        latest = min([self.today, *leaving]) if is_of_one_day or not ended else day
        return HaltList(securities=dict(securities), days=days, day=day, latest_possible_day=None if given else latest)

    def _take_halt(self, listed: Listed, row: HaltRow, as_of: date, *, is_day_known: bool) -> None:
        listed.name = row.name or listed.name
        calendar, start, end = self.calendar, row.first or Moment(_start(row)), _end(row)
        first, last = calendar.first_from(start.day), row.last
        ends_in_the_session = last and last.clock and last.clock < CLOSE
        is_brief = row.is_part_of_a_day and (end or as_of) <= calendar.after(first)
        if (
            (last and last.day == first and (ends_in_the_session or is_brief))
            or (not last and is_brief)
            or end == first
        ):
            hours = [(start.clock, last.clock)] if start.clock and last and last.clock else []
            self._take_pauses(listed, first, hours)
            return
        if start.clock and start.clock > OPENING:
            self._take_pauses(listed, first, [(start.clock, OPENING)])
            first = calendar.after(first)
        elif first <= as_of:
            listed.eves.add(calendar.before(first))

        end = end or (last and (last.day if ends_in_the_session else calendar.after(last.day)))
        # A list whose day was inferred may have been fetched the evening before.
        has_passed = last and last.day < as_of and end and (end < as_of or (end == as_of and is_day_known))
        if end and ((row.resumed and end <= self.today) or has_passed):
            self._take_ended(listed, first, end)
            return
        through = min(as_of, calendar.before(end)) if end else as_of
        if not end or first < end:
            listed.halts.append(Halt(first, max(first, through), end))
        listed.unclear.update(trading_days(calendar, through + _DAY, as_of))

    def _take_ended(self, listed: Listed, first: date, resumed: date) -> None:
        listed.resumed.add(self.calendar.first_from(resumed))
        if first <= (through := self.calendar.before(resumed)):
            listed.halts.append(Halt(first, through))

    def _take_pauses(self, listed: Listed, day: date, hours: Sequence[tuple[time, time]]) -> None:
        listed.unclear.add(day)
        pauses = [
            Pause(day, at(day, start), at(day if start < end else self.calendar.after(day), end))
            for start, end in hours
        ]
        listed.pauses += [pause for pause in pauses or [Pause(day)] if pause not in listed.pauses]

    def _joined(self, halts: Sequence[Halt]) -> list[Halt]:
        joined: list[Halt] = []
        for halt in sorted(halts, key=lambda halt: halt[:2]):
            if not joined or halt.first > self.calendar.after(joined[-1].through):
                joined.append(halt)
            elif halt.through >= joined[-1].through:
                joined[-1] = halt._replace(first=joined[-1].first, expected=halt.expected or joined[-1].expected)
        return joined

    def _renumbered(self, row: HaltRow) -> HaltRow:
        latest = read_code(self.code_changes.get(row.security.code, ""))
        return row._replace(security=latest.placed(row.security.exchange)) if latest else row

    def _on_or_before(self, day: date) -> date:
        return self.calendar.before(day + _DAY)


def _start(row: HaltRow) -> date:
    day = row.first.day if row.first else row.halted or row.day
    assert day
    return day


def _end(row: HaltRow) -> date | None:
    return row.resumed or row.expected


def at(day: date, clock: time) -> datetime:
    return datetime.combine(day, clock, BEIJING)


def _by_security(rows: Sequence[HaltRow]) -> dict[Security, list[HaltRow]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.security].append(row)
    return {security: sorted(own, key=_start) for security, own in grouped.items()}


def _has_a_row_a_day(rows: Sequence[HaltRow]) -> bool:
    """Tushare's `suspend` has a row for each halted day. People keep its headings for a row for each halt."""
    if any(row.first for row in rows):
        return False
    if not any(row.halted for row in rows) or len(set(map(_start, rows))) == 1:
        return True
    pairs = (pair for own in _by_security(rows).values() for pair in pairwise(_without_twins(own)))
    return any(_start(row) < _start(later) < (row.resumed or date.max) for row, later in pairs)


def _without_twins(rows: Sequence[HaltRow]) -> list[HaltRow]:
    """Tushare lists a halt twice, with and without its end."""
    ended = {(_start(row), row.day) for row in rows if _end(row)}
    return [row for row in rows if _end(row) or (_start(row), row.day) not in ended]

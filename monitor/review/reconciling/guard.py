"""Whether a security's absence from a list shows that it trades. Half of a list looks like a whole one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from math import isqrt
from typing import TypeVar

from model import Security
from monitor.review.reconciling.listed import HaltList, Listed
from monitor.review.reconciling.stops import Held, Stop

Key = TypeVar("Key", str, date)

FEWEST_SECURITIES = 3
"""A list with fewer is not taken for the whole market's."""
LONG_LIST = 10
_MAIN_BOARDS = {("A", "SSE"), ("A", "SZSE")}
_AT_THE_END = "it would stand past the list's first or last row"


def kind_of(security: Security) -> str:
    """A list of shares says nothing of funds or bonds, and Tushare's has no B shares."""
    return security.share_class or "/".join(sorted(security.kinds))


@dataclass
class _Count:
    """The securities of one kind, on one day or in the whole list."""

    listed: dict[Security, Listed] = field(default_factory=dict)
    """In the order of the file."""
    absent: dict[Security, Stop] = field(default_factory=dict)
    unconfirmed: set[Security] = field(default_factory=set)
    """They are absent too. Most of them have resumed, so they are no sign of a short list."""
    dropped: int = 0
    """Listed the day before, and gone without a resumption in the list or the book."""

    def lies_beyond(self, security: Security, stop: Stop | None) -> bool:
        """A sorted list that breaks off loses what would have come last. A later page lacks what came first."""
        if security in self.listed or not self.listed:
            return not self.listed
        if (codes := self.sorted_codes) and not min(codes) <= security.code <= max(codes):
            return True
        if not (stop and (starts := self._sorted_starts)):
            return False
        top, bottom = starts
        return stop.first <= bottom < top or top < bottom <= stop.first

    @cached_property
    def sorted_codes(self) -> tuple[str, str] | None:
        return _ends_if_sorted([one.code for one in self.listed])

    @cached_property
    def _sorted_starts(self) -> tuple[date, date] | None:
        return _ends_if_sorted([one.halts[0].first for one in self.listed.values() if one.halts])


class Guard:
    def __init__(self, halt_list: HaltList, books: Mapping[Security, Held], *, is_vouched_for: bool) -> None:
        self._list, self._books, self._is_vouched_for = halt_list, books, is_vouched_for
        self._days = set(halt_list.days)
        self._markets = {(kind_of(one), one.exchange) for one in halt_list.securities}
        self._counts: dict[tuple[str, date | None], _Count] = {}
        self._of_kind: dict[str, list[Security]] = defaultdict(list)
        for security in {**halt_list.securities, **books}:
            if self.covers(security):
                self._of_kind[kind_of(security)].append(security)
        self._known = {one for one, held in books.items() if not all(stop.is_from_a_list for stop in held.stops)}

    def covers(self, security: Security) -> bool:
        market = kind_of(security), security.exchange
        return market in self._markets or (market in _MAIN_BOARDS and bool(self._markets & _MAIN_BOARDS))

    def speaks_of(self, stop: Stop | None, day: date) -> bool:
        """Whether the list would have had to show the stop on that day."""
        if day not in self._days or stop is None:
            return day in self._days
        halt_list = self._list
        if stop.is_off_the_market or stop.is_leaving:
            return False  # It may drop from the list because it has left the market.
        if halt_list.saved_at and stop.first_published and stop.first_published > halt_list.saved_at:
            return False
        if not stop.is_dated and stop.first == day == halt_list.day:
            return False  # A title without a date may mean the next day.
        latest = halt_list.latest_possible_day
        return not (latest and day == halt_list.day < (stop.resumed or date.max) <= latest)

    def doubt(self, security: Security, stop: Stop | None, day: date) -> str | None:
        """Why its absence on that day proves nothing, if it does not."""
        if self._list.faults:
            return "some rows could not be read"
        if self._is_vouched_for:
            return None
        kind = kind_of(security)
        whole, that_day = self._count(kind, None), self._count(kind, day)
        if self._list.cut_short:
            return self._list.cut_short
        if len(whole.listed) < FEWEST_SECURITIES:
            return "the list is too short to be the whole market's"
        if (kind, security.exchange) not in self._markets:
            return f"the list has nothing of {security.exchange}"
        known = len(whole.listed.keys() & self._known)
        for count in whole, that_day:
            lacking = len(count.absent)
            is_lone = lacking == 1 and len(whole.listed) >= LONG_LIST
            if lacking > isqrt(len(count.listed)) or (2 * lacking > known and not is_lone):
                return "the list lacks too many of the book's halts"
        if 2 * that_day.dropped > max(len(that_day.listed), 2):
            return "the list has far fewer halts than on the day before"
        if security in that_day.unconfirmed and len(that_day.unconfirmed) > max(known, 1):
            return "the list lacks too many of the book's halts"
        is_outermost_day = day in (self._list.days[0], self._list.days[-1])
        counts = [whole, that_day] if is_outermost_day else [whole]
        if any(self._may_be_cut_off(security, stop, count, known) for count in counts):
            return _AT_THE_END
        return _AT_THE_END if self._is_past_the_last_row(security, day, whole) else None

    def _may_be_cut_off(self, security: Security, stop: Stop | None, count: _Count, known: int) -> bool:
        if not count.lies_beyond(security, stop):
            return False
        has_company = any(count.lies_beyond(*other) for other in count.absent.items() if other[0] != security)
        # If the book knows the market's halts and only one lies beyond, a false halt is likelier than one lost row.
        is_alone = not has_company and count.dropped <= 1 and security not in count.unconfirmed
        was_listed = stop and stop.listed_through > date.min
        return bool(was_listed) or not (is_alone and 3 * known >= 2 * len(count.listed))

    def _is_past_the_last_row(self, security: Security, day: date, whole: _Count) -> bool:
        """A history in the order of codes may break off among the rows of its last security."""
        if len(self._days) == 1 or security != next(reversed(whole.listed)) or len(whole.listed) < LONG_LIST:
            return False
        halts = self._list.securities[security].halts
        return bool(whole.sorted_codes) and all(halt.through < day for halt in halts)

    def _count(self, kind: str, day: date | None) -> _Count:
        if (kind, day) in self._counts:
            return self._counts[kind, day]
        count = self._counts[kind, day] = _Count()
        days = [day] if day else self._list.days
        eve = max((one for one in self._list.days if day and one < day), default=None)
        for security in self._of_kind[kind]:
            listed, stops = self._list.securities.get(security), self._books.get(security, Held()).stops
            if listed and (not day or _has_a_row(listed, day)):
                count.listed[security] = listed
            elif not (listed and day and listed.mentions(day)):
                self._count_absent(count, security, stops, days)
                was_listed = listed and eve and listed.halt_on(eve)
                count.dropped += bool(was_listed and not any(stop.resumed == day for stop in stops))
        return count

    def _count_absent(self, count: _Count, security: Security, stops: Iterable[Stop], days: Sequence[date]) -> None:
        for stop in stops:
            if day := next((one for one in days if stop.covers(one) and self.speaks_of(stop, one)), None):
                if stop.has_lapsed_by(day):
                    count.unconfirmed.add(security)
                else:
                    count.absent[security] = stop


def _has_a_row(listed: Listed, day: date) -> bool:
    return day in listed.resumed or day in listed.unclear or listed.halt_on(day) is not None


def _ends_if_sorted(keys: list[Key]) -> tuple[Key, Key] | None:
    return (keys[0], keys[-1]) if keys and sorted(keys) in (keys, keys[::-1]) else None

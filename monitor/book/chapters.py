"""The book itself. It falls into chapters that know nothing of each other, so a change reworks only its own.

A chapter ends where no stop is running, and every later entry concerns a later day than any of its facts.
"""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import NamedTuple
from uuid import UUID

from model import HONG_KONG, USUAL_CALENDAR, TradingCalendar
from monitor.book.entries import STOPS, Entry
from monitor.book.facts import Fact
from monitor.book.jurisdiction import deciders
from monitor.book.matching import facts_of
from monitor.book.periods import STOPPED, Period, periods_of, steps_of

_Placed = tuple[Entry, date, date]
"""An entry with its reach and its horizon."""


class Chapter(NamedTuple):
    entries: list[Entry]
    """By their reach."""
    facts: list[Fact]

    @property
    def first_day(self) -> date:
        return self.entries[0].reach


class Book(NamedTuple):
    chapters: list[Chapter]
    periods: list[Period]

    @property
    def facts(self) -> list[Fact]:
        return [fact for chapter in self.chapters for fact in chapter.facts]


def work_out(
    entries: Iterable[Entry], calendar: TradingCalendar = USUAL_CALENDAR, opening: Period | None = None
) -> Book:
    """One security's facts and periods. With an `opening` period, `entries` may begin at any later chapter."""
    chapters = list(_chapters(sorted(entries, key=_by_reach), calendar))
    return Book(chapters, _periods(chapters, opening))


class OpenBooks:
    """Books in memory, each from some chapter on, kept up one change at a time."""

    def __init__(
        self, entries: Iterable[Entry], calendar: TradingCalendar, openings: Mapping[str, Period] | None = None
    ) -> None:
        self._calendar = calendar
        self._openings = openings or {}
        self._chapters: dict[str, list[Chapter]] = defaultdict(list)
        self._of_identity: dict[UUID, dict[UUID, Entry]] = defaultdict(dict)
        self.change([], entries)

    def __getitem__(self, book: str) -> Book:
        return Book(self._chapters[book], _periods(self._chapters[book], self._openings.get(book)))

    def chapters(self, book: str) -> list[Chapter]:
        return self._chapters[book]

    def entries_of(self, identity: UUID) -> list[Entry]:
        own = self._of_identity.get(identity)
        return sorted(own.values(), key=lambda entry: entry.order) if own else []

    def change(self, removed: Iterable[Entry], added: Iterable[Entry]) -> tuple[list[Chapter], list[Chapter]]:
        """Returns the chapters that were reworked, as they were and as they are."""
        changes: dict[str, tuple[list[Entry], list[Entry]]] = defaultdict(lambda: ([], []))
        for entry in removed:
            changes[entry.book][0].append(entry)
            del self._of_identity[entry.origin.identity][entry.id]
        for entry in added:
            changes[entry.book][1].append(entry)
            self._of_identity[entry.origin.identity][entry.id] = entry
        before: list[Chapter] = []
        after: list[Chapter] = []
        for book, (gone, new) in changes.items():
            were, are = self._rework(self._chapters[book], gone, new)
            before += were
            after += are
        return before, after

    def _rework(
        self, chapters: list[Chapter], removed: Sequence[Entry], added: Sequence[Entry]
    ) -> tuple[list[Chapter], list[Chapter]]:
        days, gone = [entry.reach for entry in (*removed, *added)], {entry.id for entry in removed}
        first = max(bisect_right(chapters, min(days), key=lambda chapter: chapter.first_day) - 1, 0)
        if chapters and not removed and _leave_without_facts(added, chapter := chapters[first]):
            chapters[first] = Chapter([*chapter.entries], [])
            for entry in added:
                insort(chapters[first].entries, entry, key=_by_reach)
            return [chapter], [chapters[first]]
        kept = (entry for chapter in chapters[first:] for entry in chapter.entries if entry.id not in gone)
        untouched = {one.first_day: at for at, one in enumerate(chapters[first:], first) if one.first_day > max(days)}
        last, reworked = len(chapters), []
        for chapter in _chapters(sorted(chain(kept, added), key=_by_reach), self._calendar):
            if chapter.first_day in untouched:
                last = untouched[chapter.first_day]
                break
            reworked.append(chapter)
        replaced, chapters[first:last] = chapters[first:last], reworked
        return replaced, reworked


def _leave_without_facts(added: Iterable[Entry], chapter: Chapter) -> bool:
    """A notice without events begins no fact, and within a chapter's first day it moves neither of its ends."""
    return not chapter.facts and all(
        not (entry.event or entry.ruling) and entry.reach == entry.horizon == chapter.first_day for entry in added
    )


def _by_reach(entry: Entry) -> tuple[object, ...]:
    return entry.reach, entry.order


def _periods(chapters: Iterable[Chapter], opening: Period | None) -> list[Period]:
    return periods_of((step for chapter in chapters for step in steps_of(chapter.facts)), opening)


def _chapters(entries: Sequence[Entry], calendar: TradingCalendar) -> Iterator[Chapter]:
    if entries and entries[0].security and entries[0].security.exchange == "HKEX":
        calendar = HONG_KONG
    placed = ((entry, entry.reach, entry.horizon) for entry in entries)
    if not any(entry.ruling for entry in entries):
        return _split(placed, lambda taken: facts_of(taken, calendar, {}))
    return _split(
        placed,
        lambda taken: facts_of(taken, calendar, deciders(taken, calendar)),
        lambda taken: _facts_part_by_part(taken, calendar),
    )


def _facts_part_by_part(entries: list[Entry], calendar: TradingCalendar) -> list[Fact]:
    """A decision widens its chapter to find its events. That must not bring together notices that lay apart."""
    decided = deciders(entries, calendar)
    groups: dict[Entry, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.event and entry in decided:
            groups[decided[entry]].append(entry)
    placed = [(entry, entry.reach, entry.horizon) for entry in entries if not (entry.ruling or entry in decided)]
    for group in groups.values():
        extents = [_own_extent(entry, group) for entry in group]
        latest = max(reach for _, reach, _ in extents)
        placed += [(entry, reach, max(horizon, latest)) for entry, reach, horizon in extents]
    placed.sort(key=lambda one: (one[1], one[0].order))
    return [fact for part in _split(placed, lambda taken: facts_of(taken, calendar, decided)) for fact in part.facts]


def _own_extent(entry: Entry, group: Sequence[Entry]) -> _Placed:
    """A decision lies where a notice lies that says the same."""
    if not entry.ruling:
        return entry, entry.reach, entry.horizon
    agreeing = (one for one in group if not one.ruling and one.day == entry.day)
    like = next(agreeing, None) or replace(entry, reading=replace(entry.reading, ruling=None))
    return entry, like.reach, max(like.horizon, entry.ruling.stopped_through or date.min)


def _split(entries: Iterable[_Placed], *matchers: Callable[[list[Entry]], list[Fact]]) -> Iterator[Chapter]:
    """The last of `matchers` gives the facts. A quicker one before it spares it where a chapter plainly goes on."""
    taken: list[Entry] = []
    last_day, is_stopped = date.min, False
    for entry, reach, horizon in entries:
        if taken and reach > last_day and not is_stopped:
            for match in matchers:
                facts = match(taken)
                steps = steps_of(facts)
                is_stopped = any(period.status in STOPPED for period in periods_of(steps)[-1:])
                last_day = max([last_day, *(step.slot.date() for step in steps)])
                if reach <= last_day or is_stopped:
                    break
            else:
                yield Chapter(taken, facts)
                taken, last_day = [], date.min
        taken.append(entry)
        last_day = max(last_day, horizon)
        # Only these can end a stop, so only after them is it worth looking again.
        if entry.reading.calls_off or entry.ruling or (entry.event and (entry.day or entry.type not in STOPS)):
            is_stopped = False
    if taken:
        yield Chapter(taken, matchers[-1](taken))

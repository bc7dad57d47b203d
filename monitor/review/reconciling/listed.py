"""What a list says of each security, whatever the form of its rows."""

from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from model import Security


class Halt(NamedTuple):
    """Whole trading days without trading. It may have begun before `first`, and may go on after `through`."""

    first: date
    through: date
    expected: date | None = None


class Pause(NamedTuple):
    """A halt of part of a day. akshare gives no times."""

    day: date
    starts_at: datetime | None = None
    ends_at: datetime | None = None


@dataclass
class Listed:
    name: str | None = None
    halts: list[Halt] = field(default_factory=list)
    """In order, and apart from one another."""
    pauses: list[Pause] = field(default_factory=list)
    resumed: set[date] = field(default_factory=set)
    eves: set[date] = field(default_factory=set)
    """The trading days before the first days that the list states."""
    unclear: set[date] = field(default_factory=set)
    """Days for which it has a row that says neither stopped nor trading."""

    def halt_on(self, day: date) -> Halt | None:
        at = bisect_right(self.halts, day, key=lambda halt: halt.first)
        return self.halts[at - 1] if at and day <= self.halts[at - 1].through else None

    def mentions(self, day: date) -> bool:
        return day in self.resumed or day in self.eves or day in self.unclear or self.halt_on(day) is not None


@dataclass(frozen=True, kw_only=True)
class HaltList:
    securities: dict[Security, Listed]
    """In the order of the file."""
    days: list[date]
    """The trading days for which it should have every halt."""
    day: date
    """The day of the list itself."""
    latest_possible_day: date | None = None
    """Set if `day` was inferred from the halts, so that the list may be newer."""
    saved_at: datetime | None = None
    faults: list[str] = field(default_factory=list)
    cut_short: str | None = None
    """Why the file itself looks incomplete, if it does."""
    notes: list[str] = field(default_factory=list)

    @property
    def first_day(self) -> date:
        """The earliest of which any row speaks."""
        listed = self.securities.values()
        starts = (halt.first for one in listed for halt in one.halts[:1])
        return min([self.day, *self.days[:1], *starts, *(day for one in listed for day in one.unclear)])

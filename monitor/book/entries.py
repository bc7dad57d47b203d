"""A line in a book: one event, one decision, or one notice that bears on a stop without stating an event."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, NamedTuple, Self, cast
from uuid import UUID

from model import BEIJING, OPENING, Exchange, Security, name_stem
from monitor.announcements.revisions import Position
from monitor.book.directory import Directory, Reference
from monitor.book.rulings import Ruling

EventJson = dict[str, Any]
"""An event as `extract --json` prints it, with the text of its evidence."""

STOPS = ("suspension", "temporary_halt")
EXITS = (
    "listing_suspension",
    "delisting_period",
    "listing_termination",
    "delisting",
    "maturity_redemption",
    "early_redemption",
)
WARNINGS = ("risk_warning", "risk_warning_lifted")
RELAY_DAYS = timedelta(4)
"""How long after a fact an undated notice may still be a copy of its own."""
CORRECTION_DAYS = timedelta(10)
"""How far from its publication, or from its day, a correcting notice under a new id looks for a past fact."""
NOTICE_DAYS = timedelta(30)
"""How far ahead a fact may lie that a notice corrects, calls off, or dates in words without a value."""
EXIT_DAYS = timedelta(366)
"""How long notices go on repeating that a security leaves the market."""
REMINDER_DAYS = timedelta(90)
"""How long a rejected exit's undated reminders stay rejected."""
_FIRST, _LAST = (datetime(year, 1, 1, tzinfo=BEIJING) for year in (1900, 3000))
"""A date outside these is a misreading, and adding to it could overflow."""


class Mark(StrEnum):
    """What the words around an event add to it."""

    CONTINUES = auto()
    """It is about a stop or a delisting period that is running: 停牌进展, 继续停牌, 第三次风险提示."""
    POSTPONES = auto()
    """It says that the stop goes on where it might have ended: 延期复牌, 继续停牌."""
    LATER_DAY = auto()
    """Its date is not the stop's first day, as in 自3月10日起继续停牌."""
    ABOUT_A_STOP = auto()
    """Its title says 停牌, and not 复牌."""
    EXPECTED_END = auto()
    """Its length comes with 预计 or 不超过."""
    CORRECTS = auto()
    AGAIN = auto()
    """再次临停."""
    ONLY_A_RISK = auto()
    OFFICIAL = auto()
    """It comes from an exchange or cninfo, or is the issuer's own filing on any feed."""


@dataclass(frozen=True)
class Reading:
    """All that the book takes from an announcement's text and history, beyond the event itself."""

    reference: Reference
    marks: frozenset[Mark] = frozenset()
    anchors: tuple[str, ...] | None = ()
    """The values that part two events of a user's own type. None if one is missing."""
    replaces: frozenset[date] = frozenset()
    """The other days that earlier revisions gave."""
    replaces_elsewhere: frozenset[tuple[str, date]] = frozenset()
    """Those that they gave under a code that is gone. It may be this security's former code."""
    calls_off: frozenset[str] = frozenset()
    beside: tuple[tuple[str, date | None], ...] = ()
    """The type and day of the other stops and resumptions of this security in its announcement."""
    filer: Security | None = None
    ruling: Ruling | None = None


class Origin(NamedTuple):
    """One model's reading of one revision. `citation` is the `announcement` of an alert."""

    identity: UUID
    revision: UUID
    model_version: str
    citation: dict[str, str | None]


def value(event: EventJson, role: str) -> str | None:
    typed: str | None = event["arguments"].get(role, {}).get("value")
    return typed


def details(event: EventJson) -> dict[str, str]:
    """What a subscriber acts on. New offsets, wording or confidence are not worth an alert."""
    return {role: argument["value"] or argument["text"] for role, argument in event["arguments"].items()}


def plausible(moment: datetime) -> datetime:
    return min(max(moment, _FIRST), _LAST).astimezone(BEIJING)


def book_of(reference: Reference, security: Security | None, identity: UUID) -> str:
    """A security's book. An unknown name has one of its own, and so has an announcement that names nothing."""
    if security:
        return f"{security.code}/{security.exchange or ''}"
    if reference.name:
        return f"name/{reference.kind or 'share'}/{reference.market or ''}/{name_stem(reference.name)}"
    return f"announcement/{identity}"


def security_of_book(book: str) -> Security | None:
    code, _, exchange = book.partition("/")
    return Security(code, cast(Exchange, exchange) or None) if code.isdecimal() else None


def lock_of(book: str) -> str:
    """Securities with the same digits share a lock, since a code without an exchange may pass between them."""
    return security.code if (security := security_of_book(book)) else book


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry:
    id: UUID
    """Its event's, if it has one."""
    event: EventJson | None
    reading: Reading
    origin: Origin
    announced: datetime
    """Its publication, or else when it was first seen."""
    first_seen: Position
    ordinal: int = 0
    is_muted: bool = False
    security: Security | None = None
    """What the directory made of its reference."""

    def filed(self, directory: Directory) -> Self:
        security, reading = directory.find(self.reading.reference, self.announced.date()), self.reading
        days = {
            day for code, day in reading.replaces_elsewhere if security and directory.latest_code(code) == security.code
        }
        return replace(
            self, security=security, reading=replace(reading, replaces=reading.replaces | (days - {self.day}))
        )

    @cached_property
    def book(self) -> str:
        about = self.ruling and self.ruling.about
        return book_of(self.reading.reference, self.security, about or self.origin.identity)

    @cached_property
    def type(self) -> str:
        return self.event["type"] if self.event else ""

    @cached_property
    def order(self) -> tuple[Any, ...]:
        """The same in whatever order entries are stored. Within a notice, a stop comes before its resumption."""
        return self.announced, self.first_seen, self.type == "resumption", self.ordinal, self.id

    @cached_property
    def ruling(self) -> Ruling | None:
        return self.reading.ruling

    def has(self, mark: Mark) -> bool:
        return mark in self.reading.marks

    def value(self, role: str) -> str | None:
        return value(self.event, role) if self.event else None

    def moment(self, role: str) -> datetime | None:
        written = self.value(role)
        moment = datetime.fromisoformat(written) if written else None
        moment = moment and moment.replace(tzinfo=moment.tzinfo or BEIJING)
        return plausible(moment) if moment and _FIRST < moment < _LAST else None

    @cached_property
    def day(self) -> date | None:
        return moment.date() if (moment := self.moment("effective_date")) else None

    @cached_property
    def has_unread_day(self) -> bool:
        """It resumes on a day that it names in words without a value, as 下周一 is when `published` is missing."""
        return self.type == "resumption" and not self.day and "effective_date" in (self.event or {})["arguments"]

    @cached_property
    def clock(self) -> time | None:
        return time.fromisoformat(written) if self.day and (written := self.value("effective_time")) else None

    def may_be_at(self, clock: time | None) -> bool:
        """A day has room for several halts and resumptions. A relay may round the seconds off, or give no time."""
        if self.type not in ("temporary_halt", "resumption") or not (self.clock and clock):
            return True
        return self.clock.replace(second=0) == clock.replace(second=0)

    @cached_property
    def starts(self) -> datetime:
        """A date alone counts from its midnight, and no date from the announcement."""
        return datetime.combine(self.day, self.clock or time(), BEIJING) if self.day else self.announced

    @cached_property
    def slot(self) -> datetime:
        """As `starts`, but for putting things in order: a date alone is the same as its opening."""
        return datetime.combine(self.day, self.clock or OPENING, BEIJING) if self.day else self.announced

    @cached_property
    def reach(self) -> date:
        """The earliest day on which a fact that it joins or changes can lie."""
        announced, own_stops = self.announced.date(), [day for kind, day in self.reading.beside if kind in STOPS]
        last_trading_day = self.moment("last_trading_date")
        days = [*self.reading.replaces, *filter(None, [self.day, last_trading_day and last_trading_day.date()])]
        if self.ruling:
            days.append(self.ruling.span[0] - CORRECTION_DAYS)
        elif self.has(Mark.CORRECTS):
            days.append(min(announced, self.day or announced) - CORRECTION_DAYS)
        elif not self.day:
            is_fresh = not self.event or self.type == "suspension" or own_stops
            days.append(announced if is_fresh else announced - RELAY_DAYS)
        elif self.type == "resumption" and own_stops and not self.has(Mark.POSTPONES):
            days += [day or announced for day in own_stops]
        elif self.type not in STOPS or self.has(Mark.CONTINUES):
            days.append(announced)
        return min(days)

    @cached_property
    def horizon(self) -> date:
        """The latest such day."""
        day = max(
            [self.reach, self.starts.date(), *self.reading.replaces, *(day for _, day in self.reading.beside if day)]
        )
        if self.ruling:  # Another model may read another day, and the decision must still find that event.
            day = max(day, self.ruling.span[1], self.ruling.stopped_through or day)
            day += REMINDER_DAYS if self.ruling.reminders else NOTICE_DAYS
        if self.type in EXITS:
            return day + EXIT_DAYS
        if self.type in WARNINGS:
            day += CORRECTION_DAYS
        return day + NOTICE_DAYS if self.reading.calls_off or self.has(Mark.CORRECTS) or self.has_unread_day else day

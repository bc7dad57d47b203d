"""The board of what is not trading as usual. Each of its lines is one security under one heading."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum, auto
from typing import Self
from urllib.parse import quote
from uuid import UUID

from model import Exchange, Security

STOPS = ("suspended", "halted")
"""As the book stores them. Time turns either into `resumption_expected` or `unconfirmed`."""
TRADES = ("trading", "delisting_period")
ON_THE_WAY_OUT = ("listing_suspended", "delisting_announced", "delisting_period")
GONE = ("trading_ended", "listing_terminated", "delisted", "matured")


class Group(StrEnum):
    """The headings, in the order in which a desk reads them. A security may stand under several."""

    HALTED = auto()
    """Every running stop, with those that are disputed, overdue or unconfirmed."""
    HALTING = auto()
    """A stop is announced, and has not begun."""
    RESUMING = auto()
    """It has resumed today, or its resumption is announced. Until then it is under HALTED too."""
    LEAVING = auto()
    """暂停上市, a delisting period, or a delisting or maturity that is announced."""
    CALLED = auto()
    """提前赎回, up to the call date."""
    RISK_WARNING = auto()
    """A warning is imposed or lifted today or later."""
    GONE = auto()
    """It has left the market: in the last week, or at any time if the watchlist holds it."""
    UNIDENTIFIED = auto()
    """Only under a watchlist: it lacks the code or the name that would tell whether the watchlist holds it."""


@dataclass(frozen=True, kw_only=True)
class Line:
    """Fields that the view `security_status` has too mean the same here. Times are Beijing's."""

    group: Group
    security_code: str | None
    """The latest code. None for a security that is known only by its name."""
    exchange: Exchange | None = None
    short_name: str | None = None
    status: str = "unknown"
    """At the board's moment, whatever the group. `unknown` if no announcement has spoken of its trading."""
    since: datetime | None = None
    start_is_stated: bool | None = None
    next_status: str | None = None
    next_change_at: datetime | None = None
    """Midnight if only the day is stated. None beside a `next_status` if the day is not known."""
    next_is_stated: bool | None = None
    """False where the book had to choose that moment, as for a resumption without a date."""
    expected_end: datetime | None = None
    """Of the stop that is running, or under HALTING of the one that is announced."""
    stated_end: str | None = None
    last_trading_date: date | None = None
    effective_date: date | None = None
    """The call date of a call, or the day on which a risk warning is imposed or lifted."""
    is_disputed: bool = False

    event_id: UUID | None
    """The event that the line rests on. The fields below describe it."""
    type: str | None = None
    security_kind: str | None = None
    confidence: float | None = None
    evidence: str | None = None
    announcement_id: str | None = None
    source: str | None = None
    title: str | None = None
    url: str | None = None
    """As the feed gave it. Only `link` is safe to offer as a link."""
    published: datetime | None = None
    decision_id: int | None = None
    """Set if a person or the exchange's list has decided its fact."""
    authority: str | None = None
    """Of that decision: `review` for a person's, or `halt_list`."""
    decided_by: str | None = None

    def but(self, **changes: object) -> Self:
        """As `dataclasses.replace`, which would take most of a large board's time."""
        line = object.__new__(type(self))
        vars(line).update(vars(self), **changes)
        return line

    @property
    def security(self) -> Security | None:
        return Security(self.security_code, self.exchange) if self.security_code else None

    @property
    def unusual_since(self) -> datetime | None:
        """None while it trades as usual: beside a coming halt, an old resumption would pass for the halt's start."""
        return None if self.status == "trading" and self.group is not Group.RESUMING else self.since

    @property
    def link(self) -> str | None:
        url = (self.url or "").strip()
        return quote(url, safe=":/?#&=%+,;!$") if url.lower().startswith(("http://", "https://")) else None


@dataclass(frozen=True)
class Freshness:
    """An empty board is good news only if the feed is alive."""

    newest_at: datetime | None
    """When the newest announcement was stored. None if there is none. Decisions do not count."""
    age: timedelta | None
    is_stale: bool
    """There is none, or the feed has been silent for too long in the hours that count."""


@dataclass(frozen=True)
class Board:
    at: datetime
    lines: list[Line]
    """In the order of `Group`. Halts come newest first and the unconfirmed last; what lies ahead, soonest first."""
    freshness: Freshness
    watched: int | None = None
    """How many securities the watchlist has. None for the whole market."""
    unknown_names: tuple[str, ...] = ()
    """The watchlist's names that lead to no security and match no line, as a misspelt one does."""

    def group(self, group: Group) -> list[Line]:
        return [line for line in self.lines if line.group is group]

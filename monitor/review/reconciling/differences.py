"""Where the book and a list disagree, and the decisions that would settle it."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto
from typing import NamedTuple
from uuid import UUID

from model import Security
from monitor.review.request import Action


class Kind(StrEnum):
    MISSED = auto()
    MISSED_RESUMPTION = auto()
    FALSE = auto()
    MISDATED_START = auto()
    MISDATED_END = auto()
    AGREED = auto()
    """No difference: the list only shows that the stop went on."""


class Step(NamedTuple):
    """One decision."""

    action: Action
    event_id: UUID | None = None
    type: str | None = None
    values: tuple[tuple[str, str], ...] = ()
    stopped_through: date | None = None
    is_news: bool = False


@dataclass(frozen=True, kw_only=True)
class Difference:
    kind: Kind
    security: Security
    name: str | None
    first_day: date
    last_day: date
    """The first and last day on which they disagree."""
    book_says: str
    list_says: str
    event_id: UUID | None
    steps: tuple[Step, ...]
    left_because: str | None
    """Why the list may not settle it."""
    is_in_doubt: bool = False
    """That is only because the list may be cut short."""

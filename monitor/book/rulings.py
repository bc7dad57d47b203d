"""A decision as the book holds it: its rank, and the events that it answers for."""

from dataclasses import dataclass
from datetime import date, datetime, time
from enum import IntEnum
from typing import NamedTuple
from uuid import UUID

DECIDED = "decision"
"""In place of a model's version, for the announcement that stands for a decision. No model reads it."""


class Rank(IntEnum):
    LIST = 1
    """The exchange's own list of halts."""
    PERSON = 2


class Seen(NamedTuple):
    """An event as it was read when the decision was made. Its id would not outlast the model."""

    identity: UUID
    revision: UUID
    day: date | None
    clock: time | None
    is_meant: bool
    """False for an event of another fact, which the decision leaves alone."""
    anchors: tuple[str, ...] | None = ()


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """With an event, its entry states the fact. Without one, it rejects the events that it answers for."""

    decision_id: int
    rank: Rank
    made_at: datetime
    type: str
    about: UUID | None = None
    """The announcement under review. If that names no security, its book is the decision's."""
    seen: tuple[Seen, ...] = ()
    takes_copies: bool = True
    """It answers too for other notices that state the same."""
    span: tuple[date, date]
    """From the first notice of the fact to the last, or to its day."""
    reminders: tuple[str, ...] = ()
    """For a rejected exit: the titles and last trading days by which its undated reminders are known."""
    takes_other_stops: bool = False
    """Its notices stated no stop of the other type, so one that a new model finds in them is this one."""
    changed: tuple[str, ...] = ()
    """The roles that were given by hand."""
    heard_on: date | None = None
    """A day on which the stop was still running. It counts as a progress notice does."""
    stopped_through: date | None = None
    """Up to this day, no notice ends the stop."""
    moved_to: UUID | None = None
    """The entry that states the rejected fact under the code that it lacked."""

    @property
    def strength(self) -> tuple[int, int]:
        return self.rank, self.decision_id

    def changes(self, *roles: str) -> bool:
        return any(role in self.changed for role in roles)

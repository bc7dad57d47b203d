"""What receivers have been told of a fact, and the alerts that tell them."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from uuid import UUID

from monitor.book.entries import EventJson, Origin

Kind = Literal["created", "updated", "retracted"]
Reason = Literal["repeat", "still_stated", "overruled", "no_alerts", "too_old"]
Terms = dict[str, str | None]
"""A fact's code, day, time and end: what a receiver must hear of again if it changes."""


@dataclass(eq=False, kw_only=True)
class Chain:
    """The alerts about one fact to one set of receivers: a `created`, any `updated`, and perhaps a `retracted`."""

    identity: UUID
    """The announcement that began it."""
    stated_by: UUID
    """The announcement that answers for `event`, which is what the receivers last heard."""
    event: EventJson
    terms: Terms | None
    key: str
    """Its alerts' Kafka key. It never changes, so that they keep their order."""
    receivers: list[str]
    alert_ids: list[UUID] = field(default_factory=list)
    is_retracted: bool = False
    links: dict[UUID, UUID] = field(default_factory=dict)
    """The events that state its fact, each with its announcement's identity."""
    refused_by: set[str] = field(default_factory=set)
    """Receivers for which its last alert is parked or was discarded."""

    @property
    def first_alert_id(self) -> UUID:
        return self.alert_ids[0]


class Alert(NamedTuple):
    id: UUID
    kind: Kind
    chain: Chain
    event: EventJson
    origin: Origin
    previous: EventJson
    contradicted_by: list[Origin]


class Suppression(NamedTuple):
    revision: UUID
    event_id: UUID | None
    event: EventJson
    kind: Kind
    receiver: str
    reason: Reason
    first_alert_id: UUID | None

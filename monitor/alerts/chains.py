"""What receivers have been told of an event, and the alerts that tell them."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from uuid import UUID

from monitor.alerts.facts import EventJson, Origin, Statement, details, value
from monitor.identifiers import digest

Kind = Literal["created", "updated", "retracted"]
Reason = Literal["repeat", "still_stated", "no_alerts", "too_old"]


@dataclass(eq=False, kw_only=True)
class Chain:
    """The alerts about one event to one set of receivers: a `created`, any `updated`, and perhaps a `retracted`."""

    identity: UUID
    """The announcement that began it."""
    stated_by: UUID
    """The announcement that answers for `event`, which is what the receivers last heard."""
    event: EventJson
    receivers: list[str]
    alert_ids: list[UUID] = field(default_factory=list)
    is_retracted: bool = False
    statements: list[Statement] = field(default_factory=list)
    """The events that are linked to it. One whose announcement missed a correction may state another date."""
    refused_by: set[str] = field(default_factory=set)
    """Receivers for which its last alert is parked or was discarded."""

    @property
    def first_alert_id(self) -> UUID:
        return self.alert_ids[0]

    def next_id(
        self, kind: Kind, event: EventJson, cause: Origin, anchors: Sequence[str], taken: Collection[UUID]
    ) -> UUID:
        """The alert's id, or a stand-in if that is `taken`: by a twin event, or by a revision that came back."""
        stated = details(event)
        anchor = next((stated[role] for role in anchors if role in stated), None)
        parts = [kind, cause.revision.hex, event["type"], anchor]
        parts += [value(event, "effective_date"), value(event, "effective_time")]
        if cause.identity != self.identity:
            # `taken` can't know what this revision once added to a chain that it has since left.
            parts.append(self.first_alert_id.hex)
        return next(found for turn in itertools.count() if (found := digest(*parts, turn)) not in taken)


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
    statement: Statement
    kind: Kind
    receiver: str
    reason: Reason
    first_alert_id: UUID | None

"""Compares an announcement's events with what subscribers have been told of it, and says what to tell them now."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

from model import Event
from monitor.alerts.rules import Rules
from monitor.announcement import Announcement
from monitor.identifiers import digest

Kind = Literal["created", "updated", "retracted"]
EventJson = dict[str, Any]
"""An event as `extract --json` prints it, with the text of its evidence."""


@dataclass(eq=False)
class Chain:
    """The alerts about one event: a `created`, any number of `updated`, and perhaps a `retracted`."""

    alert_ids: list[UUID]
    event: EventJson
    is_retracted: bool = False

    @property
    def first_alert_id(self) -> UUID:
        return self.alert_ids[0]


@dataclass(frozen=True)
class Alert:
    id: UUID
    kind: Kind
    chain: Chain
    event: EventJson


def reconcile(chains: list[Chain], announcement: Announcement, events: Sequence[Event], rules: Rules) -> list[Alert]:
    """The alerts that bring `chains` into line with `events`. It updates `chains` as if they were sent."""
    standing = [chain for chain in chains if not chain.is_retracted]
    quoted = [_quote(event, announcement) for event in events]
    partners = _pair(standing, quoted, rules)
    issued = {alert_id for chain in chains for alert_id in chain.alert_ids}

    def extend(chain: Chain, kind: Kind, event: EventJson) -> Alert:
        alert_id = next(found for found in _alert_ids(kind, announcement, event, rules) if found not in issued)
        issued.add(alert_id)
        chain.alert_ids.append(alert_id)
        chain.event, chain.is_retracted = event, kind == "retracted"
        return Alert(alert_id, kind, chain, event)

    kept = set(partners.values())
    alerts = [extend(chain, "retracted", chain.event) for chain in standing if chain not in kept]
    for index, event in enumerate(quoted):
        if index in partners:
            if _facts(event) != _facts(partners[index].event):
                alerts.append(extend(partners[index], "updated", event))
        elif event["type"] in rules.watched:
            chains.append(Chain([], event))
            alerts.append(extend(chains[-1], "created", event))
    return alerts


def value(event: EventJson, role: str) -> str | None:
    typed: str | None = event["arguments"].get(role, {}).get("value")
    return typed


def _quote(event: Event, announcement: Announcement) -> EventJson:
    quoted = event.to_json()
    quoted["evidence"]["text"] = announcement.document.quote(event.evidence)
    return quoted


def _facts(event: EventJson) -> dict[str, str]:
    """What a subscriber acts on. New offsets, wording or confidence are not worth an alert."""
    return {role: argument["value"] or argument["text"] for role, argument in event["arguments"].items()}


def _alert_ids(kind: Kind, announcement: Announcement, event: EventJson, rules: Rules) -> Iterator[UUID]:
    """The alert's id, then stand-ins for when it is taken: by a twin event, or by a revision that came back."""
    facts = _facts(event)
    anchor = next((facts[role] for role in rules.anchors(event["type"]) if role in facts), None)
    when = value(event, "effective_date"), value(event, "effective_time")
    for turn in itertools.count():
        yield digest(kind, announcement.revision.hex, event["type"], anchor, *when, turn)


def _pair(chains: Sequence[Chain], events: Sequence[EventJson], rules: Rules) -> dict[int, Chain]:
    """For the index of each event that continues a chain, that chain. The likest pairs are made first."""
    told = defaultdict(list)
    for chain in chains:
        told[chain.event["type"]].append((chain, _facts(chain.event)))
    candidates = []
    for index, event in enumerate(events):
        facts, anchors = _facts(event), rules.anchors(event["type"])
        for chain, before in told[event["type"]]:
            # The surest anchor that both have decides: another security's halt is not an update of this one's.
            shared = next((role for role in anchors if role in facts and role in before), None)
            if shared is None or facts[shared] == before[shared]:
                likeness = facts == before, shared is not None, len(facts.items() & before.items())
                candidates.append((likeness, index, chain))
    partners: dict[int, Chain] = {}
    taken: set[Chain] = set()
    for _, index, chain in sorted(candidates, key=lambda candidate: candidate[0], reverse=True):
        if index not in partners and chain not in taken:
            partners[index] = chain
            taken.add(chain)
    return partners

"""Drops or retypes the events of a document that its other events contradict."""

from dataclasses import replace

from model.events import Document, Event, SecurityKind
from model.text.folding import fold
from model.text.names import may_be_one_company


def without_bystanders(events: list[Event], document: Document) -> list[Event]:
    """A round-up names many companies. Evidence that names one of them is no evidence for the others."""

    def is_share(event: Event) -> bool:
        return event.security_kind in (None, SecurityKind.SHARE)

    names = {(event.type, fold(name)) for event in events if is_share(event) and (name := event.value("short_name"))}

    def is_bystander(event: Event) -> bool:
        name, evidence = event.value("short_name"), fold(document.quote(event.evidence))
        if not name or not is_share(event) or event.value("security_code"):
            return False
        named = [other for kind, other in names if kind == event.type and other in evidence]
        return bool(named) and not any(may_be_one_company(name, other) for other in named)

    return [event for event in events if not is_bystander(event)]


def with_short_stops_as_halts(events: list[Event]) -> list[Event]:
    """A stop of hours or minutes is a temporary halt, though its title says only 停牌."""

    def security(event: Event) -> str | None:
        return event.value("security_code") or event.value("short_name")

    short = [event for event in events if event.type == "suspension" and (event.value("duration") or "")[:2] == "PT"]
    halted = {security(event) for event in events if event.type == "temporary_halt"}
    is_master = any(event.master for event in short)
    kept = [
        replace(event, type="temporary_halt") if event in short else event
        for event in events
        if event not in short or security(event) not in halted
    ]
    kept = [replace(event, master=True) if is_master and event.type == "temporary_halt" else event for event in kept]
    return sorted(kept, key=lambda event: not event.master)

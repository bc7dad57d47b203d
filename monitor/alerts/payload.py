"""A fact as an alert tells it, in a CloudEvents 1.0 message. docs/messages.md shows one."""

from datetime import UTC, datetime
from typing import Any

from model import OPENING, read_code
from monitor.alerts.chains import Alert, Terms
from monitor.book.entries import Entry, EventJson, Origin, details, value
from monitor.book.facts import Fact

NAME_ROLES = ("short_name", "security_name", "company")
MAX_CONTRADICTIONS = 10
_LAST_CHANCES = ("delisting_period", "early_redemption")


def first_value(event: EventJson, *roles: str) -> str | None:
    return next(filter(None, (value(event, role) for role in roles)), None)


def subject_of(event: EventJson, origin: Origin) -> str:
    return first_value(event, "security_code", *NAME_ROLES) or str(origin.citation["id"])


def terms_of(fact: Fact) -> Terms:
    """An expected end that a progress notice outlasts stays among them, since that notice alone changes nothing."""
    security, end = fact.lead.security, fact.end
    is_void = end and end.is_definite and fact.outlasts_end
    until = end.at.isoformat() if end and end.at and not is_void else None
    is_of_a_whole_day = fact.clock == OPENING and fact.type != "temporary_halt"
    return {
        "security_code": security.code if security else None,
        "effective_date": fact.day.isoformat() if fact.day else None,
        "effective_time": fact.clock.isoformat() if fact.clock and not is_of_a_whole_day else None,
        # Relays write a suspension's last moment as a day, and as that day's opening.
        "until": until[:10] if until and fact.type == "suspension" else until,
    } | _last_day(fact)


def _last_day(fact: Fact) -> Terms:
    """For a call or a delisting period, the last day to sell matters more than any other."""
    role = "last_trading_date"
    return {role: fact.latest_with(role).value(role)} if fact.type in _LAST_CHANCES else {}


def as_told(entry: Entry, fact: Fact | None) -> EventJson:
    """The entry's event, with what the book knows better than that one announcement."""
    event = entry.event or {}
    arguments = dict(event["arguments"])

    def infer(role: str, known: str | None) -> None:
        if known and known != arguments.get(role, {}).get("value"):
            text = arguments[role]["text"] if role in arguments and entry.value(role) is None else known
            arguments[role] = {"text": text, "value": known, "mentions": [], "inferred": True}

    if entry.security and not read_code(entry.value("security_code") or "", in_text=True):
        infer("security_code", entry.security.code)
    if fact:
        if fact.decision and fact.ruling:
            decided = (fact.decision.event or {})["arguments"]
            arguments = {role: one for role, one in arguments.items() if not fact.ruling.changes(role)}
            arguments |= {role: decided[role] for role in fact.ruling.changed if role in decided}
        if entry.day not in (None, fact.day):  # It is about a later day of the stop, or has been corrected.
            arguments = {role: one for role, one in arguments.items() if not role.startswith("effective_")}
        infer("effective_date", fact.day.isoformat() if fact.day else None)
        infer("effective_time", fact.clock.isoformat() if fact.clock else None)
        for role, day in _last_day(fact).items():
            infer(role, day)
        end = fact.open_end
        if fact.end and not (end and end.entry is entry):
            arguments = {role: one for role, one in arguments.items() if role not in ("until", "duration")}
        if end and end.at and end.is_exact:
            if end.entry is not entry:
                arguments["until"] = {"text": end.words, "value": end.at.isoformat(), "mentions": [], "inferred": True}
            infer("until", end.at.isoformat())
        for role in ("until", "duration") if end and not end.is_definite else ():
            if role in arguments:
                arguments[role] = arguments[role] | {"expected": True}
    return event | {"arguments": arguments, "exchange": entry.security.exchange if entry.security else None}


def cloud_event(alert: Alert) -> dict[str, Any]:
    return {
        "specversion": "1.0",
        "id": str(alert.id),
        "source": "dlemc-monitor",
        "type": f"dlemc.event.{alert.kind}",
        "subject": subject_of(alert.event, alert.origin),
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "datacontenttype": "application/json",
        "data": {
            **alert.event,
            "exchange": alert.event.get("exchange"),
            **(_changes(alert) if alert.kind == "updated" else {}),
            "first_alert_id": str(alert.chain.first_alert_id),
            "model_version": alert.origin.model_version,
            "announcement": alert.origin.citation,
        },
    }


def _changes(alert: Alert) -> dict[str, Any]:
    before, after = details(alert.previous), details(alert.event)
    return {
        "previous": {role: before.get(role) for role in after | before if before.get(role) != after.get(role)},
        "contradicted_by": [origin.citation for origin in alert.contradicted_by[-MAX_CONTRADICTIONS:]],
    }

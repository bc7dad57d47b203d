"""How two states of the books differ, as the rows of a report."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from model import BEIJING
from monitor.alerts.chains import Alert
from monitor.alerts.pairing import pair
from monitor.alerts.payload import NAME_ROLES, first_value, terms_of
from monitor.book.chapters import Book, OpenBooks
from monitor.book.entries import Entry, EventJson, details, security_of_book, value
from monitor.book.facts import Fact
from monitor.book.periods import Period

Row = dict[str, Any]
Values = Mapping[str, object]


def event_changes(identity: UUID, before: OpenBooks, after: OpenBooks) -> Iterator[Row]:
    """For one announcement. Other offsets or another confidence are no change."""
    olds, news = ([entry for entry in books.entries_of(identity) if entry.event] for books in (before, after))
    successors = pair(olds, news)
    gained = [(None, new) for new in news if new not in successors.values()]
    for old, new in [*((old, successors.get(old.id)) for old in olds), *gained]:
        was, now = (details(one.event) if one and one.event else None for one in (old, new))
        if was != now and (entry := new or old) and entry.event:
            cited = entry.origin.citation
            yield _row(entry, was, now) | {
                "confidence": entry.event["confidence"],
                "evidence": entry.event["evidence"]["text"],
                "announcement": cited,
                "kept_by_decision": _decision_on(entry, after if new else before),
            }


def fact_changes(before: Book, after: Book) -> Iterator[Row]:
    """A fact has changed, and is not lost, if one of its announcements states a new one of its type."""
    lost, gained = _lacking(before, after), _lacking(after, before)
    for old in lost:
        heir = next((new for new in gained if new.type == old.type and _stating(new) & _stating(old)), None)
        gained = [new for new in gained if new is not heir]
        yield _fact_row(heir or old, _values_of(old), _values_of(heir) if heir else None)
    yield from (_fact_row(new, None, _values_of(new)) for new in gained)


def status_change(key: str, before: Book, after: Book, now: datetime) -> Iterator[Row]:
    was, then = _status(before, now), _status(after, now)
    if was != then and (security := security_of_book(key)):
        names = (_name(fact.lead.event) for fact in reversed([*before.facts, *after.facts]))
        name = next(filter(None, names), None)
        yield {
            "security_code": security.code,
            "exchange": security.exchange,
            "name": name,
            "before": was,
            "after": then,
        }


def alert_row(alert: Alert) -> Row:
    return {
        "alert_id": str(alert.id),
        "kind": alert.kind,
        "type": alert.event["type"],
        "security_code": value(alert.event, "security_code"),
        "name": _name(alert.event),
        "effective_date": value(alert.event, "effective_date"),
        "receivers": list(alert.chain.receivers),
        "announcement": alert.origin.citation,
    }


def _row(entry: Entry, before: Values | None, after: Values | None) -> Row:
    return {
        "change": "gained" if before is None else "lost" if after is None else "changed",
        "type": entry.type,
        "security_code": entry.security.code if entry.security else None,
        "exchange": entry.security.exchange if entry.security else None,
        "name": _name(entry.event),
        "before": before,
        "after": after,
    }


def _fact_row(fact: Fact, before: Values | None, after: Values | None) -> Row:
    return _row(fact.lead, before, after) | {"decision_id": fact.ruling.decision_id if fact.ruling else None}


def _name(event: EventJson | None) -> str | None:
    return first_value(event, *NAME_ROLES) if event else None


def _decision_on(entry: Entry, books: OpenBooks) -> int | None:
    facts = (fact for chapter in books.chapters(entry.book) for fact in chapter.facts)
    return next((fact.ruling.decision_id for fact in facts if fact.ruling and entry in fact.entries), None)


def _values_of(fact: Fact) -> Values:
    found = {role: term for role, term in terms_of(fact).items() if role != "security_code"} | {
        role: fact.latest_with(role).value(role) for role in ("last_trading_date", "new_short_name")
    }
    return {role: known for role, known in {**found, "is_disputed": fact.is_disputed}.items() if known}


def _lacking(these: Book, those: Book) -> list[Fact]:
    """The facts that stand in `these` and have no equal in `those`."""
    equals = Counter((fact.type, *_values_of(fact).items()) for fact in those.facts if fact.stands)
    lacking = []
    for fact in these.facts:
        equals[key := (fact.type, *_values_of(fact).items())] -= fact.stands
        if fact.stands and equals[key] < 0:
            lacking.append(fact)
    return lacking


def _stating(fact: Fact) -> set[UUID]:
    return {entry.origin.identity for entry in fact.entries}


def _status(book: Book, now: datetime) -> Values | None:
    """Its row of `security_status`, in part."""
    begun = [period for period in book.periods if not period.starts_at or period.starts_at <= now]
    if not begun:
        return None
    period = begun[-1]
    return {
        "status": _shown_as(period, now),
        "since": _written(period.starts_at),
        "next_status": period.next_status,
        "next_change_at": _written(period.ends_at),
    }


def _shown_as(period: Period, now: datetime) -> str:
    later = {"delisting_announced": period.leaving_since, "unconfirmed": period.lapses_at}
    later["resumption_expected"] = period.overdue_at
    return next((status for status, since in later.items() if since and since <= now), period.status)


def _written(moment: datetime | None) -> str | None:
    return moment.astimezone(BEIJING).isoformat() if moment else None

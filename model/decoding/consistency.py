"""Drops or mends the events of a document that its other events, or its day, contradict."""

import re
from dataclasses import replace
from datetime import date, timedelta

from model.events import Document, Event, Span
from model.schema import Schema, built_in
from model.text.folding import fold
from model.text.words import words_of

_STOPS = ("suspension", "temporary_halt")
_RUNNING = (*_STOPS, "delisting_period")
"""Their first day may be long past."""
_RECENT = timedelta(14)
_REACH = 24
_PERIOD_AFTER = re.compile(r"(?:\([^()]*\))?(?:[^,。;]{0,10}(?<!不)进入退市整理期|退市整理期(?:届满|结束))")
_PERIOD_BEFORE = re.compile(r"整理期(?:交易)?的?(?:起始|首个?交易|首)日期?[为是:]?$")


def without_history(events: list[Event], document: Document, schema: Schema) -> list[Event]:
    """An event that is long over, or a stop that the notice ends, is only recited unless the title states it."""
    if not (today := document.day):
        return events
    title = re.sub("停牌[前期核]", "", fold(document.title))
    resumed = {_security(event) for event in events if event.type == "resumption"}

    def is_recited(event: Event) -> bool:
        if not (written := event.value("effective_date")) or event.type not in built_in()["types"]:
            return False
        age = today - date.fromisoformat(written)
        if event.type == "suspension" and _security(event) in resumed:
            return age > timedelta(1) and "停牌" not in title and "停复牌" not in title
        return age > _RECENT and event.type not in _RUNNING and not words_of(schema, [event.type]).search(title)

    return [event for event in events if not is_recited(event)]


def without_borrowed_moments(events: list[Event], document: Document) -> list[Event]:
    """A delisting period's days are not the termination's, and a resumption's time is no `until` beside it."""
    resumptions = {
        (_security(event), f"{event.value('effective_date')}T{event.value('effective_time')}+08:00")
        for event in events
        if event.type == "resumption"
    }

    def mended(event: Event) -> Event:
        borrowed: tuple[str, ...] = ()
        day = event.arguments.get("effective_date")
        if event.type in ("listing_termination", "delisting") and day and day.mentions:
            is_borrowed = any(_is_of_the_period(span, document) for span in day.mentions)
            borrowed = ("effective_date", "effective_time") if is_borrowed else ()
        elif event.type in _STOPS and (_security(event), event.value("until")) in resumptions:
            borrowed = ("until",)
        return replace(event, arguments=event.arguments_without(*borrowed))

    return list(map(mended, events))


def _is_of_the_period(day: Span, document: Document) -> bool:
    before, after = fold(document.before(day, _REACH)), fold(document.after(day, _REACH))
    return bool(_PERIOD_BEFORE.search(before) or _PERIOD_AFTER.match(after))


def _security(event: Event) -> str | None:
    return event.value("security_code") or event.value("short_name")


def with_short_stops_as_halts(events: list[Event]) -> list[Event]:
    """A stop of hours or minutes is a temporary halt, though its title says only 停牌."""

    halts = {_security(event): event for event in reversed(events) if event.type == "temporary_halt"}
    kept: list[Event] = []
    for event in events:
        is_short = event.type == "suspension" and (event.value("duration") or "").startswith("PT")
        mended = halts.get(_security(event), replace(event, type="temporary_halt")) if is_short else event
        if mended.type != "temporary_halt" or mended not in kept:
            kept.append(mended)
    return kept

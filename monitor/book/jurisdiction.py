"""Which decision answers for which entry. It finds events by what they say, so it outlasts resends and models."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date, datetime, time

from model import CLOSE, OPENING, TradingCalendar, fold
from monitor.book.entries import REMINDER_DAYS, STOPS, Entry, Mark
from monitor.book.rulings import Ruling, Seen

_COUNTING = re.compile(r"^.*:|第.{1,3}次|[的()]")


def deciders(entries: Collection[Entry], calendar: TradingCalendar) -> dict[Entry, Entry]:
    """The strongest decision's entry for each entry that has one. A decision in force answers for itself."""
    decisions = [(one, one.ruling) for one in entries if one.ruling]
    found: dict[Entry, Entry] = {}
    for decision, ruling in sorted(decisions, key=lambda pair: (pair[1].strength, bool(pair[0].event)), reverse=True):
        found.setdefault(decision, decision)
        heir = _heir(decision, ruling, entries, found)
        if heir is decision:
            taken = _answered_for(decision, ruling, entries, calendar)
        elif heir.ruling and heir.ruling.takes_copies and heir.ruling.type == ruling.type:
            taken = _answered_for(
                decision, replace(ruling, takes_copies=False, stopped_through=None), entries, calendar
            )
        else:
            continue
        for entry in taken:
            found.setdefault(entry, heir)
    return found


def came_after(entry: Entry, ruling: Ruling) -> bool:
    """Whoever decided cannot have known this notice. A stamp without a time may be of any hour of its day."""
    is_of_that_day = entry.announced.time() == time() and entry.announced.date() == ruling.made_at.date()
    is_later = is_of_that_day or entry.announced > ruling.made_at
    return not entry.ruling and is_later and entry.first_seen.kafka_timestamp > ruling.made_at


def signs_of(entry: Entry) -> list[str]:
    """What the reminders of one exit have in common, the surer first. Their titles differ only in a count."""
    title = _COUNTING.sub("", fold(entry.origin.citation["title"] or ""))
    return [sign for sign in (entry.value("last_trading_date"), title) if sign]


def _heir(decision: Entry, ruling: Ruling, entries: Collection[Entry], found: dict[Entry, Entry]) -> Entry:
    """A decision that another has overtaken hands that one the events that it saw."""
    if decision.event:
        return found[decision]
    meant = [one for one in ruling.seen if one.is_meant]
    for entry in entries:
        is_its_fact = entry.id == ruling.moved_to or any(_is_as_seen(entry, ruling, one) for one in meant)
        if is_its_fact and (other := found.get(entry)) and other.type == ruling.type:
            return other
    return decision


def _answered_for(
    decision: Entry, ruling: Ruling, entries: Collection[Entry], calendar: TradingCalendar
) -> Iterator[Entry]:
    unchanged = {one for entry in entries for one in ruling.seen if _is_as_seen(entry, ruling, one)}
    for entry in entries:
        if not entry.event or entry.origin == decision.origin:
            continue
        if entry.type != ruling.type and entry.type in STOPS:
            is_taken = ruling.takes_other_stops and _takes_the_place_of_its_stop(ruling, entry, unchanged)
        elif entry.type != ruling.type:
            is_taken = entry.type == "resumption" and _falls_in_the_stop(decision, ruling, entry, calendar)
        elif entry.day and _falls_in_the_stop(decision, ruling, entry, calendar):
            is_taken = True
        elif same := [one for one in unchanged if _is_as_seen(entry, ruling, one)]:
            is_taken = any(one.is_meant for one in same)
        else:
            is_taken = _is_read_anew(decision, ruling, entry, unchanged) or _is_copy(decision, ruling, entry, calendar)
        if is_taken:
            yield entry


def _is_as_seen(entry: Entry, ruling: Ruling, seen: Seen) -> bool:
    return (
        entry.origin.identity == seen.identity
        and (entry.type, entry.day, entry.clock) == (ruling.type, seen.day, seen.clock)
        and entry.reading.anchors == seen.anchors
    )


def _is_read_anew(decision: Entry, ruling: Ruling, entry: Entry, unchanged: Collection[Seen]) -> bool:
    """Another model has read the same announcement, or its body has followed its title."""
    own = [one for one in ruling.seen if one.identity == entry.origin.identity]
    if not own or not all(one.is_meant for one in own):
        return False
    is_a_fact_of_its_own = (entry.day and not entry.has(Mark.CONTINUES)) or entry.reading.anchors
    if is_a_fact_of_its_own and all(one in unchanged for one in own):
        return False
    if all(one.revision == entry.origin.revision for one in own):
        return True
    if entry.reading.replaces:  # The notice itself has changed its day.
        return bool(decision.event) and not came_after(entry, ruling)
    return not _confirms_rumour(decision, ruling, entry)


def _takes_the_place_of_its_stop(ruling: Ruling, entry: Entry, unchanged: Collection[Seen]) -> bool:
    own = [one for one in ruling.seen if one.revision == entry.origin.revision]
    return bool(own) and all(one.is_meant and one not in unchanged for one in own)


def _falls_in_the_stop(decision: Entry, ruling: Ruling, entry: Entry, calendar: TradingCalendar) -> bool:
    if not ruling.stopped_through or entry.has(Mark.POSTPONES):
        return False
    day = entry.day or calendar.next_opening(entry.announced).date()
    if entry.type == "resumption" and day == decision.day and not decision.clock:
        return day <= ruling.stopped_through  # The stop lasts the whole of its first day.
    return decision.starts.date() < day <= ruling.stopped_through


def _is_copy(decision: Entry, ruling: Ruling, entry: Entry, calendar: TradingCalendar) -> bool:
    only_recites = entry.type in entry.reading.calls_off or (entry.type == "resumption" and entry.has(Mark.POSTPONES))
    is_second_halt = entry.has(Mark.AGAIN) and not (entry.clock or decision.has(Mark.AGAIN))
    if not ruling.takes_copies or only_recites or is_second_halt or _confirms_rumour(decision, ruling, entry):
        return False
    stated = [(one.anchors, one.day, one.clock) for one in ruling.seen if one.is_meant]
    stated += [(decision.reading.anchors, decision.day, decision.clock)]
    if entry.reading.anchors is None or entry.reading.anchors not in [anchors for anchors, _, _ in stated]:
        return False
    moments = [(day, clock) for _, day, clock in stated if day]
    if not decision.event and _halts_after(entry, ruling) and not any(clock for _, clock in moments):
        return False
    if entry.day and moments:
        return any(day == entry.day and entry.may_be_at(clock) for day, clock in moments)
    # An undated notice finds a fact that stands by the usual rules.
    return not decision.event and _fits_rejection(decision, ruling, entry, [day for day, _ in moments], calendar)


def _confirms_rumour(decision: Entry, ruling: Ruling, entry: Entry) -> bool:
    """A rumour was rejected, and then the company itself announces it."""
    was_rumour = not (decision.event or decision.has(Mark.OFFICIAL))
    return was_rumour and entry.has(Mark.OFFICIAL) and came_after(entry, ruling)


def _halts_after(entry: Entry, ruling: Ruling) -> bool:
    """Nobody knows of a halt within a session before it begins."""
    is_within_a_session = entry.type == "temporary_halt" and entry.clock and entry.clock > OPENING
    return bool(is_within_a_session) and entry.starts > ruling.made_at and came_after(entry, ruling)


def _fits_rejection(decision: Entry, ruling: Ruling, entry: Entry, days: list[date], calendar: TradingCalendar) -> bool:
    """One of the two has no day. In doubt the entry is a new fact, since a halt that is hidden costs the most."""
    first, last = ruling.span
    may_remind = ruling.reminders and not entry.day and first <= entry.announced.date() <= last + REMINDER_DAYS
    if may_remind and any(sign in ruling.reminders for sign in signs_of(entry)[:1]):
        return True
    session = _session_of(entry.announced, calendar)
    if came_after(entry, ruling) and session not in (_session_of(decision.announced, calendar), *days):
        return False
    return first <= (entry.day or session) <= max(last, _session_of(decision.announced, calendar))


def _session_of(moment: datetime, calendar: TradingCalendar) -> date:
    """After the close, a notice is about the next trading day."""
    return calendar.first_from(moment.date()) if moment.time() <= CLOSE else calendar.after(moment.date())

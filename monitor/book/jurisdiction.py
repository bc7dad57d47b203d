"""Which decision answers for which entry. It finds events by what they say, so it outlasts resends and models."""

from collections.abc import Collection
from datetime import time

from model import TradingCalendar
from monitor.book.entries import Entry, Mark
from monitor.book.rulings import Ruling


def deciders(entries: Collection[Entry], calendar: TradingCalendar) -> dict[Entry, Entry]:
    """The strongest decision's entry for each entry that has one. A decision in force answers for itself."""
    decisions = [(one, one.ruling) for one in entries if one.ruling]
    found: dict[Entry, Entry] = {}
    for decision, ruling in sorted(decisions, key=lambda pair: (pair[1].strength, bool(pair[0].event)), reverse=True):
        if found.setdefault(decision, decision) is not decision:
            continue
        for entry in entries:
            is_open = entry.event and entry not in found and not (entry.ruling and entry.origin == decision.origin)
            if is_open and _answers_for(decision, ruling, entry, calendar):
                found[entry] = decision
    return found


def came_after(entry: Entry, ruling: Ruling) -> bool:
    """Whoever decided cannot have known this notice. A stamp without a time may be of any hour of its day."""
    is_of_that_day = entry.announced.time() == time() and entry.announced.date() == ruling.made_at.date()
    is_later = is_of_that_day or entry.announced > ruling.made_at
    return not entry.ruling and is_later and entry.first_seen.kafka_timestamp > ruling.made_at


def _answers_for(decision: Entry, ruling: Ruling, entry: Entry, calendar: TradingCalendar) -> bool:
    if entry.type != ruling.type:
        return entry.type == "resumption" and _falls_in_the_stop(decision, ruling, entry, calendar)
    own = [one for one in ruling.seen if one.identity == entry.origin.identity]
    if same := [one for one in own if (one.day, one.clock) == (entry.day, entry.clock)]:
        return any(one.is_meant for one in same)
    if own and all(one.is_meant and one.revision == entry.origin.revision for one in own):
        return True  # Another model's reading of the same text.
    if entry.day and _falls_in_the_stop(decision, ruling, entry, calendar):
        return True
    return ruling.takes_copies and _is_copy(decision, ruling, entry)


def _falls_in_the_stop(decision: Entry, ruling: Ruling, entry: Entry, calendar: TradingCalendar) -> bool:
    if not ruling.stopped_through or entry.has(Mark.POSTPONES):
        return False
    day = entry.day or calendar.next_opening(entry.announced).date()
    if entry.type == "resumption" and day == decision.day and not decision.clock:
        return day <= ruling.stopped_through  # The stop lasts the whole of its first day.
    return decision.starts.date() < day <= ruling.stopped_through


def _is_copy(decision: Entry, ruling: Ruling, entry: Entry) -> bool:
    only_recites = entry.type in entry.reading.calls_off or (entry.type == "resumption" and entry.has(Mark.POSTPONES))
    if only_recites or entry.reading.anchors != decision.reading.anchors:
        return False
    # A rumour was rejected, and then the company itself announces it.
    was_rumour = not (decision.event or decision.has(Mark.OFFICIAL))
    if was_rumour and entry.has(Mark.OFFICIAL) and came_after(entry, ruling):
        return False
    if entry.has(Mark.AGAIN) and not (entry.clock or decision.has(Mark.AGAIN)):
        return False
    moments = [(one.day, one.clock) for one in ruling.seen if one.is_meant and one.day]
    moments += [(decision.day, decision.clock)] if decision.day else []
    if entry.day and moments:
        return any(day == entry.day and entry.may_be_at(clock) for day, clock in moments)
    # An undated notice finds a fact that stands by the usual rules.
    return not decision.event and ruling.span[0] <= entry.starts.date() <= ruling.span[1]

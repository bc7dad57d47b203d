"""Entries, taken in the order of their announcement, each join a fact, change one, or begin one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta

from model import CLOSE, TradingCalendar, fold
from monitor.announcements.revisions import midnight
from monitor.book.authority import choose_day, contest, outranks
from monitor.book.entries import CORRECTION_DAYS, EXITS, NOTICE_DAYS, RELAY_DAYS, STOPS, WARNINGS, Entry, Mark
from monitor.book.facts import Fact

REVIVAL_DAYS = timedelta(90)
"""After that, a continuation is of another stop, whose beginning was missed."""
_DAY = timedelta(1)


def facts_of(entries: Iterable[Entry], calendar: TradingCalendar, decided: Mapping[Entry, Entry]) -> list[Fact]:
    """`decided` has the decision that answers for each entry that has one."""
    matcher = _Matcher(calendar)
    for entry in sorted(entries, key=lambda entry: entry.order):
        if decision := decided.get(entry):
            matcher.take_decided(entry, decision)
        else:
            matcher.take(entry)
    matcher.uphold_moved_stops()
    return matcher.facts


class _Matcher:
    def __init__(self, calendar: TradingCalendar) -> None:
        self.facts: list[Fact] = []
        self._calendar = calendar
        self._of_type: dict[str, list[Fact]] = defaultdict(list)
        self._decided: dict[tuple[Entry, str], Fact] = {}

    def take(self, entry: Entry) -> None:
        self._call_off(entry)
        if entry.type in entry.reading.calls_off or entry.has(Mark.ONLY_A_RISK):
            return
        if not entry.event or (entry.type == "resumption" and entry.has(Mark.POSTPONES)):
            self._take_progress(entry)
        elif corrected := self._corrected_by(entry):
            corrected.add(entry, leads=True)
        elif entry.type in STOPS:
            self._take_stop(entry)
        elif entry.type == "resumption":
            self._take_resumption(entry)
        else:
            self._take_other(entry)

    def take_decided(self, entry: Entry, decision: Entry) -> None:
        """The entry belongs to the fact that the decision states, or to one that it rejects."""
        self._call_off(entry)
        fact = self._decided.get((decision, entry.type))
        if not entry.event or (fact and entry is decision):
            return
        if fact is None:
            begin = self._begin_decided if entry.type == decision.type else self._begin_rejected
            fact = self._decided[decision, entry.type] = begin(entry, decision)
            if not (decision.ruling and decision.ruling.changed):
                return  # The notice that begins a stop puts no resumption off, and its confirmation must not either.
        else:
            self._join(fact, entry)
        if fact.stands and fact.type in STOPS:
            self._put_off_resumption(fact, entry)

    def uphold_moved_stops(self) -> None:
        """Against a resumption that came to the same day only after the two had been compared."""
        for fact in self._decided.values():
            if fact.type == "suspension" and fact.stands and fact.ruling and fact.ruling.changes("effective_date"):
                self._dispute(fact)

    def _begin_decided(self, first: Entry, decision: Entry) -> Fact:
        twin = self._undated_twin(first) if first is decision and first.type in STOPS else None
        if twin and not twin.decision:
            fact, twin.lead, twin.decision = twin, decision, decision
        else:
            fact = Fact(decision, self._calendar, decision=decision)
            self.facts.append(fact)
            self._of_type[fact.type].append(fact)
        if first is not decision:
            self._join(fact, first)
        fact.add(decision)
        if fact.type == "resumption":
            self._defer(fact)
        if fact.type in ("resumption", "suspension"):
            self._dispute(fact)
        return fact

    def _begin_rejected(self, first: Entry, decision: Entry) -> Fact:
        """No other entry can find it, and so none can revive it."""
        fact = Fact(first, self._calendar, withdrawn_by=decision)
        fact.add(first)
        self.facts.append(fact)
        return fact

    def _standing(self, *types: str) -> Iterator[Fact]:
        """The most recently begun first, within each type."""
        return (fact for kind in types for fact in reversed(self._of_type[kind]) if fact.stands)

    def _begin(self, entry: Entry) -> Fact:
        fact = Fact(entry, self._calendar)
        fact.add(entry)
        self.facts.append(fact)
        self._of_type[entry.type].append(fact)
        return fact

    def _call_off(self, entry: Entry) -> None:
        for kind in entry.reading.calls_off:
            fact = next(self._standing(kind), None)
            if fact is None:
                continue
            lies_ahead = entry.announced <= (fact.slot if fact.day else self._calendar.next_opening(fact.slot))
            if lies_ahead or (kind in EXITS and not fact.day):
                fact.withdraw(entry)

    def _corrected_by(self, entry: Entry) -> Fact | None:
        if not (entry.day and (entry.reading.replaces or entry.has(Mark.CORRECTS))):
            return None
        rivals = [fact for fact in self._standing(entry.type) if _may_join(entry, fact)]
        if revised := [fact for fact in rivals if not entry.reading.replaces.isdisjoint(fact.known_days)]:
            return revised[0]
        if not entry.has(Mark.CORRECTS) or entry.has(Mark.LATER_DAY):
            return None
        recent = [fact for fact in rivals if self._may_correct(entry, fact)]
        return next((fact for fact in recent if fact.day == entry.day), recent[0] if recent else None)

    def _may_correct(self, entry: Entry, fact: Fact) -> bool:
        """The fact lies ahead, was announced lately, or is close to the entry's day and not another stop's."""
        if entry.announced <= fact.slot:
            return True
        if fact.type == "resumption" and self._is_parted(fact.slot, entry.slot):
            return False
        if entry.announced - fact.lead.announced <= CORRECTION_DAYS:
            return True
        is_of_a_later_day = fact.type in STOPS and (entry.has(Mark.CONTINUES) or self._is_over(fact, entry.slot))
        return abs(entry.slot - fact.slot) <= CORRECTION_DAYS and not is_of_a_later_day

    def _stating_the_same(self, entry: Entry) -> Fact | None:
        """Also a fact that a correction has moved away from the entry's day: a stale copy does not move it back."""
        for fact in self._standing(entry.type) if entry.day else ():
            is_stale_copy = entry.day in fact.lead.reading.replaces or (
                fact.lead.has(Mark.CORRECTS) and any(one.day == entry.day for one in fact.entries)
            )
            if (is_stale_copy or (fact.day == entry.day and _is_one_time(entry, fact))) and _may_join(entry, fact):
                return fact
        return None

    def _join(self, fact: Fact, entry: Entry) -> None:
        """An entry that is more exact gives the fact its moment."""
        lead = fact.lead
        if not entry.day or entry.has(Mark.LATER_DAY):
            leads = False
        elif not lead.day or lead.has(Mark.LATER_DAY):
            leads = not entry.has(Mark.CONTINUES) or entry.slot <= fact.slot
        else:
            leads = entry.day == lead.day and bool(entry.clock) and not lead.clock
        fact.add(entry, leads=leads)

    def _last_stop(self, by: datetime | None = None, types: tuple[str, ...] = STOPS) -> Fact | None:
        stops = (fact for fact in self._standing(*types) if by is None or fact.slot <= by)
        return max(stops, key=lambda fact: fact.slot, default=None)

    def _resumption_of(self, stop: Fact) -> Fact | None:
        later = (fact for fact in self._standing("resumption") if fact.slot > stop.slot)
        return min(later, key=lambda fact: fact.slot, default=None)

    def _is_over(self, stop: Fact, moment: datetime) -> bool:
        if (resumption := self._resumption_of(stop)) and resumption.slot < moment:
            return True
        end = stop.ends_by_itself
        return end is not None and end < moment

    def _is_over_for(self, entry: Entry, stop: Fact, moment: datetime) -> bool:
        """A resumption whose day is unknown may still lie ahead of a notice that continues the stop."""
        resumption = self._resumption_of(stop)
        may_go_on = resumption and resumption.awaits_day and entry.has(Mark.CONTINUES) and not stop.ends_by_itself
        return not may_go_on and self._is_over(stop, moment)

    def _take_progress(self, entry: Entry) -> None:
        stop = self._last_stop()
        if stop and stop.type == "temporary_halt" and stop.ends_by_itself:
            stop = self._last_stop(types=("suspension",))
        if not stop or self._is_over_for(entry, stop, entry.announced):
            return
        if _is_alive(stop, entry):
            stop.hear(entry)
            self._put_off_resumption(stop, entry)

    def _take_stop(self, entry: Entry) -> None:
        stop = self._stating_the_same(entry) or self._undated_twin(entry) or self._continued_by(entry)
        if stop:
            self._join(stop, entry)
            self._put_off_resumption(stop, entry)
        else:
            self._dispute(self._begin(entry))

    def _undated_twin(self, entry: Entry) -> Fact | None:
        """A stop that was first heard of without its first day, to which the entry gives one."""
        for stop in self._standing(entry.type) if entry.day else ():
            if stop.lead.day and not stop.lead.has(Mark.LATER_DAY):
                continue
            first, last = sorted((stop.slot, entry.slot))
            is_parted = any(first < fact.slot <= last for fact in self._standing("resumption"))
            first_day = self._calendar.next_opening(stop.slot).date()
            is_prompt = not stop.lead.day and entry.announced.date() <= first_day
            is_earlier = entry.slot <= stop.slot and (entry.type == "suspension" or last - first < _DAY)
            if not is_parted and (is_earlier or is_prompt):
                return stop
        return None

    def _continued_by(self, entry: Entry) -> Fact | None:
        stop = self._last_stop(entry.slot if entry.day else None, (entry.type,))
        if stop is None:
            return None
        resumption, own_days = self._resumption_of(stop), [day for _, day in entry.reading.beside]
        if own_days and (not entry.day or entry.day in own_days) and entry.type == "suspension":
            # A notice of a resumption recites the stop that it ends.
            since = entry.announced - _DAY
            return None if self._is_over(stop, since) or entry.announced >= stop.lapses_at else stop
        if self._is_over_for(entry, stop, min(entry.announced, entry.slot)):
            return None
        if entry.has(Mark.CONTINUES):
            return stop if _is_alive(stop, entry) else None
        if entry.day:
            is_for_its_resumption = resumption and resumption.slot == entry.slot and entry.type == "suspension"
            return stop if is_for_its_resumption else None
        if entry.type == "temporary_halt":
            last_day = stop.day or self._calendar.next_opening(stop.slot).date()
            is_copy = entry.announced.date() <= last_day and not entry.has(Mark.AGAIN)
            return stop if is_copy else None
        if end := stop.ends_by_itself:
            # After its last close, a title without a date is about the next stop.
            is_over = entry.announced.time() > CLOSE or not self._calendar.is_open(entry.announced.date())
            is_last_day = self._calendar.after(entry.announced.date()) >= end.date()
            return None if entry.announced.date() >= end.date() or (is_over and is_last_day) else stop
        return stop if _is_alive(stop, entry) else None

    def _put_off_resumption(self, stop: Fact, entry: Entry) -> None:
        """A later notice of the stop, which says nothing of resuming, undoes a resumption that lies ahead."""
        resumption = self._resumption_of(stop)
        if not resumption or (entry.reading.beside and entry.type in STOPS):
            return
        if entry.announced > resumption.slot and not (resumption.awaits_day and entry.has(Mark.POSTPONES)):
            return
        if not resumption.lead.day and entry.announced == resumption.lead.announced == midnight(resumption.slot.date()):
            return  # The day's titles come in no order, and the last progress notice is filed with the resumption.
        end = stop.end.at if stop.end and stop.end.entry is entry else None
        goes_past = (entry.day and entry.slot >= resumption.slot) or (end and end.date() > resumption.slot.date())
        is_fresh_title = entry.has(Mark.ABOUT_A_STOP) and not entry.day and entry.announced - stop.lead.announced > _DAY
        if entry.has(Mark.POSTPONES):
            resumption.withdraw(entry)
        elif goes_past or is_fresh_title:
            contest(resumption, stop, [entry])

    def _dispute(self, fact: Fact) -> None:
        """Two notices stop and resume a security at one moment."""
        for other in list(self._standing("suspension" if fact.type == "resumption" else "resumption")):
            stop, resumption = (other, fact) if fact.type == "resumption" else (fact, other)
            if stop.type != "suspension" or not stop.lead.day or stop.slot != resumption.slot or resumption.awaits_day:
                continue
            is_moved = any(one.ruling and one.ruling.changes("effective_date") for one in (stop, resumption))
            if resumption.notice.origin in [entry.origin for entry in stop.entries] and not is_moved:
                continue  # A resumption's notice recites its stop.
            if fact is resumption and resumption.lead.has(Mark.CORRECTS):
                stop.withdraw(resumption.lead)
            elif not (fact is resumption and stop.lead.has(Mark.LATER_DAY)):
                contest(resumption, stop, stop.entries)

    def _take_resumption(self, entry: Entry) -> None:
        for beaten in self._of_type["resumption"]:
            if beaten.rival and beaten.is_disputed and not beaten.stands and beaten.slot == entry.slot:
                beaten.add(entry)
                contest(beaten, beaten.rival, [])
                return
        same = self._stating_the_same(entry)
        if same and (same.deferred_to or not self._is_parted(same.slot, entry.slot) or not entry.clock):
            self._join(same, entry)
            self._defer(same)
            return
        last = max(self._standing("resumption"), key=lambda fact: fact.slot, default=None)
        slot = entry.slot if entry.day else self._calendar.next_opening(entry.announced)
        if not (last and self._is_of_the_same_stop(last, entry, slot) and self._join_resumption(last, entry, slot)):
            resumption = self._begin(entry)
            self._defer(resumption)
            self._dispute(resumption)

    def _join_resumption(self, last: Fact, entry: Entry, slot: datetime) -> bool:
        """Returns False if the entry is too far from the last resumption to be about it."""
        is_relay = entry.announced.date() <= self._calendar.after(last.slot.date())
        lies_ahead = entry.announced < last.slot
        if last.lead.day and slot < last.slot and not last.yields_to(entry):
            leads = False
        elif last.awaits_day and abs(slot - last.slot) <= NOTICE_DAYS:
            # A title of the same days is a copy. A later one is filed as the share resumes.
            leads = bool(entry.day) or not is_relay
        elif not entry.day and is_relay:
            # Words for a day, even unread, undo a day that was only inferred.
            leads = entry.has_unread_day and lies_ahead and (not last.lead.day or entry.has(Mark.CORRECTS))
        elif entry.day and not last.lead.day and abs(slot - last.slot) <= RELAY_DAYS:
            leads = True
        elif entry.day and lies_ahead and entry.announced <= slot:
            choose_day(last, entry)
            return True
        else:
            return False
        last.add(entry, leads=leads)
        if leads and not entry.day:
            self._defer(last)
        return True

    def _is_of_the_same_stop(self, resumption: Fact, entry: Entry, slot: datetime) -> bool:
        own = (stop for stop in self._standing(*STOPS) if stop.entries[0].origin == entry.origin)
        is_later_that_day = entry.clock and entry.day == resumption.day
        return not (self._is_parted(resumption.slot, slot) or any(own) or is_later_that_day)

    def _is_parted(self, one: datetime, other: datetime) -> bool:
        """Whether a stop begins between two resumptions."""
        return any(min(one, other) <= stop.slot < max(one, other) for stop in self._standing(*STOPS))

    def _defer(self, resumption: Fact) -> None:
        """One without a date is put at the next opening, and one without a time after that day's halt."""
        entry = resumption.lead
        if entry.clock:
            return
        if entry.day:
            halt = self._last_stop(midnight(entry.day + _DAY), ("temporary_halt",))
            resumption.deferred_to = midnight(entry.day + _DAY) if halt and halt.day == entry.day else None
            return
        moments = [entry.announced]
        for stop in self._standing(*STOPS):
            if stop.entries[0].origin == resumption.notice.origin:
                first_day = stop.day or self._calendar.next_opening(stop.slot).date()
                moments.append(stop.end.at if stop.end and stop.end.at else midnight(first_day + _DAY))
        resumption.deferred_to = self._calendar.next_opening(max(moments))

    def _take_other(self, entry: Entry) -> None:
        if same := self._stating_the_same(entry):
            self._join(same, entry)
            return
        last = next((fact for fact in self._standing(entry.type) if _may_join(entry, fact)), None)
        if last and self._can_only_repeat(entry, last):
            if not (entry.day and last.day):
                self._join(last, entry)
                return
            if entry.announced < last.slot and entry.announced <= entry.slot:
                last.add(entry, leads=not outranks([one for one in last.entries if one.day == last.day], [entry]))
                return
        elif last and not (entry.day and last.day) and _is_copy(entry, last.entries[-1]):
            self._join(last, entry)
            return
        self._begin(entry)

    def _can_only_repeat(self, entry: Entry, fact: Fact) -> bool:
        """A security leaves the market once. Its warning does not change the same way twice within days."""
        if entry.type in WARNINGS:
            return entry.announced.date() <= fact.lead.starts.date() + CORRECTION_DAYS
        return entry.type in EXITS and not self._is_relisted_since(fact)

    def _is_relisted_since(self, fact: Fact) -> bool:
        return any(listing.slot > fact.slot + _DAY for listing in self._standing("listing"))


def _is_alive(stop: Fact, entry: Entry) -> bool:
    """Only a clear continuation revives a stop that is unconfirmed."""
    return entry.announced < stop.lapses_at + (REVIVAL_DAYS if entry.has(Mark.CONTINUES) else timedelta())


def _may_join(entry: Entry, fact: Fact) -> bool:
    anchors = entry.reading.anchors
    return anchors is not None and anchors == fact.lead.reading.anchors


def _is_one_time(entry: Entry, fact: Fact) -> bool:
    if entry.type not in ("temporary_halt", "resumption") or (entry.clock and fact.clock):
        return entry.may_be_at(fact.clock)
    return not entry.has(Mark.AGAIN) or any(one.has(Mark.AGAIN) for one in fact.entries)


def _is_copy(entry: Entry, other: Entry) -> bool:
    """Feeds differ in whether the filer's name stands before a title."""
    titles = {fold(one.origin.citation["title"] or "").rpartition(":")[2] for one in (entry, other)}
    return len(titles) == 1 and entry.origin != other.origin and entry.announced - other.announced <= _DAY

"""A decision as entries in the books: one that states a fact, one that rejects a fact, or both."""

from dataclasses import replace
from datetime import date, datetime

from model import Event
from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Position, midnight
from monitor.book.entries import EXITS, STOPS, Entry, Mark, Origin, Reading
from monitor.book.jurisdiction import signs_of
from monitor.book.notices import Filing, anchors_of, citation_of, quoted
from monitor.book.rulings import DECIDED, Rank, Ruling
from monitor.identifiers import digest
from monitor.review.decision import ENDS, NAMES, Decision
from monitor.review.target import Target

_KEPT_MARKS = frozenset({Mark.CONTINUES, Mark.LATER_DAY, Mark.EXPECTED_END, Mark.AGAIN})


def filing_of(decision: Decision) -> Filing:
    statement = _statement(decision, decision.event) if decision.event else None
    entries = [statement] if statement else []
    if decision.target and (not statement or decision.moves):
        entries.insert(0, _rejection(decision, decision.target, statement))
    origin = _origin_of(decision.announcement)
    return Filing(origin, entries, [], is_muted=False, is_new=True, is_history=decision.request.is_history)


def undoing(announcement: Announcement) -> Filing:
    return Filing(_origin_of(announcement), [], [], is_muted=False, is_history=False)


def position_of(decision_id: int, at: datetime) -> Position:
    """A decision was never in Kafka, and has no partition."""
    return Position(at, -1, decision_id)


def _statement(decision: Decision, event: Event) -> Entry:
    written = event.value("effective_date") or event.value("last_trading_date")
    day = date.fromisoformat(written) if written else None
    target, made_at = decision.target, decision.made_at
    stays = None if decision.moves else target
    earlier = stays.fact.decision.ruling if stays and stays.fact and stays.fact.decision else None
    if target:
        changed = {*decision.changes, *(earlier.changed if earlier else ())} - {"type"}
    else:
        changed = set(event.arguments) - {*NAMES, "security_code"}

    # It takes its place where the notice was, or would have been, so that later notices find its fact.
    eve = midnight(decision.calendar.before(day or made_at.date()))
    announced = target.entries[0].announced if target else min(eve, made_at)
    days = [announced.date(), *filter(None, [day]), *(stays.span if stays else ())]
    through = decision.request.stopped_through or (earlier.stopped_through if earlier else None)
    is_running = decision.request.rank is Rank.PERSON and (not target or target.is_running)
    is_moved = decision.changes.keys() & {"effective_date", "effective_time"}
    ruling = replace(
        _ruling(decision, event.type, (min(days), max(days))),
        seen=stays.seen(decision.meant, day if is_moved else None) if stays else (),
        changed=tuple(sorted(changed)),
        heard_on=(made_at.date() if is_running else through) if event.type in STOPS else None,
        stopped_through=through if event.type == "suspension" else None,
    )
    replaces = {one.day for one in decision.meant if stays and one.day and not one.has(Mark.CONTINUES)} - {day}
    reading = Reading(
        decision.reference,
        _marks(target, changed),
        anchors_of(event, decision.schema),
        frozenset(replaces),
        filer=stays.entry.reading.filer if stays else None,
        ruling=ruling,
    )
    told = quoted(event, decision.announcement.document.quote(event.evidence))
    return replace(_entry(decision, reading, announced), id=decision.extracted.event_id(0), event=told)


def _marks(target: Target | None, changed: set[str]) -> frozenset[Mark]:
    """A day or an end that is given by hand is the first day, or the definite end."""
    marks = target.marks & _KEPT_MARKS if target else frozenset()
    if changed & {"effective_date", *ENDS}:
        marks -= {Mark.CONTINUES, Mark.LATER_DAY}
    return marks - {Mark.EXPECTED_END} if changed & {*ENDS} else marks


def _rejection(decision: Decision, target: Target, statement: Entry | None) -> Entry:
    old, meant = target.entry, decision.meant
    # A code that becomes known is an update. Another security's halt is not an update of this one's.
    gains_code = statement and statement.type == old.type and not old.security
    ruling = replace(
        _ruling(decision, old.type, target.span),
        seen=target.seen(meant),
        takes_copies=not decision.request.only_this_event,
        reminders=tuple(sorted({sign for one in meant if old.type in EXITS for sign in signs_of(one)})),
        moved_to=statement.id if statement and gains_code else None,
    )
    marks = frozenset(mark for one in meant for mark in one.reading.marks) & {Mark.OFFICIAL, Mark.AGAIN}
    return _entry(decision, Reading(target.reference, marks, old.reading.anchors, ruling=ruling), old.announced)


def _ruling(decision: Decision, event_type: str, span: tuple[date, date]) -> Ruling:
    return Ruling(
        decision_id=decision.id,
        rank=decision.request.rank,
        made_at=decision.made_at,
        type=event_type,
        span=span,
        about=decision.target.entries[0].origin.identity if decision.target else None,
        takes_other_stops=bool(decision.target and decision.target.is_the_only_kind_of_stop),
    )


def _entry(decision: Decision, reading: Reading, announced: datetime) -> Entry:
    return Entry(
        id=digest(str(decision.announcement.revision), "notice"),
        event=None,
        reading=reading,
        origin=_origin_of(decision.announcement),
        announced=announced,
        first_seen=position_of(decision.id, decision.made_at),
    )


def _origin_of(about: Announcement) -> Origin:
    return Origin(about.identity, about.revision, DECIDED, citation_of(about, about.revision))

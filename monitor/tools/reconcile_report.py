"""What `dlemc reconcile` prints."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from monitor.review.reconciling.differences import Difference
from monitor.tools.listing import aligned
from monitor.tools.reconcile import Outcome
from monitor.tools.settling import Settled

MOST_NAMED = 20
_LONGEST_RANGE = 1000
_COLUMNS = ("difference", "security_code", "short_name", "book", "list", "event_id")


def records(outcome: Outcome, *, is_applied: bool) -> list[dict[str, Any]]:
    """Each difference that was found, and any that applying the others has brought to light."""
    left = {_key(one): one for one in outcome.left}
    settled = [one for one in outcome.found if is_applied and _key(one) not in left]
    both = [*((one, True) for one in settled), *((one, False) for one in outcome.left)]
    both.sort(key=lambda pair: _key(pair[0]))
    return [_record(one, one.name or outcome.names.get(one.security), is_done) for one, is_done in both]


def as_json(found: Sequence[dict[str, Any]]) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False, default=str) for record in found)


def as_table(found: Sequence[dict[str, Any]]) -> Iterator[str]:
    rows = [one | {"outcome": "applied" if one["is_applied"] else _left(one["left_because"])} for one in found]
    if rows:
        yield from aligned(rows, [*_COLUMNS, *["outcome"] * any(row["outcome"] for row in rows)])


def summary(outcome: Outcome, found: Sequence[dict[str, Any]]) -> str:
    assert outcome.list
    first, last = min(outcome.list.days, default=outcome.list.day), outcome.list.day
    counts = ", ".join(f"{count:,} {kind}" for kind, count in Counter(one["difference"] for one in found).items())
    days = f"{first} to {last}" if first < last else str(last)
    return f"the list of {days}, {_some(outcome.compared, 'security', 'securities')}: {counts or 'no differences'}"


def remarks(outcome: Outcome) -> Iterator[str]:
    assert outcome.list
    yield from (f"not read: {fault}" for fault in outcome.list.faults)
    yield from outcome.list.notes
    if outcome.too_old:
        yield outcome.too_old
    if (latest := outcome.list.latest_possible_day) and latest > outcome.list.day:
        yield f"the list does not give its day; it was taken as {outcome.list.day}, by its newest halt. --date sets it"
    if outcome.resumed_since:
        yield f"halted in the list, and resumed in the book after that day: {_named(outcome.resumed_since)}"
    if outcome.out_of_reach:
        yield f"not compared, since the list need not have them: {_named(outcome.out_of_reach)}"
    if outcome.uncoded:
        names = [f"{one.name} ({one.event_id.hex[:8]})" for one in outcome.uncoded]
        yield f"not compared, since they have no code: {_named(names)}"
    if not outcome.list.faults and any(one.is_in_doubt for one in outcome.left):
        yield "absence from a list that may be cut short ends no halt; if you know that it is whole, give --complete"


def decisions(settled: Settled) -> Iterator[str]:
    if settled.decisions:
        made = f"{_some(len(settled.decisions), 'decision', 'decisions')}, {_some(settled.alerts, 'alert', 'alerts')}"
        yield f"{made}; `dlemc review undo {' '.join(_ranges(settled.decisions))}` takes the decisions back"
    if settled.extended:
        yield f"{_some(len(settled.extended), 'halt', 'halts')} of earlier lists went on"


def _key(difference: Difference) -> tuple[str, str, str]:
    return str(difference.security), str(difference.first_day), difference.kind


def _record(difference: Difference, name: str | None, is_applied: bool) -> dict[str, Any]:
    return {
        "difference": difference.kind.value,
        "security_code": difference.security.code,
        "exchange": difference.security.exchange,
        "short_name": name,
        "first_day": difference.first_day,
        "last_day": difference.last_day,
        "book": difference.book_says,
        "list": difference.list_says,
        "event_id": difference.event_id,
        "is_applied": is_applied,
        "left_because": None if is_applied else difference.left_because,
    }


def _left(reason: str | None) -> str:
    return f"left: {reason}" if reason else ""


def _some(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def _named(items: Sequence[object]) -> str:
    more = f" and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else ""
    return ", ".join(map(str, items[:MOST_NAMED])) + more


def _ranges(numbers: Sequence[int]) -> Iterator[str]:
    """A person may have decided in between, and `undo` takes only so many in one range."""
    for _, run in groupby(enumerate(sorted(numbers)), lambda pair: (pair[1] - pair[0], pair[0] // _LONGEST_RANGE)):
        first, *rest = (number for _, number in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)

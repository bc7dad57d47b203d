"""Who is believed when notices disagree on a resumption, and none says that it corrects the other.

A person's decision comes first, and then the exchange's list. An official notice beats any number of relays, which
often copy one another. Then more sources beat fewer, and a sure event beats a doubtful one. What is left, as when one
source has said both, counts as stopped: wrongly trading is the costlier error.
"""

from collections.abc import Sequence

from monitor.book.entries import Entry, Mark
from monitor.book.facts import Fact

CLEARLY_SURER = 0.3


def contest(resumption: Fact, stop: Fact, objections: Sequence[Entry]) -> None:
    """`objections` say that the security is still stopped when `resumption` says that it trades."""
    resumption.rival = stop
    resumption.objections += objections
    is_upheld = _outweigh(resumption.entries, resumption.objections)
    resumption.withdrawn_by = None if is_upheld else resumption.objections[-1]
    resumption.is_disputed = not is_upheld
    stop.is_disputed = not is_upheld and not _outweigh(resumption.objections, resumption.entries)
    if is_upheld and stop.slot == resumption.slot:
        stop.withdrawn_by = resumption.lead


def choose_day(resumption: Fact, entry: Entry) -> None:
    """For an entry that gives another day to a resumption that lies ahead."""
    old = [one for one in resumption.entries if one.day == resumption.day]
    new = [*(one for one in resumption.entries if one.day == entry.day), entry]
    is_later = entry.slot > resumption.slot
    moves = not _outweigh(old, new) if is_later else _outweigh(new, old)
    resumption.is_disputed = not (_outweigh(old, new) or _outweigh(new, old))
    resumption.add(entry, leads=moves)


def outranks(these: Sequence[Entry], those: Sequence[Entry]) -> bool:
    """`these` have the stronger decision. Or only they have an official notice, and its source has not said both."""
    if _strength(these) != _strength(those):
        return _strength(these) > _strength(those)
    official = _official(these)
    return bool(official) and not _official(those) and not _sources(official) & _sources(those)


def _strength(entries: Sequence[Entry]) -> tuple[int, int]:
    return max((entry.ruling.strength for entry in entries if entry.ruling), default=(0, 0))


def _official(entries: Sequence[Entry]) -> list[Entry]:
    """A bare title has no say on a day, wherever it comes from."""
    return [entry for entry in entries if entry.has(Mark.OFFICIAL) and (entry.day or entry.value("until"))]


def _sources(entries: Sequence[Entry]) -> set[str | None]:
    return {entry.origin.citation["source"] for entry in entries}


def _outweigh(these: Sequence[Entry], those: Sequence[Entry]) -> bool:
    if not (these and those) or outranks(those, these):
        return False
    if outranks(these, those):
        return True
    if _sources(these) & _sources(those):
        return False
    if len(_sources(these)) != len(_sources(those)):
        return len(_sources(these)) > len(_sources(those))
    surest = [max(entry.event["confidence"] if entry.event else 1 for entry in side) for side in (these, those)]
    return bool(surest[0] - surest[1] >= CLEARLY_SURER)

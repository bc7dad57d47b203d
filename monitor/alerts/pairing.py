"""Which event of a new revision continues which event of the one before."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from monitor.book.directory import is_one_name
from monitor.book.entries import Entry, details


def pair(earlier: Sequence[Entry], later: Sequence[Entry]) -> dict[UUID, Entry]:
    """The successor of each earlier entry that has one, by the earlier one's id. The likest pairs are made first."""
    of_type = defaultdict(list)
    for old in earlier:
        if old.event:
            of_type[old.type].append(old)
    candidates = [(old, new) for new in later for old in of_type[new.type] if _may_continue(old, new)]
    successors: dict[UUID, Entry] = {}
    taken: set[Entry] = set()
    for old, new in sorted(candidates, key=lambda both: _likeness(*both), reverse=True):
        if old.id not in successors and new not in taken:
            successors[old.id] = new
            taken.add(new)
    return successors


def _may_continue(old: Entry, new: Entry) -> bool:
    """The surest thing that both have decides: another security's halt is not an update of this one's."""
    anchors, names = (old.reading.anchors, new.reading.anchors), [one.reading.reference.name for one in (old, new)]
    if all(anchors) and anchors[0] != anchors[1]:
        return False
    if old.security and new.security:
        return old.security.may_be(new.security)
    is_comparable = old.reading.reference.role is new.reading.reference.role
    return not (is_comparable and names[0] and names[1]) or is_one_name(names[0] or "", names[1] or "")


def _likeness(old: Entry, new: Entry) -> tuple[bool, bool, bool, int]:
    before, after = details(old.event or {}), details(new.event or {})
    return before == after, old.book == new.book, old.day == new.day, len(before.items() & after.items())

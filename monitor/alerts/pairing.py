"""Which event of a new revision continues which event of the one before."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from monitor.alerts.facts import Statement, details
from monitor.alerts.rules import Rules


def pair(earlier: Iterable[Statement], later: Sequence[Statement], rules: Rules) -> dict[Statement, Statement]:
    """The successor of each earlier statement that has one. The likest pairs are made first."""
    of_type = defaultdict(list)
    for old in earlier:
        of_type[old.event["type"]].append((old, _comparable(old, rules), rules.fact(old.event)))
    candidates = []
    for new in later:
        after, fact, anchors = _comparable(new, rules), rules.fact(new.event), rules.anchors(new.event["type"])
        for old, before, old_fact in of_type[new.event["type"]]:
            # The surest anchor that both have decides: another security's halt is not an update of this one's.
            shared = next((role for role in anchors if role in after and role in before), None)
            if shared is None or after[shared] == before[shared]:
                is_one_fact = fact is not None and fact == old_fact
                likeness = after == before, is_one_fact, shared is not None, len(after.items() & before.items())
                candidates.append((likeness, old, new))
    successors: dict[Statement, Statement] = {}
    taken: set[Statement] = set()
    for _, old, new in sorted(candidates, key=lambda candidate: candidate[0], reverse=True):
        if old not in successors and new not in taken:
            successors[old] = new
            taken.add(new)
    return successors


def _comparable(statement: Statement, rules: Rules) -> dict[str, str]:
    found = details(statement.event)
    code = rules.latest_code(found.get("security_code"))
    return found | {"security_code": code} if code else found

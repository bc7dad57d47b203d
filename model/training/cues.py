"""Chooses the screen's cue words: pairs of characters that announcing clauses have, and ordinary text seldom has."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

_PAIR = re.compile(r"(?=([^\W\d]{2}))")
_CUES_A_CLAUSE = 2
"""More than one, so that another wording of the clause is still likely to have a cue."""
_LEAST_CLAUSES = 4
"""A rarer pair is most often a piece of a name."""
_COMMON = 0.1
_PRICE_OF_A_CUE = 0.0005
"""As a share of the ordinary windows. Without it, one-off words would be preferred to 停牌."""


def choose_cues(clauses: Sequence[str], ordinary: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """A greedy cover of the clauses, at the least cost in ordinary windows that would pass.

    The `given` words are added too, unless they are common.
    """
    clauses_with = {pair: found for pair, found in _index(clauses).items() if len(found) >= _LEAST_CLAUSES}
    windows_with = _index(ordinary)
    lacking = Counter(dict.fromkeys(range(len(clauses)), _CUES_A_CLAUSE))
    passing: set[int] = set()
    cues: list[str] = []

    def worth(pair: str) -> float:
        served = sum(lacking[clause] > 0 for clause in clauses_with[pair])
        without_cue = any(lacking[clause] == _CUES_A_CLAUSE for clause in clauses_with[pair])
        cost = len(windows_with[pair] - passing) / max(1, len(ordinary)) + _PRICE_OF_A_CUE
        # A second cue is a luxury, and is taken only while it lets through fewer windows than it serves clauses.
        is_cheap = served >= _LEAST_CLAUSES and cost < served / len(clauses)
        return served / cost if without_cue or is_cheap else 0

    while worths := {pair: value for pair in clauses_with if (value := worth(pair))}:
        cues.append(best := max(sorted(worths), key=worths.__getitem__))
        passing |= windows_with[best]
        lacking.subtract(clauses_with[best])
        clauses_with = {pair: clauses_with[pair] for pair in worths if pair != best}
    return sorted({*cues, *(word for word in given if len(windows_with[word]) <= _COMMON * len(ordinary))})


def _index(texts: Sequence[str]) -> dict[str, set[int]]:
    index = defaultdict(set)
    for number, text in enumerate(texts):
        for pair in _PAIR.findall(text):
            index[pair].add(number)
    return index

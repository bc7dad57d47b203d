"""Chooses the screen's cues: runs of characters that announcing clauses have, and ordinary text seldom has."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence

from model.text.clauses import any_of

_RUN = re.compile(r"(?=([^\W\d]{2,4}))")
_CUES_A_CLAUSE = 2
"""More than one, so that another wording of the clause is still likely to have a cue."""
_WORTH_BY_CUES_LACKING = (0, 1, 20)
"""What a cue for all clauses is worth, in all ordinary windows. So 证券 is not taken for a few stray clauses."""
_LEAST_CLAUSES = 4
"""A rarer run is most often a piece of a name."""
_COMMON = 0.1
_PRICE_OF_A_CUE = 0.0005
"""As a share of the ordinary windows. Without it, one-off words would be preferred to 停牌."""


def choose_cues(clauses: Sequence[str], ordinary: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """A greedy cover of the clauses, at the least cost in ordinary windows that would pass.

    The `given` words are added too, unless they are common.
    """
    cues = {word for word in given if sum(word in window for window in ordinary) <= _COMMON * len(ordinary)}
    clauses_with = {run: found for run, found in _index(clauses).items() if len(found) >= _LEAST_CLAUSES}
    windows_with = _index(ordinary, clauses_with)
    chosen = any_of(cues)
    lacking = Counter({number: _CUES_A_CLAUSE - bool(chosen.search(text)) for number, text in enumerate(clauses)})

    def worth(run: str) -> float:
        if any(cue in run for cue in cues):
            return 0
        served = sum(_WORTH_BY_CUES_LACKING[max(0, lacking[clause])] for clause in clauses_with[run]) / len(clauses)
        cost = len(windows_with[run]) / max(1, len(ordinary)) + _PRICE_OF_A_CUE
        return served / cost if served > cost else 0

    # A run's worth only falls, so it needs working out again only when it comes to the top.
    ranking = sorted((-worth(run), len(run), run) for run in clauses_with)
    while ranking:
        known, length, run = heapq.heappop(ranking)
        if (now := worth(run)) and now < -known:
            heapq.heappush(ranking, (-now, length, run))
        elif now:
            cues.add(run)
            lacking.subtract(clauses_with[run])
    return sorted(cue for cue in cues if not any(other in cue for other in cues - {cue}))


def _index(texts: Sequence[str], wanted: Container[str] | None = None) -> dict[str, set[int]]:
    index = defaultdict(set)
    for number, text in enumerate(texts):
        for run in (longest[:length] for longest in _RUN.findall(text) for length in range(2, len(longest) + 1)):
            if wanted is None or run in wanted:
                index[run].add(number)
    return index

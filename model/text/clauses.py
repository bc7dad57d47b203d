"""The stretches of a window that stand around cue words."""

import re
from collections.abc import Iterable
from itertools import groupby

from model.text.passage import MARK

_SENTENCE_ENDS = f"。;{MARK}"


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """Grouped by their first character, since `re` tries its alternatives one by one."""
    groups = groupby(sorted(words, reverse=True), key=lambda word: word[:1])
    branches = (f"{re.escape(first)}(?:{'|'.join(re.escape(w[1:]) for w in group)})" for first, group in groups)
    return re.compile("|".join(branches) or "(?!)")


def clauses_around(window: str, cues: re.Pattern[str], reach: int | None) -> list[tuple[int, int]]:
    """At most `reach` characters to either side of each cue, within its sentence. Without a reach, the whole window."""
    if reach is None:
        return [(0, len(window))] if cues.search(window) else []
    clauses: list[tuple[int, int]] = []
    for cue in cues.finditer(window):
        start, end = max(0, cue.start() - reach), min(len(window), cue.end() + reach)
        for stop in _SENTENCE_ENDS:
            start = max(start, window.rfind(stop, start, cue.start()) + 1)
            end = window.find(stop, cue.end(), end) + 1 or end
        if clauses and cue.start() < clauses[-1][1]:
            start = clauses.pop()[0]
        clauses.append((start, end))
    return clauses

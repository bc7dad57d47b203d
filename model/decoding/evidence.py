"""The clause that announces an event: the one that the detector scores highest."""

import re
from collections.abc import Sequence

from model.events import Span
from model.text.mentions import Mention, Scores
from model.text.passage import MARK, Passage

_CLAUSE = re.compile(rf"(?:[^{MARK},。;!?【】]|(?<=\d),(?=\d))+")
_LONGEST = 100
_ANNOUNCES = 0.5


def find_evidence(passage: Passage, announcing: Scores, anchors: Sequence[Mention] = ()) -> Span:
    """announcing [tokens] is one type's probabilities. Among several securities, `anchors` says which one is meant."""
    clauses = [match.span() for match in _CLAUSE.finditer(passage.text)] or [(len(passage) - 1, len(passage))]
    scores = {(start, end): float(announcing[start:end].max()) for start, end in clauses}
    best = max(scores.values())
    strong = [clause for clause in clauses if scores[clause] >= _ANNOUNCES * best]
    strong = [clause for clause in strong if clause[0] >= passage.title_end] or strong

    def merit(clause: tuple[int, int]) -> tuple[bool, float]:
        named = any(a.start < clause[1] and "。" not in passage.text[a.end : clause[0]] for a in anchors)
        return named, float(announcing[clause[0] : clause[1]].sum())

    start, end = max(strong, key=merit)
    if end - start > _LONGEST:
        peak = start + int(announcing[start:end].argmax())
        start = max(start, min(peak - _LONGEST // 2, end - _LONGEST))
        end = start + _LONGEST
    return passage.span(start, end)

"""Scores one model's labels against another's, on the items that both labelled.

usage: python -m corpus.agreement REFERENCE_FOLDER
"""

import sys
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from corpus.labelled import read_labelled
from corpus.sources import texts_by_id
from model import fold
from model.training import Label, Notice


def _alert(label: Label) -> Hashable:
    names = label.arguments.get("security_code") or label.arguments.get("short_name", [])
    return label.type, label.on, min(map(fold, names), default=None)


_MEASURES: dict[str, Callable[[Label], Iterable[Hashable]]] = {
    "types": lambda label: [label.type],
    "events with their security and day": lambda label: [_alert(label)],
    "arguments": lambda label: [
        (label.type, role, max(map(fold, forms), key=len)) for role, forms in label.arguments.items()
    ],
}


def agreement(pairs: list[tuple[Notice, Notice]], measure: Callable[[Label], Iterable[Hashable]]) -> float:
    """F1, which is the same whichever side is taken for the truth."""
    first, second = (
        {(pair[side].id, item) for pair in pairs for label in pair[side].events for item in measure(label)}
        for side in (0, 1)
    )
    return 200 * len(first & second) / (len(first) + len(second))


def main(reference: Path) -> None:
    texts = texts_by_id(reference)
    first = {notice.id: notice for name in ("newswire", "titles") for notice in read_labelled(name, texts)}
    pairs = [(first[notice.id], notice) for notice in read_labelled("second-opinion", texts) if notice.id in first]
    for name, measure in _MEASURES.items():
        print(f"{name}: {agreement(pairs, measure):.1f} F1 on {len(pairs)} items")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

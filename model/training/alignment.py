"""Finds where a notice's labelled strings stand among its tokens."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.schema import Schema, ValueKind
from model.text.folding import fold
from model.text.mentions import ENTITY_CLASSES, Mention
from model.text.passage import MARK, NO_GAP, Passage
from model.text.words import words_of
from model.training.data import Label

_CITED_TITLE = re.compile(r"《[^《》]*(?:规则|细则|办法|指引|指南|规定)[^《》]*》")
_NUMERALS = "0123456789一二三四五六七八九十"
_AFTER_A_SHORT_DAY = "起停复开上下摘"


@dataclass(frozen=True)
class Example:
    passage: Passage
    event_types: list[int]
    """The type of each labelled event."""
    master: int | None
    evidence: NDArray[np.bool_]
    """[tokens, types]"""
    mentions: dict[Mention, set[tuple[int, int]]]
    """The (event, role) pairs that each mention fills."""
    open_types: list[int]
    """The types that it may announce, though it has no label for them."""


def occurrences(passage: Passage, written: str) -> Iterator[tuple[int, int]]:
    """Token ranges that spell `written`, but for those that cut a number or a word in two."""
    text, wanted = passage.text, fold(written).strip('「」"')
    start = text.find(wanted) if wanted else -1
    while start >= 0:
        end = start + len(wanted)
        before = text[start - 1] if passage.gaps[start] == NO_GAP else " "
        after = text[end : end + 2] if end < len(text) and passage.gaps[end] == NO_GAP else " "
        cut_number = (wanted[0] in _NUMERALS and before in _NUMERALS + "第月") or (
            wanted[-1].isdigit() and re.match(r"\.?\d", after)
        )
        cut_word = wanted in "今明" and after[0] not in _AFTER_A_SHORT_DAY
        if not cut_number and not cut_word:
            yield start, end
        start = text.find(wanted, end)


def align(passage: Passage, labels: list[Label], schema: Schema, unlabelled: Set[str] = frozenset()) -> Example:
    evidence = np.zeros((len(passage), len(schema.types)), dtype=bool)
    event_types = [schema.type_names.index(label.type) for label in labels]
    rule_titles = [match.span() for match in _CITED_TITLE.finditer(passage.text)]
    found: dict[Mention, set[tuple[int, int]]] = defaultdict(set)
    for event, label in enumerate(labels):
        for start, end in evidence_ranges(passage, label):
            evidence[start:end, event_types[event]] = True
        for name, forms in label.arguments.items():
            role = schema.roles[name]
            for start, end in (span for form in forms for span in _places(passage, form)):
                if role.kind is not ValueKind.EXCHANGE or not any(a < start < b for a, b in rule_titles):
                    mention = Mention(start, end, ENTITY_CLASSES.index(role.entity))
                    found[mention].add((event, schema.role_names.index(name)))
    evidence[passage.window_starts] = False
    master = next((event_types[event] for event, label in enumerate(labels) if label.master), None)
    names = (name for name in unlabelled & schema.types.keys() if words_of(schema, [name]).search(passage.text))
    open_types = sorted({schema.type_names.index(name) for name in names} - {*event_types})
    return Example(passage, event_types, master, evidence, _outermost(found), open_types)


def _places(passage: Passage, form: str) -> list[tuple[int, int]]:
    """A label does cut a number where a flattened table has run its cells together."""
    clean = list(occurrences(passage, form))
    start = passage.text.find(wanted := fold(form))
    return clean or ([(start, start + len(wanted))] if start >= 0 and len(wanted) > 3 else [])


def evidence_ranges(passage: Passage, label: Label) -> list[tuple[int, int]]:
    quoted = fold(label.evidence)
    pattern = f"{MARK}?".join(map(re.escape, quoted))
    if quoted and quoted not in passage.text:
        return [match.span() for match in re.finditer(pattern, passage.text)]
    return list(occurrences(passage, quoted))


def _outermost(found: dict[Mention, set[tuple[int, int]]]) -> dict[Mention, set[tuple[int, int]]]:
    """Drops a short name inside the company's name, or a date inside a period, unless it stands nowhere else."""

    def is_inside_another(inner: Mention, same_class: bool) -> bool:
        return any(
            outer.start <= inner.start
            and inner.end <= outer.end
            and outer.end - outer.start > inner.end - inner.start
            and (outer.entity_class == inner.entity_class or (not same_class and inner.entity_class > 0))
            for outer in found
        )

    free = {mention: fills for mention, fills in found.items() if not is_inside_another(mention, same_class=False)}
    filled = {fill for fills in free.values() for fill in fills}
    return free | {m: fills for m, fills in found.items() if fills - filled and not is_inside_another(m, True)}

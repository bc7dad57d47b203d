"""Tags become mentions, and mentions of one written value become an entity."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.schema import EntityClass
from model.text.dates import DateReader
from model.text.passage import Passage

Scores = NDArray[np.float32]

ENTITY_CLASSES = list(EntityClass)
MOST_MENTIONS = 320
"""Pairs of mentions are scored, so their number is bounded; the least likely ones go first."""
_MOST_READ_OF_AN_ENTITY = 6
_LONGEST_MENTION = 120
_DAMAGED = "\N{REPLACEMENT CHARACTER}"
_LIKELY, _POSSIBLE = 0.5, 0.08


class Mention(NamedTuple):
    """Tokens `start` to `end` of a passage; `entity_class` indexes ENTITY_CLASSES."""

    start: int
    end: int
    entity_class: int


@dataclass(frozen=True)
class Entity:
    """The mentions of one date, or else of one text."""

    text: str
    day: date | None
    mentions: list[Mention]
    read: list[Mention]
    """The mentions that the network looks at."""


def tagged_mentions(tags: Scores, passage: Passage) -> dict[Mention, float]:
    """tags [types, tokens, classes, 3] -> each mention with its likelihood.

    Doubtful spans are offered too, even where they overlap surer ones: the role classifier has the last word.
    """
    found: dict[Mention, float] = {}
    for by_class in tags.transpose(0, 2, 1, 3):
        for entity_class, (outside, begin, inside) in enumerate(by_class.transpose(0, 2, 1)):
            within = (1 - outside) * (passage.origins >= 0)
            for floor in (_LIKELY, _POSSIBLE):
                for start, end in _runs(within > floor, begin > inside):
                    text = passage.text[start:end]
                    is_unopened = len(text) > 1 and text.endswith(")") and "(" not in text
                    is_unclosed = text.count("(") > text.count(")") and passage.text[end : end + 1] == ")"
                    mention = Mention(start, end - is_unopened + is_unclosed, entity_class)
                    if end - start <= _LONGEST_MENTION and _DAMAGED not in text:
                        found[mention] = max(found.get(mention, 0), float(within[start:end].min()))
    return found


def _runs(within: NDArray[np.bool_], begins: NDArray[np.bool_]) -> Iterable[tuple[int, int]]:
    continues = np.concatenate([[False], within[:-1] & within[1:] & ~begins[1:], [False]])
    starts = np.flatnonzero(within & ~continues[:-1])
    ends = np.flatnonzero(within & ~continues[1:]) + 1
    return zip(starts.tolist(), ends.tolist(), strict=True)


def group_entities(likelihoods: dict[Mention, float], passage: Passage) -> tuple[list[Entity], DateReader]:
    """The entities in the order of the text, and the calendar that their dates were read by."""
    texts = {mention: passage.text[mention.start : mention.end] for mention in likelihoods}
    times = {text for mention, text in texts.items() if ENTITY_CLASSES[mention.entity_class] is EntityClass.TIM}
    calendar = DateReader(passage.document.day, times)
    days = {text: calendar.day(text) for text in times}
    groups: dict[tuple[int, date | str], list[Mention]] = defaultdict(list)
    for mention in sorted(likelihoods, key=lambda mention: (-likelihoods[mention], mention)):
        groups[mention.entity_class, days.get(texts[mention]) or texts[mention]].append(mention)
    # Every entity has one mention read before any has a second.
    ranked = [group[rank] for rank in range(_MOST_READ_OF_AN_ENTITY) for group in groups.values() if rank < len(group)]
    read = set(ranked[:MOST_MENTIONS])
    entities = [
        Entity(texts[group[0]], days.get(texts[group[0]]), sorted(group), sorted(read.intersection(group)))
        for group in groups.values()
        if group[0] in read
    ]
    return sorted(entities, key=lambda entity: entity.mentions[0]), calendar


def is_cut(likelihoods: dict[Mention, float], entities: Iterable[Entity]) -> bool:
    """Whether MOST_MENTIONS has left out a likely value."""
    kept = {mention for entity in entities for mention in entity.mentions}
    return any(likelihood > _LIKELY and mention not in kept for mention, likelihood in likelihoods.items())

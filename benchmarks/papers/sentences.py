"""Sentences with their entities and relations, and the F1 of a guess at them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from torch import Tensor

from model.training.metrics import Tally


class Entity(NamedTuple):
    start: int
    end: int
    type: str


class Relation(NamedTuple):
    """Strict: it is right only with both entities' bounds and types."""

    first: Entity
    second: Entity
    type: str


class Marks(NamedTuple):
    entities: set[Entity]
    relations: set[Relation]


@dataclass
class Sentence:
    words: list[str]
    marks: Marks
    rows: Tensor = field(init=False)
    """Each word's row in a table of pretrained vectors."""
    character_rows: Tensor = field(init=False)


def entities_of(tags: Sequence[str]) -> set[Entity]:
    """BIO or BMES. As in conlleval, a tag that continues nothing begins an entity."""
    found: list[Entity] = []
    for index, tag in enumerate(tags):
        place, _, kind = tag.partition("-")
        if place in "IME" and index and tags[index - 1] in (f"B-{kind}", f"I-{kind}", f"M-{kind}"):
            found[-1] = found[-1]._replace(end=index + 1)
        elif kind:
            found.append(Entity(index, index + 1, kind))
    return set(found)


def tags_of(sentence: Sentence, scheme: str) -> list[str]:
    """`scheme` has the letters for a lone word, and for the first, a middle and the last of several."""
    tags = ["O"] * len(sentence.words)
    for start, end, kind in sentence.marks.entities:
        places = scheme[0] if end - start == 1 else scheme[1] + scheme[2] * (end - start - 2) + scheme[3]
        tags[start:end] = [f"{place}-{kind}" for place in places]
    return tags


def tally_by_type(sentences: Sequence[Sentence], guesses: Sequence[Marks], part: str) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for sentence, guess in zip(sentences, guesses, strict=True):
        labelled, found = getattr(sentence.marks, part), getattr(guess, part)
        for item in labelled | found:
            tallies[item.type].add(item in labelled and item in found, item in found, item in labelled)
    return tallies


def micro_f1(tallies: Iterable[Tally]) -> float:
    total = Tally()
    for tally in tallies:
        total.add(tally.right, tally.predicted, tally.labelled)
    return round(total.f1, 2)


def macro_f1(tallies: Iterable[Tally]) -> float:
    figures = [tally.f1 for tally in tallies]
    return round(sum(figures) / len(figures), 2)

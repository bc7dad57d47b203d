"""Entities that name one thing become one argument: by learned similarity, and never against their typed values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from model.events import Argument
from model.schema import Role, ValueKind
from model.text.dates import DateReader, counts_from_another_day, month_and_day
from model.text.mentions import Entity, Mention, Scores
from model.text.passage import Passage
from model.text.values import typed_value


@dataclass(frozen=True)
class Fusion:
    passage: Passage
    entities: Sequence[Entity]
    calendar: DateReader
    similarity: Scores
    threshold: float

    def argument(self, candidates: Sequence[int], role: Role, same_day: date | None) -> Argument:
        """The first candidate, with those of the others that say the same."""
        document = self.passage.document
        values = {index: self._value(index, role, same_day) for index in candidates}
        fused = [candidates[0]]
        for index in candidates[1:]:
            known = {values[member] for member in fused} - {None}
            if role.kind is not ValueKind.NAME and known and values[index]:
                if values[index] in known:
                    fused.append(index)
            elif self._may_be_one(fused, index, role) and self.similarity[index, fused].max() >= self.threshold:
                fused.append(index)
        mentions = _outermost(mention for index in fused for mention in self.entities[index].mentions)
        fullest = max(mentions, key=lambda mention: mention.end - mention.start)
        text = document.quote(self.passage.span(fullest.start, fullest.end))
        value = self._typed(fullest, role, same_day) or next(filter(None, map(values.get, fused)), None)
        return Argument(text, value, tuple(self.passage.span(start, end) for start, end, _ in mentions))

    def listing(self, candidates: Sequence[int], role: Role, same_day: date | None) -> Argument:
        """For a role that holds several values: every candidate, in the order of the text, each value once."""
        alike: dict[str | int, list[int]] = {}
        for index in sorted(candidates):
            alike.setdefault(self._value(index, role, same_day) or index, []).append(index)
        values = tuple(self.argument(group, role, same_day) for group in alike.values())
        mentions = tuple(span for value in values for span in value.mentions)
        return Argument("、".join("".join(value.text.splitlines()) for value in values), None, mentions, values)

    def _value(self, index: int, role: Role, same_day: date | None) -> str | None:
        return self._typed(self.entities[index].mentions[0], role, same_day)

    def _typed(self, mention: Mention, role: Role, same_day: date | None) -> str | None:
        start, end, _ = mention
        if counts_from_another_day(self.passage.text[start:end], self.passage.text[max(start - 16, 0) : start]):
            return None
        return typed_value(self.passage.document.quote(self.passage.span(start, end)), role, self.calendar, same_day)

    def _may_be_one(self, fused: Sequence[int], index: int, role: Role) -> bool:
        """What can be told even without a typed value: 1月8日 is not 1月9日, whatever the year."""
        if role.kind in (ValueKind.CODE, ValueKind.NUMBER):
            return False
        newcomer = self.entities[index]
        for member in (self.entities[member] for member in fused):
            if len({_day_of_year(member), _day_of_year(newcomer)} - {None}) > 1:
                return False
            if any(a.start < b.end and b.start < a.end for a in member.mentions for b in newcomer.mentions):
                return False
        return True


def _outermost(mentions: Iterable[Mention]) -> list[Mention]:
    """In order, without 3月9日 where it is only the end of 2026年3月9日."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def _day_of_year(entity: Entity) -> tuple[int, int] | None:
    return (entity.day.month, entity.day.day) if entity.day else month_and_day(entity.text)

"""One event's label after a person has judged it. A person judges facts, and a label must say what the text says."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from model.events import Argument, Document, Event
from model.schema import Schema
from model.text.folding import fold
from model.text.words import words_of
from model.training.alignment import occurrences
from model.training.data import Label
from model.training.finding import CLAUSE, SENTENCE, SearchedText

Place = tuple[int, int]

SURE = 0.8
_DAY = "effective_date"
_RIVALS = ("security_code", "short_name", "security_name", "company"), ("until", "duration")
"""Roles that say one thing in different ways."""
_HEDGE = re.compile(r"[若如曾]|可能|是否|不排除|一旦|届时|不会|无需|未曾|并未|不涉及|不[停复摘]牌")


class Unteachable(Exception):
    """Any label might say something that the text does not."""


@dataclass(frozen=True)
class Correction:
    read: Event | None
    """What the model found. None if it missed the event."""
    right: Event | None
    """What is so, without mentions. None if the event was rejected."""
    replaced: Mapping[str, Collection[str | None]] = field(default_factory=dict)
    """The wrong values of each role that the person changed, and of `type`."""
    is_named: bool = True
    """The person picked this very notice, and not another one of the same fact."""
    is_misread: bool = False
    """The person said that the text does not say it."""
    added: Event | None = None
    """For an event that the model missed: as it was first added, before any later correction."""


def label_of(event: Event, document: Document) -> Label:
    """As the model read it. What it took from the feed is not in the text."""
    forms = {role: _forms(argument, document) for role, argument in event.arguments.items()}
    return Label(
        type=event.type,
        master=event.master,
        on=_day_of(event),
        evidence=document.quote(event.evidence),
        arguments={role: found for role, found in forms.items() if found},
    )


def relabel(correction: Correction, text: SearchedText, schema: Schema) -> Label | None:
    """None for an event that is removed. Raises `Unteachable`."""
    read, right = correction.read, correction.right
    if not right:
        if read and not correction.is_misread and _may_say(read, text.document, schema):
            raise Unteachable(
                "the text seems to say what was rejected; if it was misread, reject it with --only-this-event"
            )
        return None
    if not read:
        return _added(right, text, schema)
    label = label_of(read, text.document)
    if read.type != right.type and read.type in correction.replaced.get("type", ()):
        _retype(label, right.type, text, schema)
    changed = {role for role in schema.types[label.type].roles if _is_to_change(role, read, right, correction)}
    places = {role: _places(role, right, text, schema) for role in changed & right.arguments.keys()}
    if places.get(_DAY):
        _move_to_day(label, places, text, schema)
    for rivals in {next((group for group in _RIVALS if role in group), (role,)) for role in changed}:
        wanted = [role for role in rivals if role in places]
        is_misstated = any(role in changed and role in label.arguments for role in rivals)
        if is_misstated and wanted and not any(places[role] for role in wanted):
            raise Unteachable(f"the text does not give {_value(right, wanted[0])} as its {wanted[0]}")
    label.arguments = {role: forms for role, forms in label.arguments.items() if role not in changed}
    label.arguments |= _spellings(places, text)
    if _DAY in changed:
        label.on = _day_of(right) if _DAY in label.arguments else None
    return label


def _is_to_change(role: str, read: Event, right: Event, correction: Correction) -> bool:
    """Another notice of the fact may rightly give another day, or none, as a progress notice does."""
    own = _value(read, role)
    if role not in correction.replaced or own == _value(right, role):
        return False
    return correction.is_named if own is None else own in correction.replaced[role]


def _may_say(event: Event, document: Document, schema: Schema) -> bool:
    """A rumour that proves untrue is read rightly. A risk, a denial or recited history is not."""
    evidence, day = fold(document.quote(event.evidence)), _day_of(event)
    lead_in = re.split("[。;]", fold(document.before(event.evidence, 60)))[-1]
    if not _words(event.type, schema).search(evidence) or _HEDGE.search(lead_in + evidence):
        return False
    return day >= (document.day or day) if day else event.confidence >= SURE


def _added(event: Event, text: SearchedText, schema: Schema) -> Label:
    places = {
        role: _places(role, event, text, schema) for role in schema.types[event.type].roles if role in event.arguments
    }
    words, dates = _words(event.type, schema), places.get(_DAY) or places.get("last_trading_date") or []
    _, evidence = _closest(text, words, dates)
    if not evidence:
        worded = [one.span() for one in CLAUSE.finditer(text.passage.text) if words.search(one[0])]
        sentences = (one.span() for one in SENTENCE.finditer(text.passage.text) if words.search(one[0]))
        if not worded or any(map(text.has_date, sentences)):
            raise Unteachable(f"no sentence has {schema.types[event.type].chinese} with that date")
        evidence, places[_DAY] = worded[0], []
    on = _day_of(event) if places.get(_DAY) else None
    return Label(type=event.type, on=on, evidence=text.quote(evidence), arguments=_spellings(places, text))


def _retype(label: Label, event_type: str, text: SearchedText, schema: Schema) -> None:
    words = _words(event_type, schema)
    if not words.search(fold(label.evidence)):
        _, evidence = _closest(text, words, _written(label, _DAY, text))
        if not evidence:
            raise Unteachable(f"no sentence has {schema.types[event_type].chinese} with that date")
        label.evidence = text.quote(evidence)
    roles = schema.types[event_type].roles
    label.type, label.arguments = event_type, {role: one for role, one in label.arguments.items() if role in roles}


def _move_to_day(label: Label, places: dict[str, list[Place]], text: SearchedText, schema: Schema) -> None:
    """The right day may stand in the text by chance, as that of the signature or of the resumption."""
    words = _words(label.type, schema)
    (old, _), (new, evidence) = (_closest(text, words, one) for one in (_written(label, _DAY, text), places[_DAY]))
    if not evidence or new < old:
        places[_DAY] = []
    elif not any(fold(text.quote(place)) in fold(label.evidence) for place in places[_DAY]):
        label.evidence = text.quote(evidence)


def _closest(text: SearchedText, words: re.Pattern[str], dates: Sequence[Place]) -> tuple[int, Place | None]:
    """2 and a clause that has one of the words and one of the dates; else 1 and a sentence; else 0."""
    for closeness, stretches in (2, CLAUSE), (1, SENTENCE):
        for one in stretches.finditer(text.passage.text):
            if words.search(one[0]) and any(one.start() <= start < one.end() for start, _ in dates):
                return closeness, one.span()
    return 0, None


def _words(event_type: str, schema: Schema) -> re.Pattern[str]:
    """A temporary halt (临时停牌) is often just called 停牌."""
    ending = re.escape(schema.types[event_type].chinese[-2:])
    return re.compile(f"{words_of(schema, [event_type]).pattern}|{ending}")


def _places(role: str, event: Event, text: SearchedText, schema: Schema) -> list[Place]:
    argument = event.arguments[role]
    by_meaning = text.places(argument.value or argument.text, schema.roles[role], _day_of(event))
    return by_meaning or list(occurrences(text.passage, argument.text))


def _written(label: Label, role: str, text: SearchedText) -> list[Place]:
    return [place for form in label.arguments.get(role, ()) for place in occurrences(text.passage, form)]


def _spellings(places: Mapping[str, Sequence[Place]], text: SearchedText) -> dict[str, list[str]]:
    return {role: list(dict.fromkeys(map(text.quote, found))) for role, found in sorted(places.items()) if found}


def _forms(argument: Argument, document: Document) -> list[str]:
    if argument.values:
        return [one.text for one in argument.values]
    return list(dict.fromkeys(map(document.quote, argument.mentions)))


def _value(event: Event, role: str) -> str | None:
    argument = event.arguments.get(role)
    return (argument.value or argument.text) if argument else None


def _day_of(event: Event) -> date | None:
    return date.fromisoformat(written) if (written := event.value(_DAY)) else None

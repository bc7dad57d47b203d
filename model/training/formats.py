"""Rows of ChFinAnn, DuEE-fin and doccano, as our own notices. Types and roles keep the row's names."""

import re
from collections import defaultdict
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter

from model.schema import Schema
from model.training.data import Label, Notice
from model.training.names import role_named, type_named


def as_notice(row: Any, schema: Schema) -> Notice:
    """Tells the format by the row's shape. Raises ValueError."""
    if isinstance(row, list):
        return _from_chfinann(*_CHFINANN.validate_python(row))
    if (
        not isinstance(row, dict)
        or "events" in row
        or row.keys().isdisjoint({"text", "data", "event_list", "entities"})
    ):
        return Notice.model_validate(row)
    if row.keys() & {"label", "labels", "entities"}:
        return _from_doccano(_Doccano.model_validate(row), schema)
    return _from_duee(_Duee.model_validate(row))


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _ChFinAnn(_Row):
    sentences: list[str]
    recguid_eventname_eventdict_list: list[tuple[Any, str, dict[str, str | None]]]


_CHFINANN = TypeAdapter(tuple[str, _ChFinAnn])


def _from_chfinann(name: str, row: _ChFinAnn) -> Notice:
    labels = [
        Label(type=event_type, arguments={role: [value] for role, value in slots.items() if value})
        for _, event_type, slots in row.recguid_eventname_eventdict_list
    ]
    day = re.search(r"\d{4}-\d\d-\d\d", name)
    return _notice(labels, id=name, body="\n".join(row.sentences), published=day and day[0])


class _DueeArgument(_Row):
    role: str
    argument: str


class _DueeEvent(_Row):
    event_type: str
    trigger: str = ""
    arguments: list[_DueeArgument] = []


class _Duee(_Row):
    id: str = ""
    title: str = ""
    text: str
    event_list: list[_DueeEvent] = []


def _from_duee(row: _Duee) -> Notice:
    labels = [
        _label(event.event_type, event.trigger, [(given.role, given.argument) for given in event.arguments])
        for event in row.event_list
    ]
    return _notice(labels, id=row.id, title=row.title, body=row.text)


class _Span(_Row):
    id: int
    label: str
    start_offset: int
    end_offset: int


class _Relation(_Row):
    from_id: int
    to_id: int
    type: str = ""


class _Doccano(_Row):
    id: str = ""
    title: str = ""
    published: str | None = None
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    label: list[tuple[int, int, str]] = Field([], validation_alias=AliasChoices("label", "labels"))
    entities: list[_Span] = []
    relations: list[_Relation] = []


def _from_doccano(row: _Doccano, schema: Schema) -> Notice:
    """A span labelled with a type is an event's evidence. Another span goes to the events that relations tie it to,
    or without a relation to every event whose type has its role.
    """
    plain = [_Span(id=n, label=name, start_offset=a, end_offset=b) for n, (a, b, name) in enumerate(row.label)]
    spans = {span.id: span for span in row.entities or plain}
    if outside := [span for span in spans.values() if not 0 <= span.start_offset < span.end_offset <= len(row.text)]:
        raise ValueError(f"the span {outside[0].start_offset}-{outside[0].end_offset} is not within the text")
    texts = {number: row.text[span.start_offset : span.end_offset] for number, span in spans.items()}
    types = {number: name for number, span in spans.items() if (name := type_named(span.label, schema))}
    given: dict[int, list[tuple[str, int]]] = {number: [] for number in types}
    for relation in row.relations:
        event, argument = sorted((relation.from_id, relation.to_id), key=lambda number: number not in types)
        if event not in types or argument in types or argument not in spans:
            raise ValueError(f"the relation from {relation.from_id} to {relation.to_id} must tie an event to a value")
        is_role = role_named(relation.type, types[event], schema)
        given[event].append((relation.type if is_role else spans[argument].label, argument))
    tied = {number for arguments in given.values() for _, number in arguments}
    for number in sorted(spans.keys() - types.keys() - tied):
        name = spans[number].label
        takers = [event for event, event_type in types.items() if role_named(name, event_type, schema)]
        if not takers:
            raise ValueError(f"the label {name!r} is neither an event type nor a role of an event in this text")
        for event in takers:
            given[event].append((name, number))
    labels = [_label(types[event], texts[event], [(role, texts[n]) for role, n in given[event]]) for event in types]
    return _notice(labels, id=row.id, title=row.title, body=row.text, published=row.published)


def _label(event_type: str, evidence: str, arguments: list[tuple[str, str]]) -> Label:
    values = defaultdict(list)
    for role, value in dict.fromkeys(arguments):
        values[role].append(value)
    return Label(type=event_type, evidence=evidence, arguments=values)


def _notice(labels: list[Label], **fields: Any) -> Notice:
    """An event that is marked twice counts once. These formats have no master, so the first type is taken for it."""
    distinct: dict[str, Label] = {}
    for label in labels:
        label.master = label.type == labels[0].type
        distinct.setdefault(label.model_dump_json(exclude={"evidence"}), label)
    return Notice(events=list(distinct.values()), **fields)

"""The network's scores for one passage become its events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from model.decoding.companions import with_companions
from model.decoding.consistency import with_short_stops_as_halts, without_borrowed_moments, without_history
from model.decoding.evidence import find_evidence
from model.decoding.feed import complete
from model.decoding.fusion import Fusion
from model.decoding.last_day import with_last_trading_day
from model.decoding.records import Record, find_records
from model.decoding.subjects import with_own_names, with_whole_name, without_bystanders
from model.decoding.tables import for_every_row
from model.errors import DocumentRefused
from model.events import Argument, Event, Extraction, SecurityKind
from model.market.calendar import HONG_KONG, USUAL_CALENDAR, TradingCalendar
from model.market.securities import kind_of_code
from model.schema import Schema, ValueKind, market_types
from model.text.dates import DateReader
from model.text.mentions import ENTITY_CLASSES, MOST_MENTIONS, Entity, Scores
from model.text.passage import Passage
from model.text.subjects import is_from_hong_kong
from model.text.tables import Table
from model.thresholds import Thresholds


@dataclass(frozen=True)
class NetworkOutput:
    """What the network made of T types and E entities. `announced` and `master` are logits, the rest probabilities."""

    passage: Passage
    types: list[str]
    entities: list[Entity]
    calendar: DateReader
    announcing: Scores
    """[T, tokens]"""
    announced: Scores
    master: Scores
    roles: Scores
    links: Scores
    similarity: Scores
    is_cut: bool = False
    """The passage has more values than the network can take."""


def decode(
    output: NetworkOutput,
    schema: Schema,
    thresholds: Thresholds,
    trading_days: TradingCalendar = USUAL_CALENDAR,
    tables: Sequence[Table] = (),
) -> Extraction:
    confidences = [thresholds.confidence(logit) for logit in output.announced.tolist()]
    kept = [t for t, name in enumerate(output.types) if confidences[t] >= thresholds.of_type(name)]
    kept.sort(key=lambda t: -output.master[t])
    passage, entities, document = output.passage, output.entities, output.passage.document
    if kept and output.is_cut:
        raise DocumentRefused(document, f"it has more than the limit of {MOST_MENTIONS} names, codes and values")
    trading_days = HONG_KONG if is_from_hong_kong(document) else trading_days
    dates = output.calendar.knowing(trading_days)
    fusion = Fusion(passage, entities, dates, output.similarity, thresholds.similarity)
    events = []
    for t in kept:
        name = output.types[t]
        event_type = schema.types[name]
        roles = possible_roles(output, t, schema)
        anchor_roles = [schema.role_names.index(role) for role in event_type.anchors]
        if event_type.concerns is SecurityKind.BOND:
            roles[np.ix_(_of_shares(entities, output.links[t]), anchor_roles)] = 0
        records = find_records(roles, output.links[t], anchor_roles, thresholds)
        for record in records:
            anchors = [m for index in record.anchors for m in entities[index].mentions] if len(records) > 1 else []
            evidence = find_evidence(passage, output.announcing[t], anchors)
            confidence = round(confidences[t] * record.likelihood, 4)
            event = Event(name, False, confidence, evidence, _arguments(record, schema, fusion))
            events.append(complete(event, event_type, document, is_alone=len(records) == 1))
    events = without_bystanders(events, document)
    events = [with_whole_name(with_own_names(event, document), document) for event in events]
    events = for_every_row(events, tables, document, schema, dates)
    events = without_history(without_borrowed_moments(events, document), document, schema)
    events = [with_last_trading_day(event, document, trading_days) for event in events]
    if "temporary_halt" in schema.types:
        events = with_short_stops_as_halts(events)
    events = with_masters(with_companions(events, document))
    return Extraction(document.id, tuple(events), dict(zip(output.types, confidences, strict=True)))


def possible_roles(output: NetworkOutput, t: int, schema: Schema) -> Scores:
    """[E, roles]: the chances for the output's type `t`, without those that cannot be."""
    roles: Scores = output.roles[t] * _allowed(output.entities, output.types[t], schema)
    roles[_overshadowed(output.entities, roles.max(axis=1))] = 0
    return roles


def with_masters(events: Sequence[Event]) -> list[Event]:
    """The first type is master. If it is a market type, so is the first of the others, such as a warning's halt."""
    types = list(dict.fromkeys(event.type for event in events))
    masters = {*types[:1], *[name for name in types if name not in market_types()][:1]}
    marked = [replace(event, master=event.type in masters) for event in events]
    return sorted(marked, key=lambda event: (not event.master, types.index(event.type)))


def _allowed(entities: list[Entity], type_name: str, schema: Schema) -> Scores:
    """[E, roles]: 1 where the type has the role, and the entity is of the role's class."""
    own = schema.types[type_name].roles
    wanted = [ENTITY_CLASSES.index(role.entity) if name in own else -1 for name, role in schema.roles.items()]
    classes = [entity.mentions[0].entity_class for entity in entities]
    return np.equal.outer(classes, wanted).astype(np.float32)


def _of_shares(entities: list[Entity], links: Scores) -> list[int]:
    """The codes of shares, and the names that belong to them rather than to another code."""
    kinds = {index: kind for index, entity in enumerate(entities) if (kind := kind_of_code(entity.text))}
    shares = [index for index, kind in kinds.items() if kind is SecurityKind.SHARE]
    if not shares or len(shares) == len(kinds):
        return shares
    named = (index for index in range(len(entities)) if index not in kinds)
    return shares + [index for index in named if max(kinds, key=lambda code: links[index, code]) in shares]


def _overshadowed(entities: list[Entity], strengths: Scores) -> list[int]:
    """The entities that are only a stronger one's text, cut differently."""
    taken: set[tuple[int, int]] = set()
    beaten = []
    for index in np.argsort(-strengths, kind="stable").tolist():
        places = [{(m.entity_class, token) for token in range(m.start, m.end)} for m in entities[index].read]
        if all(place & taken for place in places):
            beaten.append(index)
        else:
            taken.update(*places)
    return beaten


def _arguments(record: Record, schema: Schema, fusion: Fusion) -> dict[str, Argument]:
    arguments: dict[str, Argument] = {}
    own_day: date | None = None
    for index, candidates in record.candidates.items():
        name = schema.role_names[index]
        role = schema.roles[name]
        arguments[name] = (fusion.listing if role.multiple else fusion.argument)(candidates, role, own_day)
        if own_day is None and role.kind is ValueKind.DATE and (value := arguments[name].value):
            own_day = date.fromisoformat(value)
    return arguments

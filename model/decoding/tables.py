"""Gives each row of a long table the events that the network found in its first rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from model.decoding.feed import complete
from model.errors import DocumentRefused
from model.events import Argument, Document, Event, Span
from model.schema import Schema
from model.text.dates import DateReader
from model.text.folding import fold
from model.text.tables import ROWS_READ, Row, Table
from model.text.values import typed_value
from model.text.words import words_of

MOST_ROWS = 2000
_LONGEST_EVIDENCE = 200


class _Column(NamedTuple):
    """Cells `first` to `last` of a row, without `before` characters at their start and `after` at their end."""

    first: int
    last: int
    before: int
    after: int

    def of(self, row: Row) -> Span:
        start, end = row[self.first][0], row[self.last][1]
        if self.before + self.after < end - start:
            start, end = start + self.before, end - self.after
        return Span("body", start, end)


def for_every_row(
    events: Sequence[Event], tables: Sequence[Table], document: Document, schema: Schema, dates: DateReader
) -> list[Event]:
    events = [replace(event, evidence=_on_one_side(event, tables, document, schema)) for event in events]
    for table in tables:
        read: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            if _row_of(event, table, schema):
                read[event.type].append(event)
        for name, examples in read.items():
            if 2 * len({_row_of(event, table, schema) for event in examples}) > ROWS_READ:
                if sum(event.type == name for event in events) - len(examples) + len(table.rows) > MOST_ROWS:
                    raise DocumentRefused(document, f"it lists more than the limit of {MOST_ROWS:,} securities")
                followers = list(_following(examples, table, document, schema, dates))
                events = _in_place_of(examples, followers, events)
    return events


def _on_one_side(event: Event, tables: Sequence[Table], document: Document, schema: Schema) -> Span:
    """A clause may run through a list. What happens is then said after the list, or before it."""
    evidence = event.evidence
    if evidence.end - evidence.start <= _LONGEST_EVIDENCE or evidence.field != "body":
        return evidence
    within = [place for table in tables for place in table.unread if evidence.start <= place[0] < evidence.end]
    if not within:
        return evidence
    end = replace(evidence, start=max(within)[0])
    is_said_after = words_of(schema, [event.type]).search(fold(document.quote(end)))
    return end if is_said_after else replace(evidence, end=min(within)[0])


def _holds(row: Row, span: Span) -> bool:
    return span.field == "body" and span.start < row[-1][1] and row[0][0] < span.end


def _row_of(event: Event, table: Table, schema: Schema) -> Row | None:
    anchors = [event.arguments[role] for role in schema.types[event.type].anchors if role in event.arguments]
    mentions = anchors[0].mentions if anchors else ()
    return next((row for row in table.rows[:ROWS_READ] if any(_holds(row, span) for span in mentions)), None)


def _column(argument: Argument, table: Table) -> _Column | None:
    for row in table.rows[:ROWS_READ]:
        for span in argument.mentions:
            if _holds(row, span) and (cells := [at for at, cell in enumerate(row) if _holds((cell,), span)]):
                before, after = max(span.start - row[cells[0]][0], 0), max(row[cells[-1]][1] - span.end, 0)
                return _Column(cells[0], cells[-1], before, after)
    return None


def _following(
    examples: Sequence[Event], table: Table, document: Document, schema: Schema, dates: DateReader
) -> Iterator[Event]:
    """What most examples agree on counts, so the rows that were read are mended too."""
    model = examples[0]
    event_type = schema.types[model.type]
    sources: dict[str, _Column | Argument] = {}
    for role in event_type.roles:
        given = [argument for event in examples if (argument := event.arguments.get(role)) and argument.mentions]
        votes = Counter(_column(argument, table) or argument for argument in given)
        if 2 * len(given) >= len(examples):
            source = votes.most_common(1)[0][0]
            if isinstance(source, _Column) or role not in event_type.anchors[:2]:
                sources[role] = source
    confidence = sorted(event.confidence for event in examples)[len(examples) // 2]
    first = table.rows[0]
    is_told_in_rows = words_of(schema, [model.type]).search(fold(document.body[first[0][0] : first[-1][1]]))
    for row in table.rows:
        arguments: dict[str, Argument] = {}
        for role, source in sources.items():
            if isinstance(source, _Column):
                day = arguments.get("effective_date")
                same_day = date.fromisoformat(day.value) if day and day.value else None
                text = document.quote(span := source.of(row))
                arguments[role] = Argument(text, typed_value(text, schema.roles[role], dates, same_day), (span,))
            else:
                arguments[role] = source
        evidence = Span("body", row[0][0], row[-1][1]) if is_told_in_rows else model.evidence
        event = replace(model, arguments=arguments, evidence=evidence, confidence=confidence)
        yield complete(event, event_type, document, is_alone=False)


def _in_place_of(examples: Sequence[Event], followers: Sequence[Event], events: Sequence[Event]) -> list[Event]:
    """A security that the text also names outside the table has one event."""

    def identity(event: Event) -> tuple[str | None, ...]:
        return event.type, event.value("security_code") or event.value("short_name"), event.value("effective_date")

    listed = set(map(identity, followers))
    place = events.index(examples[0])
    before, after = (
        [event for event in part if event not in examples and identity(event) not in listed]
        for part in (events[:place], events[place:])
    )
    return [*before, *followers, *after]

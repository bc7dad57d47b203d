"""A labelled notice from a model's reading and a person's corrections of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from model.events import Document, Event
from model.schema import Schema
from model.text.words import words_of
from model.training.data import Label, Notice
from model.training.finding import SearchedText
from model.training.relabelling import Correction, Unteachable, label_of, relabel

_NAMES = ("security_code", "short_name", "security_name")


class Corrected(NamedTuple):
    notice: Notice | None
    """None if no row would be true."""
    left_out: list[str]
    """What it does not teach, and why."""


def corrected_notice(
    document: Document, events: Sequence[Event], corrections: Iterable[Correction], schema: Schema
) -> Corrected:
    """`corrections` come oldest first, and may be of another model's events. The last one of an event counts."""
    latest = _by_event(events, corrections)
    involved = [one for event, last in latest for one in (event, last and last.read, last and last.right) if one]
    if unknown := {one.type for one in involved} - schema.types.keys():
        return Corrected(None, [f"the whole notice: the model has no type {min(unknown)}"])

    text, labels, left_out, unlabelled = SearchedText(document), [], [], set()
    for event, correction in latest:
        try:
            label = relabel(correction, text, schema) if correction else label_of(event, document)
        except Unteachable as cause:
            assert correction
            types = {one.type for one in (correction.read, correction.right) if one}
            unlabelled |= types
            left_out.append(f"its {' or '.join(sorted(types))}: {cause}")
        else:
            labels += [label] if label and label not in labels else []
    # Training leaves a type open only where the text has its word and no label of it.
    unspoken = {name for name in unlabelled if not words_of(schema, [name]).search(text.passage.text)}
    if (unlabelled and unspoken == unlabelled) or unlabelled & {label.type for label in labels}:
        return Corrected(None, [*left_out, "the whole notice: without that event, it would teach the model to miss it"])
    _choose_master(labels)
    fields = {name: getattr(document, name) for name in ("id", "title", "body")}
    return Corrected(
        Notice(**fields, published=document.day, events=labels, unlabelled=frozenset(unlabelled)), left_out
    )


def _by_event(events: Sequence[Event], corrections: Iterable[Correction]) -> list[tuple[Event, Correction | None]]:
    slots: list[tuple[Event, Correction | None]] = [(event, None) for event in events]
    for correction in corrections:
        if not (subject := correction.read or correction.added or correction.right):
            continue
        likeness = [_likeness(subject, event, is_added=not correction.read) for event, _ in slots]
        if any(likeness):
            at = likeness.index(max(likeness))
            slots[at] = slots[at][0], correction
        else:
            slots.append((subject, correction))
    return slots


def _likeness(subject: Event, event: Event, *, is_added: bool) -> int:
    """0 for another event. Another model may have read another day in the same event."""
    role = next((role for role in _NAMES if subject.value(role) and event.value(role)), None)
    if subject.type != event.type or (role and subject.value(role) != event.value(role)):
        return 0
    moments = [(subject.value(role), event.value(role)) for role in ("effective_date", "effective_time")]
    if is_added and any(own and other and own != other for own, other in moments):
        return 0  # A second halt of that day.
    return 1 + bool(role) + sum(own == other for own, other in moments) + (subject == event)


def _choose_master(labels: Sequence[Label]) -> None:
    leading = next((label.type for label in (*filter(lambda one: one.master, labels), *labels)), None)
    for label in labels:
        label.master = label.type == leading

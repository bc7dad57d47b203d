"""What is wrong with a labelled notice, and what is doubtful."""

from collections.abc import Iterator
from datetime import date

from model.schema import Schema, ValueKind
from model.text.dates import DateReader
from model.text.folding import fold
from model.text.values import typed_value
from model.training.data import Label, Notice
from model.training.names import role_named, type_named

_ONE_VALUE_KINDS = (ValueKind.CODE, ValueKind.DATE, ValueKind.NUMBER)


def rename_to_schema(notice: Notice, schema: Schema) -> list[str]:
    """Gives each type and role its name in the schema, and returns what makes the notice unusable."""
    faults = [] if notice.title.strip() or notice.body.strip() else ["has neither a title nor a body"]
    for label in notice.events:
        if not (event_type := type_named(label.type, schema)):
            faults.append(f"unknown event type {label.type!r}; a --schema file can declare it")
            continue
        arguments: dict[str, list[str]] = {}
        for written, forms in label.arguments.items():
            if not (role := role_named(written, event_type, schema) or (written in schema.roles and written)):
                faults.append(f"unknown role {written!r} of {event_type}")
            elif filled := [form for form in forms if form.strip()]:
                arguments.setdefault(role, []).extend(filled)
        label.type, label.arguments = event_type, arguments
    if notice.unlabelled:
        named = {written: type_named(written, schema) for written in sorted(notice.unlabelled)}
        faults += [f"unknown event type {written!r} in unlabelled" for written, name in named.items() if not name]
        notice.unlabelled = frozenset(filter(None, named.values()))
    return list(dict.fromkeys(faults))


def doubts(notice: Notice, schema: Schema) -> Iterator[str]:
    """What training can pass over, at a cost."""
    text = f"{fold(notice.title)}\n{fold(notice.body)}" if notice.events else ""
    anchored = set()
    for label in notice.events:
        if fold(label.evidence) not in text:
            yield f"the evidence of {label.type}, {label.evidence!r}, is not in the text"
        yield from _argument_doubts(label, text, schema, notice.document.day)
        anchors = schema.types[label.type].anchors
        key = (label.type, *(fold(form) for role in anchors for form in label.arguments.get(role, [])))
        if key in anchored:
            yield f"two {label.type} events differ in no anchor ({', '.join(anchors)}), so they are learned as one"
        anchored.add(key)


def _argument_doubts(label: Label, text: str, schema: Schema, published: date | None) -> Iterator[str]:
    for name, forms in label.arguments.items():
        role = schema.roles[name]
        if name not in schema.types[label.type].roles:
            yield f"{label.type} does not have the role {name}, so it will not be extracted"
        for form in forms:
            if fold(form).strip('「」"') not in text:
                yield f"{name} {form!r} is not in the text, so it is not learned"
        if len(forms) > 1 and not role.multiple and role.kind in _ONE_VALUE_KINDS:
            calendar = DateReader(published, [fold(form) for form in forms])
            if len({typed_value(form, role, calendar) for form in forms} - {None}) > 1:
                yield f"{name} has different values, {' and '.join(map(repr, forms))}, but the schema gives it one"

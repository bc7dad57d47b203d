"""Precision, recall and F1 of extracted events against labels. docs/model.md defines each figure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from model.events import Argument, Event
from model.schema import Schema, market_types
from model.text.folding import fold
from model.training.data import Label, Notice

MEASURES = ("detection", "arguments", "single", "several", "fusion", "alerts")
_NAMES = {"short_name", "security_name", "company"}


@dataclass
class Tally:
    right: int = 0
    predicted: int = 0
    labelled: int = 0

    def add(self, right: int = 0, predicted: int = 0, labelled: int = 0) -> None:
        self.right += right
        self.predicted += predicted
        self.labelled += labelled

    @property
    def precision(self) -> float:
        return 100 * self.right / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(1, self.labelled)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(1, self.predicted + self.labelled)

    def to_json(self) -> dict[str, float]:
        figures = {"precision": self.precision, "recall": self.recall, "f1": self.f1, "labelled": self.labelled}
        return {name: round(figure, 1) for name, figure in figures.items()}


@dataclass
class Report:
    watched: frozenset[str]
    measures: dict[str, Tally] = field(default_factory=lambda: {name: Tally() for name in MEASURES})
    detection_by_type: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    arguments_by_type: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    arguments_by_role: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    master: Tally = field(default_factory=Tally)
    false_alarms: int = 0
    errors: list[tuple[Notice, list[str]]] = field(default_factory=list)

    @property
    def merit(self) -> float:
        """What chooses between two sets of weights."""
        return self.measures["detection"].f1 + self.measures["arguments"].f1

    def add(self, notice: Notice, events: Sequence[Event]) -> None:
        events = [event for event in events if event.type not in notice.unlabelled]
        labelled_types, found_types = {label.type for label in notice.events}, {event.type for event in events}
        for name in labelled_types | found_types:
            for tally in (self.measures["detection"], self.detection_by_type[name]):
                tally.add(name in labelled_types & found_types, name in found_types, name in labelled_types)
        errors = [
            error for label, event in pair(notice.events, events) for error in self._add_pair(notice, label, event)
        ]
        if notice.events:
            masters = {event.type for event in events if event.master}
            agreed = {label.type for label in notice.events if label.master} == (masters & market_types() or masters)
            self.master.add(agreed, 1, 1)
            if not agreed and labelled_types == found_types:
                errors.append("wrong master")
        else:
            self.false_alarms += bool(found_types & self.watched)
        if errors:
            self.errors.append((notice, errors))

    def _add_pair(self, notice: Notice, label: Label | None, event: Event | None) -> Iterator[str]:
        name = label.type if label else event.type if event else ""
        wanted, found = label.arguments if label else {}, _read_from_text(event) if event else {}
        right = _right_roles(label, event) if label and event else set()
        tallies = [self.measures["arguments"], self.arguments_by_type[name]]
        if notice.events:
            tallies.append(self.measures["single" if len(notice.events) == 1 else "several"])
        for role in sorted(wanted.keys() | found.keys()):
            for tally in (*tallies, self.arguments_by_role[role]):
                tally.add(role in right, role in found, role in wanted)
            if role in right:
                forms = {_plain(form) for form in wanted[role]}
                quoted = {_plain(notice.document.quote(span)) for span in found[role].mentions}
                self.measures["fusion"].add(len(forms & quoted), len(quoted), len(forms))
            elif label and event:
                got = repr(found[role].text) if role in found else "nothing"
                yield f"{name} {role}: expected {' or '.join(map(repr, wanted.get(role, []))) or 'nothing'}, got {got}"
        if name in self.watched:
            self.measures["alerts"].add(
                bool(label and event and _is_actionable(label, event)), bool(event), bool(label)
            )
        if label and not event:
            yield f"missed {name}: {label.evidence!r}"
        if event and not label:
            yield f"false {name} ({event.confidence:.2f}): {notice.document.quote(event.evidence)!r}"

    def to_json(self) -> dict[str, Any]:
        tables = ("detection_by_type", "arguments_by_type", "arguments_by_role")
        return {
            **{name: tally.to_json() for name, tally in self.measures.items()},
            "master": round(self.master.recall, 1),
            "false_alarms": self.false_alarms,
            **{table: {key: t.to_json() for key, t in sorted(getattr(self, table).items())} for table in tables},
        }


def score(notices: Sequence[Notice], results: Sequence[Sequence[Event]], schema: Schema) -> Report:
    report = Report(schema.watched)
    for notice, events in zip(notices, results, strict=True):
        report.add(notice, events)
    return report


def pair(labels: Sequence[Label], events: Sequence[Event]) -> Iterator[tuple[Label | None, Event | None]]:
    """Within a type, the label and the event that agree on most roles go together; the rest go with None."""
    agreement = Counter(
        {
            (row, column): len(_right_roles(label, event))
            for row, label in enumerate(labels)
            for column, event in enumerate(events)
            if label.type == event.type
        }
    )
    lone_labels, lone_events = dict(enumerate(labels)), dict(enumerate(events))
    for (row, column), _ in agreement.most_common():
        if row in lone_labels and column in lone_events:
            yield lone_labels.pop(row), lone_events.pop(column)
    yield from ((label, None) for label in lone_labels.values())
    yield from ((None, event) for event in lone_events.values())


def _plain(text: str) -> str:
    return fold(text).translate(dict.fromkeys(map(ord, '「」"')))


def _read_from_text(event: Event) -> dict[str, Argument]:
    return {role: argument for role, argument in event.arguments.items() if argument.mentions}


def _agrees(argument: Argument, forms: set[str]) -> bool:
    if argument.values:
        return {_plain(value.text) for value in argument.values} == forms
    return _plain(argument.text) in forms


def _right_roles(label: Label, event: Event) -> set[str]:
    found = _read_from_text(event)
    right = {role for role in found if _agrees(found[role], {_plain(f) for f in label.arguments.get(role, [])})}
    if label.on and event.value("effective_date") == label.on.isoformat():
        right |= {"effective_date"} & found.keys() & label.arguments.keys()
    return right


def _is_actionable(label: Label, event: Event) -> bool:
    """It names the right security, by code if the text has one, and the right day or rightly none."""
    if "on" not in label.model_fields_set and "effective_date" in label.arguments:
        if "effective_date" not in _right_roles(label, event):
            return False
    elif event.value("effective_date") != (label.on and label.on.isoformat()):
        return False
    if codes := label.arguments.get("security_code"):
        return event.value("security_code") in [_plain(code) for code in codes]
    return _NAMES.isdisjoint(label.arguments) or not _NAMES.isdisjoint(_right_roles(label, event))

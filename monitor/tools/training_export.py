"""People's decisions as training data: one labelled notice for each announcement that they bear on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Row
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Argument, Event, Schema
from model.training import Correction, Notice, corrected_notice
from monitor.announcements.announcement import Announcement
from monitor.settings import Settings
from monitor.store import decided_events, events, revisions
from monitor.store.decided_events import DecidedEvents
from monitor.tools.exports import Format
from monitor.tools.exports.destination import exporting
from monitor.tools.review import in_one_transaction


class _Lesson(NamedTuple):
    decision_id: int
    correction: Correction


@dataclass
class _Material:
    decisions: int
    lessons: dict[UUID, list[_Lesson]] = field(default_factory=lambda: defaultdict(list))
    """By revision, oldest first."""
    texts: Sequence[Announcement] = ()
    readings: dict[UUID, Sequence[Event]] = field(default_factory=dict)
    """Those of the model in force."""
    remarks: list[str] = field(default_factory=list)


def export(settings: Settings, path: Path | None) -> list[str]:
    """Returns the lines to show: what was left out and why, and then how much was written."""
    schema, material = settings.load_schema(), in_one_transaction(settings, _load)
    notices = list(_notices(material, schema))
    with exporting(Format.JSONL, path, (), len(notices)) as write:
        write(one.model_dump(mode="json") | {"unlabelled": sorted(one.unlabelled)} for one in notices)
    if not material.decisions:
        return ["there is no decision of a person in force, so there is nothing to learn from"]
    return [*material.remarks, f"decisions: {material.decisions:,}, notices written: {len(notices):,}"]


async def _load(connection: AsyncConnection) -> _Material:
    decided = await decided_events.load(connection)
    standing = _without_cancelled(decided)
    material = _Material(len(standing))
    borne_on = {decision.decision_id: list(_corrections(decision, decided)) for decision in standing}
    material.texts = await revisions.load_texts(connection, {key for own in borne_on.values() for key, _ in own})
    known = await revisions.load(connection, {text.identity for text in material.texts})
    versions = {text.revision: known[text.identity][text.revision].model_version for text in material.texts}
    material.readings = await events.load(connection, versions)
    for number, own in borne_on.items():
        for revision, correction in own:
            material.lessons[revision].append(_Lesson(number, correction))
        if not any(revision in versions for revision, _ in own):
            cause = "it bears on no stored announcement; `dlemc review add` names one with --announcement"
            material.remarks.append(f"left out: decision {number}: {cause}")
    return material


def _without_cancelled(decided: DecidedEvents) -> list[Row[Any]]:
    """To reject only a decision's own event is to undo that decision, and says nothing of the notices."""
    cancelled = set()
    for one in decided.standing:
        named = decided.events.get(one.event_id)
        if one.revision in decided.of_one_event and named and named.revision in decided.stated:
            cancelled |= {one.revision, named.revision}
    return [one for one in decided.standing if one.revision not in cancelled]


def _corrections(decision: Row[Any], decided: DecidedEvents) -> Iterator[tuple[UUID, Correction]]:
    lineage, right = _lineage(decision, decided), decided.stated.get(decision.revision)
    replaced = defaultdict(set)
    for role, change in (item for one in lineage for item in one.changes.items()):
        old = change["from"]
        replaced[role].add(old.partition(".")[0] if old and role == "security_code" else old)
    named, is_misread = {one.event_id for one in lineage}, decision.revision in decided.of_one_event
    for addition in (one for one in lineage if one.found_in):
        yield addition.found_in, Correction(None, right, added=decided.stated.get(addition.revision))
    for event_id in dict.fromkeys(event_id for one in lineage for event_id in one.event_ids):
        if (stored := decided.events.get(event_id)) and stored.revision not in decided.stated:
            yield stored.revision, Correction(stored.event, right, replaced, event_id in named, is_misread)


def _lineage(decision: Row[Any], decided: DecidedEvents) -> list[Row[Any]]:
    """The decision, those whose events it was made on, and so on back to the notices."""
    lineage = [decision]
    for one in lineage:
        meant = (decided.events[event_id].revision for event_id in one.event_ids if event_id in decided.events)
        earlier = (decided.by_revision[revision] for revision in meant if revision in decided.by_revision)
        lineage += [row for row in earlier if all(row is not known for known in lineage)]
    return lineage


def _notices(material: _Material, schema: Schema) -> Iterator[Notice]:
    for text in material.texts:
        lessons, reading = material.lessons[text.revision], material.readings[text.revision]
        corrections = [_with_names(lesson.correction, text, reading) for lesson in lessons]
        notice, left_out = corrected_notice(text.document, reading, corrections, schema)
        numbers = ", ".join(dict.fromkeys(str(lesson.decision_id) for lesson in lessons))
        material.remarks += [f"left out of {text.id} (decision {numbers}): {what}" for what in left_out]
        if notice:
            yield notice


def _with_names(correction: Correction, text: Announcement, reading: Sequence[Event]) -> Correction:
    """An added event has only what was typed. Without its names, it would teach the model to miss those."""
    if correction.read or not (added := correction.right) or not (code := added.value("security_code")):
        return correction
    names = {"short_name": text.short_name} if text.security_code == code else {}
    for event in (one for one in reading if one.value("security_code") == code):
        names |= {role: event.value(role) for role in ("short_name", "company") if event.value(role)}
    known = {role: Argument(name, name) for role, name in names.items() if name}
    return replace(correction, right=replace(added, arguments=added.arguments | known))

"""What an announcement states, and when two statements are one fact."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from model import Schema

EventJson = dict[str, Any]
"""An event as `extract --json` prints it, with the text of its evidence."""
Fact = tuple[str, ...]

_OPENING = "09:30:00"
_NAMES_OF_A_SECURITY = ("security_code", "short_name", "security_name")
_WITHIN_THE_DAY = re.compile("盘中|触[发及]|临时?停")


class Origin(NamedTuple):
    """One model's reading of one revision. `citation` is the `announcement` of an alert."""

    identity: UUID
    revision: UUID
    model_version: str
    citation: dict[str, str | None]


@dataclass(frozen=True, eq=False)
class Statement:
    """An event as one announcement has it. One that is known only from an earlier alert has no `event_id`."""

    event_id: UUID | None
    event: EventJson
    origin: Origin


def value(event: EventJson, role: str) -> str | None:
    typed: str | None = event["arguments"].get(role, {}).get("value")
    return typed


def details(event: EventJson) -> dict[str, str]:
    """What a subscriber acts on. New offsets, wording or confidence are not worth an alert."""
    return {role: argument["value"] or argument["text"] for role, argument in event["arguments"].items()}


def fact_of(event: EventJson, code: str | None, schema: Schema) -> Fact | None:
    """Type, code, anchor, date and time. An event that leaves any of them open is one fact with no other."""
    declared = schema.types.get(event["type"])
    if declared is None:
        return None
    anchors = [role for place, role in enumerate(declared.anchors) if not place or role not in _NAMES_OF_A_SECURITY]
    parts = [
        event["type"],
        code,
        *(value(event, role) for role in anchors if role != "security_code"),
        value(event, "effective_date"),
        _start(event, declared.intraday),
    ]
    return tuple(map(str, parts)) if all(parts) else None


def _start(event: EventJson, may_be_intraday: bool) -> str | None:
    """An event of a whole day begins at the opening, whether or not the text says so."""
    if "effective_time" in event["arguments"]:
        return value(event, "effective_time")
    return _OPENING if not may_be_intraday or _resumes_for_a_whole_day(event) else None


def _resumes_for_a_whole_day(event: EventJson) -> bool:
    """A date without mentions came from the feed's stamp, which only an intraday event takes."""
    is_dated = bool(event["arguments"].get("effective_date", {}).get("mentions"))
    return event["type"] == "resumption" and is_dated and not _WITHIN_THE_DAY.search(event["evidence"]["text"])

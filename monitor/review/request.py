"""What someone asks to be decided, and the values that they type."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal
from uuid import UUID

from model import Argument, DateReader, Schema, ValueKind, read_code, trading_days_in, typed_value
from monitor.announcements.announcement import storable
from monitor.announcements.published import YEARS, parse_published
from monitor.announcements.revisions import start_of
from monitor.book.rulings import Rank
from monitor.errors import MonitorError

Action = Literal["confirm", "reject", "correct", "add"]

MAX_NAME_LENGTH = 100
MAX_REASON_LENGTH = 1000
_ISO_LENGTH = re.compile(r"P(?:\d{1,3}[YMWD]|T\d{1,4}[HM])")
_EXAMPLES = {
    ValueKind.CODE: "600000 or 600000.SH",
    ValueKind.EXCHANGE: "SSE or 深交所",
    ValueKind.DATE: "2026-03-09",
    ValueKind.TIME: "10:30",
    ValueKind.DATETIME: "2026-03-09 10:30",
    ValueKind.DURATION: "1天, 30分钟 or 5个交易日",
    ValueKind.PERIOD: "2025年3月9日至2026年3月8日",
    ValueKind.NUMBER: "5000万股, 4.5% or 100元",
    ValueKind.NAME: "岚湖精机",
}


class Refused(MonitorError):
    """The decision cannot be made as it was asked for. Nothing has changed."""


class Outranked(Refused):
    """The list may not change what a person has decided."""


@dataclass(frozen=True, kw_only=True)
class Request:
    action: Action
    who: str
    reason: str = ""
    event_id: UUID | None = None
    """For all but `add`. The decision is on that event's fact, and so on every notice of it."""
    only_this_event: bool = False
    """For `reject`: the fact stands if other notices state it."""
    type: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    """Roles, by their English or Chinese names, with values as people type them. An empty one removes the role."""
    found_in: UUID | None = None
    """For `add`: the revision in which the model missed it."""
    rank: Rank = Rank.PERSON
    stopped_through: date | None = None
    """For a suspension in the list: the last day on which it is known to run."""
    is_history: bool = False
    """No first alert is sent. Those who were told of the fact still hear of a change."""

    def __post_init__(self) -> None:
        check_signature(self.who, self.reason)
        if self.action == "add" and not self.type:
            raise Refused("name the type of the event to add, such as suspension or 停牌")
        if self.action == "correct" and not (self.type or self.values):
            raise Refused("name what to correct: the date, the code, the type or another role")


def check_signature(who: str, reason: str) -> None:
    if not who.strip():
        raise Refused("say who decides")
    for name, text, limit in ("name", who, MAX_NAME_LENGTH), ("reason", reason, MAX_REASON_LENGTH):
        if len(text) > limit:
            raise Refused(f"the {name} is longer than the limit of {limit:,} characters")
        if storable(text) != text:
            raise Refused(f"the {name} has characters that are not text")


def one_type(written: str, schema: Schema) -> str:
    try:
        types = schema.resolve(written.strip())
    except ValueError as error:
        raise Refused(str(error)) from None
    if written.strip() in schema.groups:
        raise Refused(f"{written} is a group; name one of {', '.join(types)}")
    return types[0]


def read_values(values: Mapping[str, str], event_type: str, schema: Schema) -> dict[str, Argument | None]:
    """By each role's English name. None removes the role."""
    if event_type not in schema.types:
        if values:
            raise Refused(f"the model that DLEMC_MODEL names has no type {event_type}")
        return {}
    roles = schema.types[event_type].roles
    names = {name: role for role in roles for name in (role, schema.roles[role].chinese)}
    if unknown := [name for name in values if name not in names]:
        raise Refused(f"{event_type} has no role {unknown[0]:.60}; it has {', '.join(roles)}")
    return {
        names[name]: _argument(written.strip(), names[name], schema) if written.strip() else None
        for name, written in values.items()
    }


def _argument(written: str, role: str, schema: Schema) -> Argument:
    kind = schema.roles[role].kind
    if len(written) <= MAX_NAME_LENGTH and storable(written) == written:
        if value := _plain_value(written, kind) or typed_value(written, schema.roles[role], DateReader(None)):
            if kind not in (ValueKind.DATE, ValueKind.DATETIME) or int(value[:4]) in YEARS:
                return Argument(written, value)
        elif kind is ValueKind.DURATION and trading_days_in(written):
            return Argument(written, None)
    raise Refused(f"{role}: cannot read {written!r:.60}; write it as in {_EXAMPLES[kind]}")


def _plain_value(written: str, kind: ValueKind) -> str | None:
    """The forms that people and programs write, and notices do not."""
    if kind is ValueKind.CODE:
        return security.code if (security := read_code(written)) else None
    if kind is ValueKind.EXCHANGE:
        return written.upper() if written.upper() in ("SSE", "SZSE", "BSE", "NEEQ", "HKEX") else None
    if kind is ValueKind.DURATION:
        return written if _ISO_LENGTH.fullmatch(written) else None
    with suppress(ValueError):
        if kind is ValueKind.DATETIME:
            return start_of(parse_published(written)).isoformat()
        if kind is ValueKind.DATE and not isinstance(day := parse_published(written), datetime):
            return day.isoformat()
    return None

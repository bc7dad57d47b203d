"""JSON Schema for what goes in and what comes out. Both allow other keys, since later releases may add some."""

from typing import Any, get_args

from model import Exchange, Schema
from monitor.alerts.board_json import BRIEFING_TYPE
from monitor.alerts.board_words import STATUSES
from monitor.alerts.chains import Kind
from monitor.alerts.lines import Group
from monitor.announcements.announcement import MAX_NAME_LENGTH, MAX_TEXT_LENGTH
from monitor.announcements.feeds.fields import names_of
from monitor.settings.feed_fields import FIELDS, FeedFields, FieldName

DIALECT = "https://json-schema.org/draft/2020-12/schema"
Json = dict[str, Any]

_MEANINGS: dict[FieldName, str] = {
    "id": "With source, the identity. Other content under a known identity is a revision. By default a hash.",
    "source": "The feed's name. A known feed's records imply it.",
    "title": "Plain text.",
    "body": "Plain text.",
    "published": "A date, a time (in Beijing unless it has a zone), or seconds or milliseconds since 1970.",
    "security_code": "The security under which it is filed.",
    "short_name": "That security's short name.",
    "url": "The link that alerts carry.",
}


def announcement_schema(feed_fields: FeedFields) -> Json:
    properties: Json = {}
    for field in FIELDS:
        properties[field] = _own_field(field)
        for name in names_of(field, feed_fields)[1:]:
            properties.setdefault(name.partition(".")[0], {"description": f"Gives {field} where that is absent."})
    text_names = [*names_of("title", feed_fields), *names_of("body", feed_fields), "TITLE"]
    return {
        "title": "Announcement",
        "description": "A message of the input topic. It needs a title or a body, under our name for it or a feed's.",
        "type": "object",
        "properties": properties,
        "anyOf": [_has_text(name.split(".")) for name in text_names],
    }


def alert_schema(schema: Schema) -> Json:
    roles = {name: {**_ARGUMENT, "description": role.chinese} for name, role in schema.roles.items()}
    data = _object(
        {
            "type": {**_text("The event's type."), "examples": list(schema.types)},
            "master": {"type": "boolean", "description": "Whether the announcement is chiefly about this event."},
            "confidence": {"type": "number", "minimum": 0, "maximum": 1},
            "evidence": _object({**_SPAN["properties"], "text": _text("The words that announce the event.")}),
            "arguments": {"type": "object", "properties": roles, "additionalProperties": _ARGUMENT},
            "first_alert_id": _uuid("The id of the created alert that this one continues, or its own."),
            "model_version": _text("The model that found the event."),
            "announcement": _ANNOUNCEMENT,
        },
        optional={
            "exchange": {"enum": [*get_args(Exchange), None], "description": "The security's exchange, if known."},
            "previous": {
                "type": "object",
                "description": "In an update, each changed role's value as last told.",
                "additionalProperties": {"type": ["string", "null"]},
            },
            "contradicted_by": {
                "type": "array",
                "description": "In an update, the announcements that still state another date or time.",
                "items": _ANNOUNCEMENT,
            },
        },
    )
    envelope = {
        "specversion": {"const": "1.0"},
        "id": _uuid("The same on every repeat of this alert."),
        "source": {"const": "dlemc-monitor"},
        "type": {"enum": [f"dlemc.event.{kind}" for kind in get_args(Kind)]},
        "subject": _text("The security's code, else its name, else the announcement's id."),
        "time": {**_text("When the alert was made."), "format": "date-time"},
        "datacontenttype": {"const": "application/json"},
        "data": data,
    }
    return {"title": "Alert", "description": "A CloudEvents 1.0 message about one event.", **_object(envelope)}


def briefing_schema() -> Json:
    feed = {
        "newest_at": _time("When the newest announcement was stored."),
        "age_seconds": {"type": ["integer", "null"], "minimum": 0},
        "is_stale": {"type": "boolean", "description": "The feed is silent, so halts may be missing."},
    }
    data = {
        "due_at": _time("The time for which it was set.", nullable=False),
        "at": _time("The moment of which it tells.", nullable=False),
        "feed": _object(feed),
        "watched": {"type": ["integer", "null"], "description": "The watchlist's size, or null for the market."},
        "unknown_names": {"type": "array", "items": _text("A watchlist's name that leads to no security.")},
        "lines": {"type": "array", "items": _object(_line())},
    }
    envelope = {
        "specversion": {"const": "1.0"},
        "id": _uuid("The same on every repeat of this briefing."),
        "source": {"const": "dlemc-monitor"},
        "type": {"const": BRIEFING_TYPE},
        "subject": _text("The briefing's name in the settings."),
        "time": _time("When it was written.", nullable=False),
        "datacontenttype": {"const": "application/json"},
        "data": _object(data),
    }
    about = "A CloudEvents 1.0 message about all that is not trading as usual."
    return {"title": "Briefing", "description": about, **_object(envelope)}


def _line() -> Json:
    texts = "type", "security_kind", "evidence", "announcement_id", "source", "title", "url", "authority", "decided_by"
    return {
        "group": {"enum": list(Group), "description": "Its heading. A security may be under several."},
        "security_code": _text("The latest code, or null if only the name is known.", nullable=True),
        "exchange": {"enum": [*get_args(Exchange), None]},
        "short_name": _text("The security's name.", nullable=True),
        "status": {"enum": list(STATUSES), "description": "As in the view security_status."},
        "since": _time("When that status began."),
        "start_is_stated": {"type": ["boolean", "null"]},
        "next_status": {"enum": [*STATUSES, None]},
        "next_change_at": _time("Midnight if only the day is stated."),
        "next_is_stated": {"type": ["boolean", "null"]},
        "expected_end": _time("Of the stop that is running or announced."),
        "stated_end": _text("That end in the notice's words.", nullable=True),
        "last_trading_date": {"type": ["string", "null"], "format": "date"},
        "effective_date": {**_text("The day of a call or a risk warning.", nullable=True), "format": "date"},
        "is_disputed": {"type": "boolean"},
        "event_id": {**_text("The event that the line rests on.", nullable=True), "format": "uuid"},
        "confidence": {"type": ["number", "null"], "minimum": 0, "maximum": 1},
        "published": _time("Of its announcement."),
        "decision_id": {"type": ["integer", "null"], "description": "Set if a person or the halt list decided it."},
        **{name: {"type": ["string", "null"]} for name in texts},
    }


def _own_field(field: FieldName) -> Json:
    if field in ("title", "body"):
        return {**_text(_MEANINGS[field], nullable=True), "maxLength": MAX_TEXT_LENGTH}
    is_security = field in ("security_code", "short_name")
    types = ["string", "number", *(["array"] if is_security else []), "null"]
    limit = {"maxLength": MAX_NAME_LENGTH} if is_security or field == "source" else {}
    return {"type": types, "description": _MEANINGS[field], **limit}


def _has_text(path: list[str]) -> Json:
    return _object({path[0]: _has_text(path[1:])}) if path else {"type": "string", "pattern": r"\S"}


def _object(required: Json, optional: Json | None = None) -> Json:
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def _text(description: str, *, nullable: bool = False) -> Json:
    return {"type": ["string", "null"] if nullable else "string", "description": description}


def _time(description: str, *, nullable: bool = True) -> Json:
    return {**_text(description, nullable=nullable), "format": "date-time"}


def _uuid(description: str) -> Json:
    return {**_text(description), "format": "uuid"}


_SPAN = _object(
    {
        "field": {"enum": ["title", "body"]},
        "start": {"type": "integer", "minimum": 0, "description": "In code points."},
        "end": {"type": "integer", "minimum": 0, "description": "Just past the last code point."},
    }
)
_VALUE = _object(
    {
        "text": _text("The fullest mention."),
        "value": _text("The typed value, or null if it can't be known.", nullable=True),
        "mentions": {"type": "array", "items": _SPAN, "description": "Empty if it was taken from the feed."},
    }
)
_ARGUMENT = _object(
    _VALUE["properties"],
    optional={
        "values": {"type": "array", "items": _VALUE, "description": "Each value of a role that holds several."},
        "inferred": {"const": True, "description": "The book worked it out; this announcement does not state it."},
        "expected": {"const": True, "description": "This end is only expected, so the stop does not end by itself."},
    },
)
_ANNOUNCEMENT = _object(
    {
        "id": _text("The feed's id."),
        "source": _text("The feed's name, which may be empty."),
        "revision": _uuid("The row of the table announcements."),
        "title": _text("Empty if it has none."),
        "url": _text("Its link.", nullable=True),
        "published": _text("An ISO 8601 date, or a time in Beijing.", nullable=True),
    }
)

"""What an announcement is: its fields, its identity, its revisions and its limits."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, Self
from uuid import UUID

from model import Document, Exchange, Security, read_code
from monitor.announcements.feeds import doubt_about_code, is_translated, plain_body, records_in, translate
from monitor.announcements.feeds.fields import OTHER_CODES
from monitor.announcements.pages.page_breaks import without_furniture
from monitor.announcements.published import parse_published
from monitor.formats.text import Unreadable
from monitor.identifiers import digest, hex_digest
from monitor.settings import MAX_MESSAGE_BYTES
from monitor.settings.feed_fields import FIELDS, NO_FEED_FIELDS, FeedFields

MAX_TEXT_LENGTH = 4_000_000
"""Code points of title and body together."""
MAX_JSON_DEPTH = 64
MAX_NAME_LENGTH = 256
"""Code points of `source`, `security_code` and `short_name`. A longer `id` is hashed."""

_ROUNDED = re.compile(r"\d(?:\.\d+)?E\+\d\d")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_JSON_TYPES = {dict: "an object", list: "an array", str: "a string", bool: "a boolean", type(None): "null"}


class InvalidMessage(ValueError):
    """The input is not an announcement, and trying again cannot help. `reason` is a short, stable code."""

    def __init__(self, reason: str, cause: str) -> None:
        super().__init__(cause)
        self.reason = reason


@dataclass(frozen=True, kw_only=True)
class Announcement:
    """One revision of an announcement. `published` is a `date` where the feed gave no time of day."""

    id: str
    source: str = ""
    title: str = ""
    body: str = ""
    published: date | datetime | None = None
    security_code: str | None = None
    exchange: Exchange | None = None
    short_name: str | None = None
    url: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    """A feed's own and unknown fields, and the original of an id, a code or a time that could not be used."""
    warning: str | None = None

    @classmethod
    def from_message(cls, value: bytes | None, feed_fields: FeedFields = NO_FEED_FIELDS) -> Self:
        """Parses a Kafka message. Raises nothing but `InvalidMessage`."""
        if value is None:
            raise InvalidMessage("tombstone", "the message has no value (a tombstone)")
        if len(value) > MAX_MESSAGE_BYTES:
            raise InvalidMessage("too_large", f"{len(value):,} bytes is over the limit of {MAX_MESSAGE_BYTES:,}")
        return cls.from_record(load_json(value), feed_fields)

    @classmethod
    def from_record(cls, record: object, feed_fields: FeedFields = NO_FEED_FIELDS) -> Self:
        """Parses decoded JSON, in our own names or a feed's. Raises nothing but `InvalidMessage`."""
        record = _storable_object(record)
        is_ours, has_own_body = is_translated(record, feed_fields), True
        if not is_ours:
            if records := records_in(record, feed_fields):
                record = _storable_object(_only_record(records))
            has_own_body = isinstance(record.get("body"), str) and bool(record["body"].strip())
            # Again, since a list that was saved as text can spell what is unstorable with escapes.
            record = _storable_object(translate(record, feed_fields))
        title, body = _text(record, "title"), _text(record, "body")
        if (length := len(title) + len(body)) > MAX_TEXT_LENGTH:
            raise InvalidMessage("too_long", f"{length:,} characters of text is over the limit of {MAX_TEXT_LENGTH:,}")
        try:
            plain = plain_body(body, is_declared_plain=has_own_body)
        except Unreadable as error:
            raise InvalidMessage("too_long", f"the body {error}") from None
        if not (title.strip() or plain.strip()):
            raise InvalidMessage("no_text", "there is neither a title nor a body")

        extra = {name: value for name, value in record.items() if name not in FIELDS}
        published, warning = None, None
        try:
            if written := _text(record, "published").strip():
                published = parse_published(written)
        except ValueError:
            # The event matters more than its stamp: go on without one, and never guess.
            extra["published"] = record["published"]
            warning = f"published is ignored: {record['published']!r:.60} is not a date or time such as 2026-04-03"

        security = read_code(code := _name(record, "security_code"))
        if code and not security:
            extra["security_code"], warning = code, f"security_code is ignored: {code!r:.60} is not a security's code"
        elif not (code or is_ours):
            warning = warning or doubt_about_code(record, feed_fields)

        content: dict[str, Any] = {
            "security_code": security.code if security else None,
            "short_name": _name(record, "short_name") or None,
            "published": published,
            "url": _text(record, "url").strip() or None,
            "title": title,
            "body": body,
        }
        feed_id = _text(record, "id").strip()
        if len(feed_id) > MAX_NAME_LENGTH:
            extra["id"], feed_id = feed_id, hex_digest(feed_id)
        elif _ROUNDED.fullmatch(feed_id):
            # Many announcements share such an id, and would displace each other as revisions.
            extra["id"], feed_id = feed_id, ""
            warning = f"id is ignored: a spreadsheet has rounded it to {extra['id']}"
        # The hash is of the body as it was sent, so that a better reading of it is a revision.
        feed_id = feed_id or _content_hash(**content)
        content["body"] = plain
        exchange = security.exchange if security else None
        return cls(
            id=feed_id, source=_name(record, "source"), exchange=exchange, extra=extra, warning=warning, **content
        )

    @cached_property
    def identity(self) -> UUID:
        """The same for every revision of one announcement."""
        return digest(self.source, self.id)

    @cached_property
    def revision(self) -> UUID:
        """The same for every repeat of this content under this identity. Unknown fields don't count."""
        content = _content_hash(self.security_code, self.short_name, self.published, self.url, self.title, self.body)
        return digest(self.source, self.id, content)

    @property
    def security(self) -> Security | None:
        """The one that it is filed under. The exchanges' own feeds carry only their own securities."""
        written = read_code(self.security_code or "")
        if written and self.exchange:
            return Security(written.code, self.exchange)
        return written and written.placed(self.source.upper(), self.short_name)

    @property
    def has_body(self) -> bool:
        return bool(self.body) and not self.body.isspace()

    @cached_property
    def document(self) -> Document:
        """What the model reads. The stored body, and so the revision, keep their page numbers."""
        others = self.extra.get(OTHER_CODES)
        return Document(
            id=self.id,
            title=self.title,
            body=without_furniture(self.body),
            published=self.published,
            security_code=self.security_code,
            short_name=self.short_name,
            other_codes=tuple(code for code in others if isinstance(code, str)) if isinstance(others, list) else (),
        )

    def to_message(self) -> bytes:
        """A message that parses back to this announcement."""
        record = {name: getattr(self, name) for name in FIELDS if getattr(self, name)} | self.extra
        if self.security_code:
            record["security_code"] = str(Security(self.security_code, self.exchange))
        return json.dumps(record, ensure_ascii=False, default=lambda moment: moment.isoformat()).encode()


def load_json(text: str | bytes) -> Any:
    """Decodes JSON, allowing raw line breaks in strings. A syntax error is the `__cause__` of what it raises."""
    try:
        with suppress(json.JSONDecodeError):  # Any option makes `loads` build a decoder, which doubles its time.
            return json.loads(text)
        return json.loads(text, strict=False)
    except UnicodeError as error:
        raise InvalidMessage("not_text", f"not UTF-8 text: {error}") from None
    except json.JSONDecodeError as error:
        raise InvalidMessage("not_json", f"not JSON: {error.msg} (column {error.colno})") from error
    except ValueError:
        raise InvalidMessage("not_json", "not JSON: a number has thousands of digits") from None
    except RecursionError:
        raise _too_deep() from None


def storable(text: str) -> str:
    """Replaces what PostgreSQL and tokenizers refuse, NUL and lone surrogates, one for one so that offsets hold."""
    return text if _is_storable(text) else _UNSTORABLE.sub("\ufffd", text)


def _is_storable(text: str) -> bool:
    """Several times as fast as a search for the pattern."""
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def _only_record(records: list[Any]) -> object:
    """A message may be a feed's response that wraps one record."""
    if len(records) > 1:
        cause = (
            f"it is a whole response of {len(records):,} records; send each alone, or save it and `dlemc publish` it"
        )
        raise InvalidMessage("no_text", cause)
    return records[0]


def _storable_object(record: object) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InvalidMessage("not_object", f"expected a JSON object, found {_json_type(record)}")
    if all(isinstance(value, str) for value in record.values()) and _is_storable("".join([*record, *record.values()])):
        return record
    return dict(_storable_json(record, depth=1))


def _storable_json(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None  # pandas writes NaN for an empty cell.
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_JSON_DEPTH:
        raise _too_deep()
    if isinstance(value, list):
        return [_storable_json(item, depth + 1) for item in value]
    return {storable(name): _storable_json(item, depth + 1) for name, item in value.items()}


def _too_deep() -> InvalidMessage:
    return InvalidMessage("too_deep", f"the JSON is nested deeper than the limit of {MAX_JSON_DEPTH}")


def _json_type(value: object) -> str:
    return _JSON_TYPES.get(type(value), "a number")


def _text(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    if value is None or isinstance(value, str):
        return value or ""
    if name in ("title", "body") or isinstance(value, bool | list | dict):
        raise InvalidMessage("bad_field", f"{name} must be text, not {_json_type(value)}")
    return str(value).removesuffix(".0")


def _name(record: dict[str, Any], name: str) -> str:
    text = _text(record, name).strip()
    if len(text) > MAX_NAME_LENGTH:
        raise InvalidMessage("bad_field", f"{name} is longer than the limit of {MAX_NAME_LENGTH} characters")
    return text


def _content_hash(
    security_code: str | None, short_name: str | None, published: date | None, url: str | None, title: str, body: str
) -> str:
    return hex_digest(security_code, short_name, published.isoformat() if published else None, url, title, body)

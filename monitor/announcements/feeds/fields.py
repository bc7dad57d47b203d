"""Finds each field of an announcement in a record, under whichever name it has there."""

import ast
import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from model import read_code
from monitor.announcements.feeds import hong_kong
from monitor.announcements.feeds.html_text import plain_line
from monitor.announcements.feeds.securities import choose_security, other_codes
from monitor.announcements.feeds.table import CRAWLERS, FEEDS, LINK_IDS, VAGUE_BODY, VAGUE_CODES, VAGUE_NAME, Feed
from monitor.announcements.published import parse_published
from monitor.settings.feed_fields import FIELDS, FeedFields, FieldName

OTHER_CODES = "other_security_codes"
MAX_LIST_CELL = 20_000
"""Characters of a list that was saved as text."""
NO_VALUE = frozenset(
    {"", "-", "--", "—", "nan", "nat", "none", "null", "na", "n/a", "#n/a", "<na>", "\\n", "undefined"}
)
"""What programs write for an empty field."""
_MOST_BITS = 10_000
"""Python refuses to write a much longer number in decimals."""
_HIGHLIGHT = re.compile(r"</?em\b[^<>]*>", re.IGNORECASE)
_ORIGIN = re.compile(r"(?:https?:)?//[^/]*|(?:[a-z0-9-]+\.)+(?:cn|com)(?=/)", re.IGNORECASE)
_WHOLE_CODE = re.compile(r"(?<!\d)(?:\d{6}|0\d{4})(?!\d)|[A-Za-z]")
_SHORT_NAME = re.compile(r"[^.]{0,30}")
_CHINESE = re.compile("[一-鿿]")
_OWN_NAMES = frozenset(FIELDS)
_IN_UNTIDY_NAMES = re.compile(r"[\[<\ufffd]")
_IN_NAMES = str.maketrans("", "", " _-\t\n\ufeff\u200b")


def translate(record: dict[str, Any], feed_fields: FeedFields) -> dict[str, Any]:
    """`record` with our own fields filled in. Those that it has already win, so a second pass changes nothing.

    The feed's fields stay beside ours, except the body. One of ours of the wrong type stays too, to be refused.
    """
    fields = _Fields(record, feed_fields)
    found: dict[str, str] = {name: fields.first(name) for name in ("id", "source", "title", "body", "url")}
    found["published"] = fields.best_stamp()
    codes, names = fields.securities()
    if fields.feed:
        found["title"] = _whole_title(found["title"], fields.feed, fields)
    names = [_HIGHLIGHT.sub("", name).strip("\ufffd") for name in names]  # Fixed-width exports pad with NUL.
    found["security_code"], found["short_name"] = choose_security(codes, names, found["title"])
    if fields.feed:
        _complete(found, fields.feed, fields)

    moved = None if record.get("body") == found["body"] else found["body"]
    translated = {name: value for name, value in record.items() if not (moved and value is moved)}
    for name, value in found.items():
        if _may_be_replaced(name, record.get(name)) and (value or _holds_nothing(name, record.get(name))):
            translated[name] = value
    if others := other_codes(codes, found["security_code"]):
        translated.setdefault(OTHER_CODES, others)
    return translated


def is_translated(record: dict[str, Any], feed_fields: FeedFields) -> bool:
    """True only for a record with text that `translate` would leave as it is. To see that takes far less time."""
    if feed_fields or not _OWN_NAMES.issuperset(record):
        return False
    for name, value in record.items():
        if not isinstance(value, str) or value.isspace():
            return False
        if value and name not in ("title", "body") and _is_placeholder(value):
            return False
    if (code := record.get("security_code")) and str(read_code(code)) != code:
        return False
    has_tidy_name = not _IN_UNTIDY_NAMES.search(record.get("short_name", ""))
    return has_tidy_name and bool(record.get("title") or record.get("body"))


def field_of(name: str, feed_fields: FeedFields) -> FieldName | None:
    """What a column or key of this name holds. Where it holds several fields, the first."""
    key = _fold(name)
    for field in FIELDS:
        for known in names_of(field, feed_fields):
            if key in (_fold(known), _fold(known.partition(".")[0])):
                return field
    return None


def has_text(record: dict[str, Any], feed_fields: FeedFields, *, for_sure: bool = False) -> bool:
    fields = _Fields(record, feed_fields)
    return bool(fields.first("title") or fields.first("body", without=[VAGUE_BODY] if for_sure else []))


def security_of(record: dict[str, Any], feed_fields: FeedFields, *, for_sure: bool = False) -> dict[str, list[str]]:
    """The codes and the names that it has, under our own names."""
    codes, names = _Fields(record, feed_fields).securities(for_sure=for_sure)
    return {field: values for field, values in (("security_code", codes), ("short_name", names)) if values}


def doubt_about_code(record: dict[str, Any], feed_fields: FeedFields) -> str | None:
    """For a record that gave no code: why one that it may hold was not taken."""
    vague = set(VAGUE_CODES) - _users_names(feed_fields)
    for name, value in record.items():
        if _fold(name) in vague and read_code(_as_text(value, "id")):
            return f"{name} is ignored: {value!r:.20} may be no security's code; if it is, name the field stock_code"
    return None


def names_of(field: FieldName, feed_fields: FeedFields, feed: Feed | None = None) -> list[str]:
    """The best first: our own, the user's, the record's feed's, and then every other feed's."""
    tables = [feed_fields, *((feed.names, feed.common_words) if feed else ()), *(other.names for other in FEEDS)]
    return list(dict.fromkeys([field, *(name for table in tables for name in table.get(field, ()))]))


class _Fields:
    """A record whose names are matched without regard to case, width, spaces and underscores."""

    def __init__(self, record: dict[str, Any], feed_fields: FeedFields) -> None:
        self._record = record
        self._feed_fields = feed_fields
        self._users = _users_names(feed_fields)
        self._folded = {_fold(name): value for name, value in record.items() if not _is_blank(value)}
        self.feed, self._names = _shape(_known_names().intersection(map(_fold, record)))

    def get(self, name: str) -> Any:
        exact = self._record.get(name)
        return self._folded.get(_fold(name)) if _is_blank(exact) else exact

    def first(self, field: FieldName, without: Collection[str] = ()) -> str:
        return next(self._texts(field, without), "")

    def best_stamp(self) -> str:
        stamps = list(self._texts("published"))
        if self.feed and self.feed.is_hong_kongs:
            stamps = list(map(hong_kong.year_first, stamps))
        for stamp in stamps if len(stamps) > 1 else ():
            with suppress(ValueError):
                parse_published(stamp)
                return stamp
        return stamps[0] if stamps else ""

    def securities(self, *, for_sure: bool = False) -> tuple[list[str], list[str]]:
        """The codes and the names. To be sure of a vague code, it must be whole and have a name too."""
        codes, names = self._several("security_code", VAGUE_CODES), self._several("short_name")
        if not codes and (vague := self._several("security_code")):
            written = [_as_text(self.get(name), "id") for name in VAGUE_CODES]  # Without the zeros given back.
            is_whole, is_named = any(map(_WHOLE_CODE.search, written)), any(map(_CHINESE.search, names))
            # A code that begins with a zero has lost none, so a short one is not the mainland's.
            has_lost_zeros = is_named and not any(code.startswith("0") for code in written)
            security = read_code(choose_security(vague, [], "")[0])
            if security and security.kinds and (is_whole and is_named if for_sure else is_whole or has_lost_zeros):
                codes = vague
        is_feeds_word = self.feed and VAGUE_NAME in self.feed.common_words.get("short_name", ())
        if not is_feeds_word and not (codes and all(map(_SHORT_NAME.fullmatch, names))):
            names = self._several("short_name", [VAGUE_NAME])
        if self.feed and self.feed.is_hong_kongs:
            return list(map(hong_kong.marked, hong_kong.each(codes))), hong_kong.each(names)
        return codes, names

    def _several(self, field: FieldName, without: Collection[str] = ()) -> list[str]:
        """The values of a field that may be a list. Blanks keep their places, so that codes and names pair up."""
        for value in self._values(field, without):
            value = _as_list(value)
            texts = [_as_text(item, field) for item in (value if isinstance(value, list) else [value])]
            if any(texts):
                return texts
        return []

    def _texts(self, field: FieldName, without: Collection[str] = ()) -> Iterator[str]:
        return filter(None, (_as_text(value, field) for value in self._values(field, without)))

    def _values(self, field: FieldName, without: Collection[str]) -> Iterator[Any]:
        """`without` leaves out some of the feeds' names, but none of the user's."""
        common = CRAWLERS.names.get(field, ())
        without = [*without, *(name for name in common if _fold(name) in self._users)] if self._users else without
        known = (name for name in self._names[field] if name not in without)
        for name in (field, *self._feed_fields.get(field, ()), *known):
            value = self.get(name)
            if value is None and "." in name:
                outer, *inner = name.split(".")
                value = self.get(outer)
                for step in inner:
                    value = _step_into(_as_list(value), step)
            if value is not None:
                yield value


def _users_names(feed_fields: FeedFields) -> set[str]:
    return {_fold(name) for names in feed_fields.values() for name in names}


@cache
def _known_names() -> frozenset[str]:
    names = [name for feed in FEEDS for field in FIELDS for name in names_of(field, {}, feed)]
    marks = [part for feed in FEEDS for mark in feed.marks for part in mark.split("+")]
    return frozenset(map(_fold, [*names, *(name.partition(".")[0] for name in names), *marks]))


@lru_cache(maxsize=256)
def _shape(present: frozenset[str]) -> tuple[Feed | None, dict[FieldName, list[str]]]:
    """The feed whose records have these names, and for each field the feeds' names that are worth looking up."""
    marked = (feed for feed in FEEDS for mark in feed.marks if present.issuperset(_fold(mark).split("+")))
    feed = next(marked, None)

    def is_present(name: str) -> bool:
        return _fold(name) in present or _fold(name.partition(".")[0]) in present

    return feed, {field: list(filter(is_present, names_of(field, {}, feed)[1:])) for field in FIELDS}


def _whole_title(title: str, feed: Feed, fields: _Fields) -> str:
    title = _HIGHLIGHT.sub("", title)
    if feed.is_hong_kongs:
        return plain_line(title, " ")
    end = _as_text(fields.get(feed.title_end), "id").strip() if feed.title_end else ""
    return title + end if title and not fields.get("title") and not title.endswith(end) else title


def _complete(found: dict[str, str], feed: Feed, fields: _Fields) -> None:
    """Adds what follows from knowing the feed: a whole link, an id and a source."""
    link = found["url"].strip()
    origin = _ORIGIN.match(link)
    path = "/" + link[origin.end() if origin else 0 :].lstrip("/")
    security = read_code(found["security_code"])
    if link and feed.site and not link.lower().startswith(("http://", "https://")):
        site = feed.other_sites.get(security.exchange if security else None, feed.site)
        found["url"] = (f"https://{origin[0].lstrip('/')}" if origin else site) + path
    if not link and feed.web_page and found["id"] and security:
        found["url"] = feed.web_page.format_map({"id": quote(found["id"], ""), "security_code": security.code})

    source = feed.source
    if not found["id"] and link and feed.link_source:
        found["id"], source = path, feed.link_source
    for holder in (link, *("/" + _as_text(fields.get(name), "id").strip() for name in feed.relayed_ids)):
        for site, pattern in LINK_IDS.items():
            if not found["id"] and (match := pattern.search(holder)):
                found["id"], source = match[1], site
    found["source"] = found["source"] or source

    # As a revision, a later page would displace the first and retract its events.
    page = _as_text(fields.get(feed.page_number), "id").strip() if feed.page_number else ""
    if found["id"] and page not in ("", "0", "1") and not found["id"].endswith(f"#{page}"):
        found["id"] += f"#{page}"


def _step_into(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return [item.get(name) for item in value if isinstance(item, dict) and not _is_index(item)]
    return value.get(name) if isinstance(value, dict) else None


def _is_index(entry: dict[str, Any]) -> bool:
    """Eastmoney lists indexes among the securities, with codes that are also shares' codes."""
    return "INV" in str(entry.get("ann_type")).upper().replace(" ", "").split(",")


def _as_list(value: Any) -> Any:
    """A table's cell holds a list as JSON or, if pandas saved it, as Python writes it."""
    if isinstance(value, str) and value.startswith("[") and len(value) <= MAX_LIST_CELL:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(value)
    return value


def _as_text(value: Any, field: FieldName) -> str:
    if isinstance(value, str):
        return "" if _is_blank(value) or (field not in ("title", "body") and _is_placeholder(value)) else value
    if field == "body" and isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
        return _as_text("\n".join(value), field)
    if field in ("title", "body") or isinstance(value, bool) or not isinstance(value, int | float):
        return ""
    if isinstance(value, int) and value.bit_length() > _MOST_BITS:
        return ""
    number = str(value).removesuffix(".0")
    return number.zfill(6) if field == "security_code" else number


def _holds_nothing(name: str, given: Any) -> bool:
    """For one of our fields that gave no value. Taken as it stands, an id of `nan` would be many notices' id."""
    return isinstance(given, list) or (isinstance(given, str) and name not in ("title", "body"))


def _may_be_replaced(name: str, given: Any) -> bool:
    if name in ("security_code", "short_name"):
        return not isinstance(given, dict | bool)
    return _is_blank(given) or isinstance(given, str)


def _is_placeholder(value: str) -> bool:
    return len(value) < 20 and value.strip().lower() in NO_VALUE


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def _fold(name: str) -> str:
    return _fold_short(name[:200])


@lru_cache(maxsize=2048)
def _fold_short(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().translate(_IN_NAMES)

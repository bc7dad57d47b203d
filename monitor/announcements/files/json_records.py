"""JSON and JSON Lines, whichever the file's name says: records, arrays of them, or whole responses of a feed."""

import json
import re
from collections.abc import Iterator

from monitor.announcements.announcement import InvalidMessage, load_json
from monitor.announcements.feeds import records_in
from monitor.announcements.files.records import Problem, Record
from monitor.settings.feed_fields import FeedFields

_JSONP = re.compile(r"\s*[A-Za-z_$][\w$.]{0,100}\((\{.*\}|\[.*\])\);?", re.DOTALL)
"""The exchanges and Eastmoney wrap a response in a call."""
_LOOKS_LIKE_JSON = re.compile(r'\A\s*(\{|\[\s*[{\]])|^([\w$.]{1,100}\(\[?)?\{ *"', re.MULTILINE)
_PIECE = re.compile(r"\ufeff?[{\[]+ *\n(?:[ \t].*\n?|\n)*+(?:[}\]].*\n?)?|.*\n?")
"""An indented document, such as jq prints one after another, or else a line."""
_BRACKETS = re.compile(r"[{}\[\] ]+")


def looks_like_json(text: str) -> bool:
    """It opens as JSON does, or has a line that does: JSON Lines whose first line is broken."""
    return bool(_LOOKS_LIKE_JSON.search(text))


def read_json(name: str, text: str, feed_fields: FeedFields) -> Iterator[Record | Problem]:
    try:
        whole = _load(text)
    except InvalidMessage as error:
        yield from _read_pieces(name, text, error, feed_fields)
    else:
        yield from _unpack(name, whole, feed_fields)


def _load(text: str) -> object:
    call = _JSONP.fullmatch(text)
    return load_json(call[1] if call else text)


def _read_pieces(name: str, text: str, failure: InvalidMessage, feed_fields: FeedFields) -> Iterator[Record | Problem]:
    pieces = list(_pieces(text))
    if pieces and _BRACKETS.fullmatch(pieces[0][1]) and _BRACKETS.fullmatch(pieces[-1][1]):
        yield _problem(name, 1, failure)  # One document, over many lines that are not indented.
        return
    for number, piece in pieces:
        try:
            for item in _unpack(f"{name}:{number}", _load(piece), feed_fields):
                yield item._replace(progress=number / pieces[-1][0]) if isinstance(item, Record) else item
        except InvalidMessage as error:
            yield _problem(name, number, error)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each with the number of its first line."""
    number = 1
    for piece in _PIECE.findall(text):
        if content := piece.strip().lstrip("\ufeff"):
            yield number, content
        number += piece.count("\n")


def _problem(name: str, first_line: int, error: InvalidMessage) -> Problem:
    line = error.__cause__.lineno if isinstance(error.__cause__, json.JSONDecodeError) else 1
    return Problem(f"{name}:{first_line + line - 1}", str(error))


def _unpack(place: str, content: object, feed_fields: FeedFields) -> Iterator[Record | Problem]:
    items = content if isinstance(content, list) else records_in(content, feed_fields)
    if items is None:
        yield Record(place, content)
        return
    records = []
    for item in items:  # A crawler may save an array of pages.
        page = records_in(item, feed_fields) if items is content else None
        records += [item] if page is None else page
    if not records:
        yield Problem(place, "holds no announcements", skipped=False)
    for number, record in enumerate(records, 1):
        yield Record(f"{place}, item {number}", record, number / len(records))

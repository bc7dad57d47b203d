"""JSON and JSON Lines, whichever the file's name says: one object, an array of them, or one on each line."""

import json
from collections.abc import Iterator

from monitor.announcement import InvalidMessage, load_json
from monitor.inputs.records import Problem, Record


def read_json(name: str, text: str) -> Iterator[Record | Problem]:
    try:
        whole = load_json(text)
    except InvalidMessage as error:
        yield from _read_lines(name, text, error)
    else:
        yield from _unpack(name, whole)


def _read_lines(name: str, text: str, failure: InvalidMessage) -> Iterator[Record | Problem]:
    # Not `splitlines`, which also breaks at characters that JSON allows inside a string.
    lines = [(number, line.strip().lstrip("\ufeff")) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line]
    if lines and lines[0][1] in ("{", "[") and isinstance(failure.__cause__, json.JSONDecodeError):
        yield Problem(f"{name}:{failure.__cause__.lineno}", str(failure))  # One document, laid out over many lines.
        return
    for number, line in lines:
        try:
            yield from _unpack(f"{name}:{number}", load_json(line))
        except InvalidMessage as error:
            yield Problem(f"{name}:{number}", str(error))


def _unpack(place: str, content: object) -> Iterator[Record]:
    if isinstance(content, list):
        yield from (Record(f"{place}, item {number}", item) for number, item in enumerate(content, 1))
    else:
        yield Record(place, content)

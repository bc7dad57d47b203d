"""The records inside a whole response of a feed's API, or under a key of a crawler's own."""

import json
from contextlib import suppress
from typing import Any

from monitor.announcements.feeds.fields import has_text, security_of
from monitor.settings.feed_fields import FeedFields

_WRAPPERS = (
    *("announcements", "classifiedAnnouncements", "result", "pageHelp", "data", "list", "items", "records"),
    "after",  # A database's change stream, where `before` has the row as it was.
)
"""The first of these that holds records holds them all: the SSE gives each page twice."""
_NOT_RECORDS = frozenset({*_WRAPPERS, "before", "error", "errors", "meta", "links", "related", "attachments"})
"""If no wrapper has records, every key but these is searched. They hold titles of another kind."""
_TABLES = (("fields", "items"), ("columns", "data"))
"""Column names and rows, as Tushare and pandas write them."""
MAX_DEPTH = 8
MAX_MISSES = 20_000
"""Objects and arrays that are searched in a row without finding a record."""


def records_in(response: object, feed_fields: FeedFields) -> list[Any] | None:
    """None if it is no response: an announcement itself, a feed's error message, or anything else."""
    if not isinstance(response, dict) or has_text(response, feed_fields, for_sure=True):
        return None
    search = _Search(feed_fields)
    if records := search.inside(response, 0):
        return records
    return None if has_text(response, feed_fields) else _bare_list(response, 0)


class _Search:
    """Finds the objects that have text. What stands beside them in a list is kept too, to be refused by name."""

    def __init__(self, feed_fields: FeedFields) -> None:
        self._feed_fields = feed_fields
        self._misses = 0

    def inside(self, outer: dict[str, Any], depth: int) -> list[Any]:
        rows = _table_in(outer)
        wrapped = (self._in(value, depth + 1) for value in (rows, *map(outer.get, _WRAPPERS)))
        records = next(filter(None, wrapped), [])
        if not records and not has_text(outer, self._feed_fields):
            others = (value for key, value in outer.items() if key not in _NOT_RECORDS)
            records = [record for value in others for record in self._in(value, depth + 1)]
        # A crawler may name the security once, above its announcements.
        if records and "security_code" in (security := security_of(outer, self._feed_fields, for_sure=True)):
            return [self._under(security, record) for record in records]
        return records

    def _in(self, value: Any, depth: int) -> list[Any]:
        if depth > MAX_DEPTH or self._misses > MAX_MISSES or not isinstance(value := _decoded(value), dict | list):
            return []
        if isinstance(value, dict) and has_text(value, self._feed_fields, for_sure=True):
            self._misses = 0
            return [value]
        self._misses += 1
        if isinstance(value, dict):
            return self.inside(value, depth) or [value] * has_text(value, self._feed_fields)
        items = _flatten(value)
        if items and isinstance(items[0], dict) and has_text(items[0], self._feed_fields, for_sure=True):
            self._misses = 0
            return items
        found = [self._in(item, depth + 1) for item in items]
        if not any(found):
            return []
        return [record for item, records in zip(items, found, strict=True) for record in records or [item]]

    def _under(self, security: dict[str, list[str]], record: Any) -> Any:
        if not isinstance(record, dict) or security_of(record, self._feed_fields):
            return record
        return record | security


def _table_in(outer: dict[str, Any]) -> list[Any] | None:
    for header, items in _TABLES:
        names, rows = outer.get(header), outer.get(items)
        if isinstance(names, list) and isinstance(rows, list):
            return [_name_cells(names, row) for row in rows]
    # By default pandas writes an object for each column, keyed by the rows' numbers.
    columns = list(outer.values())
    if columns and all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        numbers = list(columns[0])
        if numbers and all(map(str.isdecimal, numbers)):
            return [{name: column[number] for name, column in outer.items()} for number in numbers]
    return None


def _bare_list(response: Any, depth: int) -> list[Any] | None:
    """Of a response in which nothing has text: its items, each to be refused, or none if it is an empty page."""
    response = _decoded(response)
    if isinstance(response, list):
        return _flatten(response)
    if not isinstance(response, dict) or depth > MAX_DEPTH:
        return None
    if (rows := _table_in(response)) is not None:
        return rows
    lists = [_bare_list(response.get(key), depth + 1) for key in (*_WRAPPERS, "listInfo", "content")]
    # cninfo's page after the last has null in place of the list.
    is_empty_page = [] in lists or response.get("announcements", ()) is None
    return next(filter(None, lists), [] if is_empty_page else None)


def _decoded(value: Any) -> Any:
    """HKEXnews and log shippers put JSON into a string."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def _flatten(items: list[Any]) -> list[Any]:
    """cninfo and the SSE can group an announcement with its attachments."""
    return [record for item in items for record in (item if isinstance(item, list) else [item])]


def _name_cells(names: list[Any], row: Any) -> Any:
    return dict(zip(map(str, names), row, strict=True)) if isinstance(row, list) and len(row) == len(names) else row

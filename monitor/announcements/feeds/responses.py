"""The records inside a whole response of a feed's API."""

from typing import Any

from monitor.announcements.feeds.fields import has_text
from monitor.settings.feed_fields import FeedFields

_WRAPPERS = ("announcements", "classifiedAnnouncements", "result", "pageHelp", "data", "list", "items", "records")
_TABLES = (("fields", "items"), ("columns", "data"))
"""Column names and rows, as Tushare and pandas write them."""
_MAX_DEPTH = 3


def records_in(response: object, feed_fields: FeedFields, depth: int = 0) -> list[Any] | None:
    """None if it is no response: an announcement itself, a feed's error message, or anything else."""
    if not isinstance(response, dict) or depth > _MAX_DEPTH:
        return None
    if has_text(response, feed_fields):
        return [response] if depth else None
    for header, items in _TABLES:
        names, rows = response.get(header), response.get(items)
        if isinstance(names, list) and isinstance(rows, list):
            return [_name_cells(names, row) for row in rows]

    # cninfo's page after the last has null in place of the list.
    is_empty_page = response.get("announcements", ()) is None
    for wrapped in map(response.get, _WRAPPERS):
        records = _flatten(wrapped) if isinstance(wrapped, list) else records_in(wrapped, feed_fields, depth + 1)
        if records:
            return records
        is_empty_page |= records is not None
    return [] if is_empty_page else None


def _flatten(items: list[Any]) -> list[Any]:
    """cninfo and the SSE can group an announcement with its attachments."""
    return [record for item in items for record in (item if isinstance(item, list) else [item])]


def _name_cells(names: list[Any], row: Any) -> Any:
    return dict(zip(map(str, names), row, strict=True)) if isinstance(row, list) and len(row) == len(names) else row

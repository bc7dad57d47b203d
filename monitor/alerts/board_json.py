"""The board for programs: `dlemc status --json`, and the briefing as a CloudEvent. docs/status.md shows both."""

from datetime import UTC, date, datetime
from typing import Any
from uuid import UUID

from monitor.alerts.lines import Board
from monitor.identifiers import digest

BRIEFING_TYPE = "dlemc.briefing"


def board_json(board: Board) -> dict[str, Any]:
    feed = board.freshness
    return {
        "at": _plain(board.at),
        "feed": {
            "newest_at": _plain(feed.newest_at),
            "age_seconds": None if feed.age is None else round(feed.age.total_seconds()),
            "is_stale": feed.is_stale,
        },
        "watched": board.watched,
        "unknown_names": list(board.unknown_names),
        "lines": [{name: _plain(value) for name, value in vars(line).items()} for line in board.lines],
    }


def briefing_id(name: str, due_at: datetime) -> UUID:
    """The same in every daemon."""
    return digest("briefing", name, due_at.astimezone(UTC).isoformat())


def briefing_event(name: str, due_at: datetime, board: Board) -> dict[str, Any]:
    return {
        "specversion": "1.0",
        "id": str(briefing_id(name, due_at)),
        "source": "dlemc-monitor",
        "type": BRIEFING_TYPE,
        "subject": name,
        "time": board.at.astimezone(UTC).isoformat(timespec="milliseconds"),
        "datacontenttype": "application/json",
        "data": {"due_at": _plain(due_at), **board_json(board)},
    }


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return str(value) if isinstance(value, date | UUID) else value

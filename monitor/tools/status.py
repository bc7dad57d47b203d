"""What `dlemc status` is asked, and its answer as a table."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from model import BEIJING, OPENING
from monitor.alerts.board_words import BoardWords
from monitor.alerts.watchlist import Watchlist
from monitor.announcements.published import parse_published
from monitor.errors import MonitorError
from monitor.lists.list_file import ListFile
from monitor.lists.securities import read_one, read_securities
from monitor.settings import Settings
from monitor.store.board import Board, Group, Line, read_board
from monitor.store.database import Database
from monitor.store.migrate import check_version
from monitor.terminal import printable
from monitor.tools.listing import aligned

EVIDENCE_CHARACTERS = 40
_WORDS = BoardWords("en")
_COLUMNS = ("code", "name", "status", "since", "next", "notes", "event", "evidence")


def read_moment(written: str) -> datetime:
    """A date alone is its opening, by when that day's suspensions and resumptions are in force."""
    written = unicodedata.normalize("NFKC", written)  # A Chinese input method types a full-width colon.
    is_clock = re.fullmatch(r"\d\d?:\d\d(:\d\d)?", written.strip())
    try:
        moment = parse_published(f"{datetime.now(BEIJING).date()} {written}" if is_clock else written)
    except ValueError:
        raise MonitorError(f"--at: {written!r} is not a time such as '2026-03-09 10:00', 2026-03-09 or 10:00") from None
    return moment if isinstance(moment, datetime) else datetime.combine(moment, OPENING, BEIJING)


def read_watchlist(securities: Sequence[str], file: Path | None) -> Watchlist | None:
    """None for the whole market. An empty argument, as an unset shell variable leaves, must not come to mean that."""
    items = dict(ListFile(file, read_securities).entries) if file else {}
    for argument in securities:
        for written in re.split("[,，、]", argument.strip(",，、")):
            if (item := read_one(written)) is None:
                raise MonitorError(f"{written!r} is neither a security's code nor its name")
            items.setdefault(str(item), item)
    return Watchlist(items.values()) if items else None


async def fetch_board(settings: Settings, at: datetime | None, watchlist: Watchlist | None) -> Board:
    async with Database(settings) as database:
        await database.attempt(check_version)
        return await database.attempt(partial(read_board, settings=settings, at=at, watchlist=watchlist))


def warnings_of(board: Board) -> list[str]:
    stale = _WORDS.freshness(board.freshness) if board.freshness.is_stale else ""
    return [warning for warning in (stale, _WORDS.unknown_names(board)) if warning]


def table_of(board: Board) -> Iterator[str]:
    yield f"{board.at:%Y-%m-%d %H:%M} in Beijing, for {_WORDS.scope(board)}"
    yield from map(printable, filter(None, [_WORDS.freshness(board.freshness), _WORDS.unknown_names(board)]))
    if not board.lines:
        yield from ("", _WORDS.say("nothing"))
    for group in Group:
        if records := [_record(line) for line in board.group(group)]:
            yield from ("", f"{_WORDS.group(group)} ({len(records)})")
            yield from aligned(records, [name for name in _COLUMNS if any(one[name] for one in records)])


def _record(line: Line) -> dict[str, object]:
    evidence = " ".join((line.evidence or "").split())
    return {
        "code": str(line.security or "-"),
        "name": line.short_name,
        "status": None if line.status == "unknown" else line.status,
        "since": _WORDS.since(line),
        "next": _WORDS.outlook(line),
        "notes": _WORDS.notes(line),
        "event": line.event_id,
        "evidence": evidence[:EVIDENCE_CHARACTERS] + ("…" if evidence[EVIDENCE_CHARACTERS:] else ""),
    }

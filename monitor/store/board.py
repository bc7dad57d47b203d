"""What is not trading as usual at a moment, since when, why, and what changes next.

`read_board` is the one query behind `dlemc status`, the workbook, the briefing and the console. It works for a member
of the analysts' role. monitor/alerts/lines.py has its records, and explains each field.
"""

from datetime import date, datetime, timedelta

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, TradingCalendar
from monitor.alerts.grouping import Timeline
from monitor.alerts.holdings import Holdings, lookups_of
from monitor.alerts.lines import Board, Freshness, Group, Line
from monitor.alerts.silence import feeds_at
from monitor.alerts.uncoded import uncoded_lines
from monitor.alerts.watchlist import Watchlist
from monitor.book.entries import STOPS, security_of_book
from monitor.settings import Settings
from monitor.store import board_rows, directory
from monitor.store.board_rows import Moment
from monitor.store.tables import IS_FROM_A_FEED, among, announcements, security_names

__all__ = ["Board", "Freshness", "Group", "Line", "read_board", "read_freshness"]

_GROUPS = list(Group)


async def read_freshness(connection: AsyncConnection, settings: Settings, at: datetime | None = None) -> Freshness:
    """By the database's clock. For a past `at`, the feed is stale only if it had already gone silent by then."""
    stored_at = announcements.c.stored_at
    latest = select(stored_at).where(IS_FROM_A_FEED).order_by(stored_at.desc()).limit(1).scalar_subquery()
    newest, now = (await connection.execute(select(latest, func.now()))).one()
    if newest is None:
        return Freshness(None, None, is_stale=True)
    limit = timedelta(minutes=settings.stale_feed_minutes)
    is_stale = feeds_at(min(at or now, now), {"": newest}, limit, settings.calendar)[0].state == "stale"
    return Freshness(newest.astimezone(BEIJING), max(now - newest, timedelta()), is_stale)


async def read_board(
    connection: AsyncConnection, settings: Settings, at: datetime | None = None, watchlist: Watchlist | None = None
) -> Board:
    """The board at the aware time `at`, by default now, for the whole market or for a `watchlist`.

    Statuses go by all that is known today, as in `security_status_at`. What lay ahead of a past moment is listed
    only if it had been announced by then.
    """
    moment = await board_rows.begin(connection, at)
    holdings = await _holdings(connection, watchlist) if watchlist else None
    lines = await _lines(connection, moment, settings.calendar, holdings)
    cited = await board_rows.citations(connection, moment, {line.event_id for line in lines if line.event_id})
    for number, line in enumerate(lines):
        if line.event_id and (citation := cited.get(line.event_id)):
            lines[number] = line.but(**citation | {"is_disputed": line.is_disputed or bool(citation["is_disputed"])})
    freshness = await read_freshness(connection, settings, at)
    if not (watchlist and holdings):
        return Board(moment.at, sorted(lines, key=_order), freshness)
    held = sorted(filter(None, (holdings.place(line, moment.at) for line in lines)), key=_order)
    return Board(moment.at, held, freshness, len(watchlist.items), holdings.unknown_names(held))


async def _holdings(connection: AsyncConnection, watchlist: Watchlist) -> Holdings:
    names = lookups_of(one for one in watchlist.items if not one.security)
    bearers = select(security_names.c.security_code).where(among(security_names.c.lookup, names))
    codes = set(await connection.scalars(bearers)) if names else set()
    return Holdings(watchlist, await directory.load(connection, lookups_of(watchlist.items)), codes)


async def _lines(
    connection: AsyncConnection, moment: Moment, calendar: TradingCalendar, holdings: Holdings | None
) -> list[Line]:
    held = holdings.codes if holdings else set()
    held_only = bool(holdings and not holdings.has_names)  # A name may turn out to be any security's.
    facts = await board_rows.facts(connection, moment)
    uncoded = {book: found for book, found in facts.items() if not found[0].security_code}
    coded = [book for book in facts.keys() - uncoded.keys() if not held_only or facts[book][0].security_code in held]
    periods = await board_rows.periods(connection, moment, coded, held, held_only=held_only)
    stops = [fact.event_id for found in uncoded.values() for fact in found if fact.type in STOPS]
    heard = await board_rows.heard(connection, stops)

    lines = [line for found in uncoded.values() for line in uncoded_lines(found, heard, moment.at, calendar)]
    for book in {*periods, *coded}:
        if security := security_of_book(book):
            timeline = Timeline(security.code, security.exchange, periods[book], moment.at)
            lines += timeline.lines(facts[book], is_held=security.code in held)
    return lines


def _order(line: Line) -> tuple[object, ...]:
    if line.group in (Group.HALTED, Group.GONE, Group.UNIDENTIFIED):
        when: tuple[object, ...] = line.status == "unconfirmed", -line.since.timestamp() if line.since else 0
    else:
        change = line.next_change_at or (line.since if line.group is Group.RESUMING and not line.next_status else None)
        day = line.last_trading_date or line.effective_date or (change.date() if change else date.max)
        when = day, change.timestamp() if change else 0
    return _GROUPS.index(line.group), when, line.security_code or "", line.short_name or "", str(line.event_id)

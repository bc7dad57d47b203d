"""Checks the book against a list of halts, and lets the list enter it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path

from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, CLOSE, Security, TradingCalendar, fold
from monitor.alerts.rules import Rules
from monitor.alerts.watchlist import Aliases, Watchlist
from monitor.errors import MonitorError, Unavailable
from monitor.lists.halts import MAX_BYTES, HaltTable, read_halts
from monitor.lists.list_file import ListFile
from monitor.lists.rows import BadList
from monitor.lists.securities import read_securities
from monitor.lists.user_lists import UserLists
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.review.reconciling.comparison import Comparison
from monitor.review.reconciling.differences import Difference, Kind
from monitor.review.reconciling.listed import HaltList, Listed
from monitor.review.reconciling.reading import Reader
from monitor.review.reconciling.stops import REASON, Uncoded
from monitor.review.request import check_signature
from monitor.settings import Settings
from monitor.store import directory, reconciling
from monitor.store.database import Database
from monitor.store.migrate import check_version
from monitor.terminal import printable, progress_bar
from monitor.tools.settling import Settled, Settler

MOST_ROUNDS = 5
"""Ending one false halt can make the list credible for another, so a round that changes the book calls for one more."""


@dataclass(frozen=True)
class Options:
    file: Path
    day: date | None = None
    since: date | None = None
    watchlist: Path | None = None
    is_vouched_for: bool = False
    applied_by: str | None = None
    """None only compares."""


@dataclass
class Outcome:
    """It is filled as the work goes on, so that a run that is stopped can still say what it has done."""

    list: HaltList | None = None
    found: Sequence[Difference] = ()
    """Before anything was applied."""
    left: Sequence[Difference] = ()
    compared: int = 0
    out_of_reach: Sequence[Security] = ()
    resumed_since: Sequence[Security] = ()
    uncoded: Sequence[Uncoded] = ()
    names: Mapping[Security, str] = field(default_factory=dict)
    """For those that neither the list nor a stop names, as with Tushare's missed halts."""
    too_old: str | None = None
    """Why the file cannot be the list of the day that was given."""
    settled: Settled = field(default_factory=Settled)


async def reconcile(settings: Settings, options: Options, outcome: Outcome) -> None:
    today = datetime.now(BEIJING).date()
    table, saved_at = _read(options.file)
    watchlist = Watchlist(ListFile(options.watchlist, read_securities).entries.values()) if options.watchlist else None
    async with Database(settings) as database:
        await database.attempt(check_version)
        code_changes = await database.attempt(reconciling.renumbered)
        try:
            halt_list = Reader(settings.calendar, today, code_changes, options.day, options.since).read(table)
        except BadList as error:
            raise MonitorError(f"{options.file}: {error}") from None
        outcome.list = halt_list = replace(halt_list, saved_at=saved_at)
        if options.day and "expected" in table.columns and "day" not in table.columns:
            outcome.too_old = _too_old(saved_at, min(halt_list.day, today), settings.calendar)
        if outcome.too_old and options.applied_by is not None:
            raise MonitorError(f"{options.file}: {outcome.too_old}")

        async def compare(connection: AsyncConnection) -> tuple[Comparison, list[Security]]:
            days, codes = (halt_list.first_day, halt_list.day), [one.code for one in halt_list.securities]
            books = await reconciling.load(connection, days, codes, settings.calendar)
            comparison = Comparison(halt_list, books, settings.calendar, today, is_vouched_for=options.is_vouched_for)
            return comparison, await _watched(connection, comparison, watchlist)

        comparison, securities = await database.attempt(compare)
        differences = [one for security in securities for one in comparison.differences(security)]
        outcome.found = [one for one in differences if one.kind is not Kind.AGREED]
        _describe(outcome, comparison, securities, watchlist, outcome.found)
        nameless = {one.security for one in differences if not one.name}
        outcome.names = await database.attempt(partial(reconciling.short_names, securities=nameless, day=halt_list.day))
        if options.applied_by is None:
            return
        settler = _settler(settings, options.applied_by, f"{REASON}{halt_list.day}, {printable(options.file.name)}")
        for _ in range(MOST_ROUNDS):
            if not await _apply(database, settler, comparison, differences, outcome.settled):
                break
            comparison, securities = await database.attempt(compare)
            differences = [one for security in securities for one in comparison.differences(security)]
        left = [outcome.settled.explained(one) for one in differences if one.kind is not Kind.AGREED]
        _describe(outcome, comparison, securities, watchlist, left)


def _read(path: Path) -> tuple[HaltTable, datetime]:
    try:
        with path.open("rb") as file:
            return read_halts(file.read(MAX_BYTES + 1)), datetime.fromtimestamp(path.stat().st_mtime, BEIJING)
    except OSError as error:
        raise MonitorError(f"{path}: cannot be read: {error.strerror}") from None
    except BadList as error:
        raise MonitorError(f"{path}: {error}") from None


def _too_old(saved_at: datetime, day: date, calendar: TradingCalendar) -> str | None:
    """A download that fails leaves yesterday's file, and nothing in akshare's list shows that."""
    if saved_at >= datetime.combine(calendar.before(day), CLOSE, BEIJING):
        return None
    return f"the file was saved at {saved_at:%Y-%m-%d %H:%M}, too early to be the list of {day}; download it again"


async def _watched(connection: AsyncConnection, comparison: Comparison, watchlist: Watchlist | None) -> list[Security]:
    if not watchlist:
        return comparison.securities
    known = await directory.load(connection, [one.code for one in comparison.securities])

    def is_watched(security: Security) -> bool:
        aliases = Aliases.of([security], known)
        aliases.names.update(filter(None, [fold(comparison.list.securities.get(security, Listed()).name or "")]))
        return bool(watchlist.find(aliases))

    return list(filter(is_watched, comparison.securities))


def _describe(
    outcome: Outcome,
    comparison: Comparison,
    securities: Sequence[Security],
    watchlist: Watchlist | None,
    left: Sequence[Difference],
) -> None:
    outcome.left = left
    outcome.compared = sum(security in comparison.list.securities for security in securities)
    outcome.out_of_reach = list(filter(comparison.is_out_of_reach, securities))
    outcome.resumed_since = list(filter(comparison.may_have_resumed_wrongly, securities))
    shown = {one.event_id for one in left}
    uncoded = (one for one in comparison.books.uncoded if one.day <= comparison.list.day and one.event_id not in shown)
    outcome.uncoded = [one for one in uncoded if not watchlist or watchlist.find(Aliases([], {fold(one.name)}))]


def _settler(settings: Settings, who: str, reason: str) -> Settler:
    check_signature(who, reason)
    schema = settings.load_schema()
    return Settler(Bookkeeper(schema, settings.calendar, Rules(settings, schema, UserLists(settings))), who, reason)


async def _apply(
    database: Database, settler: Settler, comparison: Comparison, differences: Sequence[Difference], settled: Settled
) -> bool:
    """A transaction for each security, so that a daemon never waits for long. Returns whether anything changed."""
    due = dict.fromkeys(one.security for one in map(settled.explained, differences) if not one.left_because)
    with progress_bar("applying the list", len(due)) as advance:
        for security in due:
            work, own = partial(settler.settle, comparison=comparison, security=security), None
            with suppress(Unavailable):  # It may have met a daemon's locks.
                own = await database.attempt(work)
            settled.take(own or await database.attempt(work))
            advance(1)
    return bool(due)

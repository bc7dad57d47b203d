"""Reworks the books that change without an announcement: with the user's lists, the calendar, or a deletion."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING
from monitor.book.directory import Known, Naming
from monitor.book.sightings import sightings_in_list
from monitor.errors import describe
from monitor.lists.user_lists import UserLists
from monitor.pipeline.bookkeeping import Bookkeeper, Changes
from monitor.store import books, directory
from monitor.store.database import Database

log = structlog.get_logger(__name__)

NAMES_AT_ONCE = 500
BOOKS_AT_ONCE = 20
FIRST_YEAR = 2001
CALENDAR_REACH = timedelta(400)
"""How far before a changed day an entry may lie and still have counted it."""


class ListFollower:
    """Copies the user's lists to the database as they change. Each transaction is whole, so a crash loses nothing."""

    def __init__(self, database: Database, keeper: Bookkeeper, lists: UserLists) -> None:
        self._database, self._keeper, self._lists = database, keeper, lists
        self._copied: dict[object, object] = {}

    async def catch_up(self) -> None:
        lists, today = self._lists, datetime.now(BEIJING).date()
        changed = [file for file in lists.files if self._copied.get(file) is not file.entries]
        if lists.code_changes and lists.code_changes in changed:
            await self._database.persist(partial(self._renumber, lists.code_changes.entries))
        if lists.securities and lists.securities in changed:
            names = sightings_in_list(lists.securities.entries.values(), today, is_listed=True)
            before = await self._database.persist(directory.listed)
            await self._apply(
                {naming: known for naming, known in names.items() if naming not in before}, before - {*names}
            )
        for watchlist in lists.watchlists.values():
            if watchlist in changed:
                await self._apply(sightings_in_list(watchlist.entries.values(), today), ())
        self._copied |= {file: file.entries for file in changed}

    async def _renumber(self, latest_codes: Mapping[str, str], connection: AsyncConnection) -> None:
        renumbered = await directory.replace_code_changes(connection, latest_codes)
        await _rework(connection, self._keeper, Changes(renumbered=renumbered))

    async def _apply(self, names: Mapping[Naming, Known], unlisted: Iterable[Naming]) -> None:
        # A name's rivals go in together. Otherwise its first bearer would be guessed until the second came.
        by_lookup: dict[str, list[Naming]] = {}
        for naming in (*names, *unlisted):
            by_lookup.setdefault(naming.lookup, []).append(naming)
        groups = list(by_lookup.values())
        for start in range(0, len(groups), NAMES_AT_ONCE):
            some = [naming for group in groups[start : start + NAMES_AT_ONCE] for naming in group]
            changes = Changes(names={one: names[one] for one in some if one in names}, unlisted={*some} - {*names})
            await self._database.persist(partial(_rework, keeper=self._keeper, changes=changes))


async def adopt_calendar(connection: AsyncConnection, keeper: Bookkeeper) -> None:
    """Marks the books as stale that were worked out by another calendar."""
    first, end = date(FIRST_YEAR, 1, 1), date(datetime.now(BEIJING).year + 3, 1, 1)
    days = (first + timedelta(count) for count in range((end - first).days))
    exceptions = {day for day in days if keeper.calendar.is_open(day) != (day.weekday() < 5)}
    if changed := await directory.replace_calendar(connection, exceptions):
        await books.mark_stale(connection, min(changed) - CALENDAR_REACH, max(changed) + CALENDAR_REACH)


async def rework_stale(connection: AsyncConnection, keeper: Bookkeeper, only: Sequence[str] | None = None) -> int:
    """Works out some of the stale books afresh, and returns how many."""
    if stale := await books.take_stale(connection, BOOKS_AT_ONCE, only):
        await _rework(connection, keeper, Changes(stale_books=stale))
    return len(stale)


async def rework_all_stale(database: Database, keeper: Bookkeeper) -> int:
    """A book that cannot be worked out stays stale, and holds up no other."""

    async def rework(some: Sequence[str]) -> int:
        try:
            return await database.persist(partial(rework_stale, keeper=keeper, only=some), raise_timeouts=True)
        except Exception as error:
            if len(some) > 1:
                return await rework(some[: len(some) // 2]) + await rework(some[len(some) // 2 :])
            log.error("cannot work out a stale book", book=some[0], error=describe(error))
            return 0

    stale = await database.persist(books.stale)
    return sum([await rework(stale[start : start + BOOKS_AT_ONCE]) for start in range(0, len(stale), BOOKS_AT_ONCE)])


async def _rework(connection: AsyncConnection, keeper: Bookkeeper, changes: Changes) -> None:
    await keeper.save(connection, await keeper.work_out(connection, changes))

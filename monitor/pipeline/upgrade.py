"""Brings a database up to this release: its schema, and the books of announcements that were stored without any."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING
from monitor.book.sightings import earliest, sightings_in_lists
from monitor.lists.user_lists import UserLists
from monitor.pipeline import filings, reworking
from monitor.pipeline.bookkeeping import Bookkeeper, lookups_of
from monitor.settings import Settings
from monitor.store import books, directory, migrate, revisions

FIRST_VERSION_WITH_BOOKS = "0006"
PAGE = 500


async def upgrade(
    connection: AsyncConnection, settings: Settings, advance: Callable[[int], None]
) -> tuple[str | None, str]:
    """Returns the schema's versions before and after. It alerts nothing, and is done whole or not at all."""
    before, after = await migrate.upgrade(connection)
    if before and before < FIRST_VERSION_WITH_BOOKS:
        # The lists go in now. Later they would send an update for every old alert that they give a code.
        await directory.save(connection, sightings_in_lists(UserLists(settings), datetime.now(BEIJING).date()))
        await open_books(connection, Bookkeeper(settings.load_schema(), settings.calendar, rules=None), advance)
    return before, after


async def open_books(connection: AsyncConnection, keeper: Bookkeeper, advance: Callable[[int], None]) -> None:
    """For empty books. Every entry is put in its place first, and then each book is worked out once."""
    await reworking.adopt_calendar(connection, keeper)
    last = None
    while identities := await revisions.identities_after(connection, last, PAGE):
        page, last = await filings.stored_filings(connection, identities, keeper.schema), identities[-1]
        seen = earliest(one for filing in page for one in filing.sightings)
        entries = [entry for filing in page for entry in filing.entries]
        known = await directory.load(connection, lookups_of(entries) | {naming.security.code for naming in seen})
        await directory.save(connection, known.learn(seen))
        await books.add_entries(connection, [entry.filed(known) for entry in entries])
        advance(len(identities))
    await connection.execute(text("ANALYZE book_entries, security_names"))
    lookups = await books.all_lookups(connection)
    for start in range(0, len(lookups), reworking.BOOKS_AT_ONCE):  # Only now are all names known.
        entries = await books.find(connection, (), lookups[start : start + reworking.BOOKS_AT_ONCE], ())
        known = await directory.load(connection, lookups_of(entries))
        await books.add_entries(connection, [new for old in entries if (new := old.filed(known)).book != old.book])
    while count := await reworking.rework_stale(connection, keeper):
        await connection.execute(text("RELEASE SAVEPOINT unlocked"))  # Thousands would each hold a lock.
        advance(count)

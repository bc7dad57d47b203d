"""Brings a database up to this release: its schema, and the books of announcements that were stored without any."""

from collections.abc import AsyncIterator, Callable

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Schema, TradingCalendar
from monitor.book.notices import Filing
from monitor.book.sightings import earliest
from monitor.pipeline import filings, reworking
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.store import books, directory, migrate, revisions

FIRST_VERSION_WITH_BOOKS = "0006"
PAGE = 500


async def upgrade(
    connection: AsyncConnection,
    schema: Schema,
    calendar: TradingCalendar,
    advance: Callable[[int], None] = lambda _: None,
) -> tuple[str | None, str]:
    """Returns the schema's versions before and after. It alerts nothing, and is done whole or not at all."""
    before, after = await migrate.upgrade(connection)
    if before and before < FIRST_VERSION_WITH_BOOKS:
        await open_books(connection, Bookkeeper(schema, calendar, rules=None), advance)
    return before, after


async def open_books(connection: AsyncConnection, keeper: Bookkeeper, advance: Callable[[int], None]) -> None:
    """For empty books. The directory is filled first, so that no entry has to move afterwards."""
    await reworking.adopt_calendar(connection, keeper)
    async for page in _pages(connection, keeper.schema, advance):
        seen = earliest(one for filing in page for one in filing.sightings)
        known = await directory.load(connection, {naming.security.code for naming in seen})
        await directory.save(connection, known.learn(seen))
    await connection.execute(text("ANALYZE security_names"))
    async for page in _pages(connection, keeper.schema, advance):
        entries = [entry for filing in page for entry in filing.entries]
        known = await directory.load(connection, {key for one in entries if (key := one.reading.reference.lookup)})
        await books.add_entries(connection, [entry.filed(known) for entry in entries])
    await connection.execute(text("ANALYZE book_entries"))
    while count := await reworking.rework_stale(connection, keeper):
        await connection.execute(text("RELEASE SAVEPOINT unlocked"))  # Thousands would each hold a lock.
        advance(count)


async def _pages(
    connection: AsyncConnection, schema: Schema, advance: Callable[[int], None]
) -> AsyncIterator[list[Filing]]:
    last = None
    while identities := await revisions.identities_after(connection, last, PAGE):
        yield await filings.stored_filings(connection, identities, schema)
        last = identities[-1]
        advance(len(identities))

"""Where the bookkeeper looks things up, and takes its locks."""

from collections.abc import Collection, Mapping
from datetime import date
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.book.directory import Directory
from monitor.book.entries import Entry
from monitor.store import books, chains, directory


class BookSource:
    """The database as it is. A dry run lays its own changes over it."""

    async def lock(self, connection: AsyncConnection, keys: Collection[str]) -> None:
        await books.lock(connection, keys)

    async def load_directory(self, connection: AsyncConnection, lookups: Collection[str]) -> Directory:
        return await directory.load(connection, lookups)

    async def find_entries(
        self,
        connection: AsyncConnection,
        identities: Collection[UUID],
        lookups: Collection[str],
        codes: Collection[str],
    ) -> list[Entry]:
        return await books.find(connection, identities, lookups, codes)

    async def load_books(self, connection: AsyncConnection, days: Mapping[str, date]) -> books.Stored:
        return await books.load(connection, days)

    async def load_chains(
        self,
        connection: AsyncConnection,
        event_ids: Collection[UUID],
        identities: Collection[UUID],
        codes: Collection[str],
        since: date,
    ) -> chains.Snapshot:
        return await chains.load(connection, event_ids, identities, codes, since)

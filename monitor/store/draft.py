"""The books as they would be after changes that are never stored."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from uuid import UUID

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.alerts.chains import Chain
from monitor.book.chapters import OpenBooks
from monitor.book.directory import Directory, Known, Naming, Role
from monitor.book.entries import Entry, value
from monitor.store import books, chains
from monitor.store.book_source import BookSource
from monitor.store.spool import Spool


async def only_read(connection: AsyncConnection) -> None:
    """Begins the transaction again on one snapshot, which keeps its queries consistent in the place of locks."""
    await connection.execute(text("COMMIT AND CHAIN"))
    await connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"))


class Draft(BookSource):
    """Another model gives every event a new id, so entries and chains go to disk even where they say the same."""

    def __init__(self) -> None:
        self._names: dict[Naming, Known] = {}
        self._entries: Spool[Entry] = Spool()
        """One without keys is gone."""
        self._chains: Spool[Chain] = Spool()
        self._books: Spool[str] = Spool()

    def close(self) -> None:
        for spool in self._entries, self._chains, self._books:
            spool.close()

    def touched_books(self, at_once: int) -> Iterator[list[str]]:
        return self._books.pages(at_once)

    def save_names(self, learned: Mapping[Naming, Known]) -> None:
        self._names |= learned

    def save_books(self, stored: books.Stored, worked_out: OpenBooks) -> None:
        chapters = (chapter for book in stored.first_days for chapter in worked_out.chapters(book))
        entries = {entry.id: entry for chapter in chapters for entry in chapter.entries}
        for gone in stored.entries.keys() - entries.keys():
            self._entries.put(gone, stored.entries[gone])
        for entry in entries.values():
            if stored.entries.get(entry.id) is not entry:
                self._entries.put(entry.id, entry, _keys_of_entry(entry))
        for book in stored.first_days:
            self._books.put(book, book)

    def save_chains(self, changed: Collection[Chain]) -> None:
        for chain in changed:
            code, is_loose = value(chain.event, "security_code"), not (chain.links or chain.is_retracted)
            self._chains.put(
                chain.first_alert_id, chain, [*chain.links, chain.identity, chain.stated_by, is_loose and code]
            )

    async def lock(self, connection: AsyncConnection, keys: Collection[str]) -> None:
        """It takes none: see `only_read`."""

    async def load_directory(self, connection: AsyncConnection, lookups: Collection[str]) -> Directory:
        # A name that only the draft has leads on to stored rows of its security.
        leading = [one for one in self._names if one.role is Role.ISSUER or one.lookup in lookups]
        reached = {key for one in leading for key in (one.lookup, one.security.code)}
        known = await super().load_directory(connection, {*lookups, *reached})
        known.learn(self._names)
        return known

    async def find_entries(
        self,
        connection: AsyncConnection,
        identities: Collection[UUID],
        lookups: Collection[str],
        codes: Collection[str],
    ) -> list[Entry]:
        stored = await super().find_entries(connection, identities, lookups, codes)
        keys = [*identities, *(f"lookup {one}" for one in lookups), *(f"code {one}" for one in codes)]
        return [*(entry for entry in stored if entry.id not in self._entries), *self._entries.find(keys)]

    async def load_books(self, connection: AsyncConnection, days: Mapping[str, date]) -> books.Stored:
        """Whole, since their chapters may no longer begin where the stored ones do."""
        whole = dict.fromkeys(days, date.min)
        stored = await super().load_books(connection, whole)
        kept = [entry for entry in stored.entries.values() if entry.id not in self._entries]
        drafted = self._entries.find(f"book {book}" for book in days)
        return books.Stored(whole, {entry.id: entry for entry in (*kept, *drafted)})

    async def load_chains(
        self,
        connection: AsyncConnection,
        event_ids: Collection[UUID],
        identities: Collection[UUID],
        codes: Collection[str],
        since: date,
    ) -> chains.Snapshot:
        stored = await super().load_chains(connection, event_ids, identities, codes, since)
        kept = [chain for chain in stored if chain.first_alert_id not in self._chains]
        found = sorted(
            [*kept, *self._chains.find([*event_ids, *identities, *codes])], key=lambda one: one.first_alert_id
        )
        return {chain: (None, {*chain.links}) for chain in found}


def _keys_of_entry(entry: Entry) -> Iterator[object]:
    """Those by which `books.find` and `books.load` would find its row."""
    reference, code = entry.reading.reference, entry.security and entry.security.code
    yield from (entry.origin.identity, f"book {entry.book}", f"code {code}")
    if reference.lookup and not (reference.security and reference.security.exchange):
        yield from (f"lookup {reference.lookup}", f"lookup {code}")

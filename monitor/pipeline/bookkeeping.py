"""Takes any change through the books: finds those that it touches, locks them, works them out and stores them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from typing import NamedTuple

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Schema, TradingCalendar
from monitor.alerts.chains import Suppression
from monitor.alerts.difference import Difference
from monitor.alerts.rules import Rules
from monitor.book.chapters import OpenBooks
from monitor.book.directory import Directory, Known, Naming
from monitor.book.entries import Entry, lock_of, security_of_book
from monitor.book.notices import Filing
from monitor.book.sightings import earliest
from monitor.store import books, chains, directory, outbox
from monitor.store.book_source import BookSource


@dataclass(frozen=True)
class Changes:
    filings: Sequence[Filing] = ()
    names: Mapping[Naming, Known] = field(default_factory=dict)
    """What the user's lists add to the directory."""
    unlisted: Collection[Naming] = ()
    renumbered: Collection[str] = ()
    stale_books: Collection[str] = ()


class _Scope(NamedTuple):
    """What some changes touch."""

    directory: Directory
    learned: dict[Naming, Known]
    moving: list[Entry]
    days: dict[str, date]
    """For each book, the earliest day that may change."""
    locks: set[str]


class Work(NamedTuple):
    learned: dict[Naming, Known]
    stored: books.Stored
    books: OpenBooks
    chains: chains.Snapshot
    difference: Difference


@dataclass(frozen=True)
class Bookkeeper:
    schema: Schema
    calendar: TradingCalendar
    rules: Rules | None
    """Without them, nothing is alerted."""
    source: BookSource = field(default_factory=BookSource)

    async def work_out(self, connection: AsyncConnection, changes: Changes) -> Work:
        scope = await _lock(connection, self.source, changes)
        stored, told = books.Stored({}), chains.Snapshot()
        if scope.days:
            stored = await self.source.load_books(connection, scope.days)
        if scope.days or not all(filing.is_new for filing in changes.filings):
            codes = [security.code for book in scope.days if (security := security_of_book(book))]
            identities = {filing.origin.identity for filing in changes.filings}
            identities |= {entry.origin.identity for entry in stored.entries.values()}
            since = min(stored.first_days.values(), default=date.max)
            told = await self.source.load_chains(connection, stored.entries.keys(), identities, codes, since)

        open_books = OpenBooks(stored.entries.values(), self.calendar, stored.openings)
        difference = Difference(open_books, told, scope.directory, self.rules)
        is_live = not all(filing.is_muted for filing in changes.filings)
        is_backfill = bool(changes.filings) and not is_live
        difference.refile([stored.entries[entry.id] for entry in scope.moving], is_muted=is_backfill, is_live=is_live)
        for book in changes.stale_books:
            difference.review(book)
        for filing in changes.filings:
            difference.file(filing)
        return Work(scope.learned, stored, open_books, told, difference)

    async def save(self, connection: AsyncConnection, work: Work) -> list[Suppression]:
        """Returns the suppressions that were not on record before."""
        await directory.save(connection, work.learned)
        if work.stored.first_days:
            await books.save(connection, work.stored, {book: work.books[book] for book in work.stored.first_days})
        await chains.save(connection, work.chains, work.difference.chains)
        if self.rules:
            await outbox.add(connection, work.difference.alerts, self.rules.destination)
        return await chains.record(connection, work.difference.suppressions)


async def _lock(connection: AsyncConnection, source: BookSource, changes: Changes) -> _Scope:
    """What must be locked is known only from the directory, which may change until it is locked. So it looks again."""
    held: set[str] = set()
    while not (scope := await _scope_of(connection, source, changes)).locks <= held:
        # Taking more while holding some could deadlock, so all are given back first.
        await connection.execute(text("ROLLBACK TO SAVEPOINT unlocked" if held else "SAVEPOINT unlocked"))
        held |= scope.locks
        await source.lock(connection, held)
    return scope


async def _scope_of(connection: AsyncConnection, source: BookSource, changes: Changes) -> _Scope:
    added = [entry for filing in changes.filings for entry in filing.entries]
    seen = earliest(chain.from_iterable(filing.sightings for filing in changes.filings)) | {**changes.names}
    lookups = lookups_of(added) | {key for one in (*seen, *changes.unlisted) for key in (one.lookup, one.security.code)}
    lookups |= {lock_of(book) for book in changes.stale_books}

    async def directory_with_news(keys: set[str]) -> tuple[Directory, dict[Naming, Known]]:
        known = await source.load_directory(connection, keys)
        return known, known.unlist(changes.unlisted) | known.learn(seen)

    known, learned = await directory_with_news(lookups)
    affected = known.lookups_affected_by(learned)
    revised = {filing.origin.identity for filing in changes.filings if not filing.is_new}
    found = await source.find_entries(connection, revised, affected, changes.renumbered)
    if not lookups_of(found) <= lookups:
        known, learned = await directory_with_news(lookups | lookups_of(found))

    moves = {old: new for old in found if (new := old.filed(known)).book != old.book}
    replaced = [entry for entry in found if entry.origin.identity in revised]
    touched = [*replaced, *moves, *moves.values(), *(entry.filed(known) for entry in added)]
    days = {entry.book: entry.reach for entry in sorted(touched, key=lambda entry: entry.reach, reverse=True)}
    days |= dict.fromkeys(changes.stale_books, date.min)
    locks = {*map(lock_of, days), *lookups_of(touched), *affected, *changes.renumbered}
    locks |= {key for naming in learned for key in (naming.lookup, naming.security.code)}
    return _Scope(known, learned, list(moves), days, locks)


def lookups_of(entries: Collection[Entry]) -> set[str]:
    return {lookup for entry in entries if (lookup := entry.reading.reference.lookup)}

"""Books as rows: their entries, and the facts and periods that were worked out from them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cache, lru_cache
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import Date, Executable, Text, and_, bindparam, delete, func, or_, select, text, true
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Security
from monitor.announcements.revisions import Position
from monitor.book.chapters import Book
from monitor.book.entries import Entry, Origin, Reading, security_of_book
from monitor.book.facts import Fact
from monitor.book.notices import Cited, citation_of, quoted
from monitor.book.periods import Period
from monitor.store import events as event_rows
from monitor.store.revisions import published_of
from monitor.store.tables import (
    among,
    among_given,
    announcements,
    book_entries,
    events,
    facts,
    stale_books,
    status_periods,
    upsert,
)

_READING = TypeAdapter(Reading)
_PERIOD_FIELDS = [one.name for one in fields(Period)]
_ENTRIES = select(
    *book_entries.c["entry_id", "book", "identity", "revision", "model_version", "event_id", "announced_at"],
    book_entries.c.reading.cast(Text),
    *announcements.c["announcement_id", "source", "title", "url", "is_muted", *Position._fields],
    *announcements.c["published", "published_is_date"],
    *book_entries.c["reach", "fact_id", "opens_chapter", "is_overruled"],
    *events.c["ordinal", "type", "is_master", "confidence", "arguments", "security_kind"],
    *events.c["evidence", "evidence_field", "evidence_start", "evidence_end"],
).select_from(book_entries.join(announcements).outerjoin(events, events.c.event_id == book_entries.c.event_id))

_AFFECTED = _ENTRIES.where(
    or_(
        among_given(book_entries.c.identity, "identities"),
        among_given(book_entries.c.lookup, "lookups"),
        and_(among_given(book_entries.c.security_code, "lookups"), book_entries.c.lookup.is_not(None)),
        among_given(book_entries.c.security_code, "codes"),
    )
)
# The row is locked although it is not changed. Unlike advisory locks, a transaction can hold any number of these.
_LOCK = text("""
    INSERT INTO book_locks SELECT key FROM unnest(CAST(:keys AS text[])) AS key
    ON CONFLICT (key) DO UPDATE SET key = excluded.key WHERE false
""")
_LATER_PERIODS = text("""
    SELECT later.* FROM unnest(CAST(:books AS text[]), CAST(:days AS date[])) AS wanted (book, day), LATERAL (
        SELECT * FROM status_periods WHERE book = wanted.book AND ordinal >= coalesce((
            SELECT ordinal FROM status_periods
            WHERE book = wanted.book AND start_date < wanted.day ORDER BY ordinal DESC LIMIT 1
        ), 0)
    ) later ORDER BY book, ordinal
""")
_DELETE_LATER = text("""
    WITH wanted AS (
        SELECT * FROM unnest(CAST(:books AS text[]), CAST(:days AS date[]), CAST(:ordinals AS integer[]))
            AS wanted (book, day, ordinal)
    ), gone_entries AS (
        DELETE FROM book_entries WHERE entry_id = ANY (CAST(:entries AS uuid[]))
    ), gone_facts AS (
        DELETE FROM facts USING wanted WHERE facts.book = wanted.book AND facts.reach >= wanted.day
    )
    DELETE FROM status_periods p USING wanted WHERE p.book = wanted.book AND p.ordinal >= wanted.ordinal
""")


@dataclass
class Stored:
    """Some books, each from the first day of one of its chapters on."""

    first_days: dict[str, date]
    entries: dict[UUID, Entry] = field(default_factory=dict)
    places: dict[UUID, tuple[UUID | None, bool, bool]] = field(default_factory=dict)
    """Each entry's fact, whether it opens a chapter, and whether it is overruled."""
    periods: dict[str, list[Period]] = field(default_factory=lambda: defaultdict(list))

    @property
    def openings(self) -> dict[str, Period]:
        """The period in force as each book's first loaded chapter begins."""
        return {book: periods[0] for book, periods in self.periods.items() if periods and periods[0].ordinal}


async def lock(connection: AsyncConnection, keys: Iterable[str]) -> None:
    """Everyone takes them in one call and in one order, so that no two wait for each other."""
    await connection.execute(_LOCK, {"keys": sorted(keys)})


async def find(
    connection: AsyncConnection, identities: Collection[UUID], lookups: Collection[str], codes: Collection[str]
) -> list[Entry]:
    """The entries of some announcements, those that depend on some lookups, and those under some codes."""
    if not (identities or lookups or codes):
        return []
    parameters = {"identities": list(identities), "lookups": list(lookups), "codes": list(codes)}
    return [_entry(row) for row in await connection.execute(_AFFECTED, parameters)]


async def entry(connection: AsyncConnection, entry_id: UUID) -> Entry | None:
    row = (await connection.execute(_ENTRIES.where(book_entries.c.entry_id == entry_id))).first()
    return _entry(row) if row else None


async def all_lookups(connection: AsyncConnection) -> list[str]:
    return list(
        await connection.scalars(select(book_entries.c.lookup).distinct().where(book_entries.c.lookup.is_not(None)))
    )


async def load(connection: AsyncConnection, days: Mapping[str, date]) -> Stored:
    """Each book from the chapter in which its day lies."""
    stored = Stored(dict(days))
    for row in await connection.execute(_later_entries(), {"books": list(days), "days": list(days.values())}):
        entry, book = _entry(row), row.book
        stored.entries[entry.id] = entry
        stored.places[entry.id] = row.fact_id, row.opens_chapter, row.is_overruled
        stored.first_days[book] = min(stored.first_days[book], row.reach)
    parameters = {"books": list(stored.first_days), "days": list(stored.first_days.values())}
    for row in await connection.execute(_LATER_PERIODS, parameters):
        period = Period(**{name: getattr(row, name) for name in _PERIOD_FIELDS})
        period.starts_at = period.starts_at and period.starts_at.astimezone(BEIJING)
        stored.periods[row.book].append(period)
    return stored


async def save(connection: AsyncConnection, stored: Stored, worked_out: Mapping[str, Book]) -> None:
    entry_rows, fact_rows, period_rows, ends, gone = [], [], [], [], set(stored.entries)
    for key, book in worked_out.items():
        for chapter in book.chapters:
            fact_of = {entry.id: fact.id for fact in chapter.facts for entry in fact.entries}
            upheld = {entry for fact in chapter.facts for entry in fact.upheld}
            fact_rows += [_fact_row(fact) for fact in chapter.facts]
            for entry in chapter.entries:
                place = fact_of.get(entry.id), entry is chapter.entries[0], entry not in upheld
                gone.discard(entry.id)
                if stored.entries.get(entry.id) is not entry or stored.places[entry.id] != place:
                    entry_rows.append(_entry_row(entry, *place))
        periods = book.periods if (security := security_of_book(key)) else []
        unchanged = {one.ordinal: one for one in stored.periods[key]}
        period_rows += [
            {"book": key, **_security_columns(security), **vars(one)}
            for one in periods
            if unchanged.get(one.ordinal) != one
        ]
        ends.append(periods[-1].ordinal + 1 if periods else 0)
    days = [stored.first_days[key] for key in worked_out]
    await connection.execute(
        _DELETE_LATER, {"books": list(worked_out), "days": days, "ordinals": ends, "entries": [*gone]}
    )
    await upsert(connection, book_entries, entry_rows)
    await upsert(connection, facts, fact_rows)
    await upsert(connection, status_periods, period_rows)


async def add_entries(connection: AsyncConnection, entries: Sequence[Entry]) -> None:
    """Without working out their books, which are marked as stale."""
    await upsert(connection, book_entries, [_entry_row(entry, None, False, False) for entry in entries])
    if rows := [{"book": book} for book in {entry.book for entry in entries}]:
        await connection.execute(insert(stale_books).on_conflict_do_nothing(), rows)


async def mark_stale(connection: AsyncConnection, first_day: date, last_day: date) -> None:
    books = select(book_entries.c.book).distinct().where(book_entries.c.reach.between(first_day, last_day))
    await connection.execute(insert(stale_books).from_select(["book"], books).on_conflict_do_nothing())


async def stale(connection: AsyncConnection) -> list[str]:
    return list(await connection.scalars(select(stale_books.c.book)))


async def take_stale(connection: AsyncConnection, count: int, only: Collection[str] | None = None) -> list[str]:
    """They are stale again if the transaction fails."""
    some = select(stale_books.c.book).limit(count).with_for_update(skip_locked=True)
    if only is not None:
        some = some.where(among(stale_books.c.book, only))
    taken = delete(stale_books).where(stale_books.c.book.in_(some.correlate(None))).returning(stale_books.c.book)
    return list(await connection.scalars(taken))


@cache
def _later_entries() -> Executable:
    wanted = func.unnest(bindparam("books", type_=ARRAY(Text)), bindparam("days", type_=ARRAY(Date)))
    asked, other = wanted.table_valued("book", "day").render_derived("asked"), book_entries.alias("other")
    chapter = select(func.max(other.c.reach)).where(other.c.book == asked.c.book, other.c.opens_chapter)
    first_day = func.coalesce(
        chapter.where(other.c.reach <= asked.c.day).correlate(asked).scalar_subquery(), asked.c.day
    )
    # OFFSET 0 keeps this a probe of the index for each book, whatever the planner thinks of their number.
    later = _ENTRIES.where(book_entries.c.book == asked.c.book, book_entries.c.reach >= first_day).offset(0).lateral()
    return select(later).select_from(asked.join(later, true()))


def _security_columns(security: Security | None) -> dict[str, str | None]:
    return {"security_code": security.code if security else None, "exchange": security.exchange if security else None}


def _entry(row: Any) -> Entry:
    """By position, since a row finds a column by name several times more slowly."""
    entry_id, book, identity, revision, model_version, event_id, announced, reading = row[:8]
    announcement_id, source, title, url, is_muted, *first_seen = row[8:16]
    about = Cited(announcement_id, source, title, url, published_of(row))
    return Entry(
        id=entry_id,
        event=quoted(event_rows.from_row(row), row.evidence) if event_id else None,
        reading=_reading(reading),
        origin=Origin(identity, revision, model_version, citation_of(about, revision)),
        announced=announced.astimezone(BEIJING),
        first_seen=Position(*first_seen),
        ordinal=row.ordinal if event_id else 0,
        is_muted=is_muted,
        security=security_of_book(book),
    )


@lru_cache(maxsize=1024)
def _reading(written: str) -> Reading:
    """The progress notices of a stop all have the same."""
    return _READING.validate_python(json.loads(written))


def _entry_row(entry: Entry, fact_id: UUID | None, opens_chapter: bool, is_overruled: bool) -> dict[str, Any]:
    reference, reading = (
        entry.reading.reference,
        _READING.dump_python(entry.reading, mode="json", exclude_defaults=True),
    )
    sets = [name for name in reading if isinstance(getattr(entry.reading, name), frozenset)]  # Stored in one order.
    return {
        "entry_id": entry.id,
        "book": entry.book,
        "reach": entry.reach,
        "opens_chapter": opens_chapter,
        "fact_id": fact_id,
        "is_overruled": is_overruled,
        **_security_columns(entry.security),
        "lookup": None if reference.security and reference.security.exchange else reference.lookup,
        **{name: getattr(entry.origin, name) for name in ("identity", "revision", "model_version")},
        "event_id": entry.id if entry.event else None,
        "announced_at": entry.announced,
        "reading": reading | {name: sorted(reading[name]) for name in sets},
    }


def _fact_row(fact: Fact) -> dict[str, Any]:
    last = fact.latest_with("last_trading_date")
    return {
        "fact_id": fact.id,
        "book": fact.lead.book,
        "reach": fact.lead.reach,
        **_security_columns(fact.lead.security),
        "type": fact.type,
        "effective_date": fact.day,
        "effective_time": fact.clock,
        "last_trading_date": day.date() if (day := last.moment("last_trading_date")) else None,
        "new_short_name": fact.latest_with("new_short_name").value("new_short_name"),
        "event_id": fact.lead.id,
        "is_disputed": fact.is_disputed,
        "withdrawn_by": fact.withdrawn_by.origin.revision if fact.withdrawn_by else None,
        "decision_id": fact.ruling.decision_id if fact.ruling else None,
    }

"""Compares the stored books with books worked out afresh, and each receiver's alerts with the books."""

from sqlalchemy import text

from model import Schema, TradingCalendar
from monitor.pipeline.bookkeeping import Bookkeeper, Changes
from monitor.settings import Settings
from monitor.store.database import Database
from tests.faults.audit import differences, meaning

TABLES = "book_entries", "facts", "status_periods"
BOOKS_AT_ONCE = 100


async def audit_books(database_url):
    keeper, problems = Bookkeeper(Schema.load(), TradingCalendar(), None), []

    async def rows(connection, books):
        query = " UNION ALL ".join(f"SELECT t::text FROM {table} t WHERE book = ANY(:books)" for table in TABLES)
        return (await connection.execute(text(query), {"books": books})).all()

    async def compare(connection):
        every = list(await connection.scalars(text(" UNION ".join(f"SELECT book FROM {table}" for table in TABLES))))
        for books in (every[start : start + BOOKS_AT_ONCE] for start in range(0, len(every), BOOKS_AT_ONCE)):
            stored = await rows(connection, books)
            async with connection.begin_nested() as savepoint:
                for table in TABLES[1:]:
                    await connection.execute(text(f"DELETE FROM {table} WHERE book = ANY(:books)"), {"books": books})
                await keeper.save(connection, await keeper.work_out(connection, Changes(stale_books=books)))
                problems.extend(differences("row of a book", await rows(connection, books), stored))
                await savepoint.rollback()

    async with Database(Settings(database_url=database_url), patient=True) as database:
        await database.attempt(compare)
    return problems


async def audit_beliefs(receiver, types, alerts, query):
    """A receiver believes the last alert of each chain, unless that is a retraction. It drops repeats by id."""
    distinct = {alert["id"]: alert for alert in alerts}.values()
    last = map(meaning, {alert["data"]["first_alert_id"]: alert for alert in distinct}.values())
    standing = await query(
        """SELECT type, security_code, effective_date::text FROM facts WHERE withdrawn_by IS NULL AND type = ANY($1)
           EXCEPT ALL
           SELECT event_type, security_code, payload #>> '{data,arguments,effective_date,value}'
           FROM alerts JOIN deliveries USING (alert_id) WHERE receiver = $2 AND parked_at IS NOT NULL""",
        types,
        receiver,
    )
    return differences(f"belief of {receiver}", standing, [fact for _, kind, fact in last if kind != "retracted"])

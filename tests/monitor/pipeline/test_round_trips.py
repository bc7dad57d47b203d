"""A batch costs the same few statements, however many announcements it has."""

from sqlalchemy import event

from monitor.pipeline import transaction
from tests.monitor.alerting import NOTHING, heard, notice, on
from tests.monitor.helpers import finished_job


async def count_statements(store, jobs):
    """asyncpg sends a statement with many rows of parameters as one pipeline, so that counts once."""
    statements = []

    async def store_counting(connection):
        event.listen(connection.sync_connection, "before_cursor_execute", lambda *call: statements.append(call[2]))
        await transaction.store_batch(connection, jobs, "scripted-1", store.keeper)

    await store.database.attempt(store_counting)
    return len(statements)


async def test_statements_do_not_grow_with_the_batch(store):
    async def costs(codes):
        def each(prefix, body):
            return [notice(f"{prefix}{code}", body(code), published="2026-03-06T08:00:00Z") for code in codes]

        batches = {
            "new": each("a", lambda code: on(9, code)),
            "repeated": each("b", lambda code: on(9, code)),
            "corrected": each("a", lambda code: on(10, code)),
            "back to the first text": each("a", lambda code: on(9, code)),
            "withdrawn": each("a", lambda _: NOTHING) + each("b", lambda _: NOTHING),
            "junk": [finished_job(b"junk", int(code)) for code in codes],
        }
        return {name: await count_statements(store, jobs) for name, jobs in batches.items()}

    one, many = await costs(["600000"]), await costs([str(600001 + number) for number in range(100)])
    assert one == many
    assert many["new"] <= 23 and max(many.values()) <= 26, many
    assert len(await heard(store)) == 4 * 101

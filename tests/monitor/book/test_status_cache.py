"""The cache behind security_status: it hides no change, blocks no writer, and the daemon keeps it filled."""

import asyncio

from monitor.pipeline import transaction
from monitor.store import status
from tests.monitor.notices import CODE, SUSPENDED, at, notice, refresh, resumption, suspension
from tests.support.waiting import eventually


async def test_every_kind_of_change_shows_at_once_whatever_is_cached(store):
    async def expect(*rows):
        for _ in range(2):
            assert await store.rows("SELECT security_code, status FROM security_status ORDER BY 1") == list(rows)
            await refresh(store)

    await store.write(notice("03-01", suspension("03-02"), id="a"))
    await expect((CODE, "suspended"))
    await store.write(notice("03-01", suspension("03-02", code="830001"), id="a"))  # A correction.
    await expect(("830001", "suspended"))
    await store.write(notice("03-06", resumption("03-09", code="920001"), id="b"))
    await expect(("830001", "suspended"), ("920001", "trading"))

    await store.rows("INSERT INTO code_changes VALUES ('830001', '920001')")
    await expect(("920001", "trading"))
    assert await store.rows("SELECT security_code, starts_at, ends_at FROM suspension_periods") == [
        ("920001", at("03-02"), at("03-09"))
    ]
    await store.write(notice("04-01", suspension("04-02", code="830001"), id="c"))
    await expect(("920001", "suspended"))
    await store.rows("TRUNCATE code_changes")
    await expect(("830001", "suspended"), ("920001", "trading"))

    await store.rows("UPDATE announcements SET model_version = 'found-nothing' WHERE announcement_id = 'b'")
    await expect(("830001", "suspended"))
    await store.rows("DELETE FROM announcements WHERE announcement_id = 'c'")
    assert await store.column("SELECT announcement_id FROM security_status") == ["a"]
    await refresh(store)
    await store.rows("TRUNCATE announcements CASCADE")
    await expect()


async def test_event_that_commits_after_a_refresh_is_not_hidden_by_it(store):
    await store.write(notice(*SUSPENDED))

    async def write_while_refreshing(connection):
        await transaction.store_batch(connection, [notice("03-06", resumption("03-09"))], "scripted-1", store.rules)
        await refresh(store)
        assert await store.column("SELECT status FROM security_status") == ["suspended"]

    await store.database.attempt(write_while_refreshing)
    assert await store.column("SELECT status FROM security_status") == ["trading"]


async def test_writer_and_second_refresh_do_not_wait_for_a_refresh(store):
    await store.write(notice(*SUSPENDED))

    async def refresh_slowly(connection):
        assert await status.refresh(connection) == 1
        await store.write(notice("03-06", resumption("03-09")))
        assert await store.database.attempt(status.refresh) == 0

    await store.database.attempt(refresh_slowly)
    assert await store.column("SELECT status FROM security_status") == ["trading"]


async def test_daemon_fills_the_cache(system, store):
    await store.write(notice(*SUSPENDED))

    async def cached():
        return await store.count("status_cache") and not await store.count("status_marks")

    async with system.daemon():
        await eventually(cached)


async def test_refresh_that_fails_is_logged_and_goes_on(store, logs):
    await store.rows("DROP FUNCTION refresh_status_cache")
    refreshing = asyncio.create_task(status.refresh_forever(store.database))
    await eventually(lambda: any(entry["event"] == "cannot refresh the status cache" for entry in logs))
    assert not refreshing.done()
    refreshing.cancel()

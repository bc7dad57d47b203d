"""A database that the first release filled."""

import json
import os
from urllib.parse import urlsplit

import pytest
from alembic import command
from sqlalchemy import text

from monitor.daemon.lifecycle import Daemon
from monitor.errors import MonitorError
from monitor.store import migrate
from monitor.store.database import Database
from tests.monitor.alerting import NOTHING, heard, notice, on

TABLES = ("announcements", "extractions", "events", "alert_chains", "alerts", "deliveries")


async def start_again_at_the_first_version(connection, rows):
    """Each row is put back with the columns that the first version has."""
    await connection.execute(text("DROP SCHEMA public CASCADE"))
    await connection.execute(text("CREATE SCHEMA public"))
    await connection.run_sync(lambda plain: command.upgrade(migrate._config(plain), "0001"))
    for table in TABLES:
        fill = f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, CAST(:rows AS json))"
        await connection.execute(text(fill), {"rows": json.dumps(rows[table])})
    for table in "alerts", "deliveries":
        await connection.execute(text(f"ALTER TABLE {table} ALTER sequence RESTART 100"))


async def dump(store):
    return {table: await store.column(f"SELECT to_jsonb(t) FROM {table} t ORDER BY t::text") for table in TABLES}


async def test_upgrade_keeps_every_row_and_earlier_alerts_go_on(store, settings):
    undated = "<suspension short_name=甲>"
    await store.write(notice("a", on(9) + on(12)), notice("u", undated), notice("r", on(20)), notice("r", NOTHING))
    rows, told = await dump(store), await heard(store)
    async with Database(settings) as other:
        await other.attempt(lambda connection: start_again_at_the_first_version(connection, rows))
    before = await dump(store)
    assert all(before.values()) and "receivers" not in before["alert_chains"][0]

    with pytest.raises(MonitorError, match=r"\(0001\) is older .* run `dlemc migrate`"):
        await Daemon(settings).run()
    async with Database(settings) as other:
        assert (await other.attempt(migrate.upgrade))[0] == "0001"

    assert await dump(store) == rows
    assert await store.count("event_links") == 3
    await store.write(notice("repeat", on(9)), notice("repeat", NOTHING), notice("anew", on(20)))
    await store.write(notice("a", on(9) + on(13)), notice("u", NOTHING))
    assert await heard(store) == [*told, "created 20 anew", "updated 13 a", "retracted ? u"]


@pytest.mark.parametrize(("before", "after"), [("DEFAULT", "40000"), ("2500", "2500")])
async def test_parallel_workers_are_made_dearer_unless_someone_has_set_their_cost(settings, servers, before, after):
    name = urlsplit(os.environ["DLEMC_DATABASE_URL"]).path[1:]
    await servers.execute(f"ALTER DATABASE {name} SET parallel_setup_cost TO {before}")
    async with Database(settings) as database:
        await database.attempt(migrate.upgrade)
    async with Database(settings) as database:
        assert await database.attempt(lambda connection: connection.scalar(text("SHOW parallel_setup_cost"))) == after

"""A database that the release with schema 0005 filled. Its daemon read invented notices, and pg_dump saved it."""

import gzip
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import pytest

from monitor.daemon.lifecycle import Daemon
from monitor.errors import MonitorError
from monitor.store.database import Database
from tests.monitor.alerting import NOTHING, heard, notice, on
from tests.monitor.conftest import Store

DUMP = Path(__file__).with_name("schema-0005.sql.gz")
KEPT = ["announcements", "extractions", "events", "dead_letters", "code_changes"]
KEPT += ["alerts", "deliveries", "alert_chains", "suppressions"]


@pytest.fixture
async def old(settings, database_url):
    connection = await asyncpg.connect(database_url)
    await connection.execute(gzip.decompress(DUMP.read_bytes()).decode())
    await connection.close()
    async with Database(settings) as database:
        yield Store(settings, database)


async def migrate(dlemc):
    status, output, errors = await dlemc("migrate", "--no-topics")
    assert (status, errors) == (0, "") and "was 0005" in output


async def test_every_row_is_kept_and_nothing_is_alerted_again(old, settings, dlemc):
    with pytest.raises(MonitorError, match=r"\(0005\) is older .* run `dlemc migrate`"):
        await Daemon(settings).run()
    queries = {}
    for table in KEPT:
        names = await old.column(f"SELECT column_name FROM information_schema.columns WHERE table_name = '{table}'")
        others = "WHERE announcement_id <> 'nan'" * (table == "announcements")
        queries[table] = f"SELECT ROW({', '.join(names)})::text FROM {table} {others} ORDER BY 1"
    before = {table: await old.column(query) for table, query in queries.items()}

    await migrate(dlemc)
    await old.restart()

    assert all(before.values()) and {table: await old.column(query) for table, query in queries.items()} == before
    unlinked = "alert_chains LEFT JOIN event_links USING (first_alert_id) WHERE event_id IS NULL"
    assert await old.count(f"{unlinked} AND NOT is_retracted") == 0
    assert await old.count("security_events") == await old.count("current_events")


async def test_books_are_worked_out_by_todays_rules(old, dlemc):
    await migrate(dlemc)
    expected = {
        ("603700", "03-27 11:00"): "suspended",
        ("603701", "03-17 11:00"): "trading",  # From titles alone.
        ("603706", "03-16 11:00"): "trading",  # After one day.
        ("603707", "06-01 11:00"): "unconfirmed",
        ("603708", "03-16 11:00"): "suspended",  # Its resumption was postponed.
        ("603717", "03-09 11:00"): "suspended",  # Another notice with the id nan had displaced it.
        ("603790", "02-03 11:00"): "suspended",  # A backfill.
        ("920991", "03-09 11:00"): "suspended",  # Renumbered.
    }
    query = "SELECT status FROM security_status_at('2026-{1}+08') WHERE security_code = '{0}'"
    assert {key: "".join(await old.column(query.format(*key))) for key in expected} == expected


async def test_earlier_alerts_silence_repeats_and_are_still_corrected(old, dlemc):
    await migrate(dlemc)
    told = await heard(old)
    for code in "603702", "603703", "603790":  # 603702 was alerted three times, and 603790 never.
        await old.write(notice(code, "", title="重组进展公告", published="2026-03-12", security_code=code))
    await old.write(notice("repeat", on(9, "603707"), published="2026-03-09"))
    assert await heard(old) == told
    await old.write(notice("603706-0", NOTHING, published="2026-03-12 20:00"))
    assert await heard(old) == [*told, "retracted 13 603706-0"]


async def test_list_of_securities_gives_old_events_their_codes_without_an_alert(old, dlemc, tmp_path, monkeypatch):
    (tmp_path / "all.csv").write_text("代码,名称\n603704,鹿屏智能\n", "utf-8")
    monkeypatch.setenv("DLEMC_SECURITIES", str(tmp_path / "all.csv"))
    told = await heard(old)
    await migrate(dlemc)
    await old.restart()
    assert await old.column("SELECT short_name FROM suspension_periods WHERE security_code = '603704'") == ["鹿屏智能"]
    assert await heard(old) == told


async def test_users_own_views_and_grants_go_on_working(old, dlemc):
    await old.rows(
        "CREATE VIEW stopped AS SELECT security_code FROM security_status JOIN suspension_periods USING (security_code)"
    )
    await old.rows("CREATE VIEW one_day AS SELECT * FROM security_status_at('2026-03-09 11:00+08')")
    await old.rows("GRANT SELECT ON security_status, status_periods TO PUBLIC")
    await migrate(dlemc)
    assert await old.count("stopped") and await old.count("one_day WHERE status = 'suspended'")
    assert await old.column("SELECT has_table_privilege('public', 'status_periods', 'SELECT')") == [True]


async def test_materialized_view_in_the_way_is_named_and_nothing_changes(old, dlemc):
    await old.rows("CREATE MATERIALIZED VIEW one_day AS SELECT * FROM security_status_at('2026-03-09')")
    status, _, errors = await dlemc("migrate", "--no-topics")
    assert status == 1 and "one_day calls security_status_at; drop it" in errors
    assert await old.column("SELECT version_num FROM alembic_version") == ["0005"]


@pytest.mark.parametrize(("before", "after"), [("40000", "1000"), ("2500", "2500")])
async def test_cost_of_parallel_workers_is_given_back_unless_a_user_has_set_it(
    old, settings, database_url, dlemc, before, after
):
    await old.rows(f"ALTER DATABASE {urlsplit(database_url).path[1:]} SET parallel_setup_cost TO {before}")
    await migrate(dlemc)
    async with Database(settings) as database:
        assert await Store(settings, database).column("SHOW parallel_setup_cost") == [after]

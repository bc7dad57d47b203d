"""The views that need no history, their comments, and the role that may read them."""

import secrets
from contextlib import asynccontextmanager
from datetime import date
from urllib.parse import urlsplit

import asyncpg
import pytest

from monitor.store import analysts, tables
from tests.monitor.notices import CODE, event, in_days, notice
from tests.support.servers import run, unique_name

OLD, NEW = "830001", "920001"


async def test_every_view_and_each_of_its_columns_has_a_comment(store):
    relations = "pg_class WHERE relnamespace = 'public'::regnamespace AND relname <> 'alembic_version'"
    views = await store.column(f"SELECT relname FROM {relations} AND relkind = 'v'")
    assert set(views) == {*analysts.VIEWS}
    bare = f"SELECT relname FROM {relations} AND relkind IN ('r', 'v') AND obj_description(oid) IS NULL"
    assert await store.column(bare) == []
    for view in views:
        columns = f"SELECT attname FROM pg_attribute WHERE attrelid = '{view}'::regclass"
        assert await store.column(f"{columns} AND col_description(attrelid, attnum) IS NULL") == [], view


async def test_every_index_is_declared(store):
    """Alembic's comparison of the schemas cannot see all of an index on an expression or on part of a table."""
    stored = await store.rows(
        "SELECT indexname, indexdef LIKE '% WHERE %' FROM pg_indexes WHERE indexname LIKE 'ix\\_%'"
    )
    assert set(stored) == {
        (index.name, index.dialect_options["postgresql"]["where"] is not None)
        for table in tables.metadata.tables.values()
        for index in table.indexes
    }


async def test_every_view_leads_to_the_evidence_and_the_announcement(store):
    renaming = event("name_change", in_days(1), new_short_name="𠮷乙")
    await store.write(
        notice(in_days(-1), "𠮷公告：", event("suspension", in_days(0)), renaming, id="a", url="https://example.com/a")
    )
    for view in analysts.VIEWS:
        found = await store.rows(f"SELECT DISTINCT announcement_id, url, left(evidence, 1) FROM {view}")
        assert found == [("a", "https://example.com/a", "<")], view
    assert await store.column(
        "SELECT substr(body, evidence_start + 1, evidence_end - evidence_start) FROM name_history"
        " JOIN events USING (event_id) JOIN announcements USING (revision)"
    ) == [renaming]


async def test_renumbering_keeps_one_security_in_every_view(store, tmp_path):
    def story(code, day):
        renaming = event("name_change", in_days(day), code=code, new_short_name=f"名{day}")
        return notice(in_days(-1), event("suspension", in_days(0), code=code), renaming)

    async def codes():
        query = "SELECT DISTINCT security_code FROM {} ORDER BY 1"
        return {view: await store.column(query.format(view)) for view in analysts.VIEWS}

    await store.write(story(OLD, 1), story(OLD, 1))
    (tmp_path / "codes.csv").write_text(f"{OLD},{NEW}")
    await store.restart(code_changes=tmp_path / "codes.csv")
    await store.write(story(NEW, 2))
    assert await codes() == {view: [NEW] for view in analysts.VIEWS} | {"current_events": [OLD, NEW]}
    assert [await store.count(view) for view in analysts.VIEWS] == [6, 6, 1, 1, 3, 2, 3, 3]
    assert await store.rows(f"SELECT current_code('{OLD}'), current_code('{NEW}')") == [(NEW, NEW)]

    (tmp_path / "codes.csv").write_text("830009,920009")
    await store.restart(code_changes=tmp_path / "codes.csv")
    assert await codes() == {view: [OLD, NEW] for view in analysts.VIEWS}


async def test_upcoming_events_are_those_from_today_once_each(store):
    def halt(time):
        return event("temporary_halt", in_days(1))[:-1] + f" effective_time={time}>"

    await store.write(
        notice(in_days(-3), event("suspension", in_days(-1)), event("suspension"), id="past"),
        notice(in_days(-1), event("resumption", in_days(0)), id="repeat"),
        notice(in_days(-2), event("resumption", in_days(0)), id="first"),
        notice(in_days(-1), halt("10:00"), halt("14:00"), id="halts"),
        notice(
            in_days(-1), *(event("delisting", in_days(2), code=None, short_name=name) for name in "甲乙乙"), id="bonds"
        ),
        notice(in_days(-1), event("listing_termination", last_trading_date=in_days(5)), id="last day"),
        notice(in_days(-1), event("listing", in_days(9)), id="withdrawn"),
        notice(in_days(-1), "更正：并无此事。", id="withdrawn"),
    )
    assert await store.rows("SELECT days_ahead, announcement_id FROM upcoming_events ORDER BY 1") == [
        *[(0, "repeat"), (1, "halts"), (1, "halts")],
        *[(2, "bonds"), (2, "bonds"), (None, "last day")],
    ]


async def test_events_that_the_book_does_not_hold_are_marked(store):
    stories = {
        "600001": [("停牌公告", event("suspension", "03-09"), True), ("关于取消停牌的公告", "", None)],
        "600002": [("停牌公告", event("suspension", "03-09"), True), ("更正公告", event("suspension", "03-10"), False)],
        "600003": [
            ("停牌公告", event("suspension", "03-03"), False),
            ("复牌公告", event("resumption", "03-09"), True),
            ("停牌公告", event("suspension", "03-09"), False),
            ("继续停牌公告", event("suspension", "03-16"), False),
        ],
        "600004": [("终止上市风险提示公告", event("listing_termination"), True)],
        "600005": [
            ("更名公告", event("name_change", "03-09", new_short_name="乙"), True),
            ("更正公告", event("name_change", "03-10", new_short_name="乙"), False),
        ],
    }
    for code, notices in stories.items():
        for day, (title, body, _) in enumerate(notices, 2):
            await store.write(notice(f"03-0{day}", body.replace(CODE, code), title=title, security_code=code))
        query = f"SELECT is_overruled FROM security_events WHERE security_code = '{code}' ORDER BY published"
        assert await store.column(query) == [is_overruled for _, body, is_overruled in notices if body], code
    assert await store.column("SELECT effective_date FROM name_history") == [date(2020, 3, 10)]


async def test_name_history_has_each_renaming_once_from_its_fullest_notice(store):
    await store.write(
        notice("03-01", event("name_change", new_short_name="ST甲"), id="title"),
        notice("03-01", event("name_change", "03-03", new_short_name="ST甲"), id="brief"),
        notice("03-02", event("name_change", "03-03", short_name="甲", new_short_name="ST甲"), id="full"),
        notice("06-01", event("name_change", "06-03", short_name="ST甲", new_short_name="甲"), id="back"),
        notice("09-01", event("name_change", new_company="乙公司"), id="undated"),
    )
    assert await store.rows(
        "SELECT effective_date, old_short_name, coalesce(new_short_name, new_company), announcement_id"
        " FROM name_history ORDER BY 1"
    ) == [
        (date(2020, 3, 3), "甲", "ST甲", "full"),
        (date(2020, 6, 3), "ST甲", "甲", "back"),
        (None, None, "乙公司", "undated"),
    ]


async def test_alert_deliveries_shows_what_became_of_each_alert(store):
    await store.write(
        notice("03-01", event("suspension", "03-02"), id="a"),
        notice("03-02", event("suspension", "03-02"), id="b"),
        notice("03-03", event("resumption", "03-04"), id="c"),
        notice("03-04", event("delisting", code=None, short_name="甲债"), id="d"),
    )
    change = "UPDATE deliveries d SET {} FROM alerts a WHERE a.alert_id = d.alert_id AND event_type = '{}'"
    await store.rows(change.format("sent_at = now()", "suspension"))
    await store.rows(change.format("parked_at = now(), failures = 1, error = 'too large'", "resumption"))
    assert await store.rows(
        "SELECT announcement_id, security_code, effective_date, state, coalesce(reason, error), failures"
        " FROM alert_deliveries ORDER BY 1"
    ) == [
        ("a", CODE, date(2020, 3, 2), "sent", None, 0),
        ("b", CODE, date(2020, 3, 2), "suppressed", "repeat", 0),
        ("c", CODE, date(2020, 3, 4), "parked", "too large", 1),
        ("d", None, None, "pending", None, 0),
    ]
    assert await store.rows(
        "SELECT held.announcement_id, sent.announcement_id FROM alert_deliveries held"
        " JOIN alert_deliveries sent ON sent.alert_id = held.first_alert_id WHERE held.state = 'suppressed'"
    ) == [("b", "a")]


@pytest.fixture
def login(servers):
    """Makes a user of the test's own, and returns its name and its URL for a database."""
    name, password = unique_name(), secrets.token_hex(8)
    run(servers.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'"))

    def url_of(database_url):
        parts = urlsplit(database_url)
        return parts._replace(netloc=f"{name}:{password}@{parts.hostname}:{parts.port}").geturl()

    yield name, url_of
    run(servers.execute(f"DROP ROLE {name}"))


@asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def test_analyst_reads_the_views_and_changes_nothing(login, store, database_url, dlemc, monkeypatch):
    name, url_of = login
    await store.write(notice(in_days(-1), event("suspension", in_days(0)), event("name_change", in_days(1))))
    assert (await dlemc("migrate", "--no-topics"))[0] == 0
    await store.rows(f"GRANT dlemc_analyst TO {name}")

    async with connected(url_of(database_url)) as analyst:
        for view in (*analysts.VIEWS, "security_status_at(now())", *analysts.TABLES[:3], "facts", "security_names"):
            assert await analyst.fetch(f"SELECT * FROM {view}"), view
        await store.write(notice(in_days(0), event("resumption", in_days(1))))
        refused = ["SELECT * FROM dead_letters", "SELECT * FROM deliveries"]
        refused += [
            "DROP VIEW name_history",
            "UPDATE events SET type = ''",
            "INSERT INTO code_changes VALUES ('1', '2')",
        ]
        refused += [f"DELETE FROM {table}" for table in (*tables.metadata.tables, "alembic_version")]
        for statement in refused:
            with pytest.raises(asyncpg.InsufficientPrivilegeError):
                await analyst.execute(statement)
        writable = await analyst.fetch(
            "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v')"
            " AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER')"
        )
        assert writable == []

    monkeypatch.setenv("DLEMC_DATABASE_URL", url_of(database_url))
    status, output, _ = await dlemc("events", "--security", CODE, "--format", "jsonl")
    assert (status, len(output.splitlines())) == (0, 3)


async def test_owner_who_may_not_create_roles_still_migrates(login, environment, servers, dlemc, monkeypatch):
    name, url_of = login
    database_url = environment["DLEMC_DATABASE_URL"]
    await servers.execute(f"ALTER DATABASE {urlsplit(database_url).path[1:]} OWNER TO {name}")
    monkeypatch.setenv("DLEMC_DATABASE_URL", url_of(database_url))
    monkeypatch.setenv("DLEMC_ANALYST_ROLE", f"{name}_reader")
    status, output, _ = await dlemc("migrate", "--no-topics")
    assert status == 0
    assert f"run `CREATE ROLE {name}_reader`, then migrate again" in output
    async with connected(url_of(database_url)) as owner:
        assert await owner.fetch("SELECT * FROM security_status") == []

"""What each page shows, and what it shows when there is nothing or something is wrong."""

import io
import subprocess
import sys
from functools import partial

import openpyxl

from monitor.console.vocabulary import TERMS
from monitor.sandbox import free_port
from monitor.store import migrate
from monitor.store.board import read_board
from monitor.store.review_queue import REASONS
from tests.monitor.console.visitor import HOOK, PAGES, SECRET, console_settings
from tests.monitor.notices import event, in_days, notice


async def test_today_has_the_lines_of_the_board_and_exports_them(visit, market):
    visitor = await visit(market)
    board = await visitor.store.database.attempt(partial(read_board, settings=console_settings(market)))
    today = await visitor.get("/")
    assert today.values("tr[data-row]", "id") == [f"{line.group}-{line.event_id}" for line in board.lines]
    assert "/securities/605971" in today.values("#halted a.security", "href")

    async with visitor.session.get("/today.xlsx?list=rule:held") as response:
        workbook = openpyxl.load_workbook(io.BytesIO(await response.read()))
    cells = {cell for sheet in workbook for row in sheet.values for cell in row}
    assert "605971" in cells and "605908" not in cells


async def test_watchlist_narrows_today_and_is_remembered(visit, market):
    visitor = await visit(market)

    def halted(page):
        return sorted(page.texts("#halted .code"))

    assert halted(await visitor.get("/", list="rule:held")) == halted(await visitor.get("/")) == ["003912", "605971"]
    for typed in "sh605908，砚川微电\n", "证券代码\t持仓\n605908\t100\n688961\t2000":
        assert halted(await visitor.post("/watchlist", {"codes": typed})) == ["605908", "688961"]
    assert halted(await visitor.get("/")) == ["605908", "688961"]

    too_many = " ".join(map(str, range(600_000, 601_000)))
    for typed, cause in ("605971 60597I", "'60597I' is neither a code nor a name"), (too_many, "about 500 codes"):
        refused = await visitor.post("/watchlist", {"codes": typed})
        assert (refused.status, refused.text("textarea")) == (422, typed) and cause in refused.text(".refusal")
    assert "无此公司" in (await visitor.post("/watchlist", {"codes": "无此公司"})).text("#board .refusal")
    assert len(halted(await visitor.post("/watchlist", {"codes": ""}))) > 5


async def test_search_leads_to_a_security_by_any_spelling_or_name(visit, market):
    visitor = await visit(market)
    for query in (
        "605971",
        "sh605971",
        "６０５９７１.SH",
        "岚湖智造",
        "岚湖精机",
        "*ST岚湖",
        "st岚湖智造",
        "岚湖精密",
        "嵐湖",
    ):
        assert (await visitor.get("/securities", q=query)).path == "/securities/605971", query
    assert (await visitor.get("/securities", q="3912")).path == "/securities/003912"
    assert {"605971", "605908"} < set((await visitor.get("/securities", q="6059")).texts("td .code"))
    assert len((await visitor.get("/securities", q="转债")).all("tr[data-row]")) > 2
    assert "no code" in (await visitor.get("/securities", q="莳光照明")).text("li[data-row]")
    for query in "%", "_", "\0", "605971.SZ":
        assert (await visitor.get("/securities", q=query)).path == "/securities", query
    unknown = await visitor.get("/securities/600000")
    assert unknown.status == 404 and "does not show that it trades" in unknown.text()


async def test_security_has_its_periods_names_evidence_and_decisions(visit, market):
    visitor = await visit(market)
    page = await visitor.get("/securities/605971")
    query = "SELECT '#period-' || ordinal FROM status_periods WHERE security_code = '605971' AND ordinal > 0"
    assert set(page.values("a.bar", "href")) == set(await visitor.store.column(query))
    assert page.text(".periods [aria-current] .status") == "Suspended" and "*ST岚湖" in page.text(".summary")
    older = await visitor.get(page.values("a[rel=next]", "href")[0])
    marked = "".join(node.text() for one in (page, older) for node in one.all("mark"))
    for evidence in await visitor.store.column("SELECT evidence FROM security_events WHERE security_code = '605971'"):
        assert evidence in marked

    (code,) = await visitor.store.column("SELECT security_code FROM decisions WHERE undone_at IS NOT NULL")
    assert "Undone" in (await visitor.get(f"/securities/{code}")).text(".decision")


async def test_odd_securities_and_odd_announcements(visit, own_market, tmp_path):
    (tmp_path / "codes.csv").write_text("830001,920001")
    visitor = await visit(own_market)
    await visitor.store.restart(code_changes=tmp_path / "codes.csv")
    markup, filler = "<script >alert(1)</script><img src=x />", "𠮷无关的内容。" * 5000
    await visitor.store.write(
        notice(
            in_days(-1), event("suspension", in_days(0), code="127001"), security_code="127001.SH", short_name="24甲债"
        ),
        notice(
            in_days(-1), event("delisting", in_days(9), code="127001"), security_code="127001.SZ", short_name="乙转债"
        ),
        notice(
            in_days(-1),
            *(filler, markup, stop := event("suspension", in_days(0), code="830001"), filler),
            title=markup,
            source=markup,
            url=" JavaScript:alert(1)",
        ),
    )
    assert (await visitor.get("/securities/127001")).texts("td .code") == ["127001.SH", "127001.SZ"]
    twin = await visitor.get("/securities/127001.SH")
    assert twin.texts(".event strong") == ["Suspension"] and "127001.SZ 乙转债" in twin.text(".summary")

    page = await visitor.get("/securities/830001")
    assert page.text("h1") == "920001" and page.text("mark") == stop and len(page.text(".text")) < 300
    whole = await visitor.get(page.values(".notice .byline a", "href")[0])
    assert whole.text(".text") == filler + markup + stop + filler and whole.text("mark") == stop
    alerts = await visitor.get("/alerts", security="920001")
    for shown in page, whole, alerts, await visitor.get("/system"):
        assert markup in shown.text() and not shown.all("main script, main img")
        assert all(address.startswith(("/", "#")) for address in shown.values("main a[href]", "href"))


async def test_review_has_the_queue_by_reason(visit, market):
    visitor = await visit(market)
    assert len((await visitor.get("/review")).all("[data-row]")) == await visitor.store.count("review_queue")
    for reason in REASONS:
        assert set((await visitor.get("/review", reason=reason)).texts(".why strong")) == {TERMS["queued"][reason][1]}
    assert (await visitor.get("/review", page=9)).all("[data-row]")


async def test_alerts_agree_with_the_view_and_say_why(visit, market):
    visitor = await visit(market)
    for query, condition, words in (
        ({"state": "parked"}, "state = 'parked'", "too large"),
        ({"state": "pending"}, "state = 'pending'", "timed out"),
        ({"state": "suppressed"}, "state = 'suppressed'", "already told of this"),
        ({"security": "岚湖"}, "security_code = '605971'", "as a backfill does"),
        ({"kind": "retracted", "type": "suspension"}, "kind = 'retracted' AND type = 'suspension'", "Retraction"),
        ({"until": str(in_days(-20))}, "(created_at AT TIME ZONE 'PRC')::date <= beijing_today() - 20", "Sent"),
    ):
        page = await visitor.get("/alerts", receiver="desk", **query)
        wanted = await visitor.store.count(f"alert_deliveries WHERE receiver = 'desk' AND {condition}")
        assert len(page.all(".outcome")) == wanted and words in page.text("tbody"), query
    assert "No alert fits" in (await visitor.get("/alerts", security="600000")).text()


async def test_no_page_shows_a_secret_in_either_language(visit, market):
    visitor = await visit(market)
    secrets = HOOK.partition("?")[2], SECRET, market.partition("@")[0].rpartition(":")[2]
    for language, name in ("zh", "今日"), ("en", "Today"):
        await visitor.get("/", lang=language)
        for path in PAGES:
            page = await visitor.get(path)
            assert (page.status, page.texts(".top nav a")[0]) == (200, name), path
            assert not any(secret in page.html for secret in secrets)


async def test_every_page_says_when_a_feed_is_stale(visit, own_market):
    visitor = await visit(own_market, open_days={in_days(-1)})
    await visitor.store.rows(
        "UPDATE announcements SET stored_at = stored_at - interval '2 days' WHERE source = 'cninfo'"
    )
    today = await visitor.get("/")
    assert "cninfo is stale" in today.text("#pulse") and not today.text("#warnings")
    await visitor.store.rows(
        "UPDATE announcements SET stored_at = CASE source WHEN 'review' THEN now() ELSE now() - interval '2 days' END"
    )
    for path in (*PAGES, "/nowhere"):
        assert "The feed is stale" in (await visitor.get(path)).text("#warnings"), path


async def test_bad_input_names_its_cause(visit, market):
    visitor = await visit(market)
    for path, status, cause in (
        ("/nowhere", 404, "no such page"),
        ("/static/nothing.css", 404, ""),
        ("/system/replay", 405, "not right"),
        ("/?list=rule:other", 400, "list must be one of all, rule:held"),
        ("/alerts?page=0", 400, "page must be a number from 1"),
        ("/alerts?until=9999-12-31", 400, "until must be a date"),
        ("/alerts?state=lost", 400, "not 'lost'"),
        ("/announcements/7", 400, "a whole id"),
        (f"/announcements/{'0' * 32}", 404, "no such announcement"),
        (f"/review/events/{'0' * 32}/reject", 404, "no such event"),
        ("/review/decisions/999/undo", 404, "no decision 999"),
        (f"/review/decisions/{'9' * 30}/undo", 400, "must be a number"),
        ("/system/letters/999", 404, "no dead letter 999"),
    ):
        page = await visitor.get(path)
        assert page.status == status and cause in page.text(), path


async def test_pages_follow_a_database_from_no_schema_to_empty_to_too_old(visit, database_url):
    visitor = await visit(database_url)
    page = await visitor.get("/")
    assert page.status == 503 and "no schema yet; run `dlemc migrate`" in page.text()

    await visitor.store.database.attempt(migrate.upgrade)
    for path in ("/", "/review", "/review/history", "/alerts", "/system"):
        page = await visitor.get(path)
        assert page.status == 200 and page.all(".empty") and "No announcement has been stored" in page.text("#warnings")

    await visitor.store.rows("UPDATE alembic_version SET version_num = '0006'")
    page = await visitor.get("/review")
    assert page.status == 503 and "is older than this release" in page.text()


async def test_pages_say_that_the_database_is_down(visit):
    visitor = await visit(f"postgresql://desk:pa55word@127.0.0.1:{free_port()}/dlemc")
    for path in PAGES:
        page = await visitor.get(path)
        assert page.status == (200 if path == "/try" else 503) and "pa55word" not in page.html
        assert "The database cannot be read" in page.text("#warnings"), path
    assert [(await visitor.get(path)).status for path in ("/pulse", "/healthz")] == [503, 200]


def test_console_imports_no_torch():
    check = "import sys, monitor.console.server; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0

"""The collector between a stand-in for cninfo and real Kafka."""

import asyncio
import time

import aiohttp
import pytest
from aiohttp import web

from monitor.announcements import publisher
from monitor.collector import cninfo, pdfs, process, site, whole_files
from monitor.collector.search import PATH
from monitor.errors import MonitorError, Unavailable
from monitor.settings import Settings
from tests.monitor.collector.cninfo import ERROR_PAGE, cut_short, day
from tests.monitor.saved_files import pdf_of
from tests.support.waiting import eventually

TITLE, SENTENCE = "关于筹划重组的停牌公告", "经向上海证券交易所申请，公司股票自2026年3月16日开市起停牌。"
PDF = pdf_of([TITLE, SENTENCE])


def follow():
    return process.follow_cninfo(Settings.load())


async def get(path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{Settings.load().collect_http_port}{path}") as response:
        return response.status, await response.text()


async def polls_on(service):
    asked = len(service.searches)
    await eventually(lambda: len(service.searches) > asked + 8)


async def test_the_title_comes_at_once_and_the_body_follows_through_every_kind_of_bad_download(service, topic):
    service.add("内部审计制度", pdf=PDF)
    link = service.add(TITLE, pdf=PDF)
    bad = [web.Response(status=404), cut_short(PDF), web.Response(body=PDF[:-50]), web.Response(text=ERROR_PAGE)]
    service.script[link] += [*bad, web.Response(status=429)]
    async with topic.fed_by(follow()):
        await eventually(lambda: len(service.downloads) == 6)

        async def body():
            return [one for one in await topic.read() if one.body]

        [revision] = await eventually(body)
        assert (await get("/readyz"))[0] == 200
        assert 'dlemc_collector_requests_total{site="files"}' in (await get("/metrics"))[1]

    title = next(one for one in topic.found if one.title == TITLE)
    assert (title.body, title.source, title.security_code) == ("", "cninfo", "605971")
    assert (revision.identity, revision.title) == (title.identity, TITLE) and SENTENCE in revision.body
    assert len(topic.found) == 3 and set(service.downloads) == {link} and topic.headers == {()}
    assert all(agent.startswith("dlemc-monitor/") for agent in service.agents)


async def test_a_restart_after_days_misses_nothing_and_repeats_nothing(service, topic, monkeypatch):
    service.add("很早的制度", on=day(-3))
    service.fill(40)
    link = service.add(TITLE)
    service.script[link] += [lambda request: asyncio.sleep(3600)]
    async with topic.fed_by(follow()):
        await topic.reaches(41)
        await eventually(lambda: service.downloads)
        await polls_on(service)

    service.files[link] = PDF
    for offset in range(7):
        service.fill(5, on=day(offset))
    monkeypatch.setattr(cninfo, "today", lambda: day(5))
    async with topic.fed_by(follow()):
        await topic.reaches(41 + 35 + 1)
        await polls_on(service)
    assert len({one.revision for one in await topic.read()}) == len(topic.found) == 77


async def test_nothing_is_noted_as_sent_while_kafka_is_away(service, topic, monkeypatch):
    async def away(_settings, announcements, *_, **__):
        if announcements:
            tried.append(announcements)
            raise Unavailable("no broker")
        return 0

    tried = []
    service.fill(3)
    with monkeypatch.context() as outage:
        outage.setattr(publisher, "publish", away)
        async with topic.fed_by(follow()):
            await eventually(lambda: tried)
            assert "no broker" in (await get("/readyz"))[1]
    async with topic.fed_by(follow()):
        await topic.reaches(3)


async def test_throttling_and_error_pages_are_waited_out(service, topic):
    service.fill(2)
    throttled = web.Response(status=429, headers={"Retry-After": "1"})
    service.script[PATH] += [throttled, web.Response(text=ERROR_PAGE), web.json_response({"announcements": None})]
    service.script[PATH] += [web.Response(status=504), cut_short(b"{}" * 100)]
    began = time.monotonic()
    async with topic.fed_by(follow()):
        await topic.reaches(2)
    assert time.monotonic() - began > 1


async def test_a_refusal_stops_it_and_a_restart_asks_nothing(service, topic, logs):
    service.script[PATH] += [web.Response(status=403)]
    with pytest.raises(MonitorError, match="refuses our requests with HTTP 403"):
        await follow()
    asked = len(service.searches)
    async with topic.fed_by(follow()):
        await eventually(lambda: any(entry["event"] == "waiting after a refusal" for entry in logs))
        assert [(await get(path))[0] for path in ("/healthz", "/readyz")] == [200, 503]
    assert len(service.searches) == asked == 1


async def test_it_fetches_from_no_other_host_and_gives_up_by_name(service, topic, monkeypatch, logs):
    monkeypatch.setattr(whole_files, "MAX_FILE_BYTES", 2 * len(PDF))
    service.files["/elsewhere.pdf"] = PDF
    service.add(TITLE, link=f"{service.url}/elsewhere.pdf")
    moved, large = service.add(TITLE), service.add(TITLE, pdf=PDF * 3)
    locked = service.add(TITLE, pdf=pdf_of([SENTENCE], locked=True))
    service.script[moved] += [web.Response(status=302, headers={"Location": "/elsewhere.pdf"}) for _ in range(6)]

    def causes():
        return sorted(entry["cause"] for entry in logs if entry["event"] == "not collected")

    async with topic.fed_by(follow()):
        await eventually(lambda: len(causes()) == 3)
    expected = [(moved, "HTTP 302"), (large, "over the limit"), (locked, "password")]
    for cause, (link, words) in zip(causes(), expected, strict=True):
        assert link in cause and words in cause
    assert "/elsewhere.pdf" not in service.downloads and not any(one.body for one in await topic.read())


async def test_one_broken_pdf_does_not_slow_the_others(service, topic, monkeypatch):
    monkeypatch.setattr(site, "BACKOFF_SECONDS", (0.01, 3600))
    service.script[service.add(TITLE)] += [web.Response(status=500) for _ in range(6)]
    async with topic.fed_by(follow()):
        await eventually(lambda: len(service.downloads) > 3)
        service.add(TITLE, pdf=PDF)
        assert (await topic.reaches(3))[-1].body


async def test_a_second_backfill_fetches_at_once_what_the_first_could_not(service, topic, monkeypatch):
    monkeypatch.setattr(pdfs, "RETRY_SECONDS", (3600,))
    link = service.add(TITLE, on=day(-5))
    assert await process.backfill(Settings.load(), day(-5), day(-5)) == (1, 0, 1)
    service.files[link] = PDF
    assert await process.backfill(Settings.load(), day(-5), day(-5)) == (1, 0, 0)


async def test_a_watchlist_narrows_it_and_a_new_holding_gets_its_recent_notices(service, topic, monkeypatch, tmp_path):
    (held := tmp_path / "held.csv").write_text("605971\n")
    monkeypatch.setenv("DLEMC_COLLECT_WATCHLIST", str(held))
    service.add("章程")
    service.add("章程", "003872", "沐川纸业")
    service.add("章程", "301987", "栖云科技")
    service.add("关于提前赎回栖云转债的公告", "301987", "栖云科技", link="page.html")
    async with topic.fed_by(follow()):
        await topic.reaches(1)
        await polls_on(service)
        assert [one.security_code for one in await topic.read()] == ["605971"]
        held.write_text("605971\n003872\n127719\n")
        await topic.reaches(3)
        await polls_on(service)
    assert sorted(one.title[:6] for one in await topic.read()) == ["关于提前赎回", "章程", "章程"]


async def test_a_backfill_is_muted_and_a_second_run_asks_for_no_finished_day(service, topic, dlemc, monkeypatch):
    monkeypatch.setattr("monitor.log.configure_logging", lambda level: None)
    for offset in range(-9, -3):
        service.fill(31, on=day(offset))
    service.add(TITLE, on=day(-6), pdf=PDF)
    command = "collect", "--since", day(-8), "--until", day(-6)
    assert (await dlemc(*command))[:2] == (0, f"published 95 to {Settings.load().input_topic}\n")
    await topic.reaches(95)
    assert topic.headers == {(("dlemc-alerts", b"off"),)}
    service.searches.clear()
    assert "published 0" in (await dlemc(*command))[1] and service.searches == []


async def test_check_makes_one_request_and_names_what_has_changed(service, dlemc, monkeypatch):
    monkeypatch.setattr("monitor.log.configure_logging", lambda level: None)
    service.fill(40)
    assert "as expected: 40 announcements" in (await dlemc("collect", "--check"))[1]
    assert len(service.searches) == 1
    no_link = {"announcementId": "1", "announcementTitle": "章程", "secCode": "605971", "announcementTime": 1772985600}
    for answer, cause in (
        (web.Response(text=ERROR_PAGE), "not JSON"),
        (web.Response(status=403), "refuses"),
        (web.json_response({"total": 3, "rows": []}), "no totalAnnouncement"),
        (web.json_response({"totalAnnouncement": 0, "announcements": None}), "shows no announcement"),
        (web.json_response({"totalAnnouncement": 1, "announcements": [no_link]}), "link to a PDF"),
    ):
        service.script[PATH].append(answer)
        status, _, errors = await dlemc("collect", "--check")
        assert status == 1 and cause in errors

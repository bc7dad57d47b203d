"""Decisions, replays and trials, as forms send them."""

import asyncio
import getpass
import json

import aiohttp
from aiokafka import AIOKafkaConsumer

import model
from monitor import kafka
from monitor.console import trial
from tests.monitor.console.visitor import DOUBTFUL, UNCONFIRMED, console_settings
from tests.monitor.helpers import halt
from tests.monitor.notices import in_days
from tests.support.waiting import eventually

USER = getpass.getuser()


async def test_form_that_is_sent_twice_makes_one_decision(visit, own_market):
    visitor = await visit(own_market)
    form = await visitor.get("/review/add", type="resumption", code=UNCONFIRMED, back=f"/securities/{UNCONFIRMED}")
    typed = {"role.effective_date": str(in_days(0)), "reason": "it trades"}
    pages = [
        *await asyncio.gather(visitor.send(form, typed), visitor.send(form, typed)),
        await visitor.send(form, typed),
    ]
    assert await visitor.decisions(UNCONFIRMED) == [("add", USER, "it trades", None)]
    for page in pages:
        assert page.path == f"/securities/{UNCONFIRMED}" and "New (Resumption) goes to desk" in page.text(".done")

    undo = await visitor.get(pages[0].values(".done a", "href")[0])
    assert all("is undone" in page.text(".done") for page in await asyncio.gather(*map(visitor.send, [undo, undo])))
    assert f"already undone by {USER}" in (await visitor.send(undo, {"reason": "again"})).text(".refusal")
    assert await visitor.alerted(UNCONFIRMED) == ["created", "created", "retracted"]


async def test_refusal_shows_its_cause_and_keeps_what_was_typed(visit, market):
    visitor = await visit(market)
    correct, add = await visitor.form_for("correct", DOUBTFUL), await visitor.get("/review/add", code=DOUBTFUL)
    await visitor.get("/", lang="zh")
    for form, typed, cause in (
        (correct, {"role.effective_date": "下周某天"}, "生效日期：无法识别 '下周某天'"),
        (correct, {"role.coupon_rate": "4%"}, "停牌没有“票面利率”"),
        (correct, {"role.until": "2020-01-01 10:00"}, "早于生效日期"),
        (correct, {"role.security_code": ""}, "不能删除代码"),
        (correct, {"role.security_code": f"{DOUBTFUL}.SZ"}, "事件内容已是如此"),
        (correct, {}, "没有任何改动"),
        (correct, {"role.effective_time": "10:00", "reason": "长" * 1001}, "不能超过 1,000 字"),
        (add, {}, "请选择事件类型"),
        (add, {"type": "resumption"}, "请填写生效日期"),
    ):
        typed = {"reason": '看过"原文"'} | typed
        page = await visitor.send(form, typed)
        assert page.status == 422 and cause in page.text(".refusal")
        assert typed.items() <= page.form("main form")[1].items()
    assert await visitor.decisions(DOUBTFUL) == []


async def test_correction_sends_only_what_changed_and_overrules_no_one_unseen(visit, own_market):
    visitor = await visit(own_market)
    correct, reject = [await visitor.form_for(action, DOUBTFUL) for action in ("correct", "reject")]
    assert "A retraction will go to desk, kafka" in reject.text(".consequence")
    await visitor.send(correct, {"role.effective_date": str(in_days(20))})
    (changes,) = await visitor.store.column(f"SELECT changes FROM decisions WHERE security_code = '{DOUBTFUL}'")
    assert list(changes) == ["effective_date"]

    warned = await visitor.send(reject)
    assert f"{USER} has just decided on this" in warned.text(".refusal")
    assert await visitor.alerted(DOUBTFUL) == ["created", "updated"]
    await visitor.send(warned)
    assert [row.action for row in await visitor.decisions(DOUBTFUL)] == ["correct", "reject"]


async def test_added_event_names_the_announcement_that_it_was_missed_in(visit, own_market):
    visitor = await visit(own_market)
    (revision,) = await visitor.store.column(f"SELECT revision FROM review_queue WHERE security_code = '{DOUBTFUL}'")
    page = await visitor.get(f"/announcements/{revision}")
    form = await visitor.get(page.values("[data-key=a]", "href")[0])
    await visitor.send(form, {"type": "resumption", "role.security_code": DOUBTFUL, "role.effective_date": in_days(20)})
    assert await visitor.store.column(f"SELECT found_in FROM decisions WHERE security_code = '{DOUBTFUL}'") == [
        revision
    ]


async def test_replay_reaches_the_topic_once_and_shows_as_lag(visit, own_market, topics):
    cluster = {"kafka_servers": topics.servers, "input_topic": topics.input, "group_id": topics.group_id}
    await kafka.create_topics(console_settings(own_market, **cluster), [], partitions=1)
    visitor = await visit(own_market, **cluster)
    stored = await visitor.store.column("SELECT value FROM dead_letters ORDER BY id")
    letter = await visitor.get("/system/letters/1")
    assert letter.all("pre")[0].text() == stored[0].decode()
    await asyncio.gather(visitor.send(letter), visitor.send(letter))
    page = await visitor.post("/system/replay", {})
    assert f"replayed: {len(stored) - 1}" in page.text(".done") and "No dead letter is waiting" in page.text("#letters")

    async with AIOKafkaConsumer(topics.input, bootstrap_servers=topics.servers, auto_offset_reset="earliest") as topic:
        assert [(await topic.getone()).value for _ in stored] == stored
    later = await visit(own_market, **cluster)

    async def lag():
        return (await later.get("/system")).text("#behind")

    assert await eventually(lag) == str(len(stored))

    page = await visitor.send(page, selector="#receivers form")
    assert "corrected them: 1" in page.text(".done")
    assert await visitor.store.count("deliveries WHERE parked_at IS NOT NULL") == 0


async def test_system_says_that_kafka_is_away_and_replays_nothing(visit, market):
    visitor = await visit(market)

    async def says_so():
        return "Kafka is away" in (await visitor.get("/system")).text("#lag")

    await eventually(says_so)
    page = await visitor.post("/system/replay", {"letter": "1"})
    assert page.status == 503 and "cannot reach Kafka" in page.text()
    assert await visitor.store.count("dead_letters WHERE replayed_at IS NOT NULL") == 0


async def test_system_does_not_wait_for_a_kafka_that_never_answers(visit, market):
    callers = []
    async with await asyncio.start_server(lambda _, writer: callers.append(writer), "127.0.0.1", 0) as silent:
        visitor = await visit(market, kafka_servers=f"127.0.0.1:{silent.sockets[0].getsockname()[1]}")
        assert "Kafka has not answered yet" in (await visitor.get("/system")).text("#lag")
        for caller in callers:
            caller.close()


def upload(name, content):
    form = aiohttp.FormData(quote_fields=False)
    form.add_field("file", content, filename=name)
    return form


async def test_try_it_reads_text_and_files_and_stores_nothing(visit, market, extractor):
    visitor = await visit(market)
    before = await visitor.store.count("announcements")
    page = await visitor.post("/try", {"text": f"关于停牌的公告\r\n公司{halt()}。"})
    assert page.text("mark") == halt() and "Suspension" in page.text(".event") and page.text("h3") == "关于停牌的公告"

    lines = [json.dumps({"title": halt(kind="resumption")}), "{", *[json.dumps({"title": "年报"})] * 30]
    page = await visitor.post("/try", upload("../一天.jsonl", "\n".join(lines).encode()))
    assert len(page.all(".notice")) == trial.MOST_ANNOUNCEMENTS and page.texts(".event strong") == ["Resumption"]
    assert page.text(".refusal").startswith("一天.jsonl") and "Only the first 20" in page.text(".refusal")
    assert await visitor.store.count("announcements") == before


async def test_try_it_names_each_limit_and_failure(visit, market, monkeypatch):
    def fail(*_, **__):
        raise model.ModelError("no weights there")

    monkeypatch.setattr(model.Extractor, "load", fail)
    visitor = await visit(market)
    for fields, status, cause in (
        ({"text": " "}, 422, "Paste a notice"),
        ({"text": "停牌", "published": "soon"}, 400, "published must be a date"),
        ({"text": "停" * (trial.MOST_CHARACTERS + 1)}, 413, "100,000 characters"),
        (upload("a.txt", b"x" * (trial.MOST_BYTES + 1)), 413, "10 MB"),
        (upload("a.txt", b"x" * (trial.MOST_BYTES * 2)), 413, "10 MB"),
        (upload("a.docx", b"PK"), 422, "a.docx: is not in a format that is read"),
        ({"text": "停牌"}, 503, "no weights there"),
    ):
        page = await visitor.post("/try", fields)
        assert page.status == status and cause in page.text(".refusal")
    assert page.text("textarea") == "停牌"


async def test_mistyped_code_gets_the_focus_or_shows_in_the_outcome(visit, own_market):
    visitor = await visit(own_market)
    form, typed = await visitor.get("/review/add"), {"type": "resumption", "role.effective_date": str(in_days(0))}
    refused = await visitor.send(form, typed | {"role.security_code": "60590l"})
    assert refused.values("[autofocus]", "name") == ["role.security_code"]

    wrong = await visitor.send(form, typed | {"role.security_code": "605809"})
    assert "605809" in wrong.text(".done .result") and "No name is known" in wrong.text(".done")
    right = await visitor.send(form, typed | {"role.security_code": UNCONFIRMED})
    assert UNCONFIRMED in right.text(".done .result") and "No name is known" not in right.text(".done")


async def test_address_may_end_in_a_slash(visit, market):
    visitor = await visit(market)
    page = await visitor.get("/securities/605971/")
    assert (page.status, page.path) == (200, "/securities/605971")
    assert (await visitor.get("/nowhere/")).status == 404

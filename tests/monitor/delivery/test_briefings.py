"""Briefings: when they are due, what a chat reads, and that each receiver gets one once."""

import asyncio
import json
import re
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, timedelta

import pytest
from aiohttp import web
from aiokafka import AIOKafkaConsumer
from jsonschema import validate

from model import BEIJING, USUAL_CALENDAR
from monitor import kafka
from monitor.alerts.lines import Board, Freshness, Group, Line
from monitor.delivery.briefings import briefer, relay
from monitor.delivery.briefings.chat import MAX_MESSAGES, ChatBriefing
from monitor.errors import MonitorError
from monitor.lists.user_lists import UserLists
from monitor.settings import Settings
from monitor.settings.briefings import BriefingSettings
from monitor.store import briefings
from monitor.tools.json_schemas import briefing_schema
from tests.monitor.helpers import halt
from tests.monitor.notices import at, in_days, notice, suspension
from tests.monitor.receiving import KINDS, Webhook, WeCom, serving
from tests.support.waiting import eventually

FRESH = Freshness(at("03-10 08:40"), timedelta(minutes=5), is_stale=False)


@pytest.fixture
async def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(relay, "BACKOFF_SECONDS", (0.01,))
    for module in (relay, briefer):
        monkeypatch.setattr(module, "POLL_SECONDS", 0.05)
        monkeypatch.setattr(module, "FAULT_SECONDS", 0.05)
    async with AsyncExitStack() as stack:
        yield lambda kind: stack.enter_async_context(serving(kind))


@pytest.fixture
def brief(environment, monkeypatch):
    """Sets a briefing that fell due `minutes` ago, on a trading day. A receiver of None is Kafka."""

    def brief(minutes=1, watchlist=None, **receivers):
        due = datetime.now(BEIJING) - timedelta(minutes=minutes)
        table = {"at": f"{due:%H:%M}", "receivers": list(receivers)} | ({"watchlist": watchlist} if watchlist else {})
        monkeypatch.setenv("DLEMC_BRIEFINGS", json.dumps({"morning": table}))
        monkeypatch.setenv("DLEMC_RECEIVERS", json.dumps({name: one for name, one in receivers.items() if one}))
        monkeypatch.setenv("DLEMC_OPEN_DAYS", str(due.date()))
        monkeypatch.setenv("DLEMC_BRIEFING_TOPIC", environment["DLEMC_INPUT_TOPIC"] + "-briefings")
        return Settings.load()

    return brief


@asynccontextmanager
async def briefing(store, settings):
    """The part of a daemon that briefs."""
    running = briefer.Briefer(settings, settings.load_schema(), UserLists(settings), store.database)
    tasks = running.start()
    try:
        yield
    finally:
        running.finish()
        await asyncio.gather(*tasks)
        await running.close()


def halted(count):
    return [notice(in_days(-2), suspension(in_days(-1), code=str(600_000 + number))) for number in range(count)]


def board_with(*lines, freshness=FRESH):
    return Board(at("03-10 08:45"), list(lines), freshness)


def line(code, group=Group.HALTED, status="suspended", **fields):
    return Line(group=group, security_code=code, status=status, since=at("03-02"), event_id=None, **fields)


@pytest.mark.parametrize(
    ("now", "due"),
    [
        ("03-10 08:44", None),
        ("03-10 08:45", "03-10 08:45"),
        ("03-10 09:20", "03-10 09:15"),
        ("03-10 10:15", None),
        ("03-14 08:45", None),  # A Saturday.
        ("03-14 00:10", "03-13 23:50"),
        ("04-06 08:45", None),  # A holiday.
    ],
)
def test_only_the_latest_time_of_a_trading_day_is_due_and_not_for_long(now, due):
    settings = BriefingSettings(at=["8:45", "09:15", "23:50"], receivers="kafka")
    assert settings.due_at(at(now), USUAL_CALENDAR) == (due and at(due))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('at = 845\nreceivers = "kafka"', "morning.at: expected times of day"),
        ('at = "24:00"\nreceivers = "kafka"', "morning.at: expected times of day"),
        ('at = 08:45:00\nreceivers = "desk"', "names the receiver 'desk'"),
        ('at = "08:45"\nreceivers = "kafka"\ntimes = 1', "a briefing has only the keys"),
        ('at = "08:45"\nreceivers = "kafka"', "DLEMC_BRIEFING_TOPIC must not"),
    ],
)
def test_wrong_setting_is_named(tmp_path, table, cause):
    (config := tmp_path / "dlemc.toml").write_text(f'briefing_topic = "alerts.all"\n[briefings.morning]\n{table}')
    with pytest.raises(MonitorError, match=cause):
        Settings.load(config)


def test_chat_reads_the_changes_first_and_cannot_be_made_to_mention_anyone():
    resumes = {"next_status": "trading", "next_change_at": at("03-10 09:30"), "next_is_stated": False}
    board = board_with(
        line("600002", status="unconfirmed", short_name="<at>@all"),
        line("600001", short_name="*ST岚湖", is_disputed=True, stated_end="见 evil.example"),
        line("600003", Group.RESUMING, **resumes),
        freshness=Freshness(at("03-09 20:45"), timedelta(hours=12), is_stale=True),
    )
    assert ChatBriefing("zh", "停牌", 2048).messages("morning", at("03-10 08:30"), board) == [
        "【停复牌简报】morning 2020-03-10 08:45\n范围：全市场。\n原定 08:30 发送。\n"
        "警告：最新公告收于 2020-03-09 20:45（12 小时前），公告源可能已中断，本表可能有遗漏。\n\n"
        "■ 复牌（1）\n600003：2020-03-02 起停牌；2020-03-10 09:30（推算）复牌\n\n"
        "■ 停牌中（1）\n*ST岚湖 600001：2020-03-02 起停牌；期限：见 evil．example；公告有分歧\n\n"
        "■ 停牌后久无消息，请勿视为已复牌（1）\n＜at＞＠all 600002：2020-03-02 起停牌（久无消息，待核实）\n\n停牌"
    ]


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("count", [0, 30, 900])
def test_chat_messages_fit_and_account_for_every_security(language, count):
    codes = [str(600_000 + number) for number in range(count)]
    board = board_with(*(line(code, short_name="长" * 99, stated_end="久" * 99) for code in codes))
    messages = ChatBriefing(language, "关" * 20, 2048).messages("名" * 64, board.at, board)
    named = re.findall(r" (\d{6})[：:]", "".join(messages))
    left_out = re.search(r"另有 (\d+) 项|(\d+) more did not", messages[-1])
    assert max(len(message.encode()) for message in messages) <= 2048 and len(messages) <= MAX_MESSAGES
    assert named == codes[: len(named)]
    assert len(named) + (int(left_out[1] or left_out[2]) if left_out else 0) == count


async def test_two_daemons_and_a_restart_send_each_receiver_one_briefing(system, serve, brief, logs):
    services = [await serve(kind) for kind in KINDS]
    settings = system.settings = brief(kafka=None, **{service.kind: service.settings() for service in services})
    await kafka.create_topics(settings, [], partitions=1)
    await system.store.write(*halted(80))
    async with system.daemon(http_port=0), system.daemon(http_port=0):
        await system.store.reaches("briefings WHERE done_at IS NOT NULL", 5)
    sent = [len(service.requests) for service in services]
    [due_at] = await system.store.column("SELECT DISTINCT due_at FROM briefings")
    restarted = briefer.Briefer(settings, settings.load_schema(), UserLists(settings), system.store.database)
    await system.store.database.attempt(lambda connection: restarted.write(connection, "morning", due_at))
    await system.store.rows("DELETE FROM receiver_turns")
    assert not any([await one.send_next() for one in restarted.relays.values()])

    webhook, *robots = services
    assert [len(service.requests) for service in services] == sent == [len(service.taken) for service in services]
    for robot in robots:
        assert re.findall(r"^(\d{6})：", "\n".join(robot.taken), re.MULTILINE) == [str(600_000 + n) for n in range(80)]
    assert len(robots[-1].taken) > 1
    [event] = webhook.taken
    validate(event, briefing_schema())
    assert event["data"]["lines"][0].keys() == set(
        briefing_schema()["properties"]["data"]["properties"]["lines"]["items"]["required"]
    )
    options = {"bootstrap_servers": system.servers.kafka, "auto_offset_reset": "earliest"}
    async with AIOKafkaConsumer(settings.briefing_topic, **options) as consumer:
        assert json.loads((await consumer.getone()).value) == event
        assert list((await consumer.end_offsets(list(consumer.assignment()))).values()) == [1]
    assert {alert["type"] for alert in await system.alerts("suspension")} == {"dlemc.event.created"}
    assert not [entry for entry in logs if "no rule names" in entry["event"]]


async def test_briefing_that_hangs_delays_no_alert_to_the_same_receiver(system, serve, brief, monkeypatch):
    service = await serve(Webhook)
    monkeypatch.setenv("DLEMC_RULES", json.dumps([{"receivers": ["desk"]}]))
    system.settings = brief(desk=service.settings(timeout=300))
    stuck = service.gate
    stuck.clear()
    async with system.daemon():
        await eventually(lambda: service.requests)
        service.gate = asyncio.Event()
        service.gate.set()
        await system.send({"id": "1", "title": "公告", "body": halt()})
        await eventually(lambda: service.taken)
        stuck.set()
        await system.store.reaches("briefings WHERE done_at IS NOT NULL", 1)
    assert [event["type"] for event in service.taken] == ["dlemc.event.created", "dlemc.briefing"]


async def test_failure_is_tried_again_and_a_refused_message_does_not_stop_the_next(store, serve, brief):
    service = await serve(WeCom)
    service.script.extend([web.Response(status=503), service.reply(40058)])
    await store.write(*halted(80))
    async with briefing(store, brief(desk=service.settings(requests_per_minute=60_000))):
        await store.reaches("briefings WHERE done_at IS NOT NULL", 1)
    assert len(service.requests) == 3 and "（2/2）" in service.taken[0]
    assert await store.rows("SELECT error, refusal FROM briefings") == [(None, "errcode 40058: too long")]


async def test_receiver_that_comes_back_gets_only_the_latest(store, serve, brief, tmp_path):
    service = await serve(Webhook)
    service.status_for = lambda event: 503
    async with briefing(store, brief(30, desk=service.settings())):
        await eventually(lambda: service.refusals)
    (held := tmp_path / "held.txt").write_text("600001\n")
    await store.write(*halted(3))
    async with briefing(store, brief(5, str(held), desk=service.settings())):
        await store.reaches("briefings", 2)
        service.status_for = lambda event: 204 if event["data"]["watched"] else 503
        await store.reaches("briefings WHERE done_at IS NOT NULL", 1)
    assert [[line["security_code"] for line in event["data"]["lines"]] for event in service.taken] == [["600001"]]
    assert await store.count("briefings WHERE done_at IS NULL AND expires_at > now()") == 0


async def test_turn_of_a_daemon_that_died_runs_out_and_a_fault_ends_nothing(store, serve, brief, logs):
    service = await serve(Webhook)
    await store.rows("INSERT INTO receiver_turns VALUES ('desk (briefings)', now() + interval '0.3 seconds')")
    await store.rows("ALTER TABLE briefings RENAME TO away")
    async with briefing(store, brief(desk=service.settings())):
        await eventually(
            lambda: {"a briefing cannot be written", "briefings cannot be sent"} <= {e["event"] for e in logs}
        )
        await store.rows("ALTER TABLE away RENAME TO briefings")
        await store.reaches("briefings WHERE done_at IS NOT NULL", 1)
    assert len(service.taken) == 1


async def test_briefing_is_previewed_and_sent_on_demand(store, serve, brief, dlemc):
    robot, webhook = await serve(WeCom), await serve(Webhook)
    brief(600, desk=robot.settings(language="en", requests_per_minute=60_000), books=webhook.settings())
    await store.write(*halted(1))
    status, output, _ = await dlemc("status", "--briefing", "morning")
    assert status == 0 and output.startswith("--- to desk\n[Briefing] morning") and not robot.requests

    webhook.status_for = lambda event: 401
    status, _, errors = await dlemc("status", "--briefing", "morning", "--send")
    assert status == 1 and "books: HTTP 401" in errors and "desk took the briefing" in errors
    assert f"600000: suspended since {in_days(-1)}" in robot.taken[0]
    assert await store.count("briefings WHERE done_at IS NULL AND expires_at > now()") == 0
    [progress] = [one for one in await store.database.attempt(briefings.progress) if one.has_failed]
    assert progress.receiver == "books"

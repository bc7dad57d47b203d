"""`dlemc alerts` and the example subscriber, on real topics."""

import asyncio
import json
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE

import pytest
from aiokafka import AIOKafkaProducer
from rich.cells import cell_len

from monitor import kafka
from monitor.settings import Settings
from tests.monitor.helpers import encode
from tests.monitor.receiving import alert
from tests.support.waiting import DEADLINE_SECONDS

EXAMPLES = Path(__file__).parents[3] / "examples"


def named(name, kind="created", *, first=None, confidence=0.9, master=True, **fields):
    more = {"first_alert_id": first or name, "confidence": confidence, "master": master}
    return alert(kind, more=more, **fields) | {"id": name}


@pytest.fixture
async def produce(topics, monkeypatch):
    for name, value in (topics.environment | {"DLEMC_WATCH": "停牌,复牌"}).items():
        monkeypatch.setenv(name, value)
    await kafka.create_topics(Settings.load(), ["suspension", "resumption"], partitions=1)
    async with AIOKafkaProducer(bootstrap_servers=topics.servers) as producer:

        async def produce(*alerts, event_type="suspension"):
            for one in alerts:
                await producer.send_and_wait(topics.alerts(event_type), encode(one), key=b"one")

        yield produce


@asynccontextmanager
async def running(*arguments, folder=None):
    # A test run in the background ignores SIGINT, and its children would inherit that.
    command = "env", "--default-signal=INT", sys.executable, *arguments
    process = await asyncio.create_subprocess_exec(*command, cwd=folder, stdout=PIPE, stderr=PIPE)
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def test_an_alert_that_kafka_holds_twice_is_shown_once(produce, dlemc):
    await produce(named("a"), named("b"), named("a"))
    printed = (await dlemc("alerts", "--no-follow", "--json"))[1].splitlines()
    assert [json.loads(line)["id"] for line in printed] == ["a", "b"]


async def test_filters(produce, dlemc, tmp_path):
    await produce(
        named("a"),
        named("b", security_code="002528", short_name="凌波Ｂ股", confidence=0.6),
        named("c", security_code=None, short_name="21松屏02", master=False),
        named("d", "updated", first="a", confidence=0.1, master=False),
    )
    await produce(named("e", type="resumption"), event_type="resumption")
    (tmp_path / "held.csv").write_text("证券代码,证券简称\r\n2528,凌波Ｂ股\r\n", encoding="gb18030")
    expected = {
        (): "abcde",
        ("--type", "复牌"): "e",
        ("--security", "002528.SZ"): "b",
        ("--security", "波b，松屏"): "bc",
        ("--watchlist", tmp_path / "held.csv", "--security", "605971"): "abde",
        ("--min-confidence", "0.8", "--master-only"): "ade",
        ("--alert", "updated"): "d",
        ("--security", "600000"): "",
    }
    for options, names in expected.items():
        status, printed, _ = await dlemc("alerts", "--no-follow", "--json", *options)
        assert (status, sorted(json.loads(line)["id"] for line in printed.splitlines())) == (0, list(names)), options


async def test_the_table_lines_up_and_strangers_are_named_and_passed_over(produce, dlemc):
    await produce(named("a"), b"\xff", None, {"type": 1}, named("b", short_name="N澄芯", evidence="甲\n\x1b[2J乙"))
    status, printed, errors = await dlemc("alerts", "--no-follow")
    heading, first, second = printed.splitlines()
    assert (
        " ".join(first.split()[1:])
        == "605971 *ST岚湖 2026-03-09 - created 0.90 03-08 18:05:01 公司股票自明日开市起停牌"
    )
    assert second.endswith(r"甲 \x1b[2J乙")
    assert {cell_len(row[: row.index("2026")]) for row in (first, second)} == {heading.index("date")}
    assert (status, errors.count("is not an alert")) == (0, 3)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--type", "停排"], "--type: "),
        (["--security", " "], "--security is empty"),
        (["--watchlist", "no.csv"], "no.csv"),
    ],
)
async def test_a_wrong_filter_is_an_error(dlemc, options, complaint):
    status, _, errors = await dlemc("alerts", *options)
    assert status == 1 and complaint in errors


async def test_it_follows_new_alerts_until_interrupted(produce):
    await produce(named("old"))
    async with running("-m", "monitor", "alerts", "--new", "--json") as process:
        assert (await process.stderr.readline()).startswith(b"following ")
        await produce(named("new"))
        assert json.loads(await process.stdout.readline()) == named("new")
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in (await process.communicate())[1]


async def test_the_example_subscriber_drops_repeats_even_after_a_restart(produce, topics, tmp_path):
    script = EXAMPLES / "subscriber.py"
    assert len(script.read_text("utf-8").splitlines()) <= 20

    async def printed(count):
        async with running(script, topics.servers, topics.alerts("suspension"), folder=tmp_path) as process:
            return [(await process.stdout.readline()).split()[0] for _ in range(count)]

    await produce(named("a"), named("a"), named("b"))
    assert await printed(2) == [b"a", b"b"]
    await produce(named("a"), named("c"), named("d"))
    # It was killed as it printed b, perhaps before it had noted that.
    assert await printed(2) in ([b"c", b"d"], [b"b", b"c"])


async def test_the_example_settings_are_valid_and_name_no_real_host(dlemc, monkeypatch):
    monkeypatch.setenv("DLEMC_CONFIG", str(EXAMPLES / "dlemc.toml"))
    receivers = Settings.load().receivers.values()
    assert {receiver.kind for receiver in receivers} == {"webhook", "dingtalk", "feishu", "wecom"}
    assert all(receiver.url.get_secret_value().split("/")[2].endswith(".invalid") for receiver in receivers)
    status, printed, errors = await dlemc("rules", "list")
    assert (status, errors) == (0, "") and "003872" in printed

"""Which receiver gets what: by the rules alone, through `dlemc rules`, and through the daemon."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from aiokafka import AIOKafkaProducer

from model import SecurityKind
from monitor.alerts.rules import alerted_types
from monitor.announcements.message import ALERTS_HEADER, ALERTS_OFF
from monitor.errors import MonitorError
from monitor.lists import list_file
from monitor.settings import Settings
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import NOTHING, heard, notice, on, rules_of, settings_of
from tests.monitor.helpers import encode

CODELESS = "<suspension>"
HELD = {"watchlist": ["600001", 2528]}
SKIP = {"if_unknown": "skip"}
BOND = {"security_kind": SecurityKind.BOND}


def receivers(settings, body, filed_under=None, **changes):
    job = notice("a", body, security_code=filed_under)
    report = DryRun(settings).take(job.announcement, [replace(job.extraction.events[0], **changes)])
    return [alert["receiver"] for alert in report["alerts"]]


@pytest.mark.parametrize(
    ("conditions", "body", "about", "expected"),
    [
        ({}, on(9), {}, True),
        ({}, on(9, kind="listing"), {}, False),
        ({"types": "all"}, on(9, kind="listing"), {}, True),
        ({"types": ["上市交易", "delistings"]}, on(9), {}, False),
        (HELD, on(9, "002528"), {}, True),
        (HELD, on(9, "600002"), {"filed_under": "600001"}, False),
        ({"watchlist": ["700.HK"]}, on(9, "0700"), {}, True),
        (HELD, CODELESS, {"filed_under": "600002"}, True),
        (HELD | SKIP, CODELESS, {"filed_under": "600002"}, False),
        (HELD | SKIP, CODELESS, {"filed_under": "600001", **BOND}, True),
        (HELD, CODELESS, {"filed_under": "600002", **BOND}, False),
        ({"watchlist": ["113001"]}, CODELESS, {"filed_under": "600002", **BOND}, True),
        ({"exchanges": "上交所"}, on(9), {}, True),
        ({"exchanges": ["szse", "BSE"]}, on(9), {}, False),
        ({"exchanges": "SZSE"}, on(9, "149001", executor="SSE"), {}, False),
        ({"exchanges": "SZSE"}, on(9, "149001"), {}, True),
        ({"exchanges": "SZSE"} | SKIP, on(9, "149001"), {}, False),
        ({"kinds": "share"}, on(9, "113001"), {}, False),
        ({"kinds": "股票"}, on(9, "360001"), {}, True),
        ({"kinds": ["bond", "fund"]}, on(9, "510001"), {}, True),
        ({"kinds": "fund"}, CODELESS, BOND, False),
        ({"kinds": "fund"}, CODELESS, {}, True),
        ({"kinds": "fund"} | SKIP, CODELESS, {}, False),
        ({"min_confidence": 0.75}, on(9), {}, True),
        ({"min_confidence": 0.76}, on(9), {}, False),
        ({"master_only": True}, on(9), {}, True),
        ({"master_only": True}, on(9), {"master": False}, False),
        (HELD | {"exchanges": "SZSE"}, on(9), {}, False),
    ],
)
def test_rule_takes_an_event_that_meets_all_its_conditions(conditions, body, about, expected):
    assert ("desk" in receivers(settings_of({"receivers": "desk", **conditions}), body, **about)) == expected


def test_watch_feeds_kafka_until_a_rule_names_it():
    assert receivers(settings_of(), on(9)) == ["kafka"]
    assert receivers(settings_of({"receivers": "desk"}, {"receivers": "desk"}), on(9)) == ["desk", "kafka"]
    narrowed = settings_of({"receivers": "kafka", "types": "listing"}, {"receivers": "desk"})
    assert (receivers(narrowed, on(9)), DryRun(narrowed).rules.watched) == (["desk"], {"listing"})


def test_receiver_that_no_rule_names_is_warned_of():
    assert rules_of().warnings == ["no rule names the receiver desk, so it gets no alerts"]


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ('[[rules]]\ntypes = "halts"', "rule 1, receivers: Field required"),
        ('[[rules]]\nreceivers = "dsek"', "rule 1 names the receiver 'dsek'; there are only kafka"),
        ('[[rules]]\nreceivers = "kafka"\nwatchlsit = "a.csv"', "rule 1, watchlsit: a rule has only the keys"),
        ('[[rules]]\nreceivers = "kafka"\nwatchlist = []', "expected a list of codes"),
        ('[[rules]]\nreceivers = "kafka"\nwatchlist = ["甲科技"]', "'甲科技' is not a security's code"),
        ('[[rules]]\nreceivers = "kafka"\nwatchlist = "absent.csv"', "absent.csv: cannot be read"),
        ('[[rules]]\nreceivers = "kafka"\nmin_confidence = 90', "rule 1, min_confidence"),
        ('[[rules]]\nreceivers = "kafka"\nexchanges = "NYSE"', "rule 1, exchanges: .*SSE"),
        ('[[rules]]\nreceivers = "kafka"\ntypes = "halt"', "unknown event type 'halt'"),
        ('[rules]\nreceivers = "kafka"', "double brackets"),
    ],
)
async def test_wrong_rule_is_named(tmp_path, monkeypatch, dlemc, toml, complaint):
    (tmp_path / "dlemc.toml").write_text(toml, "utf-8")
    monkeypatch.setenv("DLEMC_CONFIG", str(tmp_path / "dlemc.toml"))
    status, _, errors = await dlemc("rules", "list")
    assert status == 1 and re.search(complaint, errors), errors


def test_unknown_type_of_any_rule_is_refused_before_the_model_loads():
    settings = Settings(rules=[{"receivers": "kafka"}, {"receivers": "kafka", "types": "halt"}])
    with pytest.raises(MonitorError, match="unknown event type"):
        settings.watched_types(settings.load_schema())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(list_file, "SETTLE_SECONDS", 0)
    (tmp_path / "held.csv").write_bytes("证券代码,证券简称\r\n830001,甲\r\n2528,乙\r\n".encode("gb18030"))
    (tmp_path / "codes.csv").write_text("old_code,new_code\n830001,920001\n")
    (tmp_path / "dlemc.toml").write_text(
        'code_changes = "codes.csv"\n[[rules]]\nname = "held"\nreceivers = "kafka"\nwatchlist = "held.csv"'
    )
    monkeypatch.setenv("DLEMC_CONFIG", str(tmp_path / "dlemc.toml"))
    return tmp_path


async def test_renumbering_keeps_watchlists_repeats_and_corrections_whole(store, folder):
    await store.restart({"receivers": "kafka", "watchlist": ["830001"]}, code_changes=folder / "codes.csv")
    for name, day, code in ("a", 9, "830001"), ("b", 9, "920001"), ("c", 12, "920001"), ("d", 12, "830001"):
        await store.write(notice(name, on(day, code)))
    await store.write(notice("a", NOTHING), notice("c", on(13, "830001")))
    assert await heard(store) == ["created 9 a", "created 12 c", "updated 13 c"]


async def test_repeat_from_before_the_code_table_was_given_still_supports_the_alert(store, folder):
    await store.restart({"receivers": "kafka", "watchlist": ["830001"]})
    await store.write(notice("a", on(9, "830001")), notice("b", on(9, "920001")))
    await store.restart({"receivers": "kafka", "watchlist": ["830001"]}, code_changes=folder / "codes.csv")
    await store.write(notice("a", NOTHING))
    assert await heard(store) == ["created 9 a"]


async def test_rules_test_says_what_goes_where_and_why(folder, extractor, dlemc):
    extractor.stream = lambda documents, _: map(extractor.read, documents)
    bodies = [("a", on(9, "920001")), ("b", on(9, "830001")), ("c", on(9)), ("a", on(10, "920001")), ("d", "无")]
    path = folder / "notices.jsonl"
    path.write_text("\n".join(json.dumps({"id": name, "title": "[b]\x1b", "body": body}) for name, body in bodies))

    status, output, _ = await dlemc("rules", "test", path)
    assert (status, output.splitlines()[0]) == (0, "a  [b]\\x1b")
    assert "held: yes, to kafka (suspension is in its types; 920001 is in its watchlist)" in output
    assert "held: no (600001 is not in its watchlist)" in output
    assert re.findall("=> (.*)", output) == [
        "kafka: created suspension 920001 2026-03-09",
        "kafka: not sent (repeat of a): created suspension 830001 2026-03-09",
        "no alerts",
        "kafka: updated suspension 920001 2026-03-10",
        "no alerts (no events)",
    ]
    reports = map(json.loads, (await dlemc("rules", "test", "--json", path))[1].splitlines())
    assert [len(report["alerts"]) for report in reports] == [1, 0, 0, 1, 0]
    assert "  watchlist: 002528 920001\n830001 is now 920001" in (await dlemc("rules", "list"))[1]


async def test_rules_in_the_manual_are_accepted(folder, dlemc):
    page = (Path(__file__).parents[3] / "docs" / "alerts.md").read_text("utf-8")
    (folder / "dlemc.toml").write_text(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[0], "utf-8")
    status, output, errors = await dlemc("rules", "list")
    assert (status, errors, output.count(" -> ")) == (0, "", 3)


async def test_daemon_follows_its_lists_and_counts_what_it_holds_back(folder, system, store, growth):
    async with system.daemon():
        async with AIOKafkaProducer(bootstrap_servers=system.servers.kafka) as producer:
            backfill, off = encode({"id": "old", "body": on(9, "920001")}), [(ALERTS_HEADER, ALERTS_OFF)]
            await producer.send_and_wait(system.settings.input_topic, backfill, partition=0, headers=off)
        bodies = {"a": on(9, "920001"), "b": on(9, "830001"), "unlisted": on(9, "600001")}
        await system.send(*({"id": name, "body": body} for name, body in bodies.items()))
        await system.commits(4)
        assert await store.rows("SELECT * FROM code_changes") == [("830001", "920001")]

        (folder / "held.csv").write_text("600001.SH\n")
        (folder / "codes.csv").write_text("830001,920001\n830002,920002\n")
        await store.reaches("code_changes", 2)
        await system.send({"id": "listed", "body": on(9, "600001")}, {"id": "a", "body": on(10, "920001")})
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 3)

    sent = [(one["type"].split(".")[2], one["data"]["announcement"]["id"]) for one in await system.alerts("suspension")]
    assert sorted(sent) == [("created", "a"), ("created", "listed"), ("updated", "a")]
    for reason in "no_alerts", "repeat":
        assert growth("dlemc_alerts_suppressed_total", receiver="kafka", reason=reason) == 1


def test_alerted_types_are_those_of_every_receiver():
    settings = settings_of({"types": ["名称变更"], "receivers": ["desk"]}, watch="listing")
    assert alerted_types(settings) == {"listing", "name_change"}

"""The commands as a user runs them, on real Kafka and PostgreSQL."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from aiokafka.admin import NewTopic

from monitor import kafka
from monitor.sandbox import free_port
from tests.monitor.helpers import encode, finished_job, halt, scripted_extraction


@pytest.fixture
def file_of(tmp_path):
    def file_of(*records):
        (tmp_path / "in.jsonl").write_bytes(b"\n".join(map(encode, records)))
        return tmp_path / "in.jsonl"

    return file_of


def noise(length):
    """Text that gzip cannot shrink much."""
    return "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x9FA5), k=length)))


def test_help_imports_nothing_heavy():
    code = "import sys, monitor.cli; print(*{'torch', 'sqlalchemy', 'aiokafka', 'aiohttp'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


async def test_migrate_makes_schema_and_topics_once(settings, dlemc):
    status, output, _ = await dlemc("migrate")
    assert (status, "was empty" in output) == (0, True)
    assert {settings.input_topic, settings.alert_topic("listing")} <= await kafka.list_topics(settings)
    assert (await dlemc("migrate"))[1].endswith(
        ", up to date\nanalysts: the role dlemc_analyst may read the views\ntopics: none missing\n"
    )


async def test_published_file_reaches_the_alerts_command_and_its_bad_line_is_named(system, store, dlemc, file_of):
    revisions = [{"id": "a", "body": halt(day=f"2026-03-{day}"), "security_code": day} for day in range(10, 20)]
    file = file_of(*revisions, b"oops", {"id": "prospectus", "body": noise(600_000)})
    status, output, errors = await dlemc("publish", file)
    assert (status, output) == (1, f"published 11 to {system.settings.input_topic}, skipped 1\n")
    assert errors == f"{file}:11: not JSON: Expecting value (column 1)\n"
    async with system.daemon():
        await store.reaches("announcements", 11)

    lines = (await dlemc("alerts", "--type", "停牌", "--no-follow"))[1].splitlines()
    assert lines[-1].split()[:4] == [system.settings.alert_topic("suspension"), "600001", "-", "2026-03-19"]
    printed = (await dlemc("alerts", "--type", "suspension", "--no-follow", "--json"))[1].splitlines()
    assert [json.loads(line) for line in printed] == await store.alerts()
    assert (await dlemc("alerts", "--type", "suspension", "--no-follow", "--new"))[:2] == (0, "")


async def test_record_too_large_for_the_topic_is_named_and_the_rest_are_published(settings, servers, dlemc, file_of):
    async with servers.admin() as admin:
        await admin.create_topics([NewTopic(settings.input_topic, 1, 1, topic_configs={"max.message.bytes": "100000"})])
    await kafka.create_topics(settings, ["listing"], 1)
    huge = {"id": "huge", "title": "甲", "attachment": "a" * kafka.MAX_RECORD_BYTES}
    file = file_of({"title": "甲"}, {"id": "large", "body": noise(600_000)}, huge, {"title": "乙"})
    status, output, errors = await dlemc("publish", file)
    assert (status, output) == (1, f"published 2 to {settings.input_topic}, skipped 2\n")
    assert [line.split(":")[0] for line in errors.splitlines()] == ["large", "huge"]


async def test_dead_letter_is_listed_shown_and_replayed_behind_a_later_revision(system, store, extractor, dlemc):
    def fail_on_first_revision(documents):
        assert not any(document.title == "旧" for document in documents)

    extractor.before_step = fail_on_first_revision
    async with system.daemon():
        await system.send(b"\x1b[2J\xff")
        await store.reaches("dead_letters", 1)
        await system.send({"id": "a", "title": "旧", "body": halt()})
        await store.reaches("dead_letters", 2)
        await system.send({"id": "a", "title": "新", "body": halt()})
        await store.reaches("announcements", 1)

        listed = [json.loads(line) for line in (await dlemc("dead-letters", "list", "--json"))[1].splitlines()]
        assert [(letter["offset"], letter["reason"]) for letter in listed] == [(1, "model_error"), (0, "not_text")]
        assert "value:       \\x1b[2J\\xff\n" in (await dlemc("dead-letters", "show", 1))[1]
        assert json.loads((await dlemc("dead-letters", "show", 2, "--raw"))[1])["title"] == "旧"

        extractor.before_step = lambda documents: None
        assert (await dlemc("dead-letters", "replay", "--reason", "model_error"))[1].startswith("replayed 1 ")
        await store.reaches("announcements", 2)

    assert await store.column("SELECT title FROM current_events") == ["新"]
    assert len((await dlemc("dead-letters", "list"))[1].splitlines()) == 1
    assert "(replayed)" in (await dlemc("dead-letters", "list", "--all"))[1]


async def test_reprocess_keeps_earlier_results_resumes_and_alerts_only_if_asked(store, extractor, dlemc):
    stamps = ["2026-03-01", "2026-03-01T16:00:00Z", "2026-03-03T23:59:59.5", "2026-03-04", None]
    records = [{"id": f"n{at}", "body": halt(at), "published": stamp} for at, stamp in enumerate(stamps)]
    await store.write(*(finished_job(record, offset) for offset, record in enumerate(records)))
    seen = []

    def read_as_resumption(document):
        seen.append(document)
        return scripted_extraction(replace(document, body=document.body.replace("suspension", "resumption")))

    extractor.version, extractor.read = "scripted-2", read_as_resumption
    assert (await dlemc("reprocess", "--since", "2026-03-02", "--until", "2026/3/3"))[:2] == (
        0,
        "announcements: 2, events: 2, alerts: 0, failures: 0\n",
    )
    assert await store.column("SELECT announcement_id FROM current_events WHERE type = 'resumption' ORDER BY 1") == [
        "n1",
        "n2",
    ]
    assert (await store.count("events"), await store.count("current_events"), await store.count("alerts")) == (7, 5, 5)

    assert (await dlemc("reprocess", "--alerts"))[1] == "announcements: 3, events: 3, alerts: 6, failures: 0\n"
    assert sorted(seen, key=lambda document: document.id) == [
        finished_job(one).announcement.document for one in records
    ]

    extractor.version = "scripted-1"
    await dlemc("reprocess")
    assert await store.column("SELECT type FROM current_events") == ["suspension"] * 5


async def test_document_that_fails_in_reprocess_keeps_its_events(store, extractor, dlemc):
    def fail_on_one(documents):
        assert "bad" not in [document.id for document in documents]

    await store.write(*(finished_job({"id": name, "body": halt()}) for name in ("a", "bad", "z")))
    extractor.version, extractor.before_step = "scripted-2", fail_on_one
    status, _, errors = await dlemc("reprocess")
    assert (status, errors.startswith("bad keeps its earlier events")) == (1, True)
    versions = await store.column("SELECT model_version FROM current_events ORDER BY announcement_id")
    assert versions == ["scripted-2", "scripted-1", "scripted-2"]


@pytest.mark.parametrize(
    ("command", "variable", "value", "complaint"),
    [
        ("migrate", "DATABASE_URL", "", "DLEMC_DATABASE_URL is not set"),
        ("migrate", "DATABASE_URL", "postgresql://dlemc:hunter2@127.0.0.1:{unused}/x", "is unavailable"),
        ("migrate", "DATABASE_URL", "postgresql://dlemc:hunter2@127.0.0.1:{port}/x", "check the user, password"),
        ("migrate", "DATABASE_URL", "postgresql://dlemc:hunter2/@127.0.0.1:{port}/x", "percent-encode"),
        ("migrate", "DATABASE_URL", "{url}_absent", "create it with `createdb`"),
        ("migrate", "DATABASE_URL", "{url}?sslmode=sure", "sslmode"),
        ("migrate", "MODEL", "absent", "DLEMC_MODEL: absent is not a model folder"),
        ("alerts", "KAFKA_SERVERS", "127.0.0.1:{unused}", "cannot reach Kafka at 127.0.0.1"),
        ("alerts", "WATCH", "halts", "run `dlemc migrate`"),
        ("dead-letters list", "WATCH", "halts", "run `dlemc migrate`"),
        ("dead-letters replay", "WATCH", "halts", "give either ids"),
    ],
)
async def test_failure_is_one_line_with_advice_and_no_secret(
    environment, dlemc, monkeypatch, command, variable, value, complaint
):
    url = environment["DLEMC_DATABASE_URL"]
    monkeypatch.setenv(f"DLEMC_{variable}", value.format(url=url, port=urlsplit(url).port, unused=free_port()))
    status, _, errors = await dlemc(*command.split())
    assert (status, errors.count("\n"), errors.startswith("error: ")) == (1, 1, True)
    assert complaint in errors
    assert "hunter2" not in errors


def test_logs_stay_out_of_what_a_command_prints():
    code = "import structlog, monitor.cli; monitor.cli.options(); structlog.get_logger().info('sent')"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "" and "sent" in ran.stderr

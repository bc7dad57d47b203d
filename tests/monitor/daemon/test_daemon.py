"""The way from the input topic to rows and alerts, on real Kafka and PostgreSQL."""

import asyncio
import json

import pytest
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import NewTopic, RecordsToDelete

from monitor import kafka
from monitor.delivery import topic_relay
from monitor.delivery.receivers import topics
from monitor.errors import MonitorError
from monitor.pipeline import backlog, writer
from tests.monitor.helpers import STEP, encode, halt
from tests.support.waiting import eventually


def notices(count, prefix="n"):
    """Each about a security of its own, since a repeat sends no alert."""
    return [
        {"id": f"{prefix}{number}", "body": halt(f"6{ord(prefix[0]) % 100:02}{number:03}")} for number in range(count)
    ]


async def test_announcement_becomes_a_row_and_an_alert(system, store):
    record = {"id": 7, "source": "feed", "title": "停牌公告", "body": f"兹公告{halt()}", "published": "2026/3/6"}
    async with system.daemon():
        await system.send(record, {"id": "quiet", "body": "<interest_payment security_code=113001>"})
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 1)
        await system.commits(2)
        await system.answers("/readyz", 200)
        metrics = await system.answers("/metrics", 200)

    assert await store.rows("SELECT announcement_id, type, security_code FROM current_events ORDER BY 1") == [
        ("7", "suspension", "600001"),
        ("quiet", "interest_payment", "113001"),
    ]
    (alert,) = await system.alerts("suspension")
    assert (alert["specversion"], alert["type"], alert["subject"]) == ("1.0", "dlemc.event.created", "600001")
    assert alert["data"]["evidence"] == {"field": "body", "start": 3, "end": 3 + len(halt()), "text": halt()}
    assert alert["data"]["first_alert_id"] == alert["id"]
    assert alert["data"]["announcement"].items() >= {"id": "7", "title": "停牌公告", "published": "2026-03-06"}.items()
    assert 'dlemc_model_info{device="scripted",version="scripted-1"} 1.0' in metrics
    assert 'dlemc_last_announcement_timestamp_seconds{source="feed"}' in metrics


async def test_commit_wakes_the_relay(system, store, monkeypatch):
    monkeypatch.setattr(topic_relay, "POLL_SECONDS", 3600)
    async with system.daemon():
        for count, notice in enumerate(notices(3), 1):
            await system.send(notice)
            await store.reaches("deliveries WHERE sent_at IS NOT NULL", count)
    assert len(await system.alerts("suspension")) == 3


async def test_bad_messages_are_kept_whole_and_the_stream_goes_on(system, store):
    bad = [b"{broken", b"\xff\x00\xfe\x81\x90", None, b"[1]", b'{"id": 1}', b"[" * 5000]
    await system.send(*bad, *notices(1), key=b"\x00key")
    async with system.daemon():
        await system.commits(7)

    reasons = ["not_json", "not_text", "tombstone", "not_object", "no_text", "too_deep"]
    assert await store.rows("SELECT kafka_offset, key, value, reason FROM dead_letters ORDER BY 1") == [
        (offset, b"\x00key", value, reason) for offset, (value, reason) in enumerate(zip(bad, reasons, strict=True))
    ]
    assert await store.count("current_events") == 1


async def test_reading_everything_again_adds_nothing_and_spares_the_model(system, store, extractor, growth):
    await system.send(*notices(5), b"not json")
    async with system.daemon():
        await system.commits(6)
    extractor.batches.clear()
    async with system.daemon(group_id=f"{system.settings.group_id}-again"):
        await eventually(lambda: growth("dlemc_repeats_total") == 6)

    assert [await store.count(table) for table in ("announcements", "events", "dead_letters")] == [5, 5, 1]
    assert len(await system.alerts("suspension")) == 5
    assert extractor.batches == []


async def test_offset_waits_for_a_long_document_while_later_ones_are_stored(system, store, extractor):
    def stall_once_alone(documents):
        if sum("long" in batch for batch in extractor.batches) == 20:
            extractor.gate.clear()

    extractor.before_step = stall_once_alone
    await system.send(*notices(1, "early"), {"id": "long", "body": "文" * 100 * STEP}, *notices(3))
    async with system.daemon():
        await store.reaches("announcements", 4)
        await system.commits(1)
        assert await store.count("announcements WHERE announcement_id = 'long'") == 0
        extractor.gate.set()
        await system.commits(5)


async def test_stop_drains_what_was_fetched(system, store, extractor):
    extractor.gate.clear()
    await system.send(*notices(60))
    async with system.daemon(shutdown_timeout=120):
        await eventually(lambda: extractor.batches)
        asyncio.get_running_loop().call_later(0.2, extractor.gate.set)

    assert await system.committed() == 60
    assert len(await system.alerts("suspension")) == 60
    assert await store.count("attempts") == 0


async def test_a_backlog_shares_transactions_and_a_lone_message_waits_for_none(system, store, monkeypatch):
    monkeypatch.setattr(writer, "GATHER_SECONDS", 3600)
    count = 3 * writer.BEHIND
    await system.send(*({"id": number, "body": "文" * STEP} for number in range(count)))
    async with system.daemon():
        await system.commits(count)
        await system.send(*notices(1))
        await system.commits(count + 1)
    assert max(await store.column("SELECT count(*) FROM announcements GROUP BY stored_at")) >= writer.BEHIND


async def test_a_transaction_takes_only_so_many_bytes_but_always_one_message(system, store, monkeypatch):
    monkeypatch.setattr(writer, "MAX_BYTES", 10)
    await system.send(*notices(5))
    async with system.daemon():
        await system.commits(5)
    assert await store.column("SELECT count(*) FROM announcements GROUP BY stored_at") == [1] * 5


async def test_stop_does_not_count_as_a_death_of_the_unfinished_document(system, store, extractor):
    extractor.gate.clear()
    await system.send(*notices(1))
    async with system.daemon(shutdown_timeout=8):
        await eventually(lambda: extractor.batches)
        assert await store.column("SELECT deaths FROM attempts") == [1]

    assert await store.column("SELECT deaths FROM attempts") == [0]
    assert await system.committed() == 0


async def test_full_backlog_stops_fetching_until_there_is_room(system, store, extractor, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_MESSAGES", 10)
    extractor.gate.clear()
    await system.send(*notices(50))
    async with system.daemon():

        async def shows_all_as_lag():
            return 'dlemc_consumer_lag{partition="0"} 50.0' in (await system.get("/metrics"))[1] and extractor.batches

        await eventually(shows_all_as_lag)
        assert "dlemc_queued_messages 10.0" in await system.answers("/metrics", 200)
        extractor.gate.set()
        await system.commits(50)
    assert await store.count("announcements") == 50


async def test_every_codec_is_read_and_an_aborted_transaction_is_not(system, store, growth):
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        await system.send({"id": codec, "body": "文" * 300}, compression_type=codec)
    async with AIOKafkaProducer(
        bootstrap_servers=system.servers.kafka, transactional_id=system.settings.group_id
    ) as writer:
        for name, end in (("aborted", writer.abort_transaction), ("committed", writer.commit_transaction)):
            await writer.begin_transaction()
            await writer.send_and_wait(system.settings.input_topic, encode({"id": name, "body": "文"}), partition=0)
            await end()
    async with system.daemon():
        await system.commits(8)  # Past both markers.

    stored = await store.column("SELECT announcement_id FROM announcements ORDER BY kafka_offset")
    assert stored == ["gzip", "snappy", "lz4", "zstd", "committed"]
    assert growth("dlemc_offsets_lost_total") == 0


@pytest.mark.parametrize("start_from", ["earliest", "latest"])
async def test_offsets_lost_to_retention_are_counted_and_the_rest_is_read(system, store, growth, logs, start_from):
    async with system.daemon(start_from=start_from):
        await system.commits(0)
    await system.send(*notices(10))
    async with system.servers.admin() as admin:
        await admin.delete_records({TopicPartition(system.settings.input_topic, 0): RecordsToDelete(before_offset=7)})
    async with system.daemon(start_from=start_from):
        await system.commits(10)
        await eventually(lambda: growth("dlemc_offsets_lost_total") == 7)

    assert await store.column("SELECT kafka_offset FROM announcements ORDER BY 1") == [7, 8, 9]
    (report,) = [entry for entry in logs if entry["event"] == "offsets lost"]
    assert (report["log_level"], report["first"], report["last"]) == ("error", 0, 6)


async def test_latest_skips_only_what_came_before_the_first_start(system, store):
    await system.send(*notices(2, "before"))
    async with system.daemon(start_from="latest"):
        await system.commits(2)
    await system.send(*notices(1, "while-stopped"))
    async with system.daemon(start_from="latest"):
        await system.commits(3)

    assert await store.column("SELECT announcement_id FROM announcements") == ["while-stopped0"]


async def test_daemon_that_joins_takes_over_work_without_loss_or_double(system, store, extractor):
    extractor.gate.clear()
    await system.send(*notices(40, "a"))
    await system.send(*notices(40, "b"), partition=1)
    async with system.daemon():
        await eventually(lambda: extractor.batches)
        async with system.daemon(http_port=0):
            await eventually(lambda: len(extractor.batches) == 2)
            extractor.gate.set()
            await system.commits(40)
            await system.commits(40, partition=1)

    assert await store.count("announcements") == 80
    assert sorted(alert["data"]["announcement"]["id"] for alert in await system.alerts("suspension")) == sorted(
        record["id"] for record in notices(40, "a") + notices(40, "b")
    )


async def test_missing_alert_topic_delays_only_its_own_alerts(system, store):
    await system.send({"id": "a", "body": halt(kind="delisting")}, {"id": "b", "body": halt()})
    async with system.daemon():
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 1)
        await store.reaches("deliveries WHERE error LIKE '%dlemc migrate%'", 1)
        await kafka.create_topics(system.settings, ["delisting"], partitions=1)
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 2)

    assert len(await system.alerts("delisting", "suspension")) == 2


async def test_alert_topic_that_hangs_delays_no_other(system, store, monkeypatch):
    produce, hanging, answer = topics._produce, asyncio.Event(), asyncio.Event()

    async def hang_on_resumptions(producer, delivery):
        if delivery.destination.endswith("resumption"):
            hanging.set()
            await answer.wait()
        await produce(producer, delivery)

    monkeypatch.setattr(topics, "_produce", hang_on_resumptions)
    monkeypatch.setattr(topics, "SEND_SECONDS", 3600)
    async with system.daemon():
        await system.send({"id": "a", "body": halt(kind="resumption")})
        await eventually(hanging.is_set)
        await system.send(*notices(3))
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 3)
        answer.set()
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 4)


async def test_alert_too_large_for_its_topic_is_parked_and_its_neighbours_keep_their_order(system, store):
    async with system.servers.admin() as admin:
        small = NewTopic(system.settings.alert_topic("delisting"), 1, 1, topic_configs={"max.message.bytes": "3000"})
        await admin.create_topics([small])
    records = [{"id": f"n{n}", "body": halt(f"60000{n % 3}", f"2026-03-1{n}", "delisting")} for n in range(9)]
    records[1]["title"] = "长" * 2000
    await system.send(*records)
    async with system.daemon():
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 8)

    assert await store.count("deliveries WHERE parked_at IS NOT NULL AND error LIKE '%TooLarge%'") == 1
    sent = [(alert["subject"], alert["data"]["announcement"]["id"]) for alert in await system.alerts("delisting")]
    assert [name for _, name in sorted(sent, key=lambda pair: pair[0])] == [
        "n0",
        "n3",
        "n6",
        "n4",
        "n7",
        "n2",
        "n5",
        "n8",
    ]


async def test_read_only_database_is_waited_out(system, store, servers):
    (name,) = await store.column("SELECT current_database()")
    async with system.daemon():
        await system.answers("/readyz", 200)
        await servers.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        await servers.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
        await system.send(*notices(3))
        assert json.loads(await system.answers("/readyz", 503))["database"] != "ok"
        assert (await system.get("/healthz"))[0] == 200
        assert not await system.committed()
        await servers.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        await system.commits(3)
        await system.answers("/readyz", 200)


async def test_value_that_postgresql_refuses_costs_only_its_own_message(system, store):
    await system.send(*notices(3), {"id": "bad", "body": halt(day="2026-02-30")}, *notices(3, "m"))
    async with system.daemon():
        await system.commits(7)

    assert await store.rows("SELECT kafka_offset, reason FROM dead_letters") == [(3, "unstorable")]
    assert await store.count("announcements") == 6


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"input_topic": "never-created"}, "no topic never-created.*dlemc migrate"),
        ({"watch": ("halt",)}, "DLEMC_WATCH: unknown event type 'halt'"),
    ],
)
async def test_wrong_setting_ends_the_start_with_its_cause(system, changes, complaint):
    async with system.daemon(**changes) as running:
        with pytest.raises(MonitorError, match=complaint):
            await running


async def test_input_topic_made_anew_is_read_from_its_start(system, store):
    async with system.daemon():
        await system.send(*notices(5, "old"))
        await system.commits(5)
        async with system.servers.admin() as admin:
            await admin.delete_topics([system.settings.input_topic])
        await eventually(lambda: kafka.create_topics(system.settings, [], partitions=2))
        await system.send(*notices(2, "new"))
        await store.reaches("announcements", 7)
        await system.commits(2)

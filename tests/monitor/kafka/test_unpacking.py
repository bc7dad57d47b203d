"""No batch stops the daemon, or takes more memory than the backlog allows, however well it packs."""

import pytest
from aiokafka import AIOKafkaProducer, codec
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy

from monitor.kafka import unpacking
from monitor.pipeline import backlog
from tests.monitor.daemon.test_daemon import notices
from tests.monitor.helpers import encode
from tests.support.waiting import eventually

MEGABYTE = 1 << 20


@pytest.mark.parametrize("compression", ["gzip", "snappy", "lz4", "zstd"])
async def test_a_batch_that_unpacks_past_the_limit_is_set_aside_unopened(system, store, monkeypatch, compression):
    monkeypatch.setattr(unpacking, "MAX_BATCH_BYTES", MEGABYTE)
    options = {"compression_type": compression, "max_request_size": 8 * MEGABYTE}
    await system.send(*notices(2), **options)
    await system.send(*[b" " * MEGABYTE] * 2, max_batch_size=4 * MEGABYTE, linger_ms=100, **options)
    await system.send(*notices(2, "m"), **options)
    async with system.daemon():
        await system.commits(6)

    letters = await store.rows("SELECT kafka_offset, reason, value FROM dead_letters ORDER BY 1")
    assert letters == [(2, "too_large", None), (3, "too_large", None)]
    assert await store.count("announcements") == 4


@pytest.mark.parametrize("in_blocks", [True, False])
def test_snappy_is_measured_in_both_of_its_framings(monkeypatch, in_blocks):
    monkeypatch.setattr(unpacking, "MAX_BATCH_BYTES", MEGABYTE)
    header = bytearray(61)
    header[16] = header[22] = 2
    batches = [header + bytes(codec.snappy_encode(b" " * size, in_blocks)) for size in (MEGABYTE, MEGABYTE + 1)]
    assert [unpacking._is_too_large(memoryview(batch)) for batch in batches] == [False, True]


async def test_a_header_whose_name_is_not_text_is_set_aside_with_the_rest_of_its_batch(system, store, monkeypatch):
    class Gbk(str):
        def encode(self, *_):
            return super().encode("gbk")

    monkeypatch.setattr("aiokafka.producer.message_accumulator.DefaultRecordBatchBuilder", _DefaultRecordBatchBuilderPy)
    async with AIOKafkaProducer(bootstrap_servers=system.servers.kafka) as producer:
        batch = producer.create_batch()
        for record, headers in zip(notices(2), ([], [(Gbk("来源"), b"x")]), strict=True):
            batch.append(timestamp=None, key=None, value=encode(record), headers=headers)
        await (await producer.send_batch(batch, system.settings.input_topic, partition=0))
    await system.send(*notices(1, "m"))
    async with system.daemon():
        await system.commits(3)
    assert await store.rows("SELECT kafka_offset, reason FROM dead_letters") == [(1, "unreadable")]
    assert await store.count("announcements") == 2


async def test_one_fetch_is_unpacked_only_as_far_as_the_backlog_has_room(system, store, extractor, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_BYTES", MEGABYTE)
    padded = [one | {"padding": " " * (MEGABYTE // 2)} for one in notices(12)]
    await system.send(*padded, compression_type="gzip")
    extractor.gate.clear()
    async with system.daemon():
        await eventually(lambda: extractor.batches)
        assert "dlemc_queued_messages 2.0" in await system.answers("/metrics", 200)
        extractor.gate.set()
        await system.commits(12)
    assert await store.count("announcements") == 12

"""Compressed input takes no more memory than the backlog allows, however well it packs."""

import pytest
from aiokafka import codec

from monitor.kafka import inflation
from monitor.pipeline import backlog
from tests.monitor.daemon.test_daemon import notices
from tests.support.waiting import eventually

MEGABYTE = 1 << 20


@pytest.mark.parametrize("compression", ["gzip", "snappy", "lz4", "zstd"])
async def test_a_batch_that_unpacks_past_the_limit_is_set_aside_unopened(system, store, monkeypatch, compression):
    monkeypatch.setattr(inflation, "MAX_BATCH_BYTES", MEGABYTE)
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
    monkeypatch.setattr(inflation, "MAX_BATCH_BYTES", MEGABYTE)
    header = bytearray(61)
    header[16] = header[22] = 2
    batches = [header + bytes(codec.snappy_encode(b" " * size, in_blocks)) for size in (MEGABYTE, MEGABYTE + 1)]
    assert [inflation._is_too_large(memoryview(batch)) for batch in batches] == [False, True]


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

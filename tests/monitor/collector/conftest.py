import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition

from monitor import kafka
from monitor.announcements.announcement import Announcement
from monitor.collector import folder, pdfs, site
from monitor.sandbox import free_port
from monitor.settings import Settings
from tests.monitor.collector.cninfo import serving_cninfo
from tests.support.waiting import eventually


@pytest.fixture
async def service(monkeypatch, tmp_path):
    async with serving_cninfo() as service:
        quick = {"URL": service.url, "REQUESTS_PER_MINUTE": 60_000, "INTERVAL": 0.1, "HTTP_PORT": free_port()}
        for name, value in (quick | {"STATE": tmp_path / "state/collector.sqlite"}).items():
            monkeypatch.setenv(f"DLEMC_COLLECT_{name}", str(value))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(site, "BACKOFF_SECONDS", (0.01,))
        monkeypatch.setattr(pdfs, "RETRY_SECONDS", (0.01,) * 5)
        monkeypatch.setattr(folder, "POLL_SECONDS", 0.02)
        monkeypatch.setattr(folder, "SETTLE_SECONDS", 0.1)
        yield service


class Topic:
    def __init__(self, consumer):
        self._consumer, self._running = consumer, []
        self.found, self.headers = [], set()

    async def read(self):
        for task in filter(asyncio.Task.done, self._running):
            task.result()
        for records in (await self._consumer.getmany(timeout_ms=50)).values():
            self.found += [Announcement.from_message(record.value) for record in records]
            self.headers |= {record.headers for record in records}
        return self.found

    async def reaches(self, count):
        async def has_enough():
            return len(await self.read()) >= count

        await eventually(has_enough, f"{count} messages")
        return self.found

    @asynccontextmanager
    async def fed_by(self, collecting):
        """It ends as in a crash, wherever it is."""
        self._running.append(task := asyncio.create_task(collecting))
        try:
            yield task
        finally:
            self._running.remove(task)
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


@pytest.fixture
async def topic(topics, service, monkeypatch):
    for name, value in topics.environment.items():
        monkeypatch.setenv(name, value)
    await kafka.create_topics(Settings.load(), [], partitions=1)
    async with AIOKafkaConsumer(bootstrap_servers=topics.servers, auto_offset_reset="earliest") as consumer:
        consumer.assign([TopicPartition(topics.input, 0)])
        yield Topic(consumer)

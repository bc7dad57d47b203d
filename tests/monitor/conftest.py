import asyncio
import sys
from contextlib import asynccontextmanager
from functools import partial

import aiohttp
import pytest
from aiokafka import AIOKafkaProducer, TopicPartition
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from prometheus_client import REGISTRY
from sqlalchemy import text
from structlog.testing import capture_logs

import model
from monitor import kafka
from monitor.alerts.rules import Rules
from monitor.cli import main
from monitor.daemon.lifecycle import Daemon
from monitor.delivery.subscriber import subscribe
from monitor.lists.user_lists import UserLists
from monitor.pipeline import transaction
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.reworking import ListFollower, adopt_calendar, rework_stale
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database
from tests.monitor.alerting import settings_of
from tests.monitor.helpers import ScriptedExtractor, encode
from tests.support.waiting import eventually

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


class Store:
    """A migrated database."""

    def __init__(self, settings, database):
        self.database = database
        self.configure(settings)

    def configure(self, settings):
        schema, self.lists = settings.load_schema(), UserLists(settings)
        self.keeper = Bookkeeper(schema, settings.calendar, Rules(settings, schema, self.lists))

    async def restart(self, *rules, **changes):
        """Takes up other settings, as a daemon does when it starts."""
        self.configure(settings_of(*rules, **changes))
        await ListFollower(self.database, self.keeper, self.lists).catch_up()
        await self.database.attempt(partial(adopt_calendar, keeper=self.keeper))
        await self.rework()

    async def rework(self):
        while await self.database.attempt(partial(rework_stale, keeper=self.keeper)):
            pass

    async def write(self, *jobs, version="scripted-1"):
        store = partial(transaction.store_batch, jobs=jobs, model_version=version, keeper=self.keeper)
        return (await self.database.attempt(store)).added

    async def rows(self, query):
        async def run(connection):
            result = await connection.execute(text(query))
            return result.all() if result.returns_rows else []

        return await self.database.attempt(run)

    async def column(self, query):
        return [row[0] for row in await self.rows(query)]

    async def count(self, table):
        return (await self.column(f"SELECT count(*) FROM {table}"))[0]

    async def reaches(self, table, count):
        async def reached():
            return await self.count(table) >= count

        await eventually(reached)

    async def alerts(self):
        return await self.column("SELECT payload FROM alerts ORDER BY sequence")


class System:
    """Topics and a database, around which a test starts daemons in its own process."""

    def __init__(self, settings, store, servers):
        self.settings = settings
        self.store = store
        self.servers = servers

    @asynccontextmanager
    async def daemon(self, **changes):
        """Yields the task that runs it. Unless that has ended, it is drained on the way out and must not fail."""
        daemon = Daemon(self.settings.model_copy(update=changes))
        running = asyncio.create_task(daemon.run())
        try:
            yield running
        finally:
            if not running.done():
                daemon.stop()
                await running

    async def send(self, *records, key=None, partition=0, **options):
        async with AIOKafkaProducer(bootstrap_servers=self.servers.kafka, **options) as producer:
            topic = self.settings.input_topic
            await asyncio.gather(*[await producer.send(topic, encode(one), key, partition) for one in records])

    async def alerts(self, *event_types):
        async with subscribe(self.settings, event_types, from_start=True, follow=False) as received:
            return [alert async for _, alert in received]

    async def committed(self, partition=0):
        offsets = await self.servers.committed(self.settings.group_id)
        return offsets.get(TopicPartition(self.settings.input_topic, partition))

    async def commits(self, offset, partition=0):
        async def reached():
            return await self.committed(partition) == offset

        await eventually(reached)

    async def get(self, path):
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{self.settings.http_port}{path}") as response:
                return response.status, await response.text()
        except aiohttp.ClientConnectionError:
            return None, ""

    async def answers(self, path, status):
        async def answered():
            found, body = await self.get(path)
            return found == status and body

        return await eventually(answered)


@pytest.fixture(autouse=True)
def logs():
    """What is logged, which this keeps out of the output of commands."""
    with capture_logs() as entries:
        yield entries


@pytest.fixture
def settings(environment):
    return Settings.load()


@pytest.fixture
async def store(settings):
    async with Database(settings) as database:
        await database.attempt(migrate.upgrade)
        yield Store(settings, database)


@pytest.fixture
def extractor(monkeypatch):
    scripted = ScriptedExtractor()
    monkeypatch.setattr(model.Extractor, "load", lambda *_, **__: scripted)
    yield scripted
    scripted.gate.set()


@pytest.fixture
async def system(settings, store, servers, extractor):
    await kafka.create_topics(settings, ["suspension", "resumption"], partitions=2)
    return System(settings, store, servers)


@pytest.fixture
def growth():
    """How much a metric has grown since the test began."""
    before = {
        (sample.name, *sample.labels.values()): sample.value for kind in REGISTRY.collect() for sample in kind.samples
    }
    return lambda name, **labels: (
        (REGISTRY.get_sample_value(name, labels) or 0) - before.get((name, *labels.values()), 0)
    )


@pytest.fixture
def dlemc(monkeypatch, capsys):
    """Runs a command, on a thread since it makes its own event loop. Returns its status, output and errors."""

    def call(arguments):
        monkeypatch.setattr(sys, "argv", ["dlemc", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return lambda *arguments: asyncio.to_thread(call, arguments)

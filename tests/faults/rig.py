"""One deployment under test: its topics, its database, its daemons, and a record of all that was sent to it."""

import asyncio
import json
import re
import signal
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from urllib.parse import urlsplit

import asyncpg
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError

from tests.faults.audit import audit_alerts, audit_rows
from tests.faults.book_audit import audit_beliefs, audit_books
from tests.faults.process import Process
from tests.faults.proxy import Proxy
from tests.faults.traffic import PARTITIONS, UNWATCHED, WATCHED, Traffic
from tests.monitor.receiving import Webhook, serving
from tests.support.servers import Servers
from tests.support.waiting import eventually

POLL_INTERVAL = 8
WEBHOOK_SECONDS = 2
WEBHOOK_TYPES = ("temporary_halt",)
_PORT = re.compile(r"(?<=127\.0\.0\.1:)\d+")
SETTINGS = {
    # Short, so that the group soon gives up on a killed member, and an outage soon outlasts the poll interval.
    "DLEMC_KAFKA_SESSION_TIMEOUT": "6",
    "DLEMC_KAFKA_MAX_POLL_INTERVAL": str(POLL_INTERVAL),
    "DLEMC_DATABASE_TIMEOUT": "5",
}


class Rig:
    def __init__(self, sandbox, topics, database_url, folder, seed, **traffic):
        self.sandbox, self.servers = sandbox, Servers.of(sandbox)
        self.topics, self.database_url, self.folder = topics, database_url, folder
        self.settings = SETTINGS | topics.environment
        self.settings |= {"DLEMC_DATABASE_URL": database_url, "FAULT_SWITCHES": str(folder)}
        self.traffic = Traffic(seed, **traffic)
        self.proxy = self.webhook = None
        self.daemons = []
        """Those that must be running. If one ends unasked, the next wait fails."""
        self.processes = []
        self.sent = {}
        self._ends = {}
        self.received = []
        self.refused = set()
        """Announcements whose alerts the broker is meant to refuse."""
        self.read_up_to = {}
        self._exits = AsyncExitStack()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        for process in self.processes:
            process.kill()
        await self._exits.aclose()

    async def use_proxy(self):
        """Daemons started from now on reach PostgreSQL through `self.proxy`."""
        targets = [int(port) for port in _PORT.findall(self.database_url)]
        self.proxy = await self._exits.enter_async_context(Proxy(targets))
        proxied = _PORT.sub(lambda port: str(self.proxy.ports[int(port[0])]), self.database_url)
        self.settings["DLEMC_DATABASE_URL"] = proxied

    async def use_webhook(self):
        """Before any daemon starts."""
        self.webhook = await self._exits.enter_async_context(serving(Webhook))
        self.settings |= {
            "DLEMC_RECEIVERS": json.dumps({"desk": self.webhook.settings(timeout=WEBHOOK_SECONDS)}),
            "DLEMC_RULES": json.dumps([{"receivers": ["desk"], "types": WEBHOOK_TYPES}]),
            "no_proxy": "127.0.0.1",
        }

    def spawn(self, *arguments, **settings):
        self.processes.append(Process(arguments, self.settings | settings, self.folder))
        return self.processes[-1]

    async def command(self, *arguments, status=0, **settings):
        process = self.spawn(*arguments, **settings)
        assert await self.ended(process) == status, process.output
        return process.output

    async def migrate(self):
        await self.command("migrate", "--partitions", str(PARTITIONS))

    async def start(self, **settings):
        daemon = self.spawn("run", **settings)
        self.daemons.append(daemon)
        await self.until(daemon.is_ready, "a daemon to be ready")
        return daemon

    async def warm_up(self):
        await self.send([self.traffic.notice(partition=number) for number in range(PARTITIONS)])
        await self.send(self.traffic.mixture(30))
        await self.start()
        await self.settle()

    def release(self, daemon):
        """From now on it may end."""
        self.daemons.remove(daemon)
        return daemon

    async def stop(self, daemon):
        self.release(daemon).signal(signal.SIGTERM)
        assert await self.ended(daemon) == 0, daemon.output

    async def leave_one_daemon(self):
        """After a fault that broke off halfway."""
        self.daemons = [daemon for daemon in self.daemons[:1] if daemon.status is None]
        for process in set(self.processes) - set(self.daemons):
            process.kill()
        if not self.daemons:
            await self.start()

    async def ended(self, process):
        await self.until(lambda: process.status is not None, "a process to end")
        return process.status

    async def until(self, condition, what):
        """`eventually`, which also fails as soon as a daemon ends, and shows the logs."""

        def while_all_live():
            assert [daemon.status for daemon in self.daemons if daemon.status is not None] == [], "a daemon ended"
            return condition()

        try:
            return await eventually(while_all_live, what, pause=0.4)
        except AssertionError as error:
            error.add_note("\n\n".join(process.output[-4000:] for process in self.daemons or self.processes[-1:]))
            raise

    @contextmanager
    def switch(self, name):
        (self.folder / name).touch()
        try:
            yield
        finally:
            (self.folder / name).unlink(missing_ok=True)

    @property
    def database_name(self):
        return urlsplit(self.database_url).path[1:]

    async def query(self, statement, *arguments):
        connection = await asyncpg.connect(self.database_url)
        try:
            return await connection.fetch(statement, *arguments)
        finally:
            await connection.close()

    async def count(self, rows, *arguments):
        return (await self.query(f"SELECT count(*) FROM {rows}", *arguments))[0][0]

    async def stored(self, messages):
        """How many of these announcements have a row."""
        return await self.count(
            "announcements WHERE is_current AND announcement_id = ANY($1)", [m.id for m in messages]
        )

    def producer(self, **options):
        return AIOKafkaProducer(bootstrap_servers=self.servers.kafka, enable_idempotence=True, **options)

    async def send(self, messages, producer=None):
        """Returns the partition and offset of each, once the broker has them all."""
        async with AsyncExitStack() as stack:
            producer = producer or await stack.enter_async_context(self.producer(linger_ms=5))
            futures = [await producer.send(self.topics.input, m.value, m.key, m.partition) for m in messages]
            places = [(record.partition, record.offset) for record in await asyncio.gather(*futures)]
        self.sent.update(zip(places, messages, strict=True))
        self._ends |= {partition: max(offset + 1, self._ends.get(partition, 0)) for partition, offset in places}
        return places

    @asynccontextmanager
    async def under_load(self, per_second=40):
        """Messages keep coming for as long as the block lasts."""
        over = asyncio.Event()

        async def feed():
            async with self.producer() as producer:
                while not over.is_set():
                    await self.send(self.traffic.mixture(per_second // 4), producer)
                    await asyncio.sleep(0.25)

        feeding = asyncio.create_task(feed())
        try:
            yield
        finally:
            over.set()
            await feeding

    async def committed(self):
        offsets = await self.servers.committed(self.topics.group_id)
        return {partition.partition: offset for partition, offset in offsets.items()}

    async def members(self):
        return await self.servers.members(self.topics.group_id)

    async def uncommitted(self):
        try:
            committed = await self.committed()
        except KafkaError:  # A broker that has just started is still loading the group.
            committed = {}
        return sum(max(end - committed.get(partition, 0), 0) for partition, end in self._ends.items())

    async def has_committed_all(self):
        return not await self.uncommitted()

    async def has_sent_all(self):
        return not await self.count("deliveries WHERE sent_at IS NULL AND parked_at IS NULL")

    async def settle(self):
        """Waits until the daemons claim to be done. Whether they are is for `discrepancies` to say."""

        async def has_moved_on():
            return await self.uncommitted() < left

        # The deadline is for a daemon that is stuck. On a busy machine one may take far longer to catch up.
        while left := await self.uncommitted():
            await self.until(has_moved_on, f"the last {left} offsets to be committed")
        await self.until(self.has_sent_all, "every alert to be marked")
        for daemon in self.daemons:
            await self.until(daemon.is_ready, "every daemon to be ready")

    async def read_alerts(self, types=WATCHED + UNWATCHED):
        """Adds what is new on the alert topics to `received`."""
        partitions = {TopicPartition(self.topics.alerts(event_type), 0): event_type for event_type in types}
        async with AIOKafkaConsumer(bootstrap_servers=self.servers.kafka) as consumer:
            consumer.assign(list(partitions))
            ends = await consumer.end_offsets(list(partitions))
            for partition, event_type in partitions.items():
                consumer.seek(partition, self.read_up_to.setdefault(event_type, 0))
            while any(self.read_up_to[event_type] < ends[partition] for partition, event_type in partitions.items()):
                for partition, records in (await consumer.getmany(timeout_ms=200)).items():
                    event_type = partitions[partition]
                    self.received += [(event_type, one.key.decode(), json.loads(one.value)) for one in records]
                    self.read_up_to[event_type] = records[-1].offset + 1
        return self.received

    async def until_alerted(self, halts):
        async def have_come():
            with suppress(KafkaError):
                alerts = await self.read_alerts(["suspension"])
                return {alert["data"]["announcement"]["id"] for _, _, alert in alerts} >= {halt.id for halt in halts}

        await self.until(have_come, "the alerts of the halts")

    @property
    def repeated_alerts(self):
        return len(self.received) - len({alert["id"] for _, _, alert in self.received})

    async def discrepancies(self):
        await self.settle()
        assert self.sent, "nothing was sent, so nothing can be compared"
        problems = await audit_rows(self.sent, self.query) + await audit_books(self.database_url)
        problems += audit_alerts(self.sent, await self.read_alerts(), self.refused)
        problems += await audit_beliefs("kafka", WATCHED, [alert for _, _, alert in self.received], self.query)
        if self.webhook:
            taken = [(alert["data"]["type"], alert["subject"], alert) for alert in self.webhook.taken]
            problems += audit_alerts(self.sent, taken, set(), WEBHOOK_TYPES)
            problems += await audit_beliefs("desk", WEBHOOK_TYPES, self.webhook.taken, self.query)
        return problems

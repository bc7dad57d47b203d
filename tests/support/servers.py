"""A database and topics of its own for each test, on servers that tests share."""

import asyncio
import secrets
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import asyncpg
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import GroupCoordinatorNotAvailableError, KafkaError

from tests.support.waiting import eventually


@dataclass(frozen=True)
class Servers:
    kafka: str
    postgres: str
    """A URL whose user may create databases."""

    @classmethod
    def of(cls, sandbox):
        return cls(sandbox.kafka.servers, sandbox.database_url)

    async def execute(self, statement):
        connection = await asyncpg.connect(self.postgres)
        try:
            await connection.execute(statement)
        finally:
            await connection.close()

    @asynccontextmanager
    async def admin(self):
        client = AIOKafkaAdminClient(bootstrap_servers=self.kafka)
        try:
            await client.start()
            yield client
        finally:
            await client.close()

    async def committed(self, group_id):
        offsets = await self._ask_coordinator(lambda admin: admin.list_consumer_group_offsets(group_id))
        return {partition: committed.offset for partition, committed in offsets.items()}

    async def members(self, group_id):
        [response] = await self._ask_coordinator(lambda admin: admin.describe_consumer_groups([group_id]))
        return {member["member_id"] for member in response.to_object()["groups"][0]["members"]}

    async def are_in_sync(self):
        with suppress(KafkaError):
            async with self.admin() as admin:
                partitions = [one for topic in await admin.describe_topics() for one in topic["partitions"]]
            return all(len(one["isr"]) == len(one["replicas"]) for one in partitions)

    async def _ask_coordinator(self, question):
        async def answered():
            with suppress(GroupCoordinatorNotAvailableError):  # A broker makes its offsets topic when first asked.
                return [await question(admin)]  # In a list, since an empty answer is an answer.

        async with self.admin() as admin:
            return (await eventually(answered, "the group's coordinator"))[0]

    @contextmanager
    def database(self):
        """The URL of an empty database, which is dropped afterwards."""
        name = unique_name()
        run(self.execute(f"CREATE DATABASE {name}"))
        try:
            yield urlsplit(self.postgres)._replace(path=f"/{name}").geturl()
        finally:
            run(self.execute(f"DROP DATABASE {name} WITH (FORCE)"))

    @contextmanager
    def topics(self):
        """Unused names. Every topic that begins with their prefix is deleted afterwards."""
        topics = Topics(self.kafka)
        try:
            yield topics
        finally:
            run(self._delete_topics(topics.prefix))

    async def _delete_topics(self, prefix):
        async with self.admin() as admin:
            if names := [name for name in await admin.list_topics() if name.startswith(prefix)]:
                await admin.delete_topics(names)


def unique_name():
    return f"test_{secrets.token_hex(6)}"


@dataclass(frozen=True)
class Topics:
    servers: str
    prefix: str = field(default_factory=lambda: unique_name().replace("_", "-"))

    @property
    def input(self):
        return f"{self.prefix}.announcements"

    @property
    def group_id(self):
        return self.prefix

    def alerts(self, event_type=""):
        return f"{self.prefix}.alerts.{event_type}"

    @property
    def environment(self):
        return {
            "DLEMC_KAFKA_SERVERS": self.servers,
            "DLEMC_INPUT_TOPIC": self.input,
            "DLEMC_GROUP_ID": self.group_id,
            "DLEMC_ALERT_PREFIX": self.alerts(),
        }


def run(coroutine):
    """Like asyncio.run, but it leaves alone the event loop that pytest has set for the test."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)

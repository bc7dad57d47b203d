"""How far the daemons are behind the input topic. Kafka is asked in the background, so that no page waits for it."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import GroupCoordinatorNotAvailableError

from monitor import kafka
from monitor.errors import MonitorError, describe
from monitor.settings import Settings

FRESH_SECONDS = 4
SHOWN_SECONDS = 30
PATIENCE_SECONDS = 0.08
ANSWER_SECONDS = 10


class Partition(NamedTuple):
    number: int
    committed: int | None
    end: int
    behind: int


class Lag(NamedTuple):
    partitions: tuple[Partition, ...] = ()
    daemons: int = 0
    problem: str | None = None


class LagProbe:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._latest: Lag | None = None
        self._read_at = 0.0
        self._reading: asyncio.Task[None] | None = None

    async def latest(self) -> Lag | None:
        """None while Kafka has given no recent answer, and may still give one."""
        if self._age > FRESH_SECONDS and (self._reading is None or self._reading.done()):
            self._reading = asyncio.create_task(self._refresh())
        if self._age > SHOWN_SECONDS and self._reading:
            await asyncio.wait([self._reading], timeout=PATIENCE_SECONDS)
        return self._latest if self._age <= SHOWN_SECONDS else None

    async def close(self) -> None:
        if self._reading:
            self._reading.cancel()
            await asyncio.wait([self._reading])

    @property
    def _age(self) -> float:
        return time.monotonic() - self._read_at if self._latest else float("inf")

    async def _refresh(self) -> None:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                lag = await _read(self._settings)
        except TimeoutError:
            lag = Lag(problem=f"Kafka at {','.join(self._settings.kafka_servers)}: no answer in {ANSWER_SECONDS} s")
        except Exception as error:
            lag = Lag(problem=str(error) if isinstance(error, MonitorError) else describe(error))
        self._latest, self._read_at = lag, time.monotonic()


async def _read(settings: Settings) -> Lag:
    """Without joining the group, so that running daemons are not disturbed."""
    topic, options = settings.input_topic, kafka.client_options(settings)
    committed: dict[TopicPartition, int] = {}
    daemons = 0
    await kafka.require_topics(settings, [topic])
    async with kafka.connected(AIOKafkaAdminClient(**options), settings) as admin:
        (described,) = await admin.describe_topics([topic])
        with suppress(GroupCoordinatorNotAvailableError):  # On a new broker, no group has ever read.
            offsets = await admin.list_consumer_group_offsets(settings.group_id)
            committed = {partition: found.offset for partition, found in offsets.items() if found.offset >= 0}
            (group,) = await admin.describe_consumer_groups([settings.group_id])
            daemons = len(group.to_object()["groups"][0]["members"])
    partitions = sorted(TopicPartition(topic, one["partition"]) for one in described["partitions"])
    async with kafka.connected(AIOKafkaConsumer(**options), settings) as consumer:
        starts, ends = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
    behind = {one: max(ends[one] - max(committed.get(one, 0), starts[one]), 0) for one in partitions}
    return Lag(
        tuple(Partition(one.partition, committed.get(one), ends[one], behind[one]) for one in partitions), daemons
    )

"""Sends announcements to the input topic."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager
from uuid import UUID

from aiokafka import AIOKafkaProducer, errors

from monitor import kafka
from monitor.announcements.announcement import Announcement
from monitor.announcements.message import ALERTS_HEADER, ALERTS_OFF
from monitor.errors import MonitorError
from monitor.settings import Settings

CHUNK_CHARACTERS = 2_000_000
CHUNK_MESSAGES = 500


@asynccontextmanager
async def input_producer(settings: Settings) -> AsyncIterator[AIOKafkaProducer]:
    await kafka.require_topics(settings, [settings.input_topic])
    async with kafka.connected(kafka.new_producer(settings, compression_type="gzip"), settings) as producer:
        yield producer


def _fail(problem: str) -> None:
    raise MonitorError(problem)


async def publish(
    settings: Settings,
    announcements: Iterable[Announcement],
    on_refusal: Callable[[str], None] = _fail,
    *,
    alerts: bool = True,
) -> int:
    """Returns how many the broker acknowledged. They are keyed by security, so that its alerts keep their order."""
    sent = 0
    remaining = iter(announcements)
    stamps = _Stamps()
    async with input_producer(settings) as producer:
        # Reading blocks the loop, so it is done only while nothing is in flight.
        while chunk := _take_chunk(remaining):
            pending = [await _enqueue(producer, settings, announcement, stamps, alerts) for announcement in chunk]
            results = await asyncio.gather(*pending, return_exceptions=True)
            for announcement, result in zip(chunk, results, strict=True):
                if isinstance(result, errors.MessageSizeTooLargeError):
                    on_refusal(f"{announcement.id}: larger than the max.message.bytes of {settings.input_topic}")
                elif isinstance(result, BaseException):
                    raise result
                else:
                    sent += 1
    return sent


class _Stamps:
    """Kafka timestamps that rise strictly within an announcement, so that its last revision is the current one."""

    def __init__(self) -> None:
        self._recent: dict[UUID, int] = {}
        self._highest = 0

    def next(self, identity: UUID) -> int:
        now = time.time_ns() // 1_000_000
        if now > self._highest:
            self._recent.clear()
        stamp = self._recent[identity] = max(now, self._recent.get(identity, 0) + 1)
        self._highest = max(self._highest, stamp)
        return stamp


def _take_chunk(announcements: Iterator[Announcement]) -> list[Announcement]:
    chunk, characters = [], 0
    for announcement in announcements:
        chunk.append(announcement)
        characters += len(announcement.body)
        if len(chunk) == CHUNK_MESSAGES or characters > CHUNK_CHARACTERS:
            break
    return chunk


async def _enqueue(
    producer: AIOKafkaProducer, settings: Settings, announcement: Announcement, stamps: _Stamps, alerts: bool
) -> asyncio.Future[object]:
    acknowledgement: asyncio.Future[object] = asyncio.Future()
    try:
        acknowledgement = await producer.send(
            settings.input_topic,
            announcement.to_message(),
            key=(announcement.security_code or announcement.id).encode(),
            timestamp_ms=stamps.next(announcement.identity),
            headers=[] if alerts else [(ALERTS_HEADER, ALERTS_OFF)],
        )
    except errors.MessageSizeTooLargeError as error:
        acknowledgement.set_exception(error)
    return acknowledgement

"""Reads the alert topics as any subscriber would."""

import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition

from monitor import kafka
from monitor.delivery.summary import Summary
from monitor.settings import Settings
from monitor.terminal import printable, tell

Received = tuple[str, dict[str, Any]]
"""A topic, and an alert from it."""


@asynccontextmanager
async def subscribe(
    settings: Settings, event_types: Iterable[str], *, from_start: bool, follow: bool = True
) -> AsyncIterator[AsyncIterator[Received]]:
    """Alerts sent after this is entered are never missed. Unless it is to `follow`, it ends with those sent before."""
    topics = [settings.alert_topic(event_type) for event_type in event_types]
    await kafka.require_topics(settings, topics)
    consumer = AIOKafkaConsumer(*topics, **kafka.client_options(settings), auto_offset_reset="earliest")
    async with kafka.connected(consumer, settings):
        ends = await consumer.end_offsets(list(consumer.assignment()))
        if not from_start:
            for partition, end in ends.items():
                consumer.seek(partition, end)
        yield _receive(consumer, None if follow else ends)


async def _receive(consumer: AIOKafkaConsumer, ends: dict[TopicPartition, int] | None) -> AsyncIterator[Received]:
    while ends is None or any([await consumer.position(partition) < end for partition, end in ends.items()]):
        fetched = await consumer.getmany(timeout_ms=500)
        for record in sorted((one for many in fetched.values() for one in many), key=lambda one: one.timestamp):
            try:
                alert = json.loads(record.value)
                Summary.of(alert)
            except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
                tell(f"{record.topic}/{record.partition}@{record.offset} is not an alert")
            else:
                yield record.topic, alert


def one_line(topic: str, alert: dict[str, Any]) -> str:
    """Topic, code, name and date, and what kind of alert it is unless it is the first about its event."""
    summary = Summary.of(alert)
    code, name, date = summary.leading_cells
    mark = "" if summary.kind == "created" else f"({summary.kind})"
    return printable("  ".join(filter(None, [f"{topic:<26}", f"{code:<6}", name, date, summary.time, mark])))

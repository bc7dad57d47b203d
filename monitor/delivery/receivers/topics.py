"""The receiver that writes alerts to Kafka topics."""

import asyncio
import json
from collections import defaultdict, deque
from collections.abc import Sequence

from aiokafka import AIOKafkaProducer, errors

from monitor import kafka
from monitor.alerts.delivery import SEND_SECONDS, Delivery, Outcome, Result
from monitor.errors import MonitorError, describe
from monitor.settings import Settings
from monitor.settings.rules import KAFKA

Lane = deque[Delivery]
"""The deliveries of one topic and key. One at a time is in flight, so a failure cannot reorder them."""

_REFUSALS = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
_FAILURES = (errors.KafkaError, MonitorError, OSError)


class TopicReceiver:
    name = KAFKA

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._producer: AIOKafkaProducer | None = None
        self._topics: set[str] = set()

    async def send(self, deliveries: Sequence[Delivery]) -> list[Outcome]:
        lanes: dict[tuple[str, str], Lane] = defaultdict(deque)
        for delivery in deliveries:
            lanes[delivery.destination, delivery.key].append(delivery)
        outcomes: list[Outcome] = []
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self._send_lanes(list(lanes.values()), outcomes)
        except _FAILURES as error:
            outcomes += [Outcome(lane[0], Result.RETRY, describe(error)) for lane in lanes.values() if lane]
            await self.close()  # Or it would go on sending what we are about to send again.
        return outcomes

    async def close(self) -> None:
        producer, self._producer, self._topics = self._producer, None, set()
        if producer:
            await kafka.stop(producer)

    async def _send_lanes(self, lanes: list[Lane], outcomes: list[Outcome]) -> None:
        if self._producer is None:
            self._producer = kafka.new_producer(self._settings)
            await kafka.start(self._producer, self._settings)
        # A send to a missing topic would hold up the others until it timed out.
        if any(lane[0].destination not in self._topics for lane in lanes):
            self._topics = (await self._producer.client.fetch_all_metadata()).topics()
        for lane in lanes:
            if lane[0].destination not in self._topics:
                _give_up(lane, outcomes, f"there is no topic {lane[0].destination}; run `dlemc migrate`")

        await asyncio.gather(*(self._drain(self._producer, lane, outcomes, alone=False) for lane in lanes))
        # The broker refuses a whole batch for one record, so only what is refused alone is refused for good.
        for lane in lanes:
            await self._drain(self._producer, lane, outcomes, alone=True)

    async def _drain(self, producer: AIOKafkaProducer, lane: Lane, outcomes: list[Outcome], *, alone: bool) -> None:
        while lane:
            try:
                await _produce(producer, lane[0])
            except _REFUSALS as error:
                if not alone:
                    return
                outcomes.append(Outcome(lane.popleft(), Result.REFUSED, describe(error)))
            except errors.KafkaError as error:
                self._topics.discard(lane[0].destination)
                _give_up(lane, outcomes, describe(error))
            else:
                outcomes.append(Outcome(lane.popleft(), Result.SENT))


def _give_up(lane: Lane, outcomes: list[Outcome], error: str) -> None:
    outcomes.append(Outcome(lane[0], Result.RETRY, error))
    lane.clear()


async def _produce(producer: AIOKafkaProducer, delivery: Delivery) -> None:
    await producer.send_and_wait(
        delivery.destination,
        json.dumps(delivery.payload, ensure_ascii=False, separators=(",", ":")).encode(),
        key=delivery.key.encode(),
        headers=[("content-type", b"application/cloudevents+json"), ("id", str(delivery.alert_id).encode())],
    )

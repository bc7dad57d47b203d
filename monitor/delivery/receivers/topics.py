"""The receiver that writes alerts to one Kafka topic."""

import asyncio
import json
from collections import defaultdict, deque
from collections.abc import Sequence

from aiokafka import AIOKafkaProducer, errors

from monitor import kafka
from monitor.alerts.delivery import Delivery, Outcome, Result
from monitor.errors import MonitorError, describe
from monitor.settings import Settings

SEND_SECONDS = 20
"""The longest that `send` may take. The relay's transaction stays open meanwhile."""

Lane = deque[Delivery]
"""The deliveries of one key. One at a time is in flight, so a failure cannot reorder them."""

_REFUSALS = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
_FAILURES = (errors.KafkaError, MonitorError, OSError)


class TopicReceiver:
    def __init__(self, settings: Settings, topic: str) -> None:
        self._settings = settings
        self._producer: AIOKafkaProducer | None = None
        self._topic = topic
        self._topic_exists = False

    async def send(self, deliveries: Sequence[Delivery]) -> list[Outcome]:
        """A delivery with no outcome was not tried."""
        lanes: dict[str, Lane] = defaultdict(deque)
        for delivery in deliveries:
            lanes[delivery.key].append(delivery)
        outcomes: list[Outcome] = []
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self._send_lanes(list(lanes.values()), outcomes)
        except _FAILURES as error:
            outcomes += [Outcome(lane[0], Result.RETRY, describe(error)) for lane in lanes.values() if lane]
            await self.close()  # Or it would go on sending what we are about to send again.
        return outcomes

    async def close(self) -> None:
        producer, self._producer, self._topic_exists = self._producer, None, False
        if producer:
            await kafka.stop(producer)

    async def _send_lanes(self, lanes: list[Lane], outcomes: list[Outcome]) -> None:
        if self._producer is None:
            self._producer = kafka.new_producer(self._settings)
            await kafka.start(self._producer, self._settings)
        # A send to a missing topic would only time out, and name no cause.
        if not self._topic_exists and self._topic not in (await self._producer.client.fetch_all_metadata()).topics():
            raise MonitorError(f"there is no topic {self._topic}; run `dlemc migrate`")
        self._topic_exists = True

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
                self._topic_exists = False
                outcomes.append(Outcome(lane[0], Result.RETRY, describe(error)))
                lane.clear()
            else:
                outcomes.append(Outcome(lane.popleft(), Result.SENT))


async def _produce(producer: AIOKafkaProducer, delivery: Delivery) -> None:
    await producer.send_and_wait(
        delivery.destination,
        json.dumps(delivery.payload, ensure_ascii=False, separators=(",", ":")).encode(),
        key=delivery.key.encode(),
        headers=[("content-type", b"application/cloudevents+json"), ("id", str(delivery.alert_id).encode())],
    )

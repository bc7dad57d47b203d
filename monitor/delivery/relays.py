"""A daemon's relays, one for each receiver, and its briefings. None waits for another."""

import asyncio

from model import Schema
from monitor.delivery.briefings.briefer import Briefer
from monitor.delivery.paced_relay import PacedRelay
from monitor.delivery.receivers.kinds import new_endpoint
from monitor.delivery.relay import Relay
from monitor.delivery.topic_relay import TopicRelay
from monitor.lists.user_lists import UserLists
from monitor.settings import Settings
from monitor.store.database import Database

HTTP_CONNECTIONS = 2
"""How many connections to the database all HTTP receivers use together."""
HTTP_GRACE_SECONDS = 2


class Relays:
    def __init__(self, settings: Settings, schema: Schema, lists: UserLists, database: Database) -> None:
        endpoints = [new_endpoint(name, receiver, schema) for name, receiver in settings.receivers.items()]
        connections = asyncio.Semaphore(HTTP_CONNECTIONS)
        self._relays: list[Relay] = [TopicRelay(database, settings)]
        self._relays += [PacedRelay(database, endpoint, connections) for endpoint in endpoints]
        self._briefer = Briefer(settings, schema, lists, database)
        self._tasks: list[asyncio.Task[None]] = []

    def start(self) -> list[asyncio.Task[None]]:
        """The caller watches the tasks, and cancels them."""
        self._tasks = [asyncio.create_task(relay.run()) for relay in self._relays] + self._briefer.start()
        return self._tasks

    def wake(self) -> None:
        for relay in self._relays:
            relay.wake()

    async def finish(self) -> None:
        """Waits for Kafka's alerts to leave, and only briefly for the others'. What is left stays owed."""
        for relay in self._relays:
            relay.finish()
        self._briefer.finish()
        await asyncio.wait(self._tasks[:1])
        await asyncio.wait(self._tasks, timeout=HTTP_GRACE_SECONDS)

    async def close(self) -> None:
        await asyncio.gather(self._briefer.close(), *(relay.close() for relay in self._relays))

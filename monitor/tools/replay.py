"""Sends dead letters to the input topic again."""

from collections.abc import Iterable
from functools import partial

from aiokafka.errors import MessageSizeTooLargeError

from monitor.announcements.publisher import input_producer
from monitor.settings import Settings
from monitor.store.database import Database
from monitor.store.dead_letters import load, mark_replayed


async def replay(settings: Settings, database: Database, letter_ids: Iterable[int]) -> list[int]:
    """As they came. Returns those that the topic refused as too large."""
    refused = []
    async with input_producer(settings) as producer:
        for letter_id in letter_ids:
            _, message = await database.attempt(partial(load, letter_id=letter_id))
            # The producer takes no message that has neither a key nor a value.
            key = b"" if message.key is None and message.value is None else message.key
            try:
                await producer.send_and_wait(settings.input_topic, message.value, key, headers=message.replay_headers)
            except MessageSizeTooLargeError:
                refused.append(letter_id)
            else:
                await database.attempt(partial(mark_replayed, letter_id=letter_id))
    return refused

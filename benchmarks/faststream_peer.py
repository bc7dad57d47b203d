"""A plain FastStream consumer: one transaction a message, into a table with one index."""

import asyncio
import os

import asyncpg
from faststream.kafka import KafkaBroker

_INSERT = "INSERT INTO plain VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"


async def main() -> None:
    connection = await asyncpg.connect(os.environ["DLEMC_DATABASE_URL"])
    broker = KafkaBroker(os.environ["DLEMC_KAFKA_SERVERS"], logger=None)
    topic = os.environ["DLEMC_INPUT_TOPIC"]

    async def store(announcement: dict[str, str]) -> None:
        async with connection.transaction():
            await connection.execute(_INSERT, announcement["id"], announcement["title"], announcement["body"])

    broker.subscriber(topic, group_id=topic, auto_offset_reset="earliest")(store)
    await broker.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())

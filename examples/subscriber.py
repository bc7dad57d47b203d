"""Prints each alert once, even across restarts: python subscriber.py localhost:9092 alerts.suspension [TOPIC...]"""

import asyncio
import json
import sqlite3
import sys

from aiokafka import AIOKafkaConsumer


async def follow(seen: sqlite3.Connection, servers: str, *topics: str) -> None:
    seen.execute("CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY)")
    async with AIOKafkaConsumer(*topics, bootstrap_servers=servers, auto_offset_reset="earliest") as consumer:
        async for alert in (json.loads(record.value) async for record in consumer):
            with seen:  # The id is kept only once your code has run, so a crash loses no alert.
                if seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", [alert["id"]]).rowcount:
                    print(alert["id"], alert["type"], alert["subject"], alert["data"]["type"], flush=True)


asyncio.run(follow(sqlite3.connect("seen.db"), *sys.argv[1:]))

import asyncio
from typing import Annotated

import typer

from monitor.terminal import progress_bar


def migrate(
    partitions: Annotated[
        int,
        typer.Option(min=1, max=10_000, help="Partitions of a new input topic: the most daemons that can share it."),
    ] = 6,
    topics: Annotated[bool, typer.Option(help="Create missing topics. Without them, Kafka is not needed.")] = True,
) -> None:
    """Create or upgrade the database's schema and the analysts' role, and create the topics that are missing.

    It is safe to run at any time, and from several places at once. Topics get the broker's replication factor.
    """
    asyncio.run(_migrate(partitions, topics))


async def _migrate(partitions: int, topics: bool) -> None:
    from monitor import kafka
    from monitor.pipeline.upgrade import upgrade
    from monitor.settings import Settings
    from monitor.store import analysts
    from monitor.store.database import Database

    settings = Settings.load()
    schema = settings.load_schema()
    async with Database(settings, patient=True) as database:
        with progress_bar("Migrating") as advance:
            before, after = await database.attempt(lambda connection: upgrade(connection, settings, advance))
        print(f"schema: version {after}" + (", up to date" if before == after else f", was {before or 'empty'}"))
        role = settings.analyst_role
        if await database.attempt(lambda connection: analysts.admit(connection, role)):
            print(f"analysts: the role {role} may read the views")
        else:
            print(f"analysts: no role; have an administrator run `CREATE ROLE {role}`, then migrate again")
    if topics:
        created = await kafka.create_topics(settings, schema.types, partitions)
        print(f"topics: created {', '.join(created)}" if created else "topics: none missing")
        if (granted := created.get(settings.input_topic)) is not None:
            if (size := granted.get("max.message.bytes")) != str(kafka.MAX_RECORD_BYTES):
                print(f"topics: the broker limits a compressed announcement to {size or 'its default number of'} bytes")
            if "retention.ms" not in granted:
                print(f"topics: the broker refuses to keep announcements for {kafka.TOPIC_RETENTION_DAYS} days")

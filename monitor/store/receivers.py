"""What each receiver is owed and why, for `dlemc receivers` and the console."""

from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.settings import Settings
from monitor.settings.rules import KAFKA
from monitor.store import pacing

Survey = dict[str, dict[str, Any]]


async def survey(connection: AsyncConnection, settings: Settings) -> Survey:
    """Those that are configured, and any other that is still owed alerts. Such a one has no `kind`."""
    kinds = {KAFKA: KAFKA} | {name: receiver.kind for name, receiver in settings.receivers.items()}
    return {
        name: {
            "receiver": name,
            "kind": kinds.get(name),
            "unsent": standing.unsent,
            "parked": standing.parked,
            "oldest_unsent_seconds": round(standing.oldest_unsent_seconds),
            "next_try_seconds": round(await pacing.seconds_until_next(connection, name)),
            "error": await pacing.first_error(connection, name),
        }
        for name, standing in (await pacing.standings(connection, kinds)).items()
    }


async def retry(connection: AsyncConnection, name: str) -> tuple[int, int]:
    """Of the alerts that it refused for good: how many were dropped as corrected since, and how many queued again."""
    return await pacing.drop_outdated(connection, name), await pacing.unpark(connection, name)

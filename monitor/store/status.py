"""Keeps the status views fast. They are right without this; migrations/sql/v0003/0_cache.sql says how."""

import asyncio

import structlog
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.errors import MonitorError, Unavailable
from monitor.store.database import Database

log = structlog.get_logger(__name__)

REFRESH_SECONDS = 5
RETRY_SECONDS = 300
SECURITIES_AT_ONCE = 100


async def refresh(connection: AsyncConnection) -> int:
    """Returns how many securities it brought up to date: none if all are, or if another daemon is at it."""
    return int(await connection.scalar(select(func.refresh_status_cache(SECURITIES_AT_ONCE))))


async def refresh_forever(database: Database) -> None:
    """A failure here only slows some queries down, so it must not stop the alerts."""
    while True:
        try:
            while await database.attempt(refresh):
                pass
        except Unavailable:
            pass  # The probe reports it.
        except MonitorError as error:
            log.warning("cannot refresh the status cache", cause=str(error))
            await asyncio.sleep(RETRY_SECONDS)
        await asyncio.sleep(REFRESH_SECONDS)

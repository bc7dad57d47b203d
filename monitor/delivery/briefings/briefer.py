"""Writes each briefing when it is due. Every daemon does, and the table keeps the first."""

import asyncio
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Schema
from monitor.alerts.board_json import briefing_id
from monitor.alerts.watchlist import Watchlist
from monitor.delivery.briefings.outlets import new_outlet
from monitor.delivery.briefings.relay import FAULT_SECONDS, BriefingRelay
from monitor.delivery.relay import POLL_SECONDS
from monitor.errors import describe
from monitor.lists.securities import Listed
from monitor.lists.user_lists import UserLists
from monitor.settings import Settings
from monitor.store import briefings
from monitor.store.board import read_board
from monitor.store.database import Database
from monitor.waiting import wait_at_most

log = structlog.get_logger(__name__)

LEAST_LIFETIME = timedelta(minutes=10)
"""Enough for all the messages of one that was written at the last moment."""


class Briefer:
    def __init__(self, settings: Settings, schema: Schema, lists: UserLists, database: Database) -> None:
        self._settings = settings
        self._lists = lists
        self._database = database
        self._outlets = {name: new_outlet(name, settings, schema) for name in settings.briefed_receivers}
        self.relays = {name: BriefingRelay(database, name, outlet) for name, outlet in self._outlets.items()}
        self._finishing = asyncio.Event()

    def start(self) -> list[asyncio.Task[None]]:
        """They end only after `finish`."""
        schedules = [self._keep_schedule(name) for name in self._settings.briefings]
        sending = [relay.run(self._finishing) for relay in self.relays.values()]
        return [asyncio.create_task(work) for work in (*schedules, *sending)]

    def finish(self) -> None:
        self._finishing.set()

    async def close(self) -> None:
        await asyncio.gather(*(outlet.close() for outlet in self._outlets.values()))

    async def compose(self, connection: AsyncConnection, name: str, due_at: datetime) -> dict[str, Sequence[Any]]:
        """Each receiver's messages. They tell of the present, however late that is."""
        briefing = self._settings.briefings[name]
        board = await read_board(connection, self._settings, watchlist=self._watchlist(name))
        return {receiver: self._outlets[receiver].messages(name, due_at, board) for receiver in briefing.receivers}

    async def write(
        self, connection: AsyncConnection, name: str, due_at: datetime, lifetime: timedelta = LEAST_LIFETIME
    ) -> None:
        messages = await self.compose(connection, name, due_at)
        await briefings.add(connection, briefing_id(name, due_at), name, due_at, lifetime, messages)

    async def _write_scheduled(self, name: str, due_at: datetime, connection: AsyncConnection) -> None:
        left = due_at + self._settings.briefings[name].lateness - datetime.now(BEIJING)
        await self.write(connection, name, due_at, max(left, LEAST_LIFETIME))
        await briefings.supersede(connection, name, due_at)

    def _watchlist(self, name: str) -> Watchlist | None:
        written = self._settings.briefings[name].watchlist
        if isinstance(written, Path):
            return Watchlist(self._lists.watchlists[written].entries.values())
        return Watchlist(map(Listed, written)) if written else None

    async def _keep_schedule(self, name: str) -> None:
        written = None
        while not self._finishing.is_set():
            pause: float = POLL_SECONDS
            try:
                due_at = self._settings.briefings[name].due_at(datetime.now(BEIJING), self._settings.calendar)
                if due_at and due_at != written:
                    await self._database.attempt(partial(self._write_scheduled, name, due_at))
                    written = due_at
            except Exception as error:
                log.error("a briefing cannot be written", briefing=name, cause=describe(error), retry_in=FAULT_SECONDS)
                pause = FAULT_SECONDS
            await wait_at_most(self._finishing, pause)

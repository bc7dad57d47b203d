"""What all requests share."""

import asyncio
from datetime import date
from functools import partial

import structlog

from monitor.alerts.rules import Rules, alerted_types
from monitor.console.lag import LagProbe
from monitor.console.logins import LoginsFile
from monitor.console.once import Once
from monitor.console.sessions import Sessions
from monitor.console.trial import Trial
from monitor.errors import MonitorError
from monitor.lists.user_lists import UserLists
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.settings import Settings
from monitor.store.board import read_board
from monitor.store.database import Database
from monitor.store.migrate import check_version

log = structlog.get_logger(__name__)

LIST_SECONDS = 2


class Desk:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings = settings
        self.database = database
        self.schema = settings.load_schema()
        self.alerted_types = alerted_types(settings)
        self._lists = UserLists(settings)
        self.rules = Rules(settings, self.schema, self._lists)
        self.keeper = Bookkeeper(self.schema, settings.calendar, self.rules)
        self.deciding = asyncio.Lock()
        """A watchlist must not change while a decision's alerts are being worked out."""
        self.sessions = Sessions(LoginsFile(settings.console_logins)) if settings.console_logins else None
        self.once = Once()
        self.lag = LagProbe(settings)
        self.trial = Trial(settings)
        self.checked_version: str | None = None
        """Comparing the stored schema with the migrations is slow, so it is done when the version changes."""

    async def warm_up(self) -> None:
        """Connects, checks the schema and loads the holidays, so that the first page need not."""
        self.settings.calendar.is_open(date.today())
        try:
            self.checked_version = await self.database.attempt(check_version)
            await self.database.attempt(partial(read_board, settings=self.settings))
        except MonitorError as error:
            log.warning("the database cannot be read, and each page will say so", cause=str(error))

    async def follow_lists(self) -> None:
        while True:
            await asyncio.sleep(LIST_SECONDS)
            async with self.deciding:
                await asyncio.to_thread(self._lists.refresh)

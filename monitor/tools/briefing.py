"""A briefing on demand, to look at or to send."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial

from model import BEIJING
from monitor.alerts.board_json import briefing_id
from monitor.delivery.briefings.briefer import Briefer
from monitor.errors import MonitorError
from monitor.lists.user_lists import UserLists
from monitor.settings import Settings
from monitor.store import briefings
from monitor.store.database import Database
from monitor.store.migrate import check_version

PAUSE_SECONDS = 0.2


async def preview(settings: Settings, name: str) -> list[str]:
    async with _briefer(settings, name) as (briefer, database):
        composed = await database.attempt(partial(briefer.compose, name=name, due_at=datetime.now(BEIJING)))
    return [
        f"--- to {receiver}\n{message if isinstance(message, str) else json.dumps(message, ensure_ascii=False)}"
        for receiver, messages in composed.items()
        for message in messages
    ]


async def send_now(settings: Settings, name: str) -> list[str]:
    """It needs no daemon, and takes turns with any that run. A receiver that fails is not tried again."""
    now = datetime.now(BEIJING)
    this = briefing_id(name, now)
    async with _briefer(settings, name) as (briefer, database):
        await database.attempt(partial(briefer.write, name=name, due_at=now))
        try:
            while True:
                found = await database.attempt(partial(briefings.progress, briefing_id=this))
                if not (waiting := [one.receiver for one in found if one.is_owed and not one.error]):
                    break
                if not any(await asyncio.gather(*(briefer.relays[receiver].send_next() for receiver in waiting))):
                    await asyncio.sleep(PAUSE_SECONDS)
        finally:
            await database.attempt(partial(briefings.give_up, briefing_id=this))
    taken = [f"{one.receiver} took the briefing" for one in found if not one.has_failed]
    if failed := [f"{one.receiver}: {one.error or 'its turn did not come'}" for one in found if one.has_failed]:
        raise MonitorError("; ".join([*failed, *taken]))
    return taken


@asynccontextmanager
async def _briefer(settings: Settings, name: str) -> AsyncIterator[tuple[Briefer, Database]]:
    if name not in settings.briefings:
        raise MonitorError(f"there is no [briefings.{name}]; configured: {', '.join(settings.briefings) or 'none'}")
    async with Database(settings) as database:
        await database.attempt(check_version)
        briefer = Briefer(settings, settings.load_schema(), UserLists(settings), database)
        try:
            yield briefer, database
        finally:
            await briefer.close()

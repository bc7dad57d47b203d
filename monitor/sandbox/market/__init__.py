"""A few invented weeks of a market, so that every page and command has something to show. No model is loaded."""

from datetime import datetime, timedelta
from functools import partial
from itertools import groupby

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Schema
from monitor.alerts.rules import Rules
from monitor.announcements.revisions import Extracted
from monitor.errors import MonitorError
from monitor.lists.user_lists import UserLists
from monitor.pipeline import deciding
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.reworking import adopt_calendar
from monitor.pipeline.transaction import store_batch
from monitor.review.request import Request
from monitor.sandbox.market import records
from monitor.sandbox.market.clock import Clock
from monitor.sandbox.market.stories import Review, script
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database
from monitor.store.tables import announcements

MODEL_VERSION = "scripted-sandbox"
UNDONE_AFTER = timedelta(minutes=7)


async def fill(settings: Settings) -> None:
    """Migrates an empty database, and fills it with weeks that end now. The settings say who was alerted."""
    async with Database(settings, patient=True) as database:
        await database.attempt(migrate.upgrade)
        # Each notice was fresh in its time.
        await database.attempt(partial(_play, settings=settings.model_copy(update={"max_alert_age": None})))


async def _play(connection: AsyncConnection, settings: Settings) -> None:
    if await connection.scalar(select(announcements.c.revision).limit(1)):
        raise MonitorError("the database already has announcements; invented ones go only into an empty database")
    schema, topic = Schema.load(), settings.input_topic
    keeper = Bookkeeper(schema, settings.calendar, Rules(settings, settings.load_schema(), UserLists(settings)))
    await adopt_calendar(connection, keeper)
    now: datetime = (await connection.execute(select(func.now()))).scalar_one()
    steps = enumerate(script(Clock(now.astimezone(BEIJING), settings.calendar)))
    for _, run in groupby(steps, key=lambda numbered: isinstance(numbered[1], Review)):
        jobs = []
        for offset, step in run:
            if isinstance(step, Review):
                await _decide(connection, keeper, step)
            else:
                jobs.append(step.job(topic, offset, schema))
        if jobs:
            await store_batch(connection, jobs, MODEL_VERSION, keeper)
            await records.backdate(connection, jobs[0].message.timestamp)
    await records.deliver(connection, settings.receiver_names)


async def _decide(connection: AsyncConnection, keeper: Bookkeeper, review: Review) -> None:
    announcement = review.notice.job("", 0, keeper.schema).announcement
    assert announcement
    request = Request(
        action=review.action,
        who=review.who,
        reason=review.reason,
        event_id=None if review.action == "add" else Extracted(announcement, MODEL_VERSION, ()).event_id(0),
        found_in=announcement.revision if review.action == "add" else None,
        type=review.type,
        values=review.values,
    )
    decided = await deciding.decide(connection, keeper, request)
    await records.backdate(connection, review.at)
    if review.undone_because:
        await deciding.undo(connection, keeper, decided.decision_id, review.who, review.undone_because)
        await records.backdate(connection, review.at + UNDONE_AFTER)

"""Wires the parts together, starts them, and stops them in order. A part that fails stops them all."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import structlog

from monitor import kafka, metrics
from monitor.alerts.rules import Rules
from monitor.daemon import housekeeping, memory
from monitor.delivery.relays import Relays
from monitor.errors import MonitorError, Unavailable
from monitor.health import Health
from monitor.lists.user_lists import UserLists
from monitor.pipeline.backlog import Backlog
from monitor.pipeline.bookkeeping import Bookkeeper
from monitor.pipeline.consumer import Consumer
from monitor.pipeline.inference import Inference, ModelHung
from monitor.pipeline.reworking import adopt_calendar
from monitor.pipeline.worker import Worker
from monitor.pipeline.writer import Writer
from monitor.settings import Settings
from monitor.store.database import Database

log = structlog.get_logger(__name__)

T = TypeVar("T")
HUNG_NOTICE_SECONDS = 5
"""How long `/healthz` reports a hung model before the process ends."""


class Daemon:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._health = Health("kafka", "database", "model")
        self._backlog = Backlog()
        self._stop = asyncio.Event()
        self.started = asyncio.Event()

    def stop(self) -> None:
        self._health.stopping = True
        self._stop.set()

    async def run(self) -> None:
        """Returns after `stop`, or raises what went wrong. The model's thread may still be busy."""
        serving = self._health.serving(self._settings.http_host, self._settings.http_port, "DLEMC_HTTP_PORT")
        async with Database(self._settings) as database, serving as port:
            log.info("starting", http=f"{self._settings.http_host}:{port}")
            starting, stopping = asyncio.create_task(self._start(database)), asyncio.create_task(self._stop.wait())
            try:
                await asyncio.wait([starting, stopping], return_when=asyncio.FIRST_COMPLETED)
                if starting.done():
                    starting.result()
                    self.started.set()
                    await self._serve(database, stopping)
            finally:
                await _cancel(starting, stopping)

    async def _start(self, database: Database) -> None:
        settings = self._settings
        settings.watched_types(settings.load_schema())  # A misspelt type should not wait for the model to load.
        await self._when_available(lambda: database.attempt(housekeeping.prepare))
        topics = await self._when_available(lambda: kafka.require_topics(settings, [settings.input_topic]))

        inference = await Inference.load(settings)
        extractor = inference.extractor
        metrics.MODEL.info({"version": extractor.version, "device": extractor.device})
        self._health.report("model", None)
        lists = UserLists(settings)
        rules = Rules(settings, extractor.schema, lists)
        self._keeper = Bookkeeper(extractor.schema, settings.calendar, rules)
        await self._when_available(lambda: database.attempt(partial(adopt_calendar, keeper=self._keeper)))
        for warning in rules.warnings:
            log.warning(warning)
        if missing := sorted({settings.alert_topic(event_type) for event_type in rules.watched} - topics):
            log.error("alert topics are missing; their alerts wait until you run `dlemc migrate`", topics=missing)

        self._relays = Relays(settings, extractor.schema, lists, database)
        self._writer = Writer(database, self._backlog, self._keeper, lists, extractor.version, self._relays.wake)
        self._worker = Worker(inference, database, self._backlog, self._writer.accept)
        self._consumer = Consumer(settings, self._backlog, self._health, self._worker.accept)
        await self._when_available(self._consumer.start)
        log.info(
            "started",
            topic=settings.input_topic,
            group=settings.group_id,
            model=extractor.version,
            device=extractor.device,
            watch=sorted(rules.watched),
            receivers=settings.receiver_names,
        )

    async def _when_available(self, call: Callable[[], Awaitable[T]]) -> T:
        """Services that start together come up in any order, but a wrong address must end in an error."""
        deadline = time.monotonic() + self._settings.startup_timeout
        while True:
            try:
                return await call()
            except Unavailable as error:
                if time.monotonic() >= deadline:
                    raise
                log.warning("waiting to start", cause=str(error))
            await asyncio.sleep(min(2, deadline - time.monotonic()))

    async def _serve(self, database: Database, stopping: asyncio.Task[bool]) -> None:
        reading = asyncio.create_task(self._worker.read_forever())
        others = [
            self._consumer.poll_forever(),
            self._consumer.commit_forever(),
            self._consumer.probe_forever(),
            self._worker.claim_forever(),
            self._writer.run_forever(),
            housekeeping.probe_forever(database, self._health, self._settings.receiver_names),
            housekeeping.prune_forever(database, self._settings),
            housekeeping.rework_forever(database, self._keeper),
            memory.release_forever(),
            self._watch_progress(),
        ]
        parts = [reading, *self._relays.start(), *map(asyncio.create_task, others)]
        try:
            await asyncio.wait([stopping, *parts], return_when=asyncio.FIRST_COMPLETED)
            self.stop()
            await self._drain(parts, reading)
        finally:
            await _cancel(*parts)
            await asyncio.gather(self._consumer.stop(), self._relays.close())
        if failure := _first_failure(parts):
            raise failure

    async def _drain(self, parts: list[asyncio.Task[None]], reading: asyncio.Task[None]) -> None:
        """Half of the time is for reading what was fetched. What is left unread was not committed, and comes again."""
        self._consumer.fetching = False
        share = self._settings.shutdown_timeout / 4
        deadline = time.monotonic() + 2 * share
        log.info("stopping")
        while not (self._backlog.is_empty or _first_failure(parts) or time.monotonic() > deadline):
            await self._backlog.wait_for_removal(0.1)
        await _cancel(reading)

        if isinstance(failure := _first_failure(parts), ModelHung):
            self._health.fatal = str(failure)
            self._health.report("model", str(failure))
            await asyncio.sleep(HUNG_NOTICE_SECONDS)
            return
        with suppress(TimeoutError, MonitorError):
            async with asyncio.timeout(share):
                await self._worker.release()
                await self._writer.flush()
                await self._relays.finish()

    async def _watch_progress(self) -> None:
        while not (ailment := self._health.ailment) or self._health.stopping:  # noqa: ASYNC110
            await asyncio.sleep(1)
        raise MonitorError(ailment)


def _first_failure(tasks: list[asyncio.Task[None]]) -> BaseException | None:
    return next(filter(None, (task.exception() for task in tasks if task.done() and not task.cancelled())), None)


async def _cancel(*tasks: asyncio.Task[object]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=kafka.STOP_SECONDS)

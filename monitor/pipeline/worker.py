"""Takes announcements through the model, and decides who is to blame when that fails."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import structlog

from model import Extraction, Reading
from monitor import metrics
from monitor.announcements.job import Job, Rejection
from monitor.pipeline.backlog import Backlog
from monitor.pipeline.batcher import Batcher, Task, within_budget
from monitor.pipeline.inference import Inference, ModelFailed, checked
from monitor.pipeline.trial import Verdict
from monitor.store import attempts
from monitor.store.database import Database

log = structlog.get_logger(__name__)

DEATHS_BEFORE_TRIAL = 2
MAX_DEATHS = 10
"""For where no trial can end, as when a container that runs out of memory has all its processes killed."""


class Worker:
    """A process cannot record its own death, so a death is written down first and struck out on survival."""

    def __init__(self, inference: Inference, database: Database, backlog: Backlog, hand_on: Callable[[Job], None]):
        self._inference = inference
        self._database = database
        self._backlog = backlog
        self._hand_on = hand_on
        self._batcher = Batcher(inference.extractor.token_budget)
        self._may_claim, self._may_read = asyncio.Event(), asyncio.Event()
        self._claiming = asyncio.Lock()
        self._model_is_proven = False

    def accept(self, job: Job) -> None:
        if job.announcement is None:
            self._hand_on(job)
        else:
            self._batcher.add(Task(job, job.announcement.document))
            self._may_claim.set()

    async def claim_forever(self) -> None:
        """Runs a little ahead of the model, so that the model never waits for the database."""
        while True:
            await self._may_claim.wait()
            self._may_claim.clear()
            async with self._claiming:
                if tasks := self._batcher.to_claim():
                    await self._claim(tasks)
                    self._may_claim.set()
                    self._may_read.set()

    async def read_forever(self) -> None:
        while True:
            self._may_read.clear()
            if abandoned := self._batcher.pop_abandoned():
                async with self._claiming:  # A claim of theirs may be under way.
                    await self._give_up(abandoned)
                self._backlog.remove([task.job for task in abandoned])
            for task in self._batcher.pop_finished():
                self._hand_on(task.job)
            self._may_claim.set()
            if batch := self._batcher.next_batch():
                await self._take_turn(batch)
            else:
                await self._may_read.wait()

    async def release(self) -> None:
        """For an orderly stop, which is no fault of the documents that were being read."""
        await self._claiming.acquire()  # For good: nobody would strike out a later claim.
        await self._give_up(self._batcher.tasks)

    async def _give_up(self, tasks: Sequence[Task]) -> None:
        for task in tasks:
            if task.trial:
                task.trial.cancel()
        await self._acquit(tasks)

    async def _take_turn(self, batch: list[Task]) -> None:
        now = time.monotonic()
        for task in batch:
            if not task.had_turn:
                task.had_turn = True
                metrics.QUEUE_SECONDS.observe(now - task.job.fetched_at)
        await self._step([task for task in batch if not task.deaths])
        for task in batch:
            if task.deaths:
                await self._step_suspect(task, task.deaths)

    async def _claim(self, tasks: list[Task]) -> None:
        jobs = [task.job for task in tasks]
        histories = await self._database.persist(lambda connection: attempts.claim(connection, jobs))
        for task in tasks:
            if (history := histories.get(task.job.message.fingerprint)) is None:
                task.deaths = 0
                continue
            task.deaths = history.deaths
            if history.is_dead_letter:
                task.job.announcement = None
            if history.is_dead_letter or history.is_stored:
                task.finished = True
            elif history.copy_crashed and not history.deaths:
                task.deaths = DEATHS_BEFORE_TRIAL

    async def _step_suspect(self, task: Task, deaths: int) -> None:
        """The count is raised only while this document has a model to itself, so it is blamed for no other."""
        if deaths >= MAX_DEATHS:
            await self._inference.require_working()
            self._reject(task, "model_crash", f"the process died or hung {deaths} times while reading this text")
            return
        if not self._model_is_proven:
            # A model that dies on every text must die here, where no document is counted.
            await self._inference.require_working()
            self._model_is_proven = True
        if task.trial and task.reading is None:
            self._pass_sentence(task, task.trial.result())
        if not task.finished:
            counts = {task.job.message.fingerprint: deaths + 1}
            await self._database.persist(lambda connection: attempts.set_deaths(connection, counts))
            # After every second death only, since a second copy of the model may itself be too much for the memory.
            if task.trial is None and deaths % DEATHS_BEFORE_TRIAL == 0:
                log.warning("reading a suspect in a child process", message=task.job.message.place, deaths=deaths)
                task.trial = asyncio.create_task(self._inference.read_apart(task.document))
                task.trial.add_done_callback(lambda _: self._may_read.set())
                return
            if task.reading is None:
                log.warning("reading a suspect alone", message=task.job.message.place, deaths=deaths)
            await self._step([task])
        await self._acquit([task])

    def _pass_sentence(self, task: Task, outcome: Extraction | Verdict) -> None:
        if outcome is Verdict.DEADLY:
            self._reject(task, "model_crash", "processes that read a known good text died or hung on this one")
        elif isinstance(outcome, Extraction):
            with suppress(ModelFailed):  # Then the usual way finds who is to blame.
                task.job.extraction = checked(outcome)
                task.finished = True

    async def _acquit(self, tasks: Iterable[Task]) -> None:
        if counts := {task.job.message.fingerprint: task.deaths for task in tasks if task.deaths is not None}:
            await self._database.persist(lambda connection: attempts.set_deaths(connection, counts))

    async def _step(self, tasks: list[Task]) -> None:
        """One step for each task. A batch that fails is halved until the failure is gone or has one owner."""
        try:
            await self._advance(tasks)
        except ModelFailed as error:
            log.warning("the model failed", documents=len(tasks), error=str(error))
            tasks = [task for task in tasks if not task.finished]
            if len(tasks) == 1:
                await self._give_last_chance(tasks[0])
            else:
                await self._step(tasks[: len(tasks) // 2])
                await self._step(tasks[len(tasks) // 2 :])

    async def _give_last_chance(self, task: Task) -> None:
        await self._inference.require_working()
        try:
            await self._advance([task])  # The first failure may have been a passing shortage of memory.
        except ModelFailed as error:
            await self._inference.require_working()
            self._reject(task, "model_error", str(error))

    async def _advance(self, tasks: list[Task]) -> None:
        if unread := [task for task in tasks if task.reading is None]:
            readings = await self._inference.begin([task.document for task in unread])
            for task, reading in zip(unread, readings, strict=True):
                task.reading = reading
        if unfinished := [task.reading for task in tasks if task.reading and task.reading.result is None]:
            # Now that the true costs are known, some may have to wait for the next batch.
            await self._inference.advance(within_budget(unfinished, self._inference.extractor.token_budget))
        done = []
        try:
            for task in tasks:
                if task.reading and task.reading.result:
                    task.job.extraction = checked(task.reading.result)
                    task.finished = True
                    done.append(task.reading)
        finally:
            _count_windows(done)

    def _reject(self, task: Task, reason: str, cause: str) -> None:
        task.job.rejection = Rejection(reason, cause)
        task.finished = True


def _count_windows(readings: Sequence[Reading]) -> None:
    without_cue = sum(reading.windows_without_cue for reading in readings)
    screened_out = sum(reading.windows_screened_out for reading in readings)
    metrics.WINDOWS.labels("cues").inc(without_cue)
    metrics.WINDOWS.labels("screen").inc(screened_out)
    metrics.WINDOWS.labels("bert").inc(sum(reading.windows for reading in readings) - without_cue - screened_out)

"""The extractor on a thread of its own, so that the event loop goes on with heartbeats, fetches and writes."""

import asyncio
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Self, TypeVar

import model
from model import Document, Extraction, Reading
from monitor import metrics
from monitor.alerts.rules import alerted_types
from monitor.announcements.known_good import DOCUMENT
from monitor.errors import MonitorError, describe
from monitor.pipeline import trial
from monitor.pipeline.batcher import within_budget
from monitor.settings import Settings

T = TypeVar("T")


class ModelFailed(Exception):
    """The model raised. Only the text is kept: the traceback would hold on to the tensors of a batch too large."""


class ModelHung(MonitorError):
    """A thread cannot be cancelled, so the process has to end."""


class Inference:
    def __init__(
        self, extractor: model.Extractor, load: Callable[[], model.Extractor], thread: Executor, timeout: float
    ) -> None:
        self.extractor = extractor
        self._load = load
        self._one_child = asyncio.Lock()
        self._thread = thread
        self._timeout = timeout

    @classmethod
    async def load(cls, settings: Settings) -> Self:
        thread = ThreadPoolExecutor(1, thread_name_prefix="model")
        load = partial(
            model.Extractor.load,
            settings.model,
            device=settings.device,
            encoder=settings.encoder,
            precision=settings.precision,
            screen=settings.screen,
            calendar=settings.calendar,
            watched=alerted_types(settings),
        )
        return cls(await asyncio.wrap_future(thread.submit(load)), load, thread, settings.model_timeout)

    async def begin(self, documents: Sequence[Document]) -> list[Reading]:
        with metrics.STAGE_SECONDS.labels("tokenize").time():
            return await self._call(lambda: [self.extractor.begin(document) for document in documents])

    async def advance(self, readings: Sequence[Reading]) -> None:
        metrics.BATCH_DOCUMENTS.observe(len(readings))
        metrics.BATCH_TOKENS.observe(sum(reading.cost for reading in readings))
        with metrics.STAGE_SECONDS.labels("infer").time():
            await self._call(lambda: self.extractor.advance(readings))

    async def read(self, documents: Sequence[Document]) -> list[Extraction]:
        """Whole documents, for when nothing else is waiting for the model."""
        readings = await self.begin(documents)
        while unfinished := [reading for reading in readings if reading.result is None]:
            await self.advance(within_budget(unfinished, self.extractor.token_budget))
        return [checked(reading.result) for reading in readings if reading.result]

    async def read_apart(self, document: Document) -> Extraction | trial.Verdict:
        async with self._one_child:
            return await trial.hold(self._load, document, self._timeout)

    async def require_working(self) -> None:
        try:
            await self.read([DOCUMENT])
        except ModelFailed as error:
            raise MonitorError(f"the model fails on a known good document, so no input is blamed: {error}") from None

    async def _call(self, function: Callable[[], T]) -> T:
        def guarded() -> T | ModelFailed:
            try:
                return function()
            except Exception as error:
                return ModelFailed(describe(error))

        try:
            async with asyncio.timeout(self._timeout):
                result = await asyncio.wrap_future(self._thread.submit(guarded))
        except TimeoutError:
            raise ModelHung(f"the model has not answered in {self._timeout:g} s (DLEMC_MODEL_TIMEOUT)") from None
        if isinstance(result, ModelFailed):
            metrics.MODEL_FAILURES.inc()
            raise result
        return result


def checked(extraction: Extraction) -> Extraction:
    if extraction.events and not all(math.isfinite(event.confidence) for event in extraction.events):
        raise ModelFailed("a confidence is not a number")
    return extraction

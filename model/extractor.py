"""The model's front door."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Self

from model.errors import DocumentRefused
from model.events import Document, Extraction
from model.market.calendar import USUAL_CALENDAR, TradingCalendar
from model.network.config import Precision
from model.runtime.reading import Cues, Reading
from model.schema import DEFAULT_MODEL
from model.text.words import words_of

if TYPE_CHECKING:
    from model.runtime.engine import Engine

OnRefusal = Callable[[DocumentRefused], None]

_TOKENS_A_DOCUMENT = 32
"""So that a run of documents that cost nothing still ends a batch."""
_WARM_UP = Document(
    title="关于股票停牌的公告", body="公司股票（代码：600000）自次一交易日起停牌。", published=date(2026, 1, 5)
)
"""Its date makes the trading calendar load too."""


class Extractor:
    """Finds the events that announcements announce. Its methods block; use one extractor from one thread at a time.

    >>> Extractor.load().extract([Document(title="关于股票复牌的公告")])[0].events[0].type
    'resumption'
    """

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self.schema = schema = engine.schema
        self._words = words_of(schema, schema.types)
        screen = engine.screen and engine.screen.settings
        self._cues = Cues(words_of(schema, engine.watched), screen.pattern, screen.reach) if screen else None
        self.version = engine.version
        self.device = engine.description
        self.token_budget = engine.token_budget
        """A good size for a batch on this device."""

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        *,
        device: str = "auto",
        encoder: str | None = None,
        precision: str = Precision.AUTO,
        screen: bool = True,
        calendar: TradingCalendar = USUAL_CALENDAR,
        watched: Collection[str] = (),
    ) -> Self:
        """Loads the model in the folder `path`, or the default one, and raises ModelError if it cannot.

        `encoder`, or else the variable DLEMC_ENCODER, is a folder with a copy of the model's BERT, used in place of
        the package's or the hub's. `precision` is `auto`, or `fp32` for BERT without its student. Without `screen`,
        every window is read. `calendar` dates 次一交易日. The types in `watched`, like the schema's own watched ones,
        are guarded against what the screen, the student and int8 may lose.
        """
        from model.runtime.engine import Engine  # Importing torch takes seconds, which `dlemc --help` should not.

        encoder = encoder or os.environ.get("DLEMC_ENCODER")
        folder = Path(path or DEFAULT_MODEL)
        extractor = cls(
            Engine(folder, device, encoder, Precision(precision), screen=screen, calendar=calendar, watched=watched)
        )
        extractor.extract([_WARM_UP])
        return extractor

    def extract(self, documents: Iterable[Document]) -> list[Extraction]:
        """One result for each document, in order. Raises DocumentRefused for one that is past a limit."""
        return list(self.stream(documents))

    def stream(self, documents: Iterable[Document], on_refusal: OnRefusal | None = None) -> Iterator[Extraction]:
        """As `extract`, but takes documents and yields results a batch at a time.

        With `on_refusal`, a refused document is reported to it, and its result has no events.
        """
        batch: list[Reading] = []
        tokens = 0
        for document in documents:
            batch.append(self.begin(document))
            tokens += batch[-1].cost + _TOKENS_A_DOCUMENT
            if tokens >= 4 * self.token_budget:
                yield from self._finish(batch, on_refusal)
                batch, tokens = [], 0
        yield from self._finish(batch, on_refusal)

    def begin(self, document: Document) -> Reading:
        """With `advance`, lets a caller serve short documents between the steps of a long one."""
        return Reading(document, self._words, self._cues)

    def advance(self, readings: Sequence[Reading]) -> None:
        """Takes one step of each unfinished reading, in one batch. If it raises, none has moved."""
        if unfinished := [reading for reading in readings if reading.result is None]:
            self._engine.advance(unfinished)

    def _finish(self, readings: Sequence[Reading], on_refusal: OnRefusal | None) -> list[Extraction]:
        while any(reading.result is None for reading in readings):
            try:
                self.advance(readings)
            except DocumentRefused as refusal:
                if on_refusal is None:
                    raise
                on_refusal(refusal)
                for reading in readings:
                    if reading.document is refusal.document:
                        reading.result = Extraction(reading.document.id, ())
        return [reading.result for reading in readings if reading.result]

"""Reads a pasted notice or a file with the model, which is loaded when it is first needed. Nothing is kept."""

import asyncio
import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path, PurePath
from typing import NamedTuple

from model import Document, Extraction, ModelError
from monitor.announcements.files import Problem, read_announcements
from monitor.errors import MonitorError
from monitor.pipeline.inference import Inference, ModelFailed
from monitor.settings import Settings

MOST_BYTES = 10 * 2**20
MOST_CHARACTERS = 100_000
MOST_ANNOUNCEMENTS = 20


class Tried(NamedTuple):
    results: list[tuple[Document, Extraction]]
    problems: list[str]
    has_more: bool
    """The file goes on past MOST_ANNOUNCEMENTS."""


class TooLong(Exception):
    """Over MOST_CHARACTERS."""


class Trial:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._inference: Inference | None = None
        self._turn = asyncio.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._inference is not None

    async def read(self, file_name: str, content: bytes, published: date | None) -> Tried:
        """`published` is for the announcements that have no date of their own."""
        async with self._turn:
            documents, problems, has_more = await asyncio.to_thread(self._open, file_name, content)
            if sum(len(one.title) + len(one.body) for one in documents) > MOST_CHARACTERS:
                raise TooLong
            documents = [replace(one, published=one.published or published) for one in documents]
            extractions = await self._extract(documents) if documents else []
        return Tried(list(zip(documents, extractions, strict=True)), problems, has_more)

    def _open(self, file_name: str, content: bytes) -> tuple[list[Document], list[str], bool]:
        documents: list[Document] = []
        problems: list[str] = []
        given = PurePath(file_name.replace("\\", "/"))
        with tempfile.TemporaryDirectory(prefix="dlemc-try-") as folder:
            # The readers take the format, and perhaps the title, from the file's name.
            path = Path(folder) / f"{given.stem.strip('.')[:60] or 'notice'}{given.suffix[:10]}"
            path.write_bytes(content)
            for item in read_announcements([path], self._settings.feed_fields):
                if MOST_ANNOUNCEMENTS in (len(documents), len(problems)):
                    return documents, problems, True
                if isinstance(item, Problem):
                    problems.append(str(item).removeprefix(f"{folder}/"))
                else:
                    documents.append(item.document)
        return documents, problems, False

    async def _extract(self, documents: list[Document]) -> list[Extraction]:
        try:
            self._inference = self._inference or await Inference.load(self._settings)
            return await self._inference.read(documents)
        except (ModelError, ModelFailed) as error:
            raise MonitorError(str(error)) from None

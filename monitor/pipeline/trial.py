"""Reads one document in a process of its own, which shows whether the document kills its reader.

A daemon that finds that it died cannot tell why. One that outlives its child can.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from pathlib import Path

from model import Document, Extraction, Extractor
from monitor.announcements import known_good

ROUNDS = 2
"""A child can be killed from outside too."""
LOAD_SECONDS = 300


class Verdict(Enum):
    DEADLY = auto()
    UNDECIDED = auto()
    """The child could not read a known good document, or the document only raised."""


async def hold(load: Callable[[], Extractor], document: Document, step_seconds: float) -> Extraction | Verdict:
    for _ in range(ROUNDS):
        if (outcome := await _watch_child(load, document, step_seconds)) is not Verdict.DEADLY:
            break
    return outcome


async def _watch_child(load: Callable[[], Extractor], document: Document, step_seconds: float) -> Extraction | Verdict:
    context = multiprocessing.get_context("spawn")  # Neither CUDA nor PyTorch's threads survive a fork.
    news, writing_end = context.Pipe(duplex=False)
    child = context.Process(target=_read, args=(load, document, writing_end))
    verdict, seconds = Verdict.UNDECIDED, LOAD_SECONDS + step_seconds
    try:
        with suppress(EOFError, OSError):
            with writing_end:
                await asyncio.to_thread(child.start)
            while await asyncio.to_thread(news.poll, seconds):
                outcome: Extraction | Verdict | None = news.recv()
                if outcome is not None:
                    return outcome
                verdict, seconds = Verdict.DEADLY, step_seconds
        return verdict
    finally:
        if child.pid:
            child.kill()
            await asyncio.to_thread(child.join)


def _read(load: Callable[[], Extractor], document: Document, news: Connection) -> None:
    """Sends None before each step of the document, and then the outcome."""
    _live_and_die_with_parent()
    try:
        extractor = load()
        _read_in_steps(extractor, known_good.DOCUMENT, lambda: None)
        outcome: Extraction | Verdict = _read_in_steps(extractor, document, lambda: news.send(None))
    except Exception:
        outcome = Verdict.UNDECIDED
    news.send(outcome)


def _read_in_steps(extractor: Extractor, document: Document, before_step: Callable[[], None]) -> Extraction:
    before_step()
    reading = extractor.begin(document)
    while reading.result is None:
        before_step()
        extractor.advance([reading])
    return reading.result


def _live_and_die_with_parent() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM):  # A supervisor may send them to the whole group.
        signal.signal(number, signal.SIG_IGN)
    with suppress(OSError):  # When memory runs out, Linux is to choose this process and not the daemon.
        Path("/proc/self/oom_score_adj").write_text("1000")

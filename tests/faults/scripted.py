"""The real `dlemc` command with a scripted extractor in place of the network, and with places at which to die.

A test steers it through switches, which are files in the folder that FAULT_SWITCHES names.
"""

import ctypes
import os
import re
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path

import model
from model import Argument, Document, Event, Extraction, Schema, Span

STEP_LENGTH = 2000
LONG = 50_000
RAISES, CRASHES, SLOW = "【令模型出错】", "【令进程崩溃】", "【读得很慢】"
_EVENT = re.compile(r"证券(?P<security_code>\d{6})于(?P<effective_date>[\d-]{10})(?P<type>[a-z_]+)。")


def sentence(event_type, code, day):
    """A text in which the scripted extractor finds this event."""
    return f"证券{code}于{day}{event_type}。"


def is_on(switch):
    return Path(os.environ["FAULT_SWITCHES"], switch).exists()


def take(switch):
    """True once, and in one process only, each time that the switch is set."""
    with suppress(FileNotFoundError):
        Path(os.environ["FAULT_SWITCHES"], switch).unlink()
        return True
    return False


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@dataclass(eq=False)
class Reading:
    document: Document
    unread: int
    result: Extraction | None = None
    windows = windows_without_cue = windows_screened_out = 0

    @property
    def cost(self):
        return min(self.unread, STEP_LENGTH)


class ScriptedExtractor:
    version, device, token_budget = "scripted", "cpu scripted", 4096

    def __init__(self):
        self.schema = Schema.load()

    def begin(self, document):
        return Reading(document, len(document.title) + len(document.body))

    def advance(self, readings):
        self._misbehave([reading.document.title for reading in readings])
        time.sleep(0.005 + 0.001 * len(readings))  # So that work is in flight when a fault strikes.
        for reading in readings:
            if len(reading.document.body) >= LONG and is_on("long-documents-never-end"):
                continue
            reading.unread -= reading.cost
            if not reading.unread:
                events = map(_event, _EVENT.finditer(reading.document.body))
                reading.result = Extraction(reading.document.id, tuple(events))

    def _misbehave(self, titles):
        while is_on("wait"):
            time.sleep(0.05)
        while any(SLOW in title for title in titles) and is_on("slow"):
            Path(os.environ["FAULT_SWITCHES"], "reading-slowly").touch()
            time.sleep(0.05)
        if take("hang"):
            time.sleep(3600)
        if take("hang-holding-the-gil"):
            ctypes.PyDLL(None).sleep(3600)
        if is_on("always-crash") or any(CRASHES in title for title in titles):
            die()
        if is_on("always-raise") or (any(RAISES in title for title in titles) and not is_on("mended")):
            raise RuntimeError("index out of range in self")
        if is_on("little-memory") and len(titles) > 2:
            raise MemoryError("CUDA out of memory")


def load(*arguments, **options):
    return ScriptedExtractor()


def _event(match):
    arguments = {
        role: Argument(match[role], match[role], (Span("body", *match.span(role)),))
        for role in ("security_code", "effective_date")
    }
    return Event(match["type"], True, 0.99, Span("body", *match.span()), arguments)


def die_around(owner, name, *, before=None, after=None):
    original = getattr(owner, name)

    @wraps(original)
    async def wrapper(*arguments, **options):
        if before and take(before):
            die()
        result = await original(*arguments, **options)
        if after and take(after):
            die()
        return result

    setattr(owner, name, wrapper)


def main():
    from monitor import cli
    from monitor.pipeline import consumer, transaction
    from monitor.store import attempts, outbox

    model.Extractor.load = load
    die_around(attempts, "claim", before="die-after-fetch")
    die_around(transaction, "store_batch", before="die-after-inference", after="die-before-database-commit")
    die_around(consumer.Consumer, "commit", before="die-before-offset-commit")
    die_around(outbox, "record", before="die-before-marking-alerts")
    cli.main()


if __name__ == "__main__":
    main()

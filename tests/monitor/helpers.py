"""A stand-in for the extractor that reads its events off the text, and shorthands for the tests."""

import json
import re
import threading
from datetime import UTC, datetime, timedelta

from model import Argument, Event, Extraction, Schema, Span
from monitor.announcements.job import Job
from monitor.announcements.message import ALERTS_HEADER, ALERTS_OFF, Message
from monitor.kafka.ledger import Ledger
from tests.support.waiting import DEADLINE_SECONDS

STEP = 500
_EVENT = re.compile(r"<(\w+)((?: \w+=[^ >]+)*)>")


def scripted_extraction(document):
    """`<suspension security_code=600001>` in a title or a body is an event with that argument."""
    events = []
    for field in ("title", "body"):
        for match in _EVENT.finditer(getattr(document, field)):
            span = Span(field, *match.span())
            pairs = (pair.split("=") for pair in match[2].split())
            arguments = {role: Argument(value, value, (span,)) for role, value in pairs}
            events.append(Event(match[1], not events, 0.75, span, arguments))
    return Extraction(document.id, tuple(events))


class ScriptedReading:
    windows = windows_without_cue = windows_screened_out = 0

    def __init__(self, document):
        self.document = document
        self.left = len(document.title) + len(document.body)
        self.result = None

    @property
    def cost(self):
        return min(self.left, STEP)


class ScriptedExtractor:
    """`before_step` is called with each batch's documents. It may raise or block, as a model may."""

    device = "scripted"
    token_budget = 2 * STEP

    def __init__(self, version="scripted-1"):
        self.schema = Schema.load()
        self.version = version
        self.batches = []
        self.before_step = lambda documents: None
        self.read = scripted_extraction
        self.gate = threading.Event()
        self.gate.set()

    def begin(self, document):
        return ScriptedReading(document)

    def advance(self, readings):
        self.batches.append([reading.document.id for reading in readings])
        self.gate.wait(DEADLINE_SECONDS)
        self.before_step([reading.document for reading in readings])
        for reading in readings:
            reading.left -= reading.cost
            if not reading.left:
                reading.result = self.read(reading.document)


def halt(code="600001", day="2026-03-09", kind="suspension"):
    return f"<{kind} security_code={code} effective_date={day}>"


def encode(record):
    return record if record is None or isinstance(record, bytes) else json.dumps(record, ensure_ascii=False).encode()


def message(record, offset=0, *, second=None, partition=0, key=None, muted=False):
    """Its timestamp rises with its offset, unless `second` is given."""
    timestamp = datetime(2026, 3, 6, tzinfo=UTC) + timedelta(seconds=offset if second is None else second)
    return Message(
        topic="in",
        partition=partition,
        offset=offset,
        timestamp=timestamp,
        key=key,
        value=encode(record),
        headers=((ALERTS_HEADER, ALERTS_OFF),) * muted,
    )


def finished_job(record, offset=0, **position):
    job = Job.parse(message(record, offset, **position), Ledger(offset))
    if job.announcement:
        job.extraction = scripted_extraction(job.announcement.document)
    return job

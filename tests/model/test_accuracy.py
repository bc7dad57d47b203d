"""The gate that new weights must pass. gate.jsonl is model-written and model-labelled, and no model learns from it."""

from pathlib import Path

import pytest

from model import Schema
from model.training import read_notices, score
from model.training.written import written_notices

NOTICES = read_notices([Path(__file__).parent / "gate.jsonl"], Schema.load())
FLOORS = {"detection": 98, "arguments": 97, "alerts": 96.5}
"""A point or two below the shipped weights' F1. Raise them with better weights, and never lower them."""


@pytest.fixture(scope="module")
def report(shipped):
    results = shipped.extract(notice.document for notice in NOTICES)
    return score(NOTICES, [result.events for result in results], shipped.schema)


@pytest.mark.parametrize("measure", FLOORS)
def test_the_shipped_model_reaches_its_floor(report, measure):
    assert report.measures[measure].f1 >= FLOORS[measure], [(notice.id, errors) for notice, errors in report.errors]


def test_no_notice_without_events_raises_an_alarm(report):
    assert report.false_alarms == 0


def test_the_gates_notices_are_not_trained_on():
    learned = {(notice.title, notice.body) for notice in written_notices(Schema.load())[0]}
    assert not [notice.id for notice in NOTICES if (notice.title, notice.body) in learned]

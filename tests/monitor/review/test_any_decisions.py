"""What holds for every history and any decisions. In memory; test_decisions.py does the same in PostgreSQL."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from monitor.alerts.payload import terms_of
from monitor.book.chapters import work_out
from monitor.review.request import Refused
from tests.monitor.book.test_properties import believed, content
from tests.monitor.desk import Desk
from tests.monitor.histories import history


def decide_anything(desk, draw, entry):
    day = {"effective_date": str(entry.announced.date() + timedelta(draw.randint(-2, 6)))}
    action, fields = draw.choice(
        [
            ("confirm", {}),
            ("reject", {}),
            ("reject", {"only_this_event": True}),
            ("correct", {"values": day}),
            ("correct", {"values": {"effective_date": ""}}),
            ("correct", {"values": {"duration": "1天"}}),
            ("correct", {"values": {"security_code": draw.choice(["600001", "600077"])}}),
            ("correct", {"type": draw.choice(["停牌", "临时停牌", "复牌"])}),
            ("add", {"type": draw.choice(["停牌", "复牌", "摘牌"]), "values": day | {"security_code": "600001"}}),
        ]
    )
    return desk.decide(action, None if action == "add" else entry, **fields)


def checked_books(desk):
    books = {key: desk.books[key] for key in {entry.book for entry in desk.entries}}
    for key, book in books.items():
        assert content(book) == content(work_out(entry for entry in desk.entries if entry.book == key))
    terms = [(fact.type, terms_of(fact)) for book in books.values() for fact in book.facts if fact.stands]
    assert believed(desk.alerts) == {(kind, one["security_code"], one["effective_date"]) for kind, one in terms}
    return {key: content(book) for key, book in books.items()}


@pytest.mark.parametrize("seed", range(12))
def test_books_and_alerts_stay_right_through_decisions_and_all_can_be_undone(seed):
    draw, desk, undecided, numbers = random.Random(seed), Desk(), Desk(), []
    for job in history(seed, 25):
        desk.write(job)
        undecided.write(job)
        while (events := [entry for entry in desk.entries if entry.event][-6:]) and draw.random() < 0.4:
            with suppress(Refused):
                numbers.append(decide_anything(desk, draw, draw.choice(events)))
    checked_books(desk)
    for number in draw.sample(numbers, len(numbers)):
        desk.undo(number)
    assert checked_books(desk) == checked_books(undecided)

"""Notices disagree on whether a security trades on the 16th."""

import pytest

from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import notice, on, settings_of, take

RESUMES, LATER, STOPS = on(16, kind="resumption"), on(17, kind="resumption"), on(16)


@pytest.mark.parametrize(
    ("said", "trades_from", "is_disputed"),
    [
        ([("a", RESUMES), ("b", STOPS)], None, True),
        ([("a", RESUMES), ("b", RESUMES), ("c", STOPS)], 16, False),
        ([("c", STOPS), ("a", RESUMES), ("b", RESUMES)], 16, False),
        ([("a", STOPS), ("b", STOPS), ("c", RESUMES)], None, False),
        ([("a", RESUMES), ("b", RESUMES), ("a", STOPS)], None, True),
        ([("a", RESUMES), ("b", RESUMES), ("c", on(16, note="继续停牌"))], None, False),
        ([("a", RESUMES, 0.99), ("b", STOPS, 0.6)], 16, False),
        ([("a", RESUMES, 0.99), ("b", STOPS, 0.9)], None, True),
        ([("a", RESUMES), ("b", LATER)], 17, False),
        ([("a", LATER), ("b", RESUMES)], 17, False),
        ([("a", RESUMES), ("b", RESUMES), ("c", LATER)], 16, False),
        ([("a", LATER), ("b", RESUMES), ("c", RESUMES)], 16, False),
    ],
)
def test_sources_then_confidence_decide_and_what_is_left_is_stopped(said, trades_from, is_disputed):
    dry_run = DryRun(settings_of())
    take(dry_run, notice("halt", on(9), published="2026-03-06"))
    for number, (source, body, *confidence) in enumerate(said):
        published = f"2026-03-13 18:0{number}"
        take(
            dry_run,
            notice(str(number), body, source=source, published=published, confidence=max(confidence, default=None)),
        )
    last = dry_run.books["600001/SSE"].periods[-1]
    assert (last.starts_at.day if last.status == "trading" else None, last.is_disputed) == (trades_from, is_disputed)


WIRE_A, WIRE_B, EXCHANGE = {"source": "a"}, {"source": "b"}, {"source": "SSE"}
FILED = {"source": "vendor", "security_code": "600001", "title": "岚湖科技:关于重大事项的公告"}
RELAYED = FILED | {"title": "岚湖科技：披露重大事项公告"}
HEADER = "证券代码：600001 证券简称：岚湖科技\n"


def book_after(said):
    dry_run = DryRun(settings_of())
    take(dry_run, notice("halt", on(9), published="2026-03-06"))
    for number, (fields, body) in enumerate(said):
        take(dry_run, notice(str(number), body, published=f"2026-03-13 18:0{number}", **fields))
    return dry_run.books["600001/SSE"]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    ("official", "wires_say", "trades_from"),
    [
        ((EXCHANGE, LATER), RESUMES, 17),
        ((EXCHANGE, RESUMES), LATER, 16),
        (({"source": "cninfo"}, STOPS), RESUMES, None),
        (({"source": "szse"}, RESUMES), STOPS, 16),
        ((FILED, LATER), RESUMES, 17),
        (({"source": "vendor"}, HEADER + LATER), RESUMES, 17),
    ],
)
def test_one_official_notice_outweighs_two_wires_in_any_order(official, wires_say, trades_from, place):
    said = [(WIRE_A, wires_say), (WIRE_B, wires_say)]
    said.insert(place, official)
    last = book_after(said).periods[-1]
    assert (last.starts_at.day if last.status == "trading" else None, last.is_disputed) == (trades_from, False)


@pytest.mark.parametrize(
    ("said", "trades_from"),
    [
        pytest.param([(WIRE_A, RESUMES), (WIRE_B, RESUMES), (RELAYED, LATER)], 16, id="a report of a filing is none"),
        pytest.param([(EXCHANGE, RESUMES), (FILED, STOPS)], None, id="two official notices"),
        pytest.param([(EXCHANGE, RESUMES), (WIRE_A, RESUMES), (FILED, STOPS)], 16, id="sources decide between them"),
        pytest.param([(EXCHANGE, RESUMES), (WIRE_A | {"title": "更正"}, LATER)], 17, id="a correction ranks higher"),
        pytest.param([(EXCHANGE, "<resumption security_code=600001>"), (WIRE_A, STOPS)], None, id="it states no day"),
    ],
)
def test_being_official_does_not_decide_everything(said, trades_from):
    last = book_after(said).periods[-1]
    assert (last.starts_at.day if last.status == "trading" else None) == trades_from


@pytest.mark.parametrize("kind", ["delisting", "risk_warning"])
def test_later_wire_does_not_move_the_official_day_of_another_type(kind):
    book = book_after([(EXCHANGE, on(20, kind=kind)), (WIRE_A, on(23, kind=kind)), (WIRE_B, on(23, kind=kind))])
    assert [fact.day.day for fact in book.facts if fact.type == kind] == [20]

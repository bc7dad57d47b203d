"""The console's arithmetic: silence, highlights and the timeline."""

from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

from model import BEIJING, USUAL_CALENDAR, Span
from monitor.alerts.silence import feeds_at
from monitor.console.marking import AROUND, Mark, pieces, stretches
from monitor.console.timeline import MOST_TICKS, NARROWEST, Timeline
from monitor.console.watchlists import as_text, read_typed


def at(written):
    return datetime.fromisoformat(f"2026-{written}").replace(tzinfo=BEIJING)


def states(now, *heard):
    sources = {str(number): at(one) for number, one in enumerate(heard)}
    return [feed.state for feed in feeds_at(at(now), sources, timedelta(hours=1), USUAL_CALENDAR)]


@pytest.mark.parametrize(
    ("heard", "now", "state"),
    [
        ("03-10 10:00", "03-10 10:59", "live"),
        ("03-10 10:00", "03-10 11:01", "stale"),
        ("03-09 21:40", "03-10 08:30", "quiet"),
        ("03-09 21:40", "03-10 08:45", "stale"),
        ("03-06 23:00", "03-08 15:00", "quiet"),  # A weekend.
        ("03-06 23:00", "03-09 08:30", "stale"),  # Monday's halts are announced on Sunday evening.
        ("03-06 16:00", "03-08 15:00", "stale"),  # It fell silent on Friday, and the weekend does not hide that.
        ("09-30 22:30", "10-06 12:00", "quiet"),  # National Day.
        ("01-05 10:00", "03-10 10:00", "stale"),
    ],
)
def test_silence_counts_only_in_the_hours_of_trading_days(heard, now, state):
    assert states(now, heard) == [state]


def test_feed_that_has_long_been_silent_beside_a_live_one_is_retired():
    assert states("03-10 10:00", "03-10 09:59", "03-06 10:00", "02-06 10:00") == ["live", "stale", "retired"]


def test_pieces_keep_the_text_whatever_overlaps():
    marks = [Mark(Span("body", 9, 14)), Mark(Span("body", 12, 16)), Mark(Span("body", 15, 30), "company")]
    assert list(pieces("0123456789", "body", [*marks, Mark(Span("title", 17, 18))], offset=10)) == [
        *[("01", True, None), ("23", True, None), ("4", True, None)],
        *[("5", True, "company"), ("6789", False, "company")],
    ]


def test_near_evidence_shares_a_stretch_and_a_body_without_any_shows_its_beginning():
    marks = [Mark(Span("body", start, start + 10)) for start in (5000, 20, 5050)]
    assert stretches(marks) == [(0, 30 + AROUND), (5000 - AROUND, 5060 + AROUND)]
    assert stretches([Mark(Span("title", 0, 4))]) == [(0, 2 * AROUND)]


def period(status, starts_at, ends_at=None, **more):
    usual = {"ordinal": 1, "overdue_at": None, "lapses_at": None, "is_stop": status != "trading"}
    return SimpleNamespace(**usual | more, status=status, starts_at=starts_at, ends_at=ends_at)


def test_stop_turns_overdue_and_unconfirmed_only_as_time_passes():
    stop = period("suspended", at("03-02"), overdue_at=at("03-09"), lapses_at=at("03-30"))
    for now, shown in ("03-05", 1), ("03-20", 2), ("04-20", 3):
        bars = sorted(Timeline([stop], at(now)).bars, key=lambda bar: bar.left)
        assert [bar.status for bar in bars] == ["suspended", "resumption_expected", "unconfirmed"][:shown]
        assert bars[-1].left + bars[-1].width == pytest.approx(100, abs=0.02)


def test_timeline_of_what_lies_ahead_has_the_present():
    assert Timeline([period("suspended", at("03-20"))], at("03-02")).place(at("03-02"))


@pytest.mark.parametrize("days", [0, 20, 100, 3650, 300_000])
def test_timeline_of_any_length_has_a_few_ticks_and_shows_the_shortest_halt(days):
    first, end = at("03-02 10:00"), at("03-02 10:30")
    last = end + timedelta(days)
    timeline = Timeline([period("suspended", last), period("trading", end, last), period("halted", first, end)], last)
    assert 1 <= len(list(timeline.ticks)) <= MOST_TICKS + 1
    assert all(bar.width >= NARROWEST and 0 <= bar.left < 100 for bar in timeline.bars)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("证券代码,证券名称,股票余额\n605971,岚湖精机,100\n3912,沅舟精工,200", "605971 003912"),
        ("605971 岚湖精机 100\r\n003912 沅舟精工 2000", "605971 003912"),
        ("605971 2528\n605972 991", "605971 002528 605972 000991"),
        ("605971 岚湖精机 605972\n605973 望岭股份 605974", "605971 岚湖精机 605972 605973 望岭股份 605974"),
        ("岚 湖 科 沅舟精工", "岚湖科 沅舟精工"),
    ],
)
def test_pasted_holdings_give_their_codes_and_not_their_quantities(typed, meant):
    assert as_text(read_typed(typed)) == meant

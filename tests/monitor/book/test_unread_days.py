"""A resumption names its day in words that have no value, so the book must not choose one."""

import pytest

from monitor.book.entries import value
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import settings_of, take
from tests.monitor.notices import CODE, at, notice, resumption, suspension

HALT = ("03-01", "停牌公告", suspension("03-02"))
UNREAD = f"<resumption security_code={CODE} effective_date=?下周一>"
SAID = ("03-10 18:00", "复牌公告", UNREAD)
TITLE = ("复牌公告", resumption())

# Each has the notices after HALT, the alerts about the resumption, and when the share trades again.
STORIES = {
    "alone": ([SAID], ["created ?"], None),
    "a later notice gives the day": (
        [SAID, ("03-13", "公告", resumption("03-16"))],
        ["created ?", "updated 16"],
        "03-16",
    ),
    "its title from another feed gives none": ([SAID, ("03-10 18:05", *TITLE)], ["created ?"], None),
    "nor if the title came first": ([("03-10 17:55", *TITLE), SAID], ["created 11", "updated ?"], None),
    "a title days later does": ([SAID, ("03-13 18:00", *TITLE)], ["created ?", "updated 16"], "03-16 09:30"),
    "a repeat days later does not": ([SAID, ("03-13 18:00", *SAID[1:])], ["created ?"], None),
    "a day that is known stays": ([("03-10", "公告", resumption("03-16")), SAID], ["created 16"], "03-16"),
    "unless it is corrected": (
        [("03-10", "公告", resumption("03-11")), ("03-10 18:00", "更正公告", UNREAD)],
        ["created 11", "updated ?"],
        None,
    ),
    "or postponed": (
        [("03-10", "公告", resumption("03-11")), ("03-10 18:00", "延期复牌公告", UNREAD)],
        ["created 11", "retracted 11"],
        None,
    ),
    "it is postponed days later": ([SAID, ("03-13", "延期复牌公告", "")], ["created ?", "retracted ?"], None),
    "or continued": ([SAID, ("03-13", "继续停牌公告", suspension())], ["created ?", "retracted ?"], None),
}


def told(*notices):
    dry_run = DryRun(settings_of())
    alerts = take(dry_run, *(notice(when, body, title=title, security_code=CODE) for when, title, body in notices))
    return dry_run.books[f"{CODE}/SSE"].periods, alerts


@pytest.mark.parametrize(("notices", "expected", "trades_from"), STORIES.values(), ids=list(STORIES))
def test_share_stays_stopped_until_a_notice_gives_the_day(notices, expected, trades_from):
    (_, stop, *later), (_, *alerts) = told(HALT, *notices)
    days = [(value(alert["data"], "effective_date") or "?")[-2:] for alert in alerts]
    assert [f"{alert['type'].split('.')[2]} {day}" for alert, day in zip(alerts, days, strict=True)] == expected
    assert (stop.ends_at, len(later)) == ((at(trades_from), 1) if trades_from else (None, 0))


def test_alert_keeps_the_words():
    _, (_, alert) = told(HALT, SAID)
    day = alert["data"]["arguments"]["effective_date"]
    assert (day["text"], day["value"], "inferred" in day) == ("下周一", None, False)


def test_stop_of_definite_length_still_ends_by_itself():
    periods, _ = told(("03-01", "公告", suspension("03-02", duration="P1D") + UNREAD))
    assert (periods[-1].status, periods[-1].starts_at) == ("trading", at("03-03 09:30"))


def test_next_stop_is_still_alerted():
    _, alerts = told(HALT, SAID, ("03-20", "停牌公告", suspension()))
    assert [alert["data"]["type"] for alert in alerts] == ["suspension", "resumption", "suspension"]

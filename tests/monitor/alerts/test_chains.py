"""What subscribers are told as an announcement is revised."""

import pytest

from model import Schema
from monitor.alerts.payload import cloud_event
from monitor.alerts.reconciler import Reconciler
from monitor.alerts.rules import Rules
from monitor.announcements.announcement import Announcement
from monitor.delivery.subscriber import one_line
from monitor.settings import Settings
from monitor.store.events import Extracted
from monitor.store.links import turn_of
from tests.monitor.helpers import halt, scripted_extraction


def tell(*bodies, chains=None, watch="halts"):
    """The alerts for successive revisions."""
    rules = Rules(Settings(watch=watch), Schema.load())
    chains = [] if chains is None else chains
    reconciler = Reconciler(chains, [statement for chain in chains for statement in chain.statements], rules)
    for body in bodies:
        announcement = Announcement(id="a", body=body)
        reconciler.take(turn_of(Extracted(announcement, "v", scripted_extraction(announcement.document).events), rules))
    chains[:] = reconciler.chains
    return [cloud_event(alert) for alert in reconciler.alerts]


def story(alerts):
    """Each alert's kind and key, and the place of the first alert of its chain."""
    ids = [alert["id"] for alert in alerts]
    assert len(set(ids)) == len(ids)
    return [f"{a['type'].split('.')[2]} {a['subject']} {ids.index(a['data']['first_alert_id'])}" for a in alerts]


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        pytest.param([halt("1"), "更正" + halt("1")], ["created 1 0"], id="same event, other offsets"),
        pytest.param([halt("1"), halt("1", "2026-03-10")], ["created 1 0", "updated 1 0"], id="other date"),
        pytest.param([halt("1"), "不停牌", "仍不停牌"], ["created 1 0", "retracted 1 0"], id="dropped"),
        pytest.param([halt("1"), halt("2")], ["created 1 0", "retracted 1 0", "created 2 2"], id="other security"),
        pytest.param(
            [halt("1"), halt("1", kind="resumption")], ["created 1 0", "retracted 1 0", "created 1 2"], id="other type"
        ),
        pytest.param([halt("1"), "否", halt("1")], ["created 1 0", "retracted 1 0", "created 1 2"], id="restored"),
        pytest.param(
            ["<suspension>", "<suspension short_name=甲>", "<suspension short_name=甲 security_code=1>"],
            ["created a 0", "updated 甲 0", "updated 1 0"],
            id="the body names what the title did not",
        ),
        pytest.param(
            [halt("1") + halt("2") + halt("3"), halt("3") + halt("2", "2026-03-10")],
            ["created 1 0", "created 2 1", "created 3 2", "retracted 1 0", "updated 2 1"],
            id="several securities",
        ),
        pytest.param(
            [halt("1") * 2 + "<suspension>" * 2],
            ["created 1 0", "created a 1", "created a 2"],
            id="equal anchors are one fact, and null ones are not",
        ),
        pytest.param(
            [halt("1") + halt("1", "2026-03-10"), halt("1", "2026-03-10")],
            ["created 1 0", "created 1 1", "retracted 1 0"],
            id="one of two on the same security",
        ),
        pytest.param([halt(kind="listing"), "否"], [], id="not watched"),
    ],
)
def test_revisions_give_the_alerts_that_keep_a_subscriber_right(bodies, expected):
    assert story(tell(*bodies)) == expected


def test_alert_id_depends_on_neither_the_run_nor_the_other_types_watched():
    body = halt(kind="listing") + halt()
    assert tell(body)[0]["id"] == tell(body, watch="all")[1]["id"] == "3aec1c12-79c9-be04-85b5-4ffe23c7e52e"


def test_alert_is_retracted_though_its_type_is_no_longer_watched():
    chains = []
    alerts = tell(halt("1"), chains=chains) + tell("否", chains=chains, watch="delistings")
    assert story(alerts) == ["created 1 0", "retracted 1 0"]
    assert alerts[1]["data"]["evidence"]["text"] == halt("1")


def test_line_for_the_terminal_marks_a_retraction_and_obeys_no_escape():
    _, retraction = tell("<suspension security_code=000001 short_name=[red]甲\x1b[2J effective_date=2026-03-09>", "否")
    assert one_line("t", retraction).split() == ["t", "000001", "[red]甲\\x1b[2J", "2026-03-09", "(retracted)"]


@pytest.mark.parametrize(
    ("watch", "warned"), [("摘牌", True), ("delistings", False), ("摘牌,终止上市", False), (",", True)]
)
def test_watch_that_misses_what_its_user_probably_means_is_warned_of(watch, warned):
    assert bool(Rules(Settings(watch=watch), Schema.load()).warnings) == warned

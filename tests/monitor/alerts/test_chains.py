"""What subscribers are told as an announcement is revised."""

import pytest

from monitor.delivery.subscriber import one_line
from monitor.settings import Settings
from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import take
from tests.monitor.helpers import finished_job, halt


def tell(*bodies, watch="halts"):
    """The alerts for successive revisions."""
    jobs = [finished_job({"id": "a", "body": body}, offset) for offset, body in enumerate(bodies)]
    return take(DryRun(Settings(watch=watch)), *jobs)


def story(alerts):
    """Each alert's kind and key, and the place of the first alert of its chain."""
    ids = [alert["id"] for alert in alerts]
    assert len(set(ids)) == len(ids)
    return [f"{a['type'].split('.')[2]} {a['subject']} {ids.index(a['data']['first_alert_id'])}" for a in alerts]


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        pytest.param([halt("600001"), "更正" + halt("600001")], ["created 600001 0"], id="same event, other offsets"),
        pytest.param(
            [halt("600001"), halt("600001", "2026-03-10")], ["created 600001 0", "updated 600001 0"], id="other date"
        ),
        pytest.param([halt("600001"), "不停牌", "仍不停牌"], ["created 600001 0", "retracted 600001 0"], id="dropped"),
        pytest.param(
            [halt("600001"), halt("600002")],
            ["created 600001 0", "retracted 600001 0", "created 600002 2"],
            id="other security",
        ),
        pytest.param(
            [halt("600001"), halt("600001", kind="resumption")],
            ["created 600001 0", "retracted 600001 0", "created 600001 2"],
            id="other type",
        ),
        pytest.param(
            [halt("600001"), "否", "再" + halt("600001")],
            ["created 600001 0", "retracted 600001 0", "created 600001 2"],
            id="restored",
        ),
        pytest.param(
            ["<suspension>", "<suspension short_name=甲>", "<suspension short_name=甲 security_code=600001>"],
            ["created a 0", "updated 甲 0", "updated 600001 0"],
            id="the body names what the title did not",
        ),
        pytest.param(
            [halt("600001") + halt("600002") + halt("600003"), halt("600003") + halt("600002", "2026-03-10")],
            ["created 600001 0", "created 600002 1", "created 600003 2", "retracted 600001 0", "updated 600002 1"],
            id="several securities",
        ),
        pytest.param(
            [halt("600001") * 2 + "<suspension>" * 2],
            ["created 600001 0", "created a 1"],
            id="an event that is read twice is one fact",
        ),
        pytest.param(
            [halt("600001") + halt("600001", "2026-03-10"), halt("600001", "2026-03-10")],
            ["created 600001 0", "created 600001 1", "retracted 600001 0"],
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


def test_line_for_the_terminal_marks_a_retraction_and_obeys_no_escape():
    _, retraction = tell("<suspension security_code=000001 short_name=[red]甲\x1b[2J effective_date=2026-03-09>", "否")
    assert one_line("t", retraction).split() == ["t", "000001", "[red]甲\\x1b[2J", "2026-03-09", "(retracted)"]


@pytest.mark.parametrize(
    ("watch", "warned"), [("摘牌", True), ("delistings", False), ("摘牌,终止上市", False), (",", True)]
)
def test_watch_that_misses_what_its_user_probably_means_is_warned_of(watch, warned):
    assert bool(DryRun(Settings(watch=watch)).rules.warnings) == warned

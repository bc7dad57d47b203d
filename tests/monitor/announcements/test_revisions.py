from itertools import permutations

import pytest

from monitor.announcements.announcement import Announcement
from monitor.announcements.revisions import Revision, receive
from tests.monitor.helpers import finished_job

A, B = {"security_code": "600001"}, {"security_code": "900001"}
EARLY, LATE = {"published": "2026-03-06 18:00"}, {"published": "2026-03-06 20:00"}
JOINT = {"body": "岚湖科技拟吸收合并沅舟精工（６００００２），双方股票停牌。"}
BUYER, TARGET = A | {"short_name": "*ST岚湖"}, {"security_code": "600002"}
CASES = {
    "later in Kafka": ([{"body": "一"}, {"body": "二"}], {1}),
    "a resend does not move it": ([{"body": "一"}, {"body": "二"}, {"body": "一"}], {1}),
    "published decides first": ([{"body": "一", **LATE}, {"body": "二", **EARLY}], {0}),
    "a day is not earlier than its evening": ([{"body": "一", **LATE}, {"body": "二", "published": "2026-03-06"}], {1}),
    "one without a stamp goes by Kafka": ([{"body": "一", **LATE}, {"body": "二"}], {1}),
    "a body beats a title": ([{"body": "一", **EARLY}, LATE], {0}),
    "an A and a B share": ([A, B], {0, 1}),
    "a share and its convertible": ([A, {"security_code": "113001"}], {0, 1}),
    "each gets its body in turn": ([A, B, A | {"body": "一"}], {1, 2}),
    "two A shares are a correction": ([A, {"security_code": "600002"}], {1}),
    "unless the text names both": ([JOINT | BUYER, JOINT | TARGET], {0, 1}),
    "each of those is revised apart": ([JOINT | BUYER, JOINT | TARGET, BUYER | {"body": "二"}], {1, 2}),
    "to name one is not enough": ([JOINT | {"security_code": "600003"}, JOINT | TARGET], {1}),
    "nor is one name under two codes": ([JOINT | BUYER, JOINT | TARGET | {"short_name": "岚湖科技"}], {1}),
    "a longer number is no code": ([one | {"body": "岚湖科技发行16000020股"} for one in (BUYER, TARGET)], {1}),
    "another text is a correction": ([A, B | {"title": "更正"}], {1}),
}


@pytest.mark.parametrize(("records", "current"), CASES.values(), ids=list(CASES))
def test_current_revisions_are_the_same_in_any_order_of_storing(records, current):
    jobs = [finished_job({"id": "a", "title": "公告", **record}, offset) for offset, record in enumerate(records)]
    for order in permutations(jobs):
        revisions = {}
        for job in order:
            receive(revisions, Revision.of(job.announcement, job.message, "v"))
        found = {key for key, one in revisions.items() if one.is_current}
        assert found == {jobs[at].announcement.revision for at in current}


@pytest.mark.parametrize("placeholder", ["nan", "NaN", "None", "null", "--", " <NA> "])
def test_placeholder_is_no_id_code_or_name(placeholder):
    blanks = dict.fromkeys(("id", "security_code", "short_name"), placeholder)
    first, second = (Announcement.from_record({"title": title, **blanks}) for title in ("停牌公告", "年度报告"))
    assert first.identity != second.identity
    assert (first.security_code, first.short_name, first.warning) == (None, None, None)


def test_exchange_survives_publishing_and_leaves_the_revision_as_it_was():
    bare, placed = (
        Announcement.from_record({"title": "公告", "security_code": code}) for code in ("127003", "127003.SH")
    )
    assert (placed.security_code, placed.revision) == ("127003", bare.revision)
    assert (bare.exchange, Announcement.from_message(placed.to_message()).exchange) == (None, "SSE")


def test_what_is_no_code_is_kept_and_warned_of():
    announcement = Announcement.from_record({"title": "公告", "security_code": "BK0732"})
    assert (announcement.security_code, announcement.extra) == (None, {"security_code": "BK0732"})
    assert "BK0732" in announcement.warning

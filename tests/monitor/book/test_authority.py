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

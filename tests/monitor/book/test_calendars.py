"""Each security counts by its own market's days."""

import pytest

from monitor.tools.dry_run import DryRun
from tests.monitor.alerting import notice, settings_of, take


@pytest.mark.parametrize(("book", "day"), [("09971/HKEX", "2026-04-08"), ("600001/SSE", "2026-04-03")])
def test_one_day_before_easter_ends_at_the_markets_next_opening(book, day):
    dry_run, code = DryRun(settings_of()), book.partition("/")[0]
    body = f"<suspension security_code={code} effective_date=2026-04-02 duration=P1D>"
    take(dry_run, notice("a", body, published="2026-04-01"))
    assert str(dry_run.books[book].periods[-1].starts_at.date()) == day

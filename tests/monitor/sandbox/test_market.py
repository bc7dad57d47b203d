"""The invented market has something of everything, whatever today is."""

from datetime import datetime, timedelta

import pytest

from model import BEIJING, USUAL_CALENDAR, Schema
from monitor.errors import MonitorError
from monitor.sandbox.market import fill
from monitor.sandbox.market.clock import Clock
from monitor.sandbox.market.stories import script
from monitor.store.database import Database
from monitor.store.review_queue import REASONS
from tests.monitor.alerting import settings_of
from tests.monitor.conftest import Store

TODAY = datetime.now(BEIJING).date()
HOLIDAY = {"closed_days": {TODAY + timedelta(count) for count in range(-5, 3)}}
SHOWN = {
    "SELECT status FROM security_status": {
        *("trading", "suspended", "resumption_expected", "unconfirmed", "listing_suspended", "unknown"),
        *("delisting_announced", "delisting_period", "trading_ended", "delisted"),
    },
    "SELECT type FROM upcoming_events": {"suspension", "resumption", "risk_warning", "early_redemption", "name_change"},
    "SELECT type FROM suspension_periods": {"suspension", "temporary_halt"},
    "SELECT reason FROM review_queue": set(REASONS),
    "SELECT action FROM decisions WHERE undone_at IS NULL": {"confirm", "reject", "correct", "add"},
    "SELECT action FROM decisions WHERE undone_at > decided_at": {"reject"},
    "SELECT kind FROM alerts JOIN announcements USING (revision) WHERE source = 'cninfo'": {"updated", "retracted"},
    "SELECT coalesce(reason, state) FROM alert_deliveries WHERE receiver = 'desk'": {
        *("sent", "pending", "parked", "repeat", "no_alerts")
    },
    "SELECT reason FROM dead_letters": {"not_json", "no_text", "model_error"},
}


@pytest.mark.parametrize("days", [{"open_days": {TODAY}}, HOLIDAY], ids=["trading day", "holiday"])
async def test_market_has_something_of_everything_and_looks_weeks_old(environment, days):
    settings = settings_of({"receivers": "desk"}, max_alert_age="1h", **days)
    await fill(settings)
    async with Database(settings) as database:
        store = Store(settings, database)
        for query, wanted in SHOWN.items():
            assert wanted <= set(await store.column(query)), query
        for table, stamp in ("announcements", "stored_at"), ("alerts", "created_at"), ("deliveries", "sent_at"):
            ((newest, oldest),) = await store.rows(f"SELECT now() - max({stamp}), now() - min({stamp}) FROM {table}")
            assert timedelta() < newest < timedelta(minutes=30) and oldest > timedelta(weeks=4)
        assert (
            await store.count("events, jsonb_each(arguments) WHERE value ->> 'value' IS NULL AND key <> 'duration'")
            == 0
        )
    with pytest.raises(MonitorError, match="only into an empty database"):
        await fill(settings)


@pytest.mark.parametrize("now", ["2026-03-09 00:01", "2026-03-10 10:00", "2026-03-14 12:00", "2026-10-07 23:59"])
def test_nothing_is_published_in_the_future(now):
    moment = datetime.fromisoformat(now).replace(tzinfo=BEIJING)
    assert moment - timedelta(minutes=5) < script(Clock(moment, USUAL_CALENDAR))[-1].at < moment


def test_a_halt_is_running_during_a_session():
    moment = datetime(2026, 3, 10, 10, tzinfo=BEIJING)
    (notice,) = (
        step for step in script(Clock(moment, USUAL_CALENDAR))[-9:] if "云砦转债" in getattr(step, "title", "")
    )
    (halt,) = notice.job("in", 0, Schema.load()).extraction.events
    assert (halt.value("effective_time"), halt.value("until")) == ("09:50:00", "2026-03-10T10:20:00+08:00")

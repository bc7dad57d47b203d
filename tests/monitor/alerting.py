"""Shorthands for the tests of rules, repeats and backfills."""

import itertools
from dataclasses import replace

from monitor.alerts.payload import cloud_event
from monitor.settings import Settings
from monitor.tools.dry_run import DryRun
from tests.monitor.helpers import finished_job, halt

DESK = {"desk": {"kind": "webhook", "url": "http://127.0.0.1:9/never-called"}}
NOTHING = "更正：并无此事。"
_offsets = itertools.count()


def on(day, code="600001", kind="suspension", **more):
    """An event on that day of March 2026."""
    return halt(code, f"2026-03-{day:02}", kind)[:-1] + "".join(f" {role}={text}" for role, text in more.items()) + ">"


def settings_of(*rules, **changes):
    return Settings(receivers=DESK, rules=rules, **changes)


def rules_of(*rules, **changes):
    return DryRun(settings_of(*rules, **changes)).rules


def take(dry_run, *jobs):
    """The alerts that the jobs cause, in memory."""
    alerts = []
    for job in jobs:
        dry_run.take(job.announcement, job.extraction.events, job.message)
        alerts += map(cloud_event, dry_run.difference.alerts)
    return alerts


def notice(name, body, *, muted=False, confidence=None, offset=None, **fields):
    """Each is later in Kafka than the one before."""
    job = finished_job(
        {"id": name, "title": "公告", "body": body, **fields}, next(_offsets) if offset is None else offset, muted=muted
    )
    if confidence:
        events = tuple(replace(event, confidence=confidence) for event in job.extraction.events)
        job.extraction = replace(job.extraction, events=events)
    return job


async def owed(store, receiver="kafka"):
    query = f"SELECT payload FROM alerts JOIN deliveries d USING (alert_id) WHERE receiver = '{receiver}'"
    return await store.column(f"{query} ORDER BY d.sequence")


async def heard(store, receiver="kafka"):
    """Each alert as its kind, its day and its announcement. A correction must follow a `created` that was heard."""
    begun, lines = set(), []
    for alert in await owed(store, receiver):
        kind, event = alert["type"].split(".")[2], alert["data"]
        begun |= {alert["id"]} if kind == "created" else set()
        assert event["first_alert_id"] in begun
        day = event["arguments"].get("effective_date", {}).get("value")
        lines.append(f"{kind} {int(day[-2:]) if day else '?'} {event['announcement']['id']}")
    return lines


async def held(store):
    return await store.column(
        "SELECT concat_ws(' ', announcement_id, kind, receiver, reason) FROM suppressions JOIN announcements "
        "USING (revision) ORDER BY 1"
    )

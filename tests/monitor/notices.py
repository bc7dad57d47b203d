"""Announcements written as their events, for the tests of the views."""

import itertools
from dataclasses import replace
from datetime import date, datetime, timedelta

from model import BEIJING, Argument
from tests.monitor.helpers import finished_job

CODE = "600001"
_offsets = itertools.count()


def at(written):
    """`03-09 10:30` or `03-09`, in Beijing in 2020."""
    return datetime.fromisoformat(f"2020-{written}").replace(tzinfo=BEIJING)


def in_days(count):
    return datetime.now(BEIJING).date() + timedelta(count)


def event(kind, on=None, *, code=CODE, **roles):
    """`on` is a date, or as `at` takes it."""
    day, _, time = (str(on) if isinstance(on, date) else f"2020-{on}" if on else "").partition(" ")
    if until := roles.get("until"):
        roles["until"] = at(until).isoformat() if until[0].isdecimal() else until
    roles |= {"security_code": code, "effective_date": day, "effective_time": time}
    return f"<{kind}{''.join(f' {role}={value}' for role, value in roles.items() if value)}>"


def suspension(on=None, **roles):
    return event("suspension", on, **roles)


def halt(on=None, **roles):
    return event("temporary_halt", on, **roles)


def resumption(on=None, **roles):
    return event("resumption", on, **roles)


SUSPENDED = ("03-01", suspension("03-02"))


def notice(published, *events, **fields):
    """A value written as `?5个交易日` has that text and no typed value."""
    offset = next(_offsets)
    stamp = published and (str(published) if isinstance(published, date) else f"2020-{published}")
    record = {"id": f"n{offset}", "title": "公告", "body": "".join(events), "published": stamp} | fields
    job = finished_job(record, offset)
    found = [
        replace(one, arguments={role: _typed(argument) for role, argument in one.arguments.items()})
        for one in job.extraction.events
    ]
    job.extraction = replace(job.extraction, events=tuple(found))
    return job


def _typed(argument):
    return Argument(argument.text[1:], None, argument.mentions) if argument.text.startswith("?") else argument

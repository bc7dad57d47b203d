import asyncio
import getpass
import json
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from monitor.errors import MonitorError
from monitor.terminal import printable, tell

review = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Confirm, reject, correct or add an event. Run it with the daemon's settings, which say who is alerted.",
)

EventId = Annotated[
    str, typer.Argument(metavar="EVENT_ID", help="An event's id or an alert's, or its first eight characters.")
]
Who = Annotated[str | None, typer.Option("--who", "--by", help="Who decides. [default: the system's user]")]
Reason = Annotated[str, typer.Option("--reason", "--why", help="Why. Receivers see it in the alert.")]
Day = Annotated[str | None, typer.Option("--date", metavar="DATE", help="The day on which it takes effect.")]
Clock = Annotated[str | None, typer.Option("--time", metavar="TIME", help="The time on that day, in Beijing.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="When a stop is to end, such as '2026-03-09 10:30'.")]
Roles = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="ROLE=VALUE", help="Any other role; may be repeated. ROLE= removes one."),
]
AsJson = Annotated[bool, typer.Option("--json", help="One JSON object a line.")]


@review.command()
def confirm(event: EventId, who: Who = None, reason: Reason = "") -> None:
    """Stand by an event. For a stop that nothing has ended, this also says that it still runs today."""
    _decide(event, action="confirm", who=_signed(who), reason=reason)


@review.command()
def reject(
    event: EventId,
    who: Who = None,
    reason: Reason = "",
    only_this_event: Annotated[
        bool, typer.Option("--only-this-event", help="One notice was misread. The fact stands if others state it.")
    ] = False,
) -> None:
    """Say that it did not happen. That goes for every notice of the same fact, and for later copies."""
    _decide(event, action="reject", who=_signed(who), reason=reason, only_this_event=only_this_event)


@review.command()
def correct(
    event: EventId,
    day: Day = None,
    clock: Clock = None,
    until: Until = None,
    code: Annotated[str | None, typer.Option(help="The security's code.")] = None,
    kind: Annotated[str | None, typer.Option("--type", help="The right type, in English or Chinese.")] = None,
    roles: Roles = None,
    who: Who = None,
    reason: Reason = "",
) -> None:
    """Give an event's right day, time, end, code, type or other role."""
    values = _values(roles, effective_date=day, effective_time=clock, until=until, security_code=code)
    _decide(event, action="correct", who=_signed(who), reason=reason, type=kind, values=values)


@review.command()
def add(
    kind: Annotated[str, typer.Argument(metavar="TYPE", help="Such as suspension or 停牌.")],
    code: Annotated[str, typer.Argument(metavar="CODE", help="The security's code.")],
    day: Day = None,
    clock: Clock = None,
    until: Until = None,
    roles: Roles = None,
    announcement: Annotated[
        str | None, typer.Option(metavar="ID", help="The stored announcement that says so, for `review export`.")
    ] = None,
    who: Who = None,
    reason: Reason = "",
) -> None:
    """Add an event that the model missed, or that no feed brought."""
    values = _values(roles, effective_date=day, effective_time=clock, until=until, security_code=code)
    _decide(None, announcement, action="add", who=_signed(who), reason=reason, type=kind, values=values)


@review.command()
def undo(
    numbers: Annotated[list[str], typer.Argument(metavar="DECISION...", help="Numbers, or ranges such as 17-40.")],
    who: Who = None,
    reason: Reason = "",
) -> None:
    """Take decisions back. They stay in the history."""
    from monitor.settings import Settings
    from monitor.tools import review

    ranges = list(map(_numbers, numbers))
    asyncio.run(review.undo(Settings.load(), ranges, _signed(who), reason, lambda line: print(printable(line))))


@review.command()
def queue(
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="The most to show.")] = 50, as_json: AsJson = False
) -> None:
    """List the alerted events that are doubtful, in conflict, unconfirmed or without a code, the most urgent first."""
    from monitor.alerts.rules import alerted_types
    from monitor.settings import Settings
    from monitor.store.review_queue import REASONS, waiting
    from monitor.tools.review import in_one_transaction

    settings = Settings.load()
    types = alerted_types(settings)
    rows = in_one_transaction(settings, lambda connection: waiting(connection, types, REASONS, limit))
    columns = "event_id", "reason", "security_code", "short_name", "type", "effective_date", "evidence"
    _list([{name: cell for name, cell in row._asdict().items() if name != "total"} for row in rows], columns, as_json)
    if not rows or len(rows) < rows[0].total:
        tell(f"these are {len(rows):,} of {rows[0].total:,}; --limit sets how many" if rows else "nothing is waiting")


@review.command()
def history(
    security: Annotated[str | None, typer.Option(metavar="CODE", help="Only those on one security.")] = None,
    with_lists: Annotated[bool, typer.Option("--all", help="Include those of `dlemc reconcile --apply`.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List decisions, the latest first, with those that were undone."""
    from functools import partial

    from model import read_code
    from monitor.settings import Settings
    from monitor.store import decisions
    from monitor.tools.review import in_one_transaction

    found = read_code(security) if security is not None else None
    if security is not None and not found:
        raise MonitorError(f"--security: {security!r:.60} is not a security's code")
    authority = None if with_lists else "review"
    load = partial(decisions.history, code=found.code if found else None, authority=authority, limit=limit)
    rows = in_one_transaction(Settings.load(), load)
    columns = "decision_id decided_at decided_by action security_code type effective_date undone_by reason"
    _list([row._asdict() for row in rows], columns.split(), as_json)
    if not rows:
        tell("there are no decisions")


def _decide(event: str | None, announcement: str | None = None, **fields: Any) -> None:
    from monitor.review.request import Request
    from monitor.settings import Settings
    from monitor.tools import review

    _show(review.decide(Settings.load(), Request(**fields), event, announcement))


def _signed(who: str | None) -> str:
    try:
        return who if who is not None else getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        raise MonitorError("the system's user has no name; give --who") from None


def _values(roles: list[str] | None, **named: str | None) -> dict[str, str]:
    if wrong := [role for role in roles or () if "=" not in role]:
        raise MonitorError(f"--set: expected ROLE=VALUE, not {wrong[0]!r:.60}")
    # An unset shell variable must not remove a date.
    if empty := [role for role, value in named.items() if value is not None and not value.strip()]:
        raise MonitorError(f"the value for {empty[0]} is empty; to remove it, give --set {empty[0]}=")
    others = {role.strip(): value for role, _, value in (written.partition("=") for written in roles or ())}
    return others | {role: value for role, value in named.items() if value is not None}


def _numbers(written: str) -> range:
    first, _, last = written.partition("-")
    if not all(part.isdecimal() and len(part) < 19 for part in (first, last or first)):
        raise MonitorError(f"{written!r:.60} is not a decision's number; `dlemc review history` lists them")
    if not (numbers := range(int(first), int(last or first) + 1)):
        raise MonitorError(f"the range {written} must run upwards")
    return numbers


def _show(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def _list(records: list[dict[str, Any]], columns: Iterable[str], as_json: bool) -> None:
    from monitor.tools.listing import aligned

    if as_json:
        _show(json.dumps(record, ensure_ascii=False, default=str) for record in records)
    elif records:
        _show(aligned(records, list(columns)))

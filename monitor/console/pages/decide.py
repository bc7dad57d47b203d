"""The form of a decision. A key or a click only opens it: nothing is decided until it is sent."""

from collections.abc import Mapping
from functools import partial
from typing import Any, cast
from uuid import UUID

from aiohttp import web
from sqlalchemy import Row
from sqlalchemy.ext.asyncio import AsyncConnection

from model import Security
from monitor.console.inputs import Inputs, Problem, posted
from monitor.console.links import written
from monitor.console.notices import Notice, about, read_notices
from monitor.console.once import Done
from monitor.console.visit import Visit
from monitor.errors import Unavailable
from monitor.pipeline import deciding
from monitor.review.request import Action, Refused, Request
from monitor.store import alert_log, notices, reviewing, securities

MAIN_ROLES = ("security_code", "short_name", "effective_date", "effective_time", "until", "last_trading_date")
WHOLE_BODY_BYTES = 2400
NEIGHBOURS = 4


async def form(visit: Visit) -> web.Response:
    return await _render(visit, None)


async def submit(visit: Visit) -> web.Response:
    given = Inputs(await posted(visit.request))
    await visit.require_rights()
    try:
        request = _request(visit, given)
        seen = given.number("seen", lowest=0)
        return await visit.act(given, partial(_decide, visit, request, seen), "/review")
    except (Refused, Unavailable) as error:
        return await _render(visit, given, str(error))


def _target(visit: Visit) -> tuple[Action, UUID | None]:
    path = Inputs(visit.request.match_info)
    return cast(Action, path.text("action") or "add"), path.key("event")


def _request(visit: Visit, given: Inputs) -> Request:
    action, event_id = _target(visit)
    # Only what was changed: a value that is sent counts as given by hand, and no later notice moves it.
    fields = ("type", *(f"role.{role}" for role in visit.desk.schema.roles)) if action in ("correct", "add") else ()
    changed = {name: given.text(name) for name in fields if given.text(name) != given.text(f"was.{name}")}
    return Request(
        action=action,
        who=visit.who,
        reason=given.text("reason"),
        event_id=event_id,
        only_this_event=action == "reject" and bool(given.text("only_this_event")),
        type=changed.pop("type", None),
        values={name.removeprefix("role."): value for name, value in changed.items()},
        found_in=visit.query.key("in") if action == "add" else None,
    )


async def _decide(visit: Visit, request: Request, seen: int | None) -> Done:
    """`seen` is the latest decision when the form was opened."""

    async def work(connection: AsyncConnection) -> Done:
        decided = await deciding.decide(connection, visit.desk.keeper, request)
        # Afterwards, since only then is it this decision's turn. Raising takes it back.
        event_id, number = request.event_id, decided.decision_id
        if (
            event_id
            and seen is not None
            and (other := await reviewing.made_between(connection, event_id, seen, number))
        ):
            cause = visit.words(
                "{} 刚对此事件作出了决定（{}，第 {} 号）。如仍要提交，请再提交一次。",
                "{} has just decided on this ({}, decision {}). To overrule that, send the form again.",
                *(other.decided_by, visit.words.term("acted", other.action).lower(), other.decision_id),
            )
            raise Refused(cause)
        statuses = await securities.statuses_by_digits(connection, decided.security_code)
        return Done("decided", number, decided.alerts, statuses=statuses)

    async with visit.desk.deciding:
        return await visit.desk.database.attempt(work)


async def _render(visit: Visit, given: Inputs | None, cause: str | None = None) -> web.Response:
    action, event_id = _target(visit)

    async def read(connection: AsyncConnection) -> dict[str, Any]:
        event = await notices.event(connection, event_id) if event_id else None
        if event_id and not event:
            raise Problem(
                404,
                "没有这个事件；它可能已被新模型的结果取代。",
                "There is no such event. Another model's reading may have replaced it.",
            )
        revisions = [event.revision] if event else [*filter(None, [visit.query.key("in")])]
        found = await read_notices(
            connection, revisions, lambda one: event_id in (None, one.event_id), WHOLE_BODY_BYTES
        )
        return {
            "event": event,
            "notice": next(iter(found), None),
            "neighbours": await _neighbours(connection, event) if event and event.security_code else [],
            "standing": await reviewing.one(connection, event.decision_id) if event and event.decision_id else None,
            "told": await alert_log.told_of(connection, event_id) if event_id and visit.may_act else [],
            "seen": await reviewing.latest_id(connection),
        }

    found = await visit.read(read)
    event, schema = found["event"], visit.desk.schema
    was = _fields_of(visit, event) if event else {}
    suggested = {"type": visit.query.text("type"), "role.security_code": visit.query.text("code")}
    typed: Mapping[str, str] = given.texts if given else was or suggested
    roles = schema.types[event.type].roles if event and event.type in schema.types else schema.roles
    main_roles = [role for role in MAIN_ROLES if role in roles]
    other_roles = [role for role in schema.roles if role not in main_roles]
    return await visit.render(
        "decide",
        422 if cause else 200,
        action=action,
        was=was,
        typed=typed,
        main_roles=main_roles,
        other_roles=other_roles,
        has_other_changes=any(typed.get(f"role.{role}", "") != was.get(f"role.{role}", "") for role in other_roles),
        refusal=cause and visit.words.refusal(cause),
        unread_role=cause and next((role for role in schema.roles if cause.startswith(f"{role}: ")), None),
        **found,
    )


async def _neighbours(connection: AsyncConnection, event: Row[Any]) -> list[Notice]:
    """The security's other latest notices, among which is the other side of a dispute."""
    security = Security(event.security_code, event.exchange)
    latest = await notices.of_security(connection, security, (), NEIGHBOURS + 1, 0)
    others = [revision for revision in latest if revision != event.revision][:NEIGHBOURS]
    return await read_notices(connection, others, about(security))


def _fields_of(visit: Visit, event: Row[Any]) -> dict[str, str]:
    """What the event says, with the code and the day that the book has found for it."""
    values = {"effective_date": str(event.fact_date or "")}
    values |= {role: " ".join(visit.words.argument(role, one).split()) for role, one in event.arguments.items()}
    if event.security_code:
        values["security_code"] = written(event.security_code, event.exchange)
    return {"type": event.type} | {f"role.{role}": value for role, value in values.items()}

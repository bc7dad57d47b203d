"""Chains of alerts, the events that stand behind them and the alerts held back, as rows and back."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Date,
    Row,
    Table,
    Text,
    and_,
    any_,
    bindparam,
    delete,
    func,
    literal,
    select,
    union,
)
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from model import BEIJING, Event
from monitor.alerts.chains import Chain, Suppression
from monitor.alerts.facts import EventJson, Origin, Statement, value
from monitor.alerts.reconciler import Candidate, Reconciler, Turn
from monitor.alerts.rules import Rules
from monitor.identifiers import digest
from monitor.store.events import Extracted, event_id, from_row
from monitor.store.tables import (
    alert_chains,
    alerts,
    among,
    announcements,
    deliveries,
    event_links,
    events,
    suppressions,
)

_CHAIN_FIELDS = ("identity", "stated_by", "event", "receivers", "alert_ids", "is_retracted")
_STATEMENTS = select(
    events,
    *announcements.c["identity", "announcement_id", "source", "title", "url", "published", "published_is_date"],
).join_from(events, announcements, events.c.revision == announcements.c.revision)
_IN_FORCE = and_(announcements.c.is_current, announcements.c.model_version == events.c.model_version)


class Link(NamedTuple):
    event_id: UUID | None
    first_alert_id: UUID
    identity: UUID


class Loaded(NamedTuple):
    """A reconciler, and how its chains stood in the database."""

    reconciler: Reconciler
    links: set[Link]
    heads: dict[Chain, tuple[UUID, UUID]]


def turn_of(found: Extracted, rules: Rules, *, is_muted: bool = False) -> Turn:
    about = found.announcement
    citation = _citation(about.id, about, about.published)
    origin = Origin(about.identity, about.revision, found.model_version, citation)
    candidates = [
        Candidate(
            Statement(event_id(found, ordinal), _quoted(event, about.document.quote(event.evidence)), origin),
            rules.receivers(event, about),
            rules.is_too_old(event, about),
        )
        for ordinal, event in enumerate(found.events)
    ]
    return Turn(origin, candidates, is_muted)


async def load(connection: AsyncConnection, turns: Sequence[Turn], rules: Rules) -> Loaded:
    """Every chain that `turns` may bear on, and every statement of those chains and of the same facts."""
    identities = {turn.origin.identity for turn in turns}
    stated = [candidate.statement.event for turn in turns for candidate in turn.candidates]
    chains = await _load_chains(connection, identities, stated, rules)
    standing = {key: chain for key, chain in chains.items() if not chain.is_retracted}
    statements: dict[UUID, Statement] = {}
    links = set()
    if standing:
        # The revisions of `identities` have been replaced already, but their links still say what was stated before.
        linked = _STATEMENTS.join(event_links).add_columns(event_links.c.first_alert_id)
        linked = linked.where(among(event_links.c.first_alert_id, standing))
        linked = linked.where(_IN_FORCE | among(event_links.c.identity, identities))
        for row in await connection.execute(linked.order_by(announcements.c.kafka_timestamp, events.c.ordinal)):
            standing[row.first_alert_id].statements.append(statements.setdefault(row.event_id, _statement(row)))
            links.add(Link(row.event_id, row.first_alert_id, row.identity))
        await _note_refusals(connection, standing.values())
    if facts := [event for event in (*stated, *(chain.event for chain in standing.values())) if rules.fact(event)]:
        others = _STATEMENTS.where(_IN_FORCE, _near(events, facts, rules), ~among(announcements.c.identity, identities))
        for row in await connection.execute(others.order_by(announcements.c.kafka_timestamp, events.c.ordinal)):
            statements.setdefault(row.event_id, _statement(row))
    heads = {chain: _head(chain) for chain in chains.values()}
    return Loaded(Reconciler(chains.values(), statements.values(), rules), links, heads)


async def save(connection: AsyncConnection, loaded: Loaded) -> None:
    chains = loaded.reconciler.chains
    if changed := [_chain_row(chain) for chain in chains if loaded.heads.get(chain) != _head(chain)]:
        statement = insert(alert_chains)
        columns = {name: statement.excluded[name] for name in changed[0] if name != "first_alert_id"}
        await connection.execute(statement.on_conflict_do_update(alert_chains.primary_key, set_=columns), changed)
    links = {
        Link(one.event_id, chain.first_alert_id, one.origin.identity) for chain in chains for one in chain.statements
    }
    if gone := [link._asdict() for link in loaded.links - links]:
        key = [column == bindparam(column.name) for column in event_links.primary_key]
        await connection.execute(delete(event_links).where(*key), gone)
    if new := [link._asdict() for link in links - loaded.links]:
        await connection.execute(insert(event_links).on_conflict_do_nothing(), new)


async def record(connection: AsyncConnection, held: Sequence[Suppression]) -> list[Suppression]:
    """Returns those that weren't on record before."""
    keyed = {_key(one): one for one in held}
    rows = [
        {
            "suppression_id": key,
            "event_id": one.statement.event_id,
            "event_type": one.statement.event["type"],
            "security_code": value(one.statement.event, "security_code"),
            **{name: getattr(one, name) for name in ("revision", "kind", "receiver", "reason", "first_alert_id")},
        }
        for key, one in keyed.items()
    ]
    statement = insert(suppressions).on_conflict_do_nothing().returning(suppressions.c.suppression_id)
    return [keyed[key] for key in await connection.scalars(statement, rows)] if rows else []


def _key(held: Suppression) -> UUID:
    ids = map(str, (held.revision, held.statement.event_id, held.first_alert_id))
    return digest(*ids, held.kind, held.receiver, held.reason)


async def _load_chains(
    connection: AsyncConnection, identities: Collection[UUID], stated: Sequence[EventJson], rules: Rules
) -> dict[UUID, Chain]:
    keys = select(alert_chains.c.first_alert_id)
    wanted = union(
        keys.where(among(alert_chains.c.identity, identities)),
        keys.where(among(alert_chains.c.stated_by, identities)),
        keys.where(_near(alert_chains, stated, rules), ~alert_chains.c.is_retracted),
        select(event_links.c.first_alert_id).where(among(event_links.c.identity, identities)),
    ).subquery()
    query = select(alert_chains).join(wanted, wanted.c.first_alert_id == alert_chains.c.first_alert_id)
    rows = await connection.execute(query.order_by(alert_chains.c.first_alert_id))
    return {row.first_alert_id: Chain(**{name: getattr(row, name) for name in _CHAIN_FIELDS}) for row in rows}


async def _note_refusals(connection: AsyncConnection, chains: Iterable[Chain]) -> None:
    """A discarded delivery has no row. An alert without a row was pruned, so nobody was still owed it."""
    by_last_alert = {chain.alert_ids[-1]: chain for chain in chains}
    reached = func.array_agg(deliveries.c.receiver).filter(deliveries.c.parked_at.is_(None))
    query = select(alerts.c.alert_id, reached).outerjoin(deliveries).where(among(alerts.c.alert_id, by_last_alert))
    for alert_id, receivers in await connection.execute(query.group_by(alerts.c.alert_id)):
        chain = by_last_alert[alert_id]
        chain.refused_by = set(chain.receivers).difference(receivers or ())


def _near(table: Table, stated: Iterable[EventJson], rules: Rules) -> ColumnElement[bool]:
    """Narrows the search by index. The reconciler decides what is one fact."""
    codes, days = set(), set()
    for event in stated:
        if (code := value(event, "security_code")) and (day := _day(event)):
            codes |= rules.spellings(code)
            days.add(day)
    return and_(
        table.c.security_code == any_(literal(list(codes), ARRAY(Text))),
        table.c.effective_date == any_(literal(list(days), ARRAY(Date))),
    )


def _day(event: EventJson) -> date | None:
    day = value(event, "effective_date")
    return date.fromisoformat(day) if day else None


def _head(chain: Chain) -> tuple[UUID, UUID]:
    """A chain changes only with one of these."""
    return chain.alert_ids[-1], chain.stated_by


def _chain_row(chain: Chain) -> dict[str, Any]:
    return {
        "first_alert_id": chain.first_alert_id,
        "security_code": value(chain.event, "security_code"),
        "effective_date": _day(chain.event),
        **{name: getattr(chain, name) for name in _CHAIN_FIELDS},
    }


def _statement(row: Row[Any]) -> Statement:
    published = row.published and row.published.astimezone(BEIJING)
    citation = _citation(row.announcement_id, row, published.date() if row.published_is_date else published)
    origin = Origin(row.identity, row.revision, row.model_version, citation)
    return Statement(row.event_id, _quoted(from_row(row), row.evidence), origin)


def _citation(feed_id: str, about: Any, published: date | None) -> dict[str, str | None]:
    """`about` is an announcement, or its row."""
    return {
        "id": feed_id,
        "source": about.source,
        "revision": str(about.revision),
        "title": about.title,
        "url": about.url,
        "published": published.isoformat() if published else None,
    }


def _quoted(event: Event, evidence: str) -> EventJson:
    quoted = event.to_json()
    quoted["evidence"]["text"] = evidence
    return quoted

"""Chains of alerts, the events that stand behind them and the alerts held back, as rows and back."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from functools import cache
from typing import Any
from uuid import UUID

from sqlalchemy import Executable, bindparam, delete, exists, func, select, union
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.alerts.chains import Chain, Suppression
from monitor.book.entries import value
from monitor.identifiers import digest
from monitor.store.tables import (
    alert_chains,
    alerts,
    among,
    among_given,
    book_entries,
    deliveries,
    event_links,
    suppressions,
    upsert,
)

_FIELDS = ("identity", "stated_by", "event", "terms", "key", "receivers", "alert_ids", "is_retracted")
_LINKS_IN_FORCE = event_links.join(book_entries, book_entries.c.entry_id == event_links.c.event_id)

Snapshot = dict[Chain, tuple[object, set[UUID]]]
"""Chains, with how each stood when it was loaded."""


async def load(
    connection: AsyncConnection,
    event_ids: Collection[UUID],
    identities: Collection[UUID],
    codes: Collection[str],
    since: date,
) -> Snapshot:
    """Those of some events and of some announcements, and recent ones about some codes that have lost their events."""
    parameters = {"event_ids": [*event_ids], "identities": [*identities], "codes": [*codes], "since": since}
    chains = [
        Chain(
            **{name: getattr(row, name) for name in _FIELDS},
            links={UUID(link[:36]): UUID(link[37:]) for link in sorted(row.links or ())},
            refused_by=set(row.receivers).difference(row.reached or ()) if row.is_kept else set(),
        )
        for row in await connection.execute(_chains(), parameters)
    ]
    return {one: (_head(one), {*one.links}) for one in chains}


async def save(connection: AsyncConnection, loaded: Snapshot, chains: Iterable[Chain]) -> None:
    rows, gone, links = [], [], []
    for chain in chains:
        head, linked = loaded.get(chain, (None, set()))
        if head != _head(chain):
            rows.append(_row(chain))
        if linked != {*chain.links}:
            is_pruned = not linked <= {*chain.links}
            gone += [chain.first_alert_id] * is_pruned
            links += [
                {"event_id": event_id, "first_alert_id": chain.first_alert_id, "identity": identity}
                for event_id, identity in chain.links.items()
                if is_pruned or event_id not in linked
            ]
    await upsert(connection, alert_chains, rows)
    if gone:
        await connection.execute(delete(event_links).where(among(event_links.c.first_alert_id, gone)))
    if links:
        await connection.execute(insert(event_links).on_conflict_do_nothing(), links)


async def record(connection: AsyncConnection, held: Sequence[Suppression]) -> list[Suppression]:
    """Returns those that weren't on record before."""
    keyed = {_key(one): one for one in held}
    own = ("revision", "event_id", "kind", "receiver", "reason", "first_alert_id")
    rows = [
        {
            "suppression_id": key,
            "event_type": one.event["type"],
            "security_code": value(one.event, "security_code"),
            "exchange": one.event.get("exchange"),
            **{name: getattr(one, name) for name in own},
        }
        for key, one in keyed.items()
    ]
    statement = insert(suppressions).on_conflict_do_nothing().returning(suppressions.c.suppression_id)
    return [keyed[key] for key in await connection.scalars(statement, rows)] if rows else []


@cache
def _chains() -> Executable:
    chain, keys = alert_chains.c, select(alert_chains.c.first_alert_id)
    own_links = event_links.c.first_alert_id == chain.first_alert_id
    wanted = union(
        select(event_links.c.first_alert_id).where(among_given(event_links.c.event_id, "event_ids")),
        keys.where(among_given(chain.identity, "identities")),
        keys.where(among_given(chain.stated_by, "identities")),
        keys.where(
            among_given(chain.security_code, "codes"),
            chain.effective_date >= bindparam("since"),
            ~chain.is_retracted,
            ~exists().select_from(_LINKS_IN_FORCE).where(own_links),
        ),
    )
    links = select(func.array_agg(func.concat(event_links.c.event_id, " ", event_links.c.identity)))
    # A discarded delivery has no row. An alert without a row was pruned, so nobody was still owed it.
    last_alert = chain.alert_ids[func.cardinality(chain.alert_ids)]
    reached = select(func.array_agg(deliveries.c.receiver)).where(deliveries.c.parked_at.is_(None))
    return (
        select(
            alert_chains,
            links.select_from(_LINKS_IN_FORCE).where(own_links).scalar_subquery().label("links"),
            reached.where(deliveries.c.alert_id == last_alert).scalar_subquery().label("reached"),
            exists().where(alerts.c.alert_id == last_alert).label("is_kept"),
        )
        .where(chain.first_alert_id == func.any(func.array(select(wanted.subquery()).scalar_subquery())))
        .order_by(chain.first_alert_id)
    )


def _key(held: Suppression) -> UUID:
    ids = map(str, (held.revision, held.event_id, held.first_alert_id))
    return digest(*ids, held.kind, held.receiver, held.reason)


def _head(chain: Chain) -> tuple[UUID, UUID, bool]:
    """Its row changes only with one of these."""
    return chain.alert_ids[-1], chain.stated_by, chain.terms is None


def _row(chain: Chain) -> dict[str, Any]:
    day = value(chain.event, "effective_date")
    return {
        "first_alert_id": chain.first_alert_id,
        "security_code": value(chain.event, "security_code"),
        "effective_date": date.fromisoformat(day) if day else None,
        **{name: getattr(chain, name) for name in _FIELDS},
    }

"""The declared schema. migrations/ builds it, with the views; docs/sql.md describes it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.dialects.postgresql import ARRAY, DATERANGE, INTERVAL, JSON, JSONB, TSTZRANGE, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.book.rulings import DECIDED

metadata = sa.MetaData()
Timestamp = sa.DateTime(timezone=True)

ROLE_TYPES: dict[str, Any] = {
    "company": sa.Text,
    "executor": sa.Text,
    "new_company": sa.Text,
    "security_name": sa.Text,
    "short_name": sa.Text,
    "security_code": sa.Text,
    "new_short_name": sa.Text,
    "effective_date": sa.Date,
    "effective_time": sa.Time,
    "until": Timestamp,
    "duration": INTERVAL,
    "decision_date": sa.Date,
    "last_trading_date": sa.Date,
    "record_date": sa.Date,
    "interest_period": DATERANGE,
    "term": INTERVAL,
    "total_shares": sa.Numeric,
    "listed_shares": sa.Numeric,
    "coupon_rate": sa.Numeric,
    "issue_amount": sa.Numeric,
    "payment_per_unit": sa.Numeric,
    "trading_unit": sa.Numeric,
}


def among(column: sa.ColumnElement[Any], keys: Iterable[UUID] | Iterable[str]) -> sa.ColumnElement[bool]:
    """Like `IN`, but with one parameter and one prepared statement for any number of keys."""
    return column == sa.any_(sa.literal(list(keys), ARRAY(column.type)))


def among_given(column: sa.ColumnElement[Any], parameter: str) -> sa.ColumnElement[bool]:
    """The same for a statement that is built once. Building a large one takes longer than running it."""
    return column == sa.any_(sa.bindparam(parameter, type_=ARRAY(column.type)))


async def insert_columns(
    connection: AsyncConnection, table: sa.Table, names: tuple[str, ...], rows: Sequence[Sequence[Any]]
) -> None:
    """Sends an array for each column, so neither side has work for each row. JSON is given as text."""
    if rows:
        columns = map(list, zip(*rows, strict=True))
        await connection.execute(_insert_columns(table, names), dict(zip(names, columns, strict=True)))


@cache
def _insert_columns(table: sa.Table, names: tuple[str, ...]) -> sa.TextClause:
    dialect = postgresql.dialect()  # type: ignore[no-untyped-call]
    arrays = ", ".join(f"CAST(:{name} AS {table.c[name].type.compile(dialect)}[])" for name in names)
    return sa.text(f"INSERT INTO {table.name} ({', '.join(names)}) SELECT * FROM unnest({arrays})")


async def upsert(connection: AsyncConnection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        await connection.execute(_upsert(table, tuple(rows[0])), rows)


@cache
def _upsert(table: sa.Table, names: tuple[str, ...]) -> sa.Insert:
    statement = insert(table)
    columns = {name: statement.excluded[name] for name in names if not table.c[name].primary_key}
    return statement.on_conflict_do_update(table.primary_key, set_=columns)


def _required(name: str, kind: Any, *constraints: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *constraints, nullable=False, **options)


def _stamp(name: str) -> sa.Column[datetime]:
    return _required(name, Timestamp, server_default=sa.func.now())


def _kafka_position() -> list[sa.Column[Any]]:
    return [
        _required("kafka_topic", sa.Text),
        _required("kafka_partition", sa.Integer),
        _required("kafka_offset", sa.BigInteger),
        _required("kafka_timestamp", Timestamp),
    ]


announcements = sa.Table(
    "announcements",
    metadata,
    sa.Column("revision", sa.Uuid, primary_key=True),
    _required("identity", sa.Uuid, index=True),
    _required("source", sa.Text),
    _required("announcement_id", sa.Text, index=True),
    _required("title", sa.Text),
    _required("body", sa.Text),
    _required("has_body", sa.Boolean),
    sa.Column("published", Timestamp, index=True),
    _required("published_is_date", sa.Boolean),
    sa.Column("security_code", sa.Text, index=True),
    sa.Column("short_name", sa.Text),
    sa.Column("url", sa.Text),
    _required("extra", JSONB),
    _required("is_current", sa.Boolean),
    _required("model_version", sa.Text),
    *_kafka_position(),
    _stamp("stored_at"),
    _required("is_muted", sa.Boolean, server_default=sa.false()),
    sa.Column("exchange", sa.Text),
    sa.Column("named_as", sa.Text),
    sa.Index("ix_announcements_stored_at", "stored_at"),
    sa.Index("ix_announcements_announced_at", sa.text("coalesce(published, kafka_timestamp)")),
    sa.Index(
        "ix_announcements_feeds", "source", "stored_at", postgresql_where=sa.text(f"model_version <> '{DECIDED}'")
    ),
)

IS_FROM_A_FEED = announcements.c.model_version != DECIDED
"""A decision is stored as an announcement too."""

extractions = sa.Table(
    "extractions",
    metadata,
    sa.Column("revision", sa.Uuid, sa.ForeignKey(announcements.c.revision, ondelete="CASCADE"), primary_key=True),
    sa.Column("model_version", sa.Text, primary_key=True),
    _stamp("extracted_at"),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("event_id", sa.Uuid, primary_key=True),
    _required("revision", sa.Uuid),
    _required("model_version", sa.Text),
    _required("ordinal", sa.Integer),
    _required("type", sa.Text),
    _required("is_master", sa.Boolean),
    _required("confidence", sa.Double),
    _required("evidence", sa.Text),
    _required("evidence_field", sa.Text),
    _required("evidence_start", sa.Integer),
    _required("evidence_end", sa.Integer),
    *(sa.Column(role, kind) for role, kind in ROLE_TYPES.items()),
    sa.Column("security_kind", sa.Text),
    _required("arguments", JSONB),
    sa.ForeignKeyConstraint(["revision", "model_version"], list(extractions.primary_key), ondelete="CASCADE"),
    sa.Index("ix_events_extraction", "revision", "model_version"),
    sa.Index("ix_events_security", "security_code", "effective_date"),
    sa.Index("ix_events_date", "effective_date", "type"),
)

dead_letters = sa.Table(
    "dead_letters",
    metadata,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    _required("fingerprint", sa.Uuid, unique=True),
    *_kafka_position(),
    sa.Column("key", sa.LargeBinary),
    sa.Column("value", sa.LargeBinary),
    _required("headers", JSONB),
    sa.Column("revision", sa.Uuid, index=True),
    _required("reason", sa.Text),
    _required("cause", sa.Text),
    _stamp("created_at"),
    sa.Column("replayed_at", Timestamp),
)

attempts = sa.Table(
    "attempts",
    metadata,
    sa.Column("fingerprint", sa.Uuid, primary_key=True),
    _required("deaths", sa.Integer),
    _stamp("created_at"),
)

alert_chains = sa.Table(
    "alert_chains",
    metadata,
    sa.Column("first_alert_id", sa.Uuid, primary_key=True),
    _required("identity", sa.Uuid, index=True),
    _required("alert_ids", ARRAY(sa.Uuid)),
    _required("event", JSONB),
    _required("is_retracted", sa.Boolean),
    _required("receivers", ARRAY(sa.Text)),
    _required("stated_by", sa.Uuid, index=True),
    sa.Column("security_code", sa.Text),
    sa.Column("effective_date", sa.Date),
    _required("key", sa.Text),
    sa.Column("terms", JSONB(none_as_null=True)),
    sa.Index("ix_alert_chains_security", "security_code", "effective_date"),
)

event_links = sa.Table(
    "event_links",
    metadata,
    sa.Column("event_id", sa.Uuid, sa.ForeignKey(events.c.event_id, ondelete="CASCADE"), primary_key=True),
    sa.Column(
        "first_alert_id",
        sa.Uuid,
        sa.ForeignKey(alert_chains.c.first_alert_id, ondelete="CASCADE"),
        primary_key=True,
        index=True,
    ),
    _required("identity", sa.Uuid, index=True),
)

suppressions = sa.Table(
    "suppressions",
    metadata,
    sa.Column("suppression_id", sa.Uuid, primary_key=True),
    _required("revision", sa.Uuid, sa.ForeignKey(announcements.c.revision, ondelete="CASCADE"), index=True),
    sa.Column("event_id", sa.Uuid),
    _required("event_type", sa.Text),
    sa.Column("security_code", sa.Text, index=True),
    _required("kind", sa.Text),
    _required("receiver", sa.Text),
    _required("reason", sa.Text),
    sa.Column("first_alert_id", sa.Uuid),
    _stamp("created_at"),
    sa.Column("exchange", sa.Text),
    sa.Index("ix_suppressions_created_at", "created_at"),
)

code_changes = sa.Table(
    "code_changes",
    metadata,
    sa.Column("old_code", sa.Text, primary_key=True),
    _required("new_code", sa.Text, index=True),
)

security_names = sa.Table(
    "security_names",
    metadata,
    *(sa.Column(name, sa.Text, primary_key=True) for name in ("lookup", "role", "name")),
    sa.Column("security_code", sa.Text, primary_key=True, index=True),
    sa.Column("exchange", sa.Text, primary_key=True),
    _required("since", sa.Date),
    _required("is_listed", sa.Boolean),
)

calendar_exceptions = sa.Table("calendar_exceptions", metadata, sa.Column("day", sa.Date, primary_key=True))
book_locks = sa.Table("book_locks", metadata, sa.Column("key", sa.Text, primary_key=True))
stale_books = sa.Table("stale_books", metadata, sa.Column("book", sa.Text, primary_key=True))

book_entries = sa.Table(
    "book_entries",
    metadata,
    sa.Column("entry_id", sa.Uuid, primary_key=True),
    _required("book", sa.Text),
    _required("reach", sa.Date),
    _required("opens_chapter", sa.Boolean),
    sa.Column("fact_id", sa.Uuid, index=True),
    sa.Column("security_code", sa.Text, index=True),
    sa.Column("exchange", sa.Text),
    sa.Column("lookup", sa.Text),
    _required("identity", sa.Uuid, index=True),
    _required("revision", sa.Uuid, sa.ForeignKey(announcements.c.revision, ondelete="CASCADE"), index=True),
    _required("model_version", sa.Text),
    sa.Column("event_id", sa.Uuid, sa.ForeignKey(events.c.event_id, ondelete="CASCADE"), index=True),
    _required("announced_at", Timestamp, index=True),
    _required("reading", JSONB),
    _required("is_overruled", sa.Boolean),
    sa.Index("ix_book_entries_book", "book", "reach"),
    sa.Index("ix_book_entries_lookup", "lookup", postgresql_where=sa.text("lookup IS NOT NULL")),
)

facts = sa.Table(
    "facts",
    metadata,
    sa.Column("fact_id", sa.Uuid, primary_key=True),
    _required("book", sa.Text),
    _required("reach", sa.Date),
    *(sa.Column(name, sa.Text) for name in ("security_code", "exchange")),
    _required("type", sa.Text),
    *(
        sa.Column(role, ROLE_TYPES[role])
        for role in ("effective_date", "effective_time", "last_trading_date", "new_short_name")
    ),
    _required("event_id", sa.Uuid),
    _required("is_disputed", sa.Boolean),
    sa.Column("withdrawn_by", sa.Uuid),
    sa.Column("decision_id", sa.BigInteger),
    sa.Index("ix_facts_reach", "reach"),
    sa.Index("ix_facts_decision_id", "decision_id", postgresql_where=sa.text("decision_id IS NOT NULL")),
    sa.Index("ix_facts_book", "book", "reach"),
    sa.Index("ix_facts_security", "security_code", "effective_date"),
    sa.Index("ix_facts_day", sa.text("coalesce(effective_date, last_trading_date)")),
    sa.Index("ix_facts_renamings", "book", "effective_date", postgresql_where=sa.text("new_short_name IS NOT NULL")),
)

status_periods = sa.Table(
    "status_periods",
    metadata,
    sa.Column("book", sa.Text, primary_key=True),
    sa.Column("ordinal", sa.Integer, primary_key=True),
    _required("security_code", sa.Text, index=True),
    _required("status", sa.Text),
    _required("during", TSTZRANGE, sa.Computed("tstzrange(starts_at, ends_at)")),
    sa.Column("start_date", sa.Date, sa.Computed("(starts_at AT TIME ZONE '08:00:00'::interval)::date"), index=True),
    *(sa.Column(name, Timestamp) for name in ("starts_at", "ends_at", "expected_end")),
    *(sa.Column(name, Timestamp) for name in ("overdue_at", "lapses_at", "leaving_since")),
    *(_required(name, sa.Boolean) for name in ("is_disputed", "is_leaving")),
    *(sa.Column(name, sa.Boolean) for name in ("start_is_stated", "end_is_stated")),
    *(sa.Column(name, sa.Text) for name in ("exchange", "begun_by", "stated_end", "next_status", "ended_by")),
    *(sa.Column(name, sa.Uuid) for name in ("event_id", "last_event_id", "leaving_event_id", "end_event_id")),
    # A trigger copies these from the period's event.
    *(sa.Column(name, sa.Text) for name in ("short_name", "evidence", "announcement_id", "source", "title", "url")),
    sa.Column("confidence", sa.Double),
    sa.Column("published", Timestamp),
    sa.Column("announced_on", sa.Date),
    sa.Index("ix_status_periods_leaving_since", "leaving_since", postgresql_where=sa.text("leaving_since IS NOT NULL")),
    sa.Index("ix_status_periods_during", "during", postgresql_using="gist"),
    sa.Index(
        "ix_status_periods_stops",
        "during",
        postgresql_using="gist",
        postgresql_where=sa.text("status IN ('suspended', 'halted')"),
    ),
)

decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("decision_id", sa.BigInteger, sa.Identity(), primary_key=True),
    *(_required(name, sa.Text) for name in ("action", "authority", "decided_by")),
    _required("decided_at", Timestamp),
    _required("reason", sa.Text),
    sa.Column("security_code", sa.Text, index=True),
    *(sa.Column(name, sa.Text) for name in ("exchange", "short_name")),
    _required("type", sa.Text),
    sa.Column("effective_date", sa.Date),
    _required("changes", JSONB),
    sa.Column("event_id", sa.Uuid),
    _required("event_ids", ARRAY(sa.Uuid)),
    sa.Column("found_in", sa.Uuid),
    _required("revision", sa.Uuid),
    sa.Column("stopped_through", sa.Date),
    sa.Column("undone_at", Timestamp),
    *(sa.Column(name, sa.Text) for name in ("undone_by", "undo_reason")),
)

alerts = sa.Table(
    "alerts",
    metadata,
    sa.Column("alert_id", sa.Uuid, primary_key=True),
    _required("sequence", sa.BigInteger, sa.Identity()),
    _required("first_alert_id", sa.Uuid),
    _required("revision", sa.Uuid),
    _required("kind", sa.Text),
    _required("event_type", sa.Text),
    _required("key", sa.Text),
    _required("payload", JSON),
    sa.Column("security_code", sa.Text, index=True),
    sa.Column("exchange", sa.Text),
    _stamp("created_at"),
    sa.Index("ix_alerts_created_at", "created_at"),
)

deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("alert_id", sa.Uuid, sa.ForeignKey(alerts.c.alert_id, ondelete="CASCADE"), primary_key=True),
    sa.Column("receiver", sa.Text, primary_key=True),
    _required("sequence", sa.BigInteger, sa.Identity()),
    _required("destination", sa.Text),
    sa.Column("sent_at", Timestamp),
    sa.Column("parked_at", Timestamp),
    _required("failures", sa.Integer, server_default="0"),
    sa.Column("error", sa.Text),
    sa.Index("ix_deliveries_unsent", "receiver", "sequence", postgresql_where=sa.text("sent_at IS NULL")),
)

receiver_turns = sa.Table(
    "receiver_turns",
    metadata,
    sa.Column("receiver", sa.Text, primary_key=True),
    _required("next_at", Timestamp),
    _required("failures", sa.Integer, server_default="0"),
)

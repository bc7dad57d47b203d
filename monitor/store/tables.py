"""The declared schema. migrations/ builds it, with the views; docs/sql.md describes it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, DATERANGE, INTERVAL, JSON, JSONB, TSTZRANGE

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


def among(column: sa.ColumnElement[Any], keys: Iterable[UUID]) -> sa.ColumnElement[bool]:
    """Like `IN`, but with one parameter and one prepared statement for any number of keys."""
    return column == sa.any_(sa.literal(list(keys), ARRAY(sa.Uuid)))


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
    sa.Index("ix_announcements_stored_at", "stored_at"),
    sa.Index("ix_announcements_announced_at", sa.text("coalesce(published, kafka_timestamp)")),
    sa.Index("ix_announcements_one_current", "identity", unique=True, postgresql_where=sa.text("is_current")),
)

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
    sa.Index("ix_events_last_trading_date", "last_trading_date", postgresql_where=sa.text("effective_date IS NULL")),
    sa.Index(
        "ix_events_renamings", "security_code", "effective_date", postgresql_where=sa.text("type = 'name_change'")
    ),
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
    sa.Index("ix_suppressions_created_at", "created_at"),
)

code_changes = sa.Table(
    "code_changes",
    metadata,
    sa.Column("old_code", sa.Text, primary_key=True),
    _required("new_code", sa.Text, index=True),
)

status_cache = sa.Table(
    "status_cache",
    metadata,
    sa.Column("security_code", sa.Text, primary_key=True),
    sa.Column("ordinal", sa.Integer, primary_key=True),
    _required("status", sa.Text),
    _required("during", TSTZRANGE),
    sa.Column("start_date", sa.Date, index=True),
    *(sa.Column(name, Timestamp) for name in ("starts_at", "expected_end", "overdue_at", "leaving_since")),
    *(sa.Column(name, sa.Boolean) for name in ("start_is_stated", "end_is_stated")),
    *(sa.Column(name, sa.Text) for name in ("begun_by", "stated_end", "next_status", "ended_by")),
    *(sa.Column(name, sa.Uuid) for name in ("event_id", "last_event_id", "leaving_event_id", "end_event_id")),
    sa.Index("ix_status_cache_during", "during", postgresql_using="gist"),
    sa.Index(
        "ix_status_cache_stops",
        "during",
        postgresql_using="gist",
        postgresql_where=sa.text("status IN ('suspended', 'halted')"),
    ),
)

status_marks = sa.Table("status_marks", metadata, _required("security_code", sa.Text, index=True))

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
    _stamp("created_at"),
    sa.Index("ix_alerts_created_at", "created_at"),
    sa.Index("ix_alerts_key", "key"),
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

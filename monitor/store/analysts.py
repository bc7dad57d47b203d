"""The read-only role. Roles belong to the cluster and not to the schema's history, so every `migrate` sees to it."""

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from monitor.identifiers import digest
from monitor.store.locks import lock

VIEWS = (
    "current_events",
    "security_events",
    "security_status",
    "suspension_periods",
    "upcoming_events",
    "name_history",
    "alert_deliveries",
    "review_queue",
)
TABLES = (
    "announcements",
    "extractions",
    "events",
    "event_links",
    "code_changes",
    "security_names",
    "facts",
    "decisions",
)
# Functions read with their caller's rights, and `dlemc events` checks the schema's version.
READABLE = (*VIEWS, *TABLES, "status_periods", "alembic_version")
FOR_THE_CONSOLE = ("book_entries", "alerts", "suppressions", "receiver_turns")
# A dead letter's bytes may be anything that was sent to the topic by mistake, so readers get only its cause.
COLUMNS_FOR_THE_CONSOLE = {
    "dead_letters": "id, fingerprint, kafka_topic, kafka_partition, kafka_offset, kafka_timestamp, revision, reason, "
    "cause, created_at, replayed_at",
    "deliveries": "alert_id, receiver, sequence, sent_at, parked_at, failures, error",
}

_NOT_PERMITTED = "42501"
_MADE_MEANWHILE = ("42710", "23505")  # By the migration of another database, which shares no lock with this one.


async def admit(connection: AsyncConnection, role: str) -> bool:
    """Lets `role` read this database. Returns False if there is no such role and the user may not create one."""
    await lock(connection, [digest("migrate")])
    quote = connection.dialect.identifier_preparer.quote_identifier
    if not await connection.scalar(text("SELECT true FROM pg_roles WHERE rolname = :role"), {"role": role}):
        try:
            async with connection.begin_nested():
                await connection.exec_driver_sql(f"CREATE ROLE {quote(role)} NOLOGIN")
        except DBAPIError as error:
            state = getattr(error.orig, "sqlstate", None)
            if state == _NOT_PERMITTED:
                return False
            if state not in _MADE_MEANWHILE:
                raise
    place = (await connection.exec_driver_sql("SELECT current_database(), current_schema()")).one()
    for right in (
        f"CONNECT ON DATABASE {quote(place.current_database)}",
        f"USAGE ON SCHEMA {quote(place.current_schema)}",
        f"SELECT ON {', '.join(READABLE + FOR_THE_CONSOLE)}",
        *(f"SELECT ({columns}) ON {table}" for table, columns in COLUMNS_FOR_THE_CONSOLE.items()),
    ):
        await connection.exec_driver_sql(f"GRANT {right} TO {quote(role)}")
    return True

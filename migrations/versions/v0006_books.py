"""One book for each security, and the directory of securities. The SQL is in migrations/sql/v0006."""

from migrations.scripts import run_scripts

revision = "0006"
down_revision = "0005"

_EXCHANGE = "SSE, SZSE, BSE, NEEQ or HKEX; null if unknown."
_DISPUTED = "Notices disagree on whether it trades, and none corrects the other. It counts as stopped."
_VIEWS = (
    "security_events",
    "security_status",
    "suspension_periods",
    "upcoming_events",
    "name_history",
    "alert_deliveries",
)
COMMENTS = {
    **{f"COLUMN {view}.exchange": _EXCHANGE for view in _VIEWS},
    "COLUMN security_events.security_code": "证券代码: the latest code, which may have been found from a name.",
    "COLUMN security_events.fact_id": "The same for all events that state one fact. Null if it states none.",
    "COLUMN security_events.is_overruled": "It was called off, moved to another day, contradicted, or only a warning.",
    "COLUMN security_status.status": "trading, halted, suspended, resumption_expected, unconfirmed, listing_suspended, "
    "delisting_announced, delisting_period, trading_ended, listing_terminated, matured, delisted or unknown.",
    "COLUMN security_status.is_disputed": _DISPUTED,
    "COLUMN suspension_periods.is_disputed": _DISPUTED,
    "COLUMN suspension_periods.unconfirmed_from": "From when it is unconfirmed, unless it has ended by then.",
    "COLUMN alert_deliveries.reason": "Why it was suppressed: repeat, still_stated, overruled, no_alerts or too_old.",
    "VIEW upcoming_events": "One row a fact that takes effect today or later in Beijing, from the latest notice of it.",
    "TABLE security_names": "The directory: each code, name and issuer of a security, and since when it is known.",
    "TABLE book_entries": "Internal: each event in force and each progress notice, in the book of its security.",
    "TABLE facts": "One row a halt, resumption, delisting or other fact, however many events state it.",
    "TABLE status_periods": "Internal: every period of every security. Query security_status or suspension_periods.",
    "TABLE calendar_exceptions": "Internal: the holidays by which the books were worked out.",
    "TABLE book_locks": "Internal: a row to lock for each security and name.",
    "TABLE stale_books": "Internal: books that must be worked out again, after a deletion or a change of calendar.",
    "FUNCTION security_status_at": "security_status at another moment, by all that is known today.",
}


def upgrade() -> None:
    run_scripts("v0006", " ".join(f"COMMENT ON {target} IS $${comment}$$;" for target, comment in COMMENTS.items()))

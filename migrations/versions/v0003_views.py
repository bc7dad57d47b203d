"""Views for analysts. Their SQL is in migrations/sql/v0003, and their comments are here."""

from pathlib import Path

from alembic import op

revision = "0003"
down_revision = "0002"

SCRIPTS = Path(__file__).parents[1] / "sql" / "v0003"

COLUMNS = {
    "security_code": "证券代码. The latest code of a security that has been renumbered.",
    "written_code": "The code as the announcement gives it.",
    "short_name": "证券简称, as the announcement gives it.",
    "security_name": "证券名称: the full name of a bond or a fund.",
    "security_kind": "share, preferred, bond or fund; null if unknown.",
    "company": "公司名称: the issuer.",
    "executor": "执行方: SSE, SZSE, BSE, NEEQ or HKEX.",
    "new_company": "变更后公司名称.",
    "new_short_name": "变更后简称.",
    "type": "The type of the event.",
    "effective_date": "生效日期, in Beijing. Null if the announcement gives none.",
    "effective_time": "生效时间, in Beijing. 开市 is 09:30.",
    "until": "截止时间: the stated or expected end of a stop. A date alone is its start.",
    "duration": "停牌期限. Null for a count of trading days.",
    "decision_date": "决定日期: the day on which the exchange decided.",
    "last_trading_date": "最后交易日.",
    "record_date": "债权登记日.",
    "interest_period": "计息期间. The upper bound is the day after the last.",
    "term": "债券期限.",
    "total_shares": "股份总数.",
    "listed_shares": "上市股数.",
    "coupon_rate": "票面利率: 0.04 for 4%.",
    "issue_amount": "发行总额, in yuan.",
    "payment_per_unit": "每单位派付金额, in yuan before tax.",
    "trading_unit": "标准交易单位.",
    "arguments": "Every role, each with its text, value and mentions.",
    "is_master": "The event is what the announcement is mainly about.",
    "confidence": "The confidence of the model in the event, from 0 to 1.",
    "evidence": "The clause that announces the event.",
    "evidence_field": "Where the evidence stands: title or body.",
    "evidence_start": "The number of characters before the evidence.",
    "evidence_end": "The number of characters up to the end of the evidence.",
    "announcement_id": "The id of the announcement in its feed.",
    "source": "The feed.",
    "title": "The title of the announcement.",
    "url": "The link to the announcement.",
    "published": "When the announcement was published. A date alone is its midnight in Beijing.",
    "announced_at": "published, or the Kafka timestamp where the feed gives none.",
    "model_version": "The model that found the event.",
    "revision": "The key of announcements.",
    "event_id": "The key of events.",
    "start_is_stated": "False if no announcement gives the start exactly. It is then usually the time of publication.",
    "expected_end": "The end that the latest notice to give one expects. Null if unknown.",
    "stated_end": "That end in the words of the notice, such as 5个交易日.",
    "start_date": "The day of starts_at in Beijing.",
    "ended_by": "until, duration, last_trading_date, or the type of the event that ends it.",
    "end_is_stated": "False if no announcement gives the end exactly.",
    "last_event_id": "The event that gives its expected end, or else its latest notice.",
    "end_event_id": "The event that ends it.",
    "starts_at": "When the period begins.",
    "during": "The period as a range, which is indexed.",
}

# Each view's comment, and the columns that are its own or mean something else in it.
VIEWS = {
    "current_events": (
        "One row an event, from the current revision of each announcement.",
        {"security_code": "证券代码, as the announcement gives it."},
    ),
    "security_events": ("current_events under the latest code of each security, with the place of the evidence.", {}),
    "security_status": (
        "One row a security: whether it trades now, as far as announcements say, and the event that says so.",
        {
            "short_name": "证券简称, as that event or a later renaming gives it.",
            "status": "trading, halted, suspended, resumption_expected, resumption_announced, listing_suspended, "
            "delisting_announced, trading_ended, listing_terminated, matured, delisted or unknown.",
            "since": "When this period began: for an overdue stop, when the stop did.",
            "next_status": "The next status that has been announced.",
            "next_change_at": "When next_status begins.",
        },
    ),
    "suspension_periods": (
        "One row a suspension or temporary halt, however many notices repeat or continue it.",
        {
            "type": "suspension or temporary_halt.",
            "ends_at": "When it ends, which may lie ahead. Null while nothing ends it.",
            "event_id": "The event that begins it, whose evidence and announcement the row shows.",
        },
    ),
    "upcoming_events": (
        "One row an event that takes effect today or later in Beijing, from the latest notice of it.",
        {"days_ahead": "DateReader days from today to effective_date."},
    ),
    "name_history": (
        "One row a renaming of a security or its issuer, from the fullest notice of it.",
        {"old_short_name": "证券简称 before the renaming.", "old_company": "公司名称 before the renaming."},
    ),
    "alert_deliveries": (
        "One row for each alert and receiver, sent, owed or held back. Sent alerts are pruned in time.",
        {
            "created_at": "When the alert was made or held back.",
            "kind": "created, updated or retracted.",
            "receiver": "kafka, or the name of a receiver in the settings.",
            "state": "sent, pending, parked (the receiver refused it for good) or suppressed.",
            "reason": "Why it was suppressed: repeat, still_stated, no_alerts or too_old.",
            "sent_at": "When the receiver acknowledged it.",
            "failures": "How many attempts to send it have failed.",
            "error": "Why the last attempt failed.",
            "alert_id": "The id of the alert. Null if it was suppressed.",
            "first_alert_id": "The created alert of its chain: for a repeat, the alert that was sent instead.",
        },
    ),
    "status_stale": (
        "Internal: status_marks, with the latest codes.",
        {"security_code": "A code whose cached periods are out of date."},
    ),
    "status_periods": (
        "Internal: every period of every security. Query security_status or suspension_periods.",
        {
            "ordinal": "Rises with time within one security.",
            "status": "As in security_status, until overdue_at or leaving_since.",
            "begun_by": "until, duration, last_trading_date, or the type of the event that begins it.",
            "event_id": "The event that begins it.",
            "overdue_at": "From when a stop shows as resumption_expected.",
            "leaving_since": "From when a stop shows as delisting_announced.",
            "leaving_event_id": "The event that announces that delisting.",
            "next_status": "The status of the next period.",
            "is_cached": "False if the row was computed for this query.",
        },
    ),
}

OTHERS = {
    "FUNCTION current_code": "The latest code of a security, given any of its codes.",
    "FUNCTION beijing_today": "The date in Beijing, whatever the time zone of the session.",
    "FUNCTION security_status_at": "security_status at another moment, by all that is known today.",
    "FUNCTION refresh_status_cache": "Speeds up the status views after events have changed. The daemon calls it.",
    "TABLE status_cache": "Internal, and may be out of date: query security_status or suspension_periods.",
    "TABLE status_marks": "Internal: securities whose rows in status_cache are out of date.",
}


def upgrade() -> None:
    run = op.get_bind().exec_driver_sql
    # The functions keep this path, so that they find the tables whoever calls them.
    run("SELECT set_config('search_path', quote_ident(current_schema()), true)")
    for script in sorted(SCRIPTS.glob("*.sql")):
        # The driver takes one statement at a time, and EXECUTE any number.
        run(f"DO $do$ BEGIN EXECUTE $script${script.read_text(encoding='utf-8')}$script$; END $do$")

    comments = dict(OTHERS)
    for view, (comment, own) in VIEWS.items():
        comments[f"VIEW {view}"] = comment
        for name in run(f"SELECT attname FROM pg_attribute WHERE attrelid = '{view}'::regclass").scalars():
            comments[f"COLUMN {view}.{name}"] = (COLUMNS | own)[name]
    statements = " ".join(f"COMMENT ON {target} IS $${comment}$$;" for target, comment in comments.items())
    run(f"DO $do$ BEGIN {statements} END $do$")

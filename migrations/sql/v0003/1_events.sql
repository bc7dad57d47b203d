-- Views that need no history: each row comes from one event or one alert.

CREATE INDEX ix_events_last_trading_date ON events (last_trading_date) WHERE effective_date IS NULL;
CREATE INDEX ix_events_renamings ON events (security_code, effective_date) WHERE type = 'name_change';
CREATE INDEX ix_announcements_announced_at ON announcements (coalesce(published, kafka_timestamp));
CREATE INDEX ix_alerts_key ON alerts (key);
CREATE INDEX ix_suppressions_created_at ON suppressions (created_at);

CREATE FUNCTION current_code(code text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce((SELECT new_code FROM code_changes WHERE old_code = code), code);

CREATE FUNCTION beijing_today() RETURNS date LANGUAGE sql STABLE PARALLEL SAFE
RETURN (now() AT TIME ZONE 'Asia/Shanghai')::date;

-- A union, where a coalesce would do, so that a condition on the code reaches the index.
-- Each half joins the announcements itself, so that a condition on them reaches theirs.
CREATE VIEW security_events AS
SELECT e.latest_code AS security_code, e.short_name, e.type, e.effective_date, e.effective_time,
       e.is_master, e.confidence, e.evidence, e.evidence_field, e.evidence_start, e.evidence_end,
       e.company, e.executor, e.new_company, e.security_name, e.new_short_name, e.until, e.duration,
       e.decision_date, e.last_trading_date, e.record_date, e.interest_period, e.term,
       e.total_shares, e.listed_shares, e.coupon_rate, e.issue_amount, e.payment_per_unit, e.trading_unit,
       e.security_kind, e.arguments, e.security_code AS written_code,
       e.announcement_id, e.source, e.title, e.url, e.published, e.announced_at, e.model_version, e.revision, e.event_id
FROM (
    WITH in_force AS NOT MATERIALIZED (
        SELECT e.*, a.announcement_id, a.source, a.title, a.url, a.published,
               coalesce(a.published, a.kafka_timestamp) AS announced_at
        FROM events e JOIN announcements a USING (revision, model_version)
        WHERE a.is_current
    )
    SELECT security_code AS latest_code, * FROM in_force
    WHERE NOT EXISTS (SELECT FROM code_changes WHERE old_code = security_code)
    UNION ALL
    SELECT new_code, in_force.* FROM in_force JOIN code_changes ON old_code = security_code
) e;

-- Without a code, events are repeats only under one name; without a name either, never.
CREATE VIEW upcoming_events AS
SELECT DISTINCT ON (security_code, effective_date, type, uncoded, opening)
       security_code, short_name, type, effective_date, effective_time, effective_date - beijing_today() AS days_ahead,
       security_name, security_kind, until, duration, last_trading_date, record_date, new_short_name,
       coupon_rate, payment_per_unit, confidence, evidence, announcement_id, source, title, url, published, event_id
FROM security_events, LATERAL (
    SELECT CASE WHEN security_code IS NULL THEN coalesce(security_name, short_name, event_id::text) END AS uncoded,
           coalesce(effective_time, '09:30') AS opening
) keys
WHERE effective_date >= beijing_today() OR effective_date IS NULL AND last_trading_date >= beijing_today()
ORDER BY security_code, effective_date, type, uncoded, opening, announced_at DESC, event_id;

CREATE VIEW name_history AS
SELECT DISTINCT ON (security_code, effective_date, uncoded, new_name)
       security_code, effective_date, short_name AS old_short_name, new_short_name, company AS old_company, new_company,
       confidence, evidence, announcement_id, source, title, url, published, event_id
FROM security_events renaming, LATERAL (
    SELECT CASE WHEN security_code IS NULL THEN coalesce(short_name, company, event_id::text) END AS uncoded,
           coalesce(new_short_name, new_company, event_id::text) AS new_name
) keys
WHERE type = 'name_change' AND (effective_date IS NOT NULL OR NOT EXISTS (
    SELECT FROM security_events dated
    WHERE dated.type = 'name_change' AND dated.security_code = renaming.security_code
      AND abs(dated.effective_date - (renaming.announced_at AT TIME ZONE 'Asia/Shanghai')::date) <= 30
      AND (renaming.new_short_name IS NULL OR renaming.new_short_name = dated.new_short_name)
      AND (renaming.new_company IS NULL OR renaming.new_company = dated.new_company)
    OFFSET 0 -- Keeps this an index probe for each undated row, not a hash of every renaming.
))
ORDER BY security_code, effective_date, uncoded, new_name, num_nulls(short_name, company, new_company), announced_at, event_id;

-- An alert's key is its event's code, if the event has one.
CREATE VIEW alert_deliveries AS
SELECT owed.created_at, owed.security_code, owed.type, owed.kind, owed.receiver, owed.state, owed.reason,
       owed.sent_at, owed.failures, owed.error, owed.effective_date, owed.evidence,
       a.announcement_id, a.source, a.title, a.url, a.published, owed.alert_id, owed.first_alert_id, owed.revision
FROM (
    SELECT a.created_at, a.security_code, a.event_type AS type, a.kind, d.receiver,
           CASE WHEN d.sent_at IS NOT NULL THEN 'sent' WHEN d.parked_at IS NOT NULL THEN 'parked' ELSE 'pending' END AS state,
           NULL AS reason, d.sent_at, d.failures, d.error,
           (a.payload #>> '{data,arguments,effective_date,value}')::date AS effective_date,
           a.payload #>> '{data,evidence,text}' AS evidence, a.alert_id, a.first_alert_id, a.revision
    FROM (
        SELECT key AS security_code, * FROM alerts
        WHERE payload #>> '{data,arguments,security_code,value}' IS NOT NULL
          AND NOT EXISTS (SELECT FROM code_changes WHERE old_code = key)
        UNION ALL
        SELECT new_code, alerts.* FROM alerts JOIN code_changes ON old_code = key
        WHERE payload #>> '{data,arguments,security_code,value}' IS NOT NULL
        UNION ALL
        SELECT NULL, * FROM alerts WHERE payload #>> '{data,arguments,security_code,value}' IS NULL
    ) a
    JOIN deliveries d USING (alert_id)
    UNION ALL
    SELECT s.created_at, s.latest_code, s.event_type, s.kind, s.receiver, 'suppressed', s.reason, NULL, 0, NULL,
           e.effective_date, e.evidence, NULL, s.first_alert_id, s.revision
    FROM (
        SELECT security_code AS latest_code, * FROM suppressions
        WHERE NOT EXISTS (SELECT FROM code_changes WHERE old_code = security_code)
        UNION ALL
        SELECT new_code, suppressions.* FROM suppressions JOIN code_changes ON old_code = security_code
    ) s
    LEFT JOIN events e USING (event_id)
) owed
LEFT JOIN announcements a USING (revision);

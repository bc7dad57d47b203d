-- The views now read the books. Each is replaced in place, so that users' own views and grants go on working.

CREATE OR REPLACE VIEW security_events AS
SELECT b.security_code, e.short_name, e.type, e.effective_date, e.effective_time,
       e.is_master, e.confidence, e.evidence, e.evidence_field, e.evidence_start, e.evidence_end,
       e.company, e.executor, e.new_company, e.security_name, e.new_short_name, e.until, e.duration,
       e.decision_date, e.last_trading_date, e.record_date, e.interest_period, e.term,
       e.total_shares, e.listed_shares, e.coupon_rate, e.issue_amount, e.payment_per_unit, e.trading_unit,
       e.security_kind, e.arguments, e.security_code AS written_code,
       a.announcement_id, a.source, a.title, a.url, a.published, b.announced_at, e.model_version, e.revision, e.event_id,
       b.exchange, b.fact_id, b.is_overruled
FROM book_entries b
JOIN events e ON e.event_id = b.event_id
JOIN announcements a ON a.revision = b.revision;

-- A fact shows with the day that the book gives it, and with the latest notice that states that day.
CREATE OR REPLACE VIEW upcoming_events AS
SELECT f.security_code, e.short_name, f.type, f.effective_date, f.effective_time,
       f.effective_date - beijing_today() AS days_ahead,
       e.security_name, e.security_kind, e.until, e.duration, e.last_trading_date, e.record_date, e.new_short_name,
       e.coupon_rate, e.payment_per_unit, e.confidence, e.evidence, e.announcement_id, e.source, e.title, e.url,
       e.published, e.event_id, f.exchange
FROM facts f, LATERAL (
    SELECT * FROM security_events stating
    WHERE stating.fact_id = f.fact_id
    ORDER BY stating.effective_date IS NOT DISTINCT FROM f.effective_date DESC,
             stating.last_trading_date IS NOT DISTINCT FROM f.last_trading_date DESC, announced_at DESC, event_id
    LIMIT 1
) e
WHERE f.withdrawn_by IS NULL AND coalesce(f.effective_date, f.last_trading_date) >= beijing_today();

CREATE OR REPLACE VIEW name_history AS
SELECT security_code, effective_date, short_name AS old_short_name, new_short_name, company AS old_company, new_company,
       confidence, evidence, announcement_id, source, title, url, published, event_id, exchange
FROM (
    SELECT DISTINCT ON (security_code, exchange, effective_date, uncoded, new_name) *
    FROM security_events, LATERAL (
        SELECT CASE WHEN security_code IS NULL THEN coalesce(short_name, company, event_id::text) END AS uncoded,
               coalesce(new_short_name, new_company, event_id::text) AS new_name
    ) keys
    WHERE type = 'name_change' AND NOT is_overruled
    ORDER BY security_code, exchange, effective_date, uncoded, new_name, num_nulls(short_name, company, new_company),
             announced_at, event_id
) renaming
WHERE effective_date IS NOT NULL OR NOT EXISTS (
    SELECT FROM security_events dated
    WHERE dated.type = 'name_change' AND NOT dated.is_overruled AND dated.security_code = renaming.security_code
      AND abs(dated.effective_date - (renaming.announced_at AT TIME ZONE 'Asia/Shanghai')::date) <= 30
      AND (renaming.new_short_name IS NULL OR renaming.new_short_name = dated.new_short_name)
      AND (renaming.new_company IS NULL OR renaming.new_company = dated.new_company)
    OFFSET 0 -- Keeps this an index probe for each undated row, not a hash of every renaming.
);

-- Unions, where a coalesce would do, so that a condition on the code reaches the index.
CREATE OR REPLACE VIEW alert_deliveries AS
SELECT owed.created_at, owed.security_code, owed.type, owed.kind, owed.receiver, owed.state, owed.reason,
       owed.sent_at, owed.failures, owed.error, owed.effective_date, owed.evidence,
       a.announcement_id, a.source, a.title, a.url, a.published, owed.alert_id, owed.first_alert_id, owed.revision,
       owed.exchange
FROM (
    SELECT a.created_at, a.latest_code AS security_code, a.event_type AS type, a.kind, d.receiver,
           CASE WHEN d.sent_at IS NOT NULL THEN 'sent' WHEN d.parked_at IS NOT NULL THEN 'parked' ELSE 'pending' END AS state,
           NULL AS reason, d.sent_at, d.failures, d.error,
           (a.payload #>> '{data,arguments,effective_date,value}')::date AS effective_date,
           a.payload #>> '{data,evidence,text}' AS evidence, a.alert_id, a.first_alert_id, a.revision, a.exchange
    FROM (
        SELECT security_code AS latest_code, * FROM alerts
        WHERE NOT EXISTS (SELECT FROM code_changes WHERE old_code = security_code)
        UNION ALL
        SELECT new_code, alerts.* FROM alerts JOIN code_changes ON old_code = security_code
    ) a
    JOIN deliveries d USING (alert_id)
    UNION ALL
    SELECT s.created_at, s.latest_code, s.event_type, s.kind, s.receiver, 'suppressed', s.reason, NULL, 0, NULL,
           e.effective_date, e.evidence, NULL, s.first_alert_id, s.revision, s.exchange
    FROM (
        SELECT security_code AS latest_code, * FROM suppressions
        WHERE NOT EXISTS (SELECT FROM code_changes WHERE old_code = security_code)
        UNION ALL
        SELECT new_code, suppressions.* FROM suppressions JOIN code_changes ON old_code = security_code
    ) s
    LEFT JOIN events e USING (event_id)
) owed
LEFT JOIN announcements a USING (revision);

CREATE OR REPLACE VIEW suspension_periods AS
SELECT p.security_code, e.short_name, p.begun_by AS type, p.start_date, p.starts_at, p.ends_at, p.during,
       p.ended_by, p.start_is_stated, p.end_is_stated AND p.ended_by NOT IN ('suspension', 'temporary_halt') AS end_is_stated,
       p.expected_end, p.stated_end, e.confidence, e.evidence, a.announcement_id, a.source, a.title, a.url, a.published,
       p.event_id, p.last_event_id, p.end_event_id, p.exchange, p.is_disputed, p.lapses_at AS unconfirmed_from
FROM status_periods p
LEFT JOIN events e USING (event_id)
LEFT JOIN announcements a USING (revision)
WHERE p.status IN ('suspended', 'halted');

-- A function cannot gain columns in place. So the views that call it are noted, and pointed at the new one.
CREATE TEMPORARY TABLE callers ON COMMIT DROP AS
SELECT DISTINCT ev_class::regclass AS view, pg_get_viewdef(ev_class) AS definition
FROM pg_depend JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
WHERE refclassid = 'pg_proc'::regclass AND refobjid = 'security_status_at'::regproc;
ALTER FUNCTION security_status_at RENAME TO cached_status_at;

CREATE FUNCTION security_status_at(moment timestamptz)
RETURNS TABLE (
    security_code text, short_name text, status text, since timestamptz, start_is_stated boolean,
    expected_end timestamptz, stated_end text, next_status text, next_change_at timestamptz,
    confidence double precision, evidence text, announcement_id text, source text, title text, url text,
    published timestamptz, event_id uuid, exchange text, is_disputed boolean
)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT p.security_code,
           -- The events that come with a renaming carry the old name.
           coalesce((
               SELECT r.new_short_name FROM facts r
               WHERE r.new_short_name IS NOT NULL AND r.book = p.book
                 AND r.effective_date BETWEEN p.announced_on AND (moment AT TIME ZONE INTERVAL '8 hours')::date
               ORDER BY r.effective_date DESC LIMIT 1
           ), p.short_name),
           CASE WHEN p.lapses_at <= moment THEN 'unconfirmed'
                WHEN p.overdue_at <= moment THEN 'resumption_expected'
                ELSE p.status END,
           p.starts_at, p.start_is_stated, p.expected_end, p.stated_end, p.next_status, p.ends_at,
           p.confidence, p.evidence, p.announcement_id, p.source, p.title, p.url, p.published,
           coalesce(p.last_event_id, p.end_event_id), p.exchange, p.is_disputed
    FROM status_periods p
    WHERE p.during @> moment AND (p.leaving_since <= moment) IS NOT TRUE
    UNION ALL
    -- A stop during which the security's exit was announced shows that announcement.
    SELECT p.security_code, coalesce(e.short_name, p.short_name), 'delisting_announced',
           p.starts_at, p.start_is_stated, p.expected_end, p.stated_end, p.next_status, p.ends_at,
           e.confidence, e.evidence, a.announcement_id, a.source, a.title, a.url, a.published,
           e.event_id, p.exchange, p.is_disputed
    FROM status_periods p
    LEFT JOIN events e ON e.event_id = p.leaving_event_id
    LEFT JOIN announcements a ON a.revision = e.revision
    WHERE p.during @> moment AND p.leaving_since <= moment;
END;

DO $repoint$
DECLARE
    one record;
BEGIN
    FOR one IN SELECT * FROM callers JOIN pg_class ON pg_class.oid = view LOOP
        IF one.relkind <> 'v' THEN
            RAISE 'the materialized view % calls security_status_at; drop it, migrate, and create it again', one.view;
        END IF;
        EXECUTE format('CREATE OR REPLACE VIEW %s WITH (%s) AS %s', one.view,
                       coalesce(array_to_string(one.reloptions, ', '), 'security_barrier = false'), one.definition);
    END LOOP;
    -- Whoever could read the periods before, or write announcements, keeps that right.
    FOR one IN
        SELECT DISTINCT relname, privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
        FROM pg_class, aclexplode(relacl)
        WHERE (pg_class.oid, privilege_type) IN (('cached_periods'::regclass, 'SELECT'), ('announcements'::regclass, 'INSERT'))
    LOOP
        EXECUTE format(CASE one.relname
            WHEN 'cached_periods' THEN 'GRANT SELECT ON status_periods, facts TO %s'
            ELSE 'GRANT SELECT, INSERT, UPDATE, DELETE ON security_names, calendar_exceptions, book_locks, stale_books, '
                 'book_entries, facts, status_periods TO %s'
        END, one.role);
    END LOOP;
END $repoint$;

CREATE OR REPLACE VIEW security_status AS SELECT * FROM security_status_at(now());

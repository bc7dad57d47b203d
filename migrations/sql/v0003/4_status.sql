-- The views of trading status, on the cache and on a replay of the securities that are marked.

CREATE VIEW status_stale AS
SELECT security_code FROM status_marks
UNION
SELECT new_code FROM code_changes JOIN status_marks ON security_code = old_code;

-- Refreshes up to so many securities, and returns how many. A mark that commits meanwhile is left for the next call.
CREATE FUNCTION refresh_status_cache(most integer DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    codes text[];
BEGIN
    IF NOT pg_try_advisory_xact_lock('status_cache'::regclass::integer, 0) THEN
        RETURN 0;
    END IF;
    codes := ARRAY(SELECT DISTINCT security_code FROM status_marks LIMIT most);
    IF cardinality(codes) = 0 THEN
        RETURN 0;
    END IF;
    DELETE FROM status_marks WHERE security_code = ANY (codes);
    codes := ARRAY(SELECT unnest(codes) UNION SELECT new_code FROM code_changes WHERE old_code = ANY (codes));
    DELETE FROM status_cache WHERE security_code = ANY (codes);
    INSERT INTO status_cache SELECT period.* FROM unnest(codes) code, compute_status_periods(code) period;
    RETURN cardinality(codes);
END $$;

-- The condition stands outside the union so that a join on the code can still use the cache's index.
CREATE VIEW status_periods AS
SELECT * FROM (
    SELECT *, true AS is_cached FROM status_cache
    UNION ALL
    SELECT stale.security_code, ordinal, status, during, starts_at, start_date, start_is_stated, begun_by, event_id,
           last_event_id, expected_end, stated_end, overdue_at, leaving_since, leaving_event_id,
           next_status, ended_by, end_event_id, end_is_stated, false
    FROM status_stale stale, compute_status_periods(stale.security_code)
) periods
WHERE NOT is_cached OR security_code NOT IN (SELECT security_code FROM status_stale);

CREATE FUNCTION security_status_at(moment timestamptz)
RETURNS TABLE (
    security_code text, short_name text, status text, since timestamptz, start_is_stated boolean,
    expected_end timestamptz, stated_end text, next_status text, next_change_at timestamptz,
    confidence double precision, evidence text, announcement_id text, source text, title text, url text,
    published timestamptz, event_id uuid
)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT p.security_code,
           -- The events that come with a renaming carry the old name.
           coalesce((
               SELECT r.new_short_name FROM security_events r
               WHERE r.type = 'name_change' AND r.security_code = p.security_code AND r.new_short_name IS NOT NULL
                 AND r.effective_date BETWEEN (coalesce(a.published, a.kafka_timestamp) AT TIME ZONE 'Asia/Shanghai')::date
                                          AND (moment AT TIME ZONE 'Asia/Shanghai')::date
               ORDER BY r.effective_date DESC, r.published DESC LIMIT 1
           ), e.short_name),
           CASE WHEN p.leaving_since <= moment THEN 'delisting_announced'
                WHEN p.overdue_at <= moment THEN 'resumption_expected'
                ELSE p.status END,
           p.starts_at, p.start_is_stated, p.expected_end, p.stated_end, p.next_status, upper(p.during),
           e.confidence, e.evidence, a.announcement_id, a.source, a.title, a.url, a.published, e.event_id
    FROM status_periods p
    LEFT JOIN events e ON e.event_id = CASE WHEN p.leaving_since <= moment THEN p.leaving_event_id
                                            ELSE coalesce(p.last_event_id, p.end_event_id) END
    LEFT JOIN announcements a ON a.revision = e.revision
    WHERE p.during @> moment;
END;

CREATE VIEW security_status AS SELECT * FROM security_status_at(now());

CREATE VIEW suspension_periods AS
SELECT p.security_code, e.short_name, p.begun_by AS type, p.start_date, p.starts_at, upper(p.during) AS ends_at, p.during,
       p.ended_by, p.start_is_stated, p.end_is_stated AND p.ended_by NOT IN ('suspension', 'temporary_halt') AS end_is_stated,
       p.expected_end, p.stated_end, e.confidence, e.evidence, a.announcement_id, a.source, a.title, a.url, a.published,
       p.event_id, p.last_event_id, p.end_event_id
FROM status_periods p
LEFT JOIN events e USING (event_id)
LEFT JOIN announcements a USING (revision)
WHERE p.status IN ('suspended', 'halted');

-- A fact that a decision states shows with that decision's roles.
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
             stating.last_trading_date IS NOT DISTINCT FROM f.last_trading_date DESC,
             stating.model_version = 'decision' DESC, announced_at DESC, event_id
    LIMIT 1
) e
WHERE f.withdrawn_by IS NULL AND coalesce(f.effective_date, f.last_trading_date) >= beijing_today();

-- A rejected renaming gives no name.
CREATE OR REPLACE FUNCTION security_status_at(moment timestamptz)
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
               WHERE r.new_short_name IS NOT NULL AND r.book = p.book AND r.withdrawn_by IS NULL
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

-- A decision carries the name that its notice had, so renamings count from that notice's day.
CREATE OR REPLACE FUNCTION copy_evidence() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    SELECT e.short_name, e.confidence, e.evidence, a.announcement_id, a.source, a.title, a.url, a.published,
           (coalesce(
               CASE WHEN e.model_version = 'decision' THEN (SELECT announced_at FROM book_entries WHERE entry_id = e.event_id) END,
               a.published, a.kafka_timestamp
           ) AT TIME ZONE INTERVAL '8 hours')::date
    INTO NEW.short_name, NEW.confidence, NEW.evidence, NEW.announcement_id, NEW.source, NEW.title, NEW.url, NEW.published,
         NEW.announced_on
    FROM events e JOIN announcements a USING (revision)
    WHERE e.event_id = coalesce(NEW.last_event_id, NEW.end_event_id);
    RETURN NEW;
END $$;

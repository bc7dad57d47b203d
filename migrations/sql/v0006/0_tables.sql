-- The books. `dlemc migrate` fills them from the stored announcements, in this transaction.

ALTER TABLE announcements ADD COLUMN exchange text, ADD COLUMN named_as text;
-- A notice that is filed under an A and a B share has a current revision under each.
DROP INDEX ix_announcements_one_current;

-- Different notices whose feed wrote a placeholder for their id had been taken for revisions of one.
UPDATE announcements SET identity = revision, is_current = true
WHERE NOT is_current
  AND lower(announcement_id) IN ('-', '--', '—', 'nan', 'nat', 'none', 'null', 'na', 'n/a', '#n/a', '<na>', '\n', 'undefined');

CREATE TABLE security_names (
    lookup text,
    role text,
    name text,
    security_code text,
    exchange text,
    since date NOT NULL,
    is_listed boolean NOT NULL,
    PRIMARY KEY (lookup, role, name, security_code, exchange)
);
CREATE INDEX ix_security_names_security_code ON security_names (security_code);

CREATE TABLE calendar_exceptions (day date PRIMARY KEY);
CREATE TABLE book_locks (key text PRIMARY KEY);
CREATE TABLE stale_books (book text PRIMARY KEY);

CREATE TABLE book_entries (
    entry_id uuid PRIMARY KEY,
    book text NOT NULL,
    reach date NOT NULL,
    opens_chapter boolean NOT NULL,
    fact_id uuid,
    security_code text,
    exchange text,
    lookup text,
    identity uuid NOT NULL,
    revision uuid NOT NULL REFERENCES announcements ON DELETE CASCADE,
    model_version text NOT NULL,
    event_id uuid REFERENCES events ON DELETE CASCADE,
    announced_at timestamptz NOT NULL,
    reading jsonb NOT NULL,
    is_overruled boolean NOT NULL
);
CREATE INDEX ix_book_entries_book ON book_entries (book, reach);
CREATE INDEX ix_book_entries_security_code ON book_entries (security_code);
CREATE INDEX ix_book_entries_lookup ON book_entries (lookup) WHERE lookup IS NOT NULL;
CREATE INDEX ix_book_entries_identity ON book_entries (identity);
CREATE INDEX ix_book_entries_revision ON book_entries (revision);
CREATE INDEX ix_book_entries_event_id ON book_entries (event_id);
CREATE INDEX ix_book_entries_fact_id ON book_entries (fact_id);
CREATE INDEX ix_book_entries_announced_at ON book_entries (announced_at);

CREATE TABLE facts (
    fact_id uuid PRIMARY KEY,
    book text NOT NULL,
    reach date NOT NULL,
    security_code text,
    exchange text,
    type text NOT NULL,
    effective_date date,
    effective_time time,
    last_trading_date date,
    new_short_name text,
    event_id uuid NOT NULL,
    is_disputed boolean NOT NULL,
    withdrawn_by uuid
);
CREATE INDEX ix_facts_book ON facts (book, reach);
CREATE INDEX ix_facts_security ON facts (security_code, effective_date);
CREATE INDEX ix_facts_day ON facts (coalesce(effective_date, last_trading_date));
CREATE INDEX ix_facts_renamings ON facts (book, effective_date) WHERE new_short_name IS NOT NULL;

ALTER VIEW status_periods RENAME TO cached_periods;
CREATE TABLE status_periods (
    book text,
    ordinal integer,
    security_code text NOT NULL,
    exchange text,
    status text NOT NULL,
    starts_at timestamptz,
    ends_at timestamptz,
    during tstzrange NOT NULL GENERATED ALWAYS AS (tstzrange(starts_at, ends_at)) STORED,
    start_date date GENERATED ALWAYS AS ((starts_at AT TIME ZONE INTERVAL '8 hours')::date) STORED,
    start_is_stated boolean,
    begun_by text,
    event_id uuid,
    last_event_id uuid,
    is_disputed boolean NOT NULL,
    expected_end timestamptz,
    stated_end text,
    overdue_at timestamptz,
    lapses_at timestamptz,
    is_leaving boolean NOT NULL,
    leaving_since timestamptz,
    leaving_event_id uuid,
    next_status text,
    ended_by text,
    end_event_id uuid,
    end_is_stated boolean,
    short_name text,
    confidence double precision,
    evidence text,
    announcement_id text,
    source text,
    title text,
    url text,
    published timestamptz,
    announced_on date,
    PRIMARY KEY (book, ordinal)
);
CREATE INDEX ix_status_periods_security_code ON status_periods (security_code);
CREATE INDEX ix_status_periods_start_date ON status_periods (start_date);
CREATE INDEX ix_status_periods_leaving_since ON status_periods (leaving_since) WHERE leaving_since IS NOT NULL;
CREATE INDEX ix_status_periods_during ON status_periods USING gist (during);
CREATE INDEX ix_status_periods_stops ON status_periods USING gist (during) WHERE status IN ('suspended', 'halted');

-- A period carries a copy of its evidence. Looking that up for the whole market would take most of a query's time.
CREATE FUNCTION copy_evidence() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    SELECT e.short_name, e.confidence, e.evidence, a.announcement_id, a.source, a.title, a.url, a.published,
           (coalesce(a.published, a.kafka_timestamp) AT TIME ZONE INTERVAL '8 hours')::date
    INTO NEW.short_name, NEW.confidence, NEW.evidence, NEW.announcement_id, NEW.source, NEW.title, NEW.url, NEW.published,
         NEW.announced_on
    FROM events e JOIN announcements a USING (revision)
    WHERE e.event_id = coalesce(NEW.last_event_id, NEW.end_event_id);
    RETURN NEW;
END $$;
CREATE TRIGGER copy_evidence BEFORE INSERT OR UPDATE ON status_periods FOR EACH ROW EXECUTE FUNCTION copy_evidence();

-- A user may delete announcements. The daemon then works out their books again.
CREATE FUNCTION mark_stale_books() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        INSERT INTO stale_books SELECT DISTINCT book FROM book_entries ON CONFLICT DO NOTHING;
    ELSE
        INSERT INTO stale_books VALUES (OLD.book) ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER mark_stale_book AFTER DELETE ON book_entries FOR EACH ROW
WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION mark_stale_books(); -- Only a deletion that cascades.
CREATE TRIGGER mark_stale_books BEFORE TRUNCATE ON book_entries EXECUTE FUNCTION mark_stale_books();

ALTER TABLE alerts ADD COLUMN security_code text, ADD COLUMN exchange text;
UPDATE alerts SET security_code = payload #>> '{data,arguments,security_code,value}';
CREATE INDEX ix_alerts_security_code ON alerts (security_code);
DROP INDEX ix_alerts_key;
ALTER TABLE suppressions ADD COLUMN exchange text;

-- A chain keeps the key of its last alert. Its terms are filled in when its book is worked out.
ALTER TABLE alert_chains ADD COLUMN key text, ADD COLUMN terms jsonb;
UPDATE alert_chains chain SET key = coalesce(
    security_code,
    event #>> '{arguments,short_name,value}',
    event #>> '{arguments,security_name,value}',
    event #>> '{arguments,company,value}',
    (SELECT min(announcement_id) FROM announcements WHERE identity = chain.stated_by),
    first_alert_id::text
);
ALTER TABLE alert_chains ALTER COLUMN key SET NOT NULL;

-- Today's schema, to read. `make schema` writes it, and `dlemc migrate` does not use it.

CREATE FUNCTION beijing_today() RETURNS date
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ((now() AT TIME ZONE 'Asia/Shanghai'::text))::date;

CREATE FUNCTION copy_evidence() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    AS $$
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

CREATE TABLE code_changes (
    old_code text NOT NULL,
    new_code text NOT NULL
);

CREATE FUNCTION current_code(code text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN COALESCE((SELECT code_changes.new_code FROM code_changes WHERE (code_changes.old_code = current_code.code)), code);

CREATE FUNCTION mark_stale_books() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        INSERT INTO stale_books SELECT DISTINCT book FROM book_entries ON CONFLICT DO NOTHING;
    ELSE
        INSERT INTO stale_books VALUES (OLD.book) ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;

CREATE TABLE announcements (
    revision uuid NOT NULL,
    identity uuid NOT NULL,
    source text NOT NULL,
    announcement_id text NOT NULL,
    title text NOT NULL,
    body text NOT NULL,
    has_body boolean NOT NULL,
    published timestamp with time zone,
    published_is_date boolean NOT NULL,
    security_code text,
    short_name text,
    url text,
    extra jsonb NOT NULL,
    is_current boolean NOT NULL,
    model_version text NOT NULL,
    kafka_topic text NOT NULL,
    kafka_partition integer NOT NULL,
    kafka_offset bigint NOT NULL,
    kafka_timestamp timestamp with time zone NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    is_muted boolean DEFAULT false NOT NULL,
    exchange text,
    named_as text
);
ALTER TABLE ONLY announcements ALTER COLUMN body SET COMPRESSION lz4;

CREATE TABLE events (
    event_id uuid NOT NULL,
    revision uuid NOT NULL,
    model_version text NOT NULL,
    ordinal integer NOT NULL,
    type text NOT NULL,
    is_master boolean NOT NULL,
    confidence double precision NOT NULL,
    evidence text NOT NULL,
    evidence_field text NOT NULL,
    evidence_start integer NOT NULL,
    evidence_end integer NOT NULL,
    company text,
    executor text,
    new_company text,
    security_name text,
    short_name text,
    security_code text,
    new_short_name text,
    effective_date date,
    effective_time time without time zone,
    until timestamp with time zone,
    duration interval,
    decision_date date,
    last_trading_date date,
    record_date date,
    interest_period daterange,
    term interval,
    total_shares numeric,
    listed_shares numeric,
    coupon_rate numeric,
    issue_amount numeric,
    payment_per_unit numeric,
    trading_unit numeric,
    security_kind text,
    arguments jsonb NOT NULL
);

CREATE TABLE facts (
    fact_id uuid NOT NULL,
    book text NOT NULL,
    reach date NOT NULL,
    security_code text,
    exchange text,
    type text NOT NULL,
    effective_date date,
    effective_time time without time zone,
    last_trading_date date,
    new_short_name text,
    event_id uuid NOT NULL,
    is_disputed boolean NOT NULL,
    withdrawn_by uuid,
    decision_id bigint
);

CREATE TABLE status_periods (
    book text NOT NULL,
    ordinal integer NOT NULL,
    security_code text NOT NULL,
    exchange text,
    status text NOT NULL,
    starts_at timestamp with time zone,
    ends_at timestamp with time zone,
    during tstzrange GENERATED ALWAYS AS (tstzrange(starts_at, ends_at)) STORED NOT NULL,
    start_date date GENERATED ALWAYS AS (((starts_at AT TIME ZONE '08:00:00'::interval))::date) STORED,
    start_is_stated boolean,
    begun_by text,
    event_id uuid,
    last_event_id uuid,
    is_disputed boolean NOT NULL,
    expected_end timestamp with time zone,
    stated_end text,
    overdue_at timestamp with time zone,
    lapses_at timestamp with time zone,
    is_leaving boolean NOT NULL,
    leaving_since timestamp with time zone,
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
    published timestamp with time zone,
    announced_on date
);

CREATE FUNCTION security_status_at(moment timestamp with time zone) RETURNS TABLE(security_code text, short_name text, status text, since timestamp with time zone, start_is_stated boolean, expected_end timestamp with time zone, stated_end text, next_status text, next_change_at timestamp with time zone, confidence double precision, evidence text, announcement_id text, source text, title text, url text, published timestamp with time zone, event_id uuid, exchange text, is_disputed boolean)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT p.security_code,
     COALESCE(( SELECT r.new_short_name
            FROM facts r
           WHERE ((r.new_short_name IS NOT NULL) AND (r.book = p.book) AND (r.withdrawn_by IS NULL) AND ((r.effective_date >= p.announced_on) AND (r.effective_date <= ((security_status_at.moment AT TIME ZONE '08:00:00'::interval))::date)))
           ORDER BY r.effective_date DESC
          LIMIT 1), p.short_name) AS "coalesce",
         CASE
             WHEN (p.lapses_at <= security_status_at.moment) THEN 'unconfirmed'::text
             WHEN (p.overdue_at <= security_status_at.moment) THEN 'resumption_expected'::text
             ELSE p.status
         END AS status,
     p.starts_at,
     p.start_is_stated,
     p.expected_end,
     p.stated_end,
     p.next_status,
     p.ends_at,
     p.confidence,
     p.evidence,
     p.announcement_id,
     p.source,
     p.title,
     p.url,
     p.published,
     COALESCE(p.last_event_id, p.end_event_id) AS "coalesce",
     p.exchange,
     p.is_disputed
    FROM status_periods p
   WHERE ((p.during @> security_status_at.moment) AND ((p.leaving_since <= security_status_at.moment) IS NOT TRUE))
 UNION ALL
  SELECT p.security_code,
     COALESCE(e.short_name, p.short_name) AS "coalesce",
     'delisting_announced'::text,
     p.starts_at,
     p.start_is_stated,
     p.expected_end,
     p.stated_end,
     p.next_status,
     p.ends_at,
     e.confidence,
     e.evidence,
     a.announcement_id,
     a.source,
     a.title,
     a.url,
     a.published,
     e.event_id,
     p.exchange,
     p.is_disputed
    FROM ((status_periods p
      LEFT JOIN events e ON ((e.event_id = p.leaving_event_id)))
      LEFT JOIN announcements a ON ((a.revision = e.revision)))
   WHERE ((p.during @> security_status_at.moment) AND (p.leaving_since <= security_status_at.moment));
END;

CREATE TABLE alembic_version (
    version_num character varying(32) NOT NULL
);

CREATE TABLE alert_chains (
    first_alert_id uuid NOT NULL,
    identity uuid NOT NULL,
    alert_ids uuid[] NOT NULL,
    event jsonb NOT NULL,
    is_retracted boolean NOT NULL,
    receivers text[] NOT NULL,
    stated_by uuid NOT NULL,
    security_code text,
    effective_date date,
    key text NOT NULL,
    terms jsonb
);

CREATE TABLE alerts (
    alert_id uuid NOT NULL,
    sequence bigint NOT NULL,
    first_alert_id uuid NOT NULL,
    revision uuid NOT NULL,
    kind text NOT NULL,
    event_type text NOT NULL,
    key text NOT NULL,
    payload json NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    security_code text,
    exchange text
);

CREATE TABLE deliveries (
    alert_id uuid NOT NULL,
    receiver text NOT NULL,
    sequence bigint NOT NULL,
    destination text NOT NULL,
    sent_at timestamp with time zone,
    parked_at timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    error text
);

CREATE TABLE suppressions (
    suppression_id uuid NOT NULL,
    revision uuid NOT NULL,
    event_id uuid,
    event_type text NOT NULL,
    security_code text,
    kind text NOT NULL,
    receiver text NOT NULL,
    reason text NOT NULL,
    first_alert_id uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    exchange text
);

CREATE VIEW alert_deliveries AS
 SELECT owed.created_at,
    owed.security_code,
    owed.type,
    owed.kind,
    owed.receiver,
    owed.state,
    owed.reason,
    owed.sent_at,
    owed.failures,
    owed.error,
    owed.effective_date,
    owed.evidence,
    a.announcement_id,
    a.source,
    a.title,
    a.url,
    a.published,
    owed.alert_id,
    owed.first_alert_id,
    owed.revision,
    owed.exchange
   FROM (( SELECT a_1.created_at,
            a_1.latest_code AS security_code,
            a_1.event_type AS type,
            a_1.kind,
            d.receiver,
                CASE
                    WHEN (d.sent_at IS NOT NULL) THEN 'sent'::text
                    WHEN (d.parked_at IS NOT NULL) THEN 'parked'::text
                    ELSE 'pending'::text
                END AS state,
            NULL::text AS reason,
            d.sent_at,
            d.failures,
            d.error,
            ((a_1.payload #>> '{data,arguments,effective_date,value}'::text[]))::date AS effective_date,
            (a_1.payload #>> '{data,evidence,text}'::text[]) AS evidence,
            a_1.alert_id,
            a_1.first_alert_id,
            a_1.revision,
            a_1.exchange
           FROM (( SELECT alerts.security_code AS latest_code,
                    alerts.alert_id,
                    alerts.sequence,
                    alerts.first_alert_id,
                    alerts.revision,
                    alerts.kind,
                    alerts.event_type,
                    alerts.key,
                    alerts.payload,
                    alerts.created_at,
                    alerts.security_code,
                    alerts.exchange
                   FROM alerts
                  WHERE (NOT (EXISTS ( SELECT
                           FROM code_changes
                          WHERE (code_changes.old_code = alerts.security_code))))
                UNION ALL
                 SELECT code_changes.new_code,
                    alerts.alert_id,
                    alerts.sequence,
                    alerts.first_alert_id,
                    alerts.revision,
                    alerts.kind,
                    alerts.event_type,
                    alerts.key,
                    alerts.payload,
                    alerts.created_at,
                    alerts.security_code,
                    alerts.exchange
                   FROM (alerts
                     JOIN code_changes ON ((code_changes.old_code = alerts.security_code)))) a_1
             JOIN deliveries d USING (alert_id))
        UNION ALL
         SELECT s.created_at,
            s.latest_code,
            s.event_type,
            s.kind,
            s.receiver,
            'suppressed'::text,
            s.reason,
            NULL::timestamp with time zone,
            0,
            NULL::text,
            e.effective_date,
            e.evidence,
            NULL::uuid,
            s.first_alert_id,
            s.revision,
            s.exchange
           FROM (( SELECT suppressions.security_code AS latest_code,
                    suppressions.suppression_id,
                    suppressions.revision,
                    suppressions.event_id,
                    suppressions.event_type,
                    suppressions.security_code,
                    suppressions.kind,
                    suppressions.receiver,
                    suppressions.reason,
                    suppressions.first_alert_id,
                    suppressions.created_at,
                    suppressions.exchange
                   FROM suppressions
                  WHERE (NOT (EXISTS ( SELECT
                           FROM code_changes
                          WHERE (code_changes.old_code = suppressions.security_code))))
                UNION ALL
                 SELECT code_changes.new_code,
                    suppressions.suppression_id,
                    suppressions.revision,
                    suppressions.event_id,
                    suppressions.event_type,
                    suppressions.security_code,
                    suppressions.kind,
                    suppressions.receiver,
                    suppressions.reason,
                    suppressions.first_alert_id,
                    suppressions.created_at,
                    suppressions.exchange
                   FROM (suppressions
                     JOIN code_changes ON ((code_changes.old_code = suppressions.security_code)))) s
             LEFT JOIN events e USING (event_id))) owed
     LEFT JOIN announcements a USING (revision));

ALTER TABLE alerts ALTER COLUMN sequence ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME alerts_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE attempts (
    fingerprint uuid NOT NULL,
    deaths integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE book_entries (
    entry_id uuid NOT NULL,
    book text NOT NULL,
    reach date NOT NULL,
    opens_chapter boolean NOT NULL,
    fact_id uuid,
    security_code text,
    exchange text,
    lookup text,
    identity uuid NOT NULL,
    revision uuid NOT NULL,
    model_version text NOT NULL,
    event_id uuid,
    announced_at timestamp with time zone NOT NULL,
    reading jsonb NOT NULL,
    is_overruled boolean NOT NULL
);

CREATE TABLE book_locks (
    key text NOT NULL
);

CREATE TABLE briefings (
    briefing_id uuid NOT NULL,
    receiver text NOT NULL,
    name text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    messages json NOT NULL,
    messages_done integer DEFAULT 0 NOT NULL,
    done_at timestamp with time zone,
    error text,
    refusal text
);

CREATE TABLE calendar_exceptions (
    day date NOT NULL
);

CREATE TABLE decisions (
    decision_id bigint NOT NULL,
    action text NOT NULL,
    authority text NOT NULL,
    decided_by text NOT NULL,
    decided_at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    security_code text,
    exchange text,
    short_name text,
    type text NOT NULL,
    effective_date date,
    changes jsonb NOT NULL,
    event_id uuid,
    event_ids uuid[] NOT NULL,
    found_in uuid,
    revision uuid NOT NULL,
    stopped_through date,
    undone_at timestamp with time zone,
    undone_by text,
    undo_reason text
);

CREATE VIEW current_events AS
 SELECT a.announcement_id,
    e.type,
    e.security_code,
    e.short_name,
    e.effective_date,
    e.effective_time,
    e.is_master,
    e.confidence,
    e.evidence,
    e.company,
    e.executor,
    e.new_company,
    e.security_name,
    e.new_short_name,
    e.until,
    e.duration,
    e.decision_date,
    e.last_trading_date,
    e.record_date,
    e.interest_period,
    e.term,
    e.total_shares,
    e.listed_shares,
    e.coupon_rate,
    e.issue_amount,
    e.payment_per_unit,
    e.trading_unit,
    e.security_kind,
    e.arguments,
    a.source,
    a.title,
    a.url,
    a.published,
    e.model_version,
    e.revision,
    e.event_id
   FROM (events e
     JOIN announcements a ON (((a.revision = e.revision) AND (a.model_version = e.model_version))))
  WHERE (a.is_current AND (NOT (EXISTS ( SELECT
           FROM ((book_entries b
             JOIN facts f USING (fact_id))
             JOIN decisions d USING (decision_id))
          WHERE ((b.entry_id = e.event_id) AND b.is_overruled AND (d.authority = 'review'::text))))));

CREATE TABLE dead_letters (
    id bigint NOT NULL,
    fingerprint uuid NOT NULL,
    kafka_topic text NOT NULL,
    kafka_partition integer NOT NULL,
    kafka_offset bigint NOT NULL,
    kafka_timestamp timestamp with time zone NOT NULL,
    key bytea,
    value bytea,
    headers jsonb NOT NULL,
    revision uuid,
    reason text NOT NULL,
    cause text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    replayed_at timestamp with time zone
);

ALTER TABLE dead_letters ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME dead_letters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE decisions ALTER COLUMN decision_id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME decisions_decision_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE deliveries ALTER COLUMN sequence ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME deliveries_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE event_links (
    event_id uuid NOT NULL,
    first_alert_id uuid NOT NULL,
    identity uuid NOT NULL
);

CREATE TABLE extractions (
    revision uuid NOT NULL,
    model_version text NOT NULL,
    extracted_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE VIEW security_events AS
 SELECT b.security_code,
    e.short_name,
    e.type,
    e.effective_date,
    e.effective_time,
    e.is_master,
    e.confidence,
    e.evidence,
    e.evidence_field,
    e.evidence_start,
    e.evidence_end,
    e.company,
    e.executor,
    e.new_company,
    e.security_name,
    e.new_short_name,
    e.until,
    e.duration,
    e.decision_date,
    e.last_trading_date,
    e.record_date,
    e.interest_period,
    e.term,
    e.total_shares,
    e.listed_shares,
    e.coupon_rate,
    e.issue_amount,
    e.payment_per_unit,
    e.trading_unit,
    e.security_kind,
    e.arguments,
    e.security_code AS written_code,
    a.announcement_id,
    a.source,
    a.title,
    a.url,
    a.published,
    b.announced_at,
    e.model_version,
    e.revision,
    e.event_id,
    b.exchange,
    b.fact_id,
    b.is_overruled,
    ( SELECT f.decision_id
           FROM facts f
          WHERE (f.fact_id = b.fact_id)) AS decision_id
   FROM ((book_entries b
     JOIN events e ON ((e.event_id = b.event_id)))
     JOIN announcements a ON ((a.revision = b.revision)));

CREATE VIEW name_history AS
 SELECT renaming.security_code,
    renaming.effective_date,
    renaming.short_name AS old_short_name,
    renaming.new_short_name,
    renaming.company AS old_company,
    renaming.new_company,
    renaming.confidence,
    renaming.evidence,
    renaming.announcement_id,
    renaming.source,
    renaming.title,
    renaming.url,
    renaming.published,
    renaming.event_id,
    renaming.exchange
   FROM ( SELECT DISTINCT ON (security_events.security_code, security_events.exchange, security_events.effective_date, keys.uncoded, keys.new_name) security_events.security_code,
            security_events.short_name,
            security_events.type,
            security_events.effective_date,
            security_events.effective_time,
            security_events.is_master,
            security_events.confidence,
            security_events.evidence,
            security_events.evidence_field,
            security_events.evidence_start,
            security_events.evidence_end,
            security_events.company,
            security_events.executor,
            security_events.new_company,
            security_events.security_name,
            security_events.new_short_name,
            security_events.until,
            security_events.duration,
            security_events.decision_date,
            security_events.last_trading_date,
            security_events.record_date,
            security_events.interest_period,
            security_events.term,
            security_events.total_shares,
            security_events.listed_shares,
            security_events.coupon_rate,
            security_events.issue_amount,
            security_events.payment_per_unit,
            security_events.trading_unit,
            security_events.security_kind,
            security_events.arguments,
            security_events.written_code,
            security_events.announcement_id,
            security_events.source,
            security_events.title,
            security_events.url,
            security_events.published,
            security_events.announced_at,
            security_events.model_version,
            security_events.revision,
            security_events.event_id,
            security_events.exchange,
            security_events.fact_id,
            security_events.is_overruled,
            keys.uncoded,
            keys.new_name
           FROM security_events,
            LATERAL ( SELECT
                        CASE
                            WHEN (security_events.security_code IS NULL) THEN COALESCE(security_events.short_name, security_events.company, (security_events.event_id)::text)
                            ELSE NULL::text
                        END AS uncoded,
                    COALESCE(security_events.new_short_name, security_events.new_company, (security_events.event_id)::text) AS new_name) keys
          WHERE ((security_events.type = 'name_change'::text) AND (NOT security_events.is_overruled))
          ORDER BY security_events.security_code, security_events.exchange, security_events.effective_date, keys.uncoded, keys.new_name, (num_nulls(security_events.short_name, security_events.company, security_events.new_company)), security_events.announced_at, security_events.event_id) renaming
  WHERE ((renaming.effective_date IS NOT NULL) OR (NOT (EXISTS ( SELECT
           FROM security_events dated
          WHERE ((dated.type = 'name_change'::text) AND (NOT dated.is_overruled) AND (dated.security_code = renaming.security_code) AND (abs((dated.effective_date - ((renaming.announced_at AT TIME ZONE 'Asia/Shanghai'::text))::date)) <= 30) AND ((renaming.new_short_name IS NULL) OR (renaming.new_short_name = dated.new_short_name)) AND ((renaming.new_company IS NULL) OR (renaming.new_company = dated.new_company)))
         OFFSET 0))));

CREATE TABLE receiver_turns (
    receiver text NOT NULL,
    next_at timestamp with time zone NOT NULL,
    failures integer DEFAULT 0 NOT NULL
);

CREATE VIEW review_queue AS
 WITH open_facts AS NOT MATERIALIZED (
         SELECT facts.fact_id,
            facts.book,
            facts.reach,
            facts.security_code,
            facts.exchange,
            facts.type,
            facts.effective_date,
            facts.effective_time,
            facts.last_trading_date,
            facts.new_short_name,
            facts.event_id,
            facts.is_disputed,
            facts.withdrawn_by,
            facts.decision_id
           FROM facts
          WHERE ((facts.reach >= (beijing_today() - 30)) AND (facts.withdrawn_by IS NULL) AND (facts.decision_id IS NULL))
        ), candidates(reason, urgency, event_id) AS (
         SELECT 'contradicted'::text AS "?column?",
            1 AS "?column?",
            b.event_id
           FROM (((decisions d
             JOIN facts f USING (decision_id))
             JOIN book_entries b USING (fact_id))
             JOIN announcements a ON ((a.revision = b.revision)))
          WHERE ((d.authority = 'review'::text) AND (d.decided_at > (now() - '90 days'::interval)) AND b.is_overruled AND (a.stored_at > d.decided_at) AND ((b.reading -> 'marks'::text) ? 'official'::text))
        UNION ALL
         SELECT 'disputed'::text,
            2,
            open_facts.event_id
           FROM open_facts
          WHERE open_facts.is_disputed
        UNION ALL
         SELECT
                CASE
                    WHEN status_periods.is_disputed THEN 'disputed'::text
                    ELSE 'unconfirmed'::text
                END AS "case",
                CASE
                    WHEN status_periods.is_disputed THEN 2
                    ELSE 5
                END AS "case",
            status_periods.event_id
           FROM status_periods
          WHERE ((status_periods.status = ANY (ARRAY['suspended'::text, 'halted'::text])) AND (status_periods.during @> now()) AND (status_periods.is_disputed OR (status_periods.lapses_at <= now())))
        UNION ALL
         SELECT 'no_code'::text,
            3,
            open_facts.event_id
           FROM open_facts
          WHERE (open_facts.security_code IS NULL)
        UNION ALL
         SELECT 'doubtful'::text,
            4,
            f.event_id
           FROM open_facts f
          WHERE (( SELECT max(events.confidence) AS max
                   FROM (book_entries
                     JOIN events USING (event_id))
                  WHERE (book_entries.fact_id = f.fact_id)) < (0.8)::double precision)
        ), chosen AS (
         SELECT DISTINCT ON (candidates.event_id) candidates.reason,
            candidates.urgency,
            candidates.event_id
           FROM candidates
          ORDER BY candidates.event_id, candidates.urgency
        )
 SELECT c.reason,
    c.urgency,
    e.security_code,
    e.exchange,
    COALESCE(e.short_name, e.security_name, e.company) AS short_name,
    e.type,
    e.effective_date,
    e.effective_time,
    e.confidence,
    e.evidence,
    e.announcement_id,
    e.source,
    e.title,
    e.url,
    e.published,
    e.announced_at,
    e.revision,
    c.event_id,
    e.fact_id
   FROM chosen c,
    LATERAL ( SELECT security_events.security_code,
            security_events.short_name,
            security_events.type,
            security_events.effective_date,
            security_events.effective_time,
            security_events.is_master,
            security_events.confidence,
            security_events.evidence,
            security_events.evidence_field,
            security_events.evidence_start,
            security_events.evidence_end,
            security_events.company,
            security_events.executor,
            security_events.new_company,
            security_events.security_name,
            security_events.new_short_name,
            security_events.until,
            security_events.duration,
            security_events.decision_date,
            security_events.last_trading_date,
            security_events.record_date,
            security_events.interest_period,
            security_events.term,
            security_events.total_shares,
            security_events.listed_shares,
            security_events.coupon_rate,
            security_events.issue_amount,
            security_events.payment_per_unit,
            security_events.trading_unit,
            security_events.security_kind,
            security_events.arguments,
            security_events.written_code,
            security_events.announcement_id,
            security_events.source,
            security_events.title,
            security_events.url,
            security_events.published,
            security_events.announced_at,
            security_events.model_version,
            security_events.revision,
            security_events.event_id,
            security_events.exchange,
            security_events.fact_id,
            security_events.is_overruled,
            security_events.decision_id
           FROM security_events
          WHERE (security_events.event_id = c.event_id)
         OFFSET 0) e;

CREATE TABLE security_names (
    lookup text NOT NULL,
    role text NOT NULL,
    name text NOT NULL,
    security_code text NOT NULL,
    exchange text NOT NULL,
    since date NOT NULL,
    is_listed boolean NOT NULL
);

CREATE VIEW security_status AS
 SELECT security_status_at.security_code,
    security_status_at.short_name,
    security_status_at.status,
    security_status_at.since,
    security_status_at.start_is_stated,
    security_status_at.expected_end,
    security_status_at.stated_end,
    security_status_at.next_status,
    security_status_at.next_change_at,
    security_status_at.confidence,
    security_status_at.evidence,
    security_status_at.announcement_id,
    security_status_at.source,
    security_status_at.title,
    security_status_at.url,
    security_status_at.published,
    security_status_at.event_id,
    security_status_at.exchange,
    security_status_at.is_disputed
   FROM security_status_at(now()) security_status_at(security_code, short_name, status, since, start_is_stated, expected_end, stated_end, next_status, next_change_at, confidence, evidence, announcement_id, source, title, url, published, event_id, exchange, is_disputed);

CREATE TABLE stale_books (
    book text NOT NULL
);

CREATE VIEW suspension_periods AS
 SELECT p.security_code,
    e.short_name,
    p.begun_by AS type,
    p.start_date,
    p.starts_at,
    p.ends_at,
    p.during,
    p.ended_by,
    p.start_is_stated,
    (p.end_is_stated AND (p.ended_by <> ALL (ARRAY['suspension'::text, 'temporary_halt'::text]))) AS end_is_stated,
    p.expected_end,
    p.stated_end,
    e.confidence,
    e.evidence,
    a.announcement_id,
    a.source,
    a.title,
    a.url,
    a.published,
    p.event_id,
    p.last_event_id,
    p.end_event_id,
    p.exchange,
    p.is_disputed,
    p.lapses_at AS unconfirmed_from
   FROM ((status_periods p
     LEFT JOIN events e USING (event_id))
     LEFT JOIN announcements a USING (revision))
  WHERE (p.status = ANY (ARRAY['suspended'::text, 'halted'::text]));

CREATE VIEW upcoming_events AS
 SELECT f.security_code,
    e.short_name,
    f.type,
    f.effective_date,
    f.effective_time,
    (f.effective_date - beijing_today()) AS days_ahead,
    e.security_name,
    e.security_kind,
    e.until,
    e.duration,
    e.last_trading_date,
    e.record_date,
    e.new_short_name,
    e.coupon_rate,
    e.payment_per_unit,
    e.confidence,
    e.evidence,
    e.announcement_id,
    e.source,
    e.title,
    e.url,
    e.published,
    e.event_id,
    f.exchange
   FROM facts f,
    LATERAL ( SELECT stating.security_code,
            stating.short_name,
            stating.type,
            stating.effective_date,
            stating.effective_time,
            stating.is_master,
            stating.confidence,
            stating.evidence,
            stating.evidence_field,
            stating.evidence_start,
            stating.evidence_end,
            stating.company,
            stating.executor,
            stating.new_company,
            stating.security_name,
            stating.new_short_name,
            stating.until,
            stating.duration,
            stating.decision_date,
            stating.last_trading_date,
            stating.record_date,
            stating.interest_period,
            stating.term,
            stating.total_shares,
            stating.listed_shares,
            stating.coupon_rate,
            stating.issue_amount,
            stating.payment_per_unit,
            stating.trading_unit,
            stating.security_kind,
            stating.arguments,
            stating.written_code,
            stating.announcement_id,
            stating.source,
            stating.title,
            stating.url,
            stating.published,
            stating.announced_at,
            stating.model_version,
            stating.revision,
            stating.event_id,
            stating.exchange,
            stating.fact_id,
            stating.is_overruled,
            stating.decision_id
           FROM security_events stating
          WHERE (stating.fact_id = f.fact_id)
          ORDER BY (NOT (stating.effective_date IS DISTINCT FROM f.effective_date)) DESC, (NOT (stating.last_trading_date IS DISTINCT FROM f.last_trading_date)) DESC, (stating.model_version = 'decision'::text) DESC, stating.announced_at DESC, stating.event_id
         LIMIT 1) e
  WHERE ((f.withdrawn_by IS NULL) AND (COALESCE(f.effective_date, f.last_trading_date) >= beijing_today()));

ALTER TABLE ONLY alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);

ALTER TABLE ONLY alert_chains
    ADD CONSTRAINT alert_chains_pkey PRIMARY KEY (first_alert_id);

ALTER TABLE ONLY alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (alert_id);

ALTER TABLE ONLY announcements
    ADD CONSTRAINT announcements_pkey PRIMARY KEY (revision);

ALTER TABLE ONLY attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (fingerprint);

ALTER TABLE ONLY book_entries
    ADD CONSTRAINT book_entries_pkey PRIMARY KEY (entry_id);

ALTER TABLE ONLY book_locks
    ADD CONSTRAINT book_locks_pkey PRIMARY KEY (key);

ALTER TABLE ONLY briefings
    ADD CONSTRAINT briefings_pkey PRIMARY KEY (briefing_id, receiver);

ALTER TABLE ONLY calendar_exceptions
    ADD CONSTRAINT calendar_exceptions_pkey PRIMARY KEY (day);

ALTER TABLE ONLY code_changes
    ADD CONSTRAINT code_changes_pkey PRIMARY KEY (old_code);

ALTER TABLE ONLY dead_letters
    ADD CONSTRAINT dead_letters_fingerprint_key UNIQUE (fingerprint);

ALTER TABLE ONLY dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);

ALTER TABLE ONLY decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (decision_id);

ALTER TABLE ONLY deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (alert_id, receiver);

ALTER TABLE ONLY event_links
    ADD CONSTRAINT event_links_pkey PRIMARY KEY (event_id, first_alert_id);

ALTER TABLE ONLY events
    ADD CONSTRAINT events_pkey PRIMARY KEY (event_id);

ALTER TABLE ONLY extractions
    ADD CONSTRAINT extractions_pkey PRIMARY KEY (revision, model_version);

ALTER TABLE ONLY facts
    ADD CONSTRAINT facts_pkey PRIMARY KEY (fact_id);

ALTER TABLE ONLY receiver_turns
    ADD CONSTRAINT receiver_turns_pkey PRIMARY KEY (receiver);

ALTER TABLE ONLY security_names
    ADD CONSTRAINT security_names_pkey PRIMARY KEY (lookup, role, name, security_code, exchange);

ALTER TABLE ONLY stale_books
    ADD CONSTRAINT stale_books_pkey PRIMARY KEY (book);

ALTER TABLE ONLY status_periods
    ADD CONSTRAINT status_periods_pkey PRIMARY KEY (book, ordinal);

ALTER TABLE ONLY suppressions
    ADD CONSTRAINT suppressions_pkey PRIMARY KEY (suppression_id);

CREATE INDEX ix_alert_chains_identity ON alert_chains USING btree (identity);

CREATE INDEX ix_alert_chains_security ON alert_chains USING btree (security_code, effective_date);

CREATE INDEX ix_alert_chains_stated_by ON alert_chains USING btree (stated_by);

CREATE INDEX ix_alerts_created_at ON alerts USING btree (created_at);

CREATE INDEX ix_alerts_security_code ON alerts USING btree (security_code);

CREATE INDEX ix_announcements_announced_at ON announcements USING btree (COALESCE(published, kafka_timestamp));

CREATE INDEX ix_announcements_announcement_id ON announcements USING btree (announcement_id);

CREATE INDEX ix_announcements_feeds ON announcements USING btree (source, stored_at) WHERE (model_version <> 'decision'::text);

CREATE INDEX ix_announcements_identity ON announcements USING btree (identity);

CREATE INDEX ix_announcements_published ON announcements USING btree (published);

CREATE INDEX ix_announcements_security_code ON announcements USING btree (security_code);

CREATE INDEX ix_announcements_stored_at ON announcements USING btree (stored_at);

CREATE INDEX ix_book_entries_announced_at ON book_entries USING btree (announced_at);

CREATE INDEX ix_book_entries_book ON book_entries USING btree (book, reach);

CREATE INDEX ix_book_entries_event_id ON book_entries USING btree (event_id);

CREATE INDEX ix_book_entries_fact_id ON book_entries USING btree (fact_id);

CREATE INDEX ix_book_entries_identity ON book_entries USING btree (identity);

CREATE INDEX ix_book_entries_lookup ON book_entries USING btree (lookup) WHERE (lookup IS NOT NULL);

CREATE INDEX ix_book_entries_revision ON book_entries USING btree (revision);

CREATE INDEX ix_book_entries_security_code ON book_entries USING btree (security_code);

CREATE INDEX ix_briefings_owed ON briefings USING btree (receiver, expires_at) WHERE (done_at IS NULL);

CREATE INDEX ix_code_changes_new_code ON code_changes USING btree (new_code);

CREATE INDEX ix_dead_letters_revision ON dead_letters USING btree (revision);

CREATE INDEX ix_decisions_security_code ON decisions USING btree (security_code);

CREATE INDEX ix_deliveries_unsent ON deliveries USING btree (receiver, sequence) WHERE (sent_at IS NULL);

CREATE INDEX ix_event_links_first_alert_id ON event_links USING btree (first_alert_id);

CREATE INDEX ix_event_links_identity ON event_links USING btree (identity);

CREATE INDEX ix_events_date ON events USING btree (effective_date, type);

CREATE INDEX ix_events_extraction ON events USING btree (revision, model_version);

CREATE INDEX ix_events_security ON events USING btree (security_code, effective_date);

CREATE INDEX ix_facts_book ON facts USING btree (book, reach);

CREATE INDEX ix_facts_day ON facts USING btree (COALESCE(effective_date, last_trading_date));

CREATE INDEX ix_facts_decision_id ON facts USING btree (decision_id) WHERE (decision_id IS NOT NULL);

CREATE INDEX ix_facts_reach ON facts USING btree (reach);

CREATE INDEX ix_facts_renamings ON facts USING btree (book, effective_date) WHERE (new_short_name IS NOT NULL);

CREATE INDEX ix_facts_security ON facts USING btree (security_code, effective_date);

CREATE INDEX ix_security_names_security_code ON security_names USING btree (security_code);

CREATE INDEX ix_status_periods_during ON status_periods USING gist (during);

CREATE INDEX ix_status_periods_exits ON status_periods USING btree (status, start_date, security_code) WHERE (status = ANY (ARRAY['listing_suspended'::text, 'delisting_announced'::text, 'delisting_period'::text, 'trading_ended'::text, 'listing_terminated'::text, 'delisted'::text, 'matured'::text]));

CREATE INDEX ix_status_periods_leaving_since ON status_periods USING btree (leaving_since) WHERE (leaving_since IS NOT NULL);

CREATE INDEX ix_status_periods_security_code ON status_periods USING btree (security_code);

CREATE INDEX ix_status_periods_start_date ON status_periods USING btree (start_date);

CREATE INDEX ix_status_periods_stops ON status_periods USING gist (during) WHERE (status = ANY (ARRAY['suspended'::text, 'halted'::text]));

CREATE INDEX ix_suppressions_created_at ON suppressions USING btree (created_at);

CREATE INDEX ix_suppressions_revision ON suppressions USING btree (revision);

CREATE INDEX ix_suppressions_security_code ON suppressions USING btree (security_code);

CREATE TRIGGER copy_evidence BEFORE INSERT OR UPDATE ON status_periods FOR EACH ROW EXECUTE FUNCTION copy_evidence();

CREATE TRIGGER mark_stale_book AFTER DELETE ON book_entries FOR EACH ROW WHEN ((pg_trigger_depth() > 0)) EXECUTE FUNCTION mark_stale_books();

CREATE TRIGGER mark_stale_books BEFORE TRUNCATE ON book_entries FOR EACH STATEMENT EXECUTE FUNCTION mark_stale_books();

ALTER TABLE ONLY book_entries
    ADD CONSTRAINT book_entries_event_id_fkey FOREIGN KEY (event_id) REFERENCES events(event_id) ON DELETE CASCADE;

ALTER TABLE ONLY book_entries
    ADD CONSTRAINT book_entries_revision_fkey FOREIGN KEY (revision) REFERENCES announcements(revision) ON DELETE CASCADE;

ALTER TABLE ONLY deliveries
    ADD CONSTRAINT deliveries_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES alerts(alert_id) ON DELETE CASCADE;

ALTER TABLE ONLY event_links
    ADD CONSTRAINT event_links_event_id_fkey FOREIGN KEY (event_id) REFERENCES events(event_id) ON DELETE CASCADE;

ALTER TABLE ONLY event_links
    ADD CONSTRAINT event_links_first_alert_id_fkey FOREIGN KEY (first_alert_id) REFERENCES alert_chains(first_alert_id) ON DELETE CASCADE;

ALTER TABLE ONLY events
    ADD CONSTRAINT events_revision_model_version_fkey FOREIGN KEY (revision, model_version) REFERENCES extractions(revision, model_version) ON DELETE CASCADE;

ALTER TABLE ONLY extractions
    ADD CONSTRAINT extractions_revision_fkey FOREIGN KEY (revision) REFERENCES announcements(revision) ON DELETE CASCADE;

ALTER TABLE ONLY suppressions
    ADD CONSTRAINT suppressions_revision_fkey FOREIGN KEY (revision) REFERENCES announcements(revision) ON DELETE CASCADE;

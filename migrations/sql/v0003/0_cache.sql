-- A security's status follows from its whole history, which is too slow to replay for every security in a query.
-- So the result is cached. Triggers mark each security whose events change, in the same transaction, and the views
-- replay the marked ones until the daemon has refreshed them. A stale cache is therefore slow and never wrong,
-- and a writer only appends a mark: it waits for nobody, and runs none of the rules.

CREATE TABLE status_cache (
    security_code text,
    ordinal integer,
    status text NOT NULL,
    during tstzrange NOT NULL,
    starts_at timestamptz,
    start_date date,
    start_is_stated boolean,
    begun_by text,
    event_id uuid,
    last_event_id uuid,
    expected_end timestamptz,
    stated_end text,
    overdue_at timestamptz,
    leaving_since timestamptz,
    leaving_event_id uuid,
    next_status text,
    ended_by text,
    end_event_id uuid,
    end_is_stated boolean,
    PRIMARY KEY (security_code, ordinal)
);
CREATE INDEX ix_status_cache_start_date ON status_cache (start_date);
CREATE INDEX ix_status_cache_during ON status_cache USING gist (during);
CREATE INDEX ix_status_cache_stops ON status_cache USING gist (during) WHERE status IN ('suspended', 'halted');

-- Marks may repeat. One that was skipped as present could be cleared before its transaction commits.
CREATE TABLE status_marks (security_code text NOT NULL);
CREATE INDEX ix_status_marks_security_code ON status_marks (security_code);

CREATE FUNCTION changes_status(type text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN type IN (
    'listing', 'bond_transfer', 'suspension', 'temporary_halt', 'resumption',
    'listing_suspension', 'listing_termination', 'delisting', 'maturity_redemption'
);

CREATE FUNCTION mark_status() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        INSERT INTO status_marks SELECT security_code FROM status_cache UNION SELECT old_code FROM code_changes;
    ELSIF TG_TABLE_NAME = 'code_changes' THEN
        INSERT INTO status_marks SELECT DISTINCT code
        FROM unnest(ARRAY[OLD.old_code, OLD.new_code, NEW.old_code, NEW.new_code]) code WHERE code IS NOT NULL;
    ELSIF TG_TABLE_NAME = 'announcements' THEN
        INSERT INTO status_marks SELECT DISTINCT security_code
        FROM events WHERE revision = NEW.revision AND security_code IS NOT NULL AND changes_status(type);
    ELSE
        INSERT INTO status_marks SELECT code
        FROM (VALUES (OLD.security_code, OLD.type), (NEW.security_code, NEW.type)) changed (code, type)
        WHERE code IS NOT NULL AND changes_status(type);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER mark_status AFTER INSERT OR UPDATE OR DELETE ON events FOR EACH ROW EXECUTE FUNCTION mark_status();
CREATE TRIGGER mark_status AFTER INSERT OR UPDATE OR DELETE ON code_changes FOR EACH ROW EXECUTE FUNCTION mark_status();
CREATE TRIGGER mark_status AFTER UPDATE ON announcements FOR EACH ROW WHEN (
    (OLD.is_current, OLD.model_version, coalesce(OLD.published, OLD.kafka_timestamp))
    <> (NEW.is_current, NEW.model_version, coalesce(NEW.published, NEW.kafka_timestamp))
) EXECUTE FUNCTION mark_status();
CREATE TRIGGER mark_every_status BEFORE TRUNCATE ON events EXECUTE FUNCTION mark_status();
CREATE TRIGGER mark_every_status BEFORE TRUNCATE ON code_changes EXECUTE FUNCTION mark_status();

INSERT INTO status_marks SELECT DISTINCT security_code FROM events WHERE security_code IS NOT NULL AND changes_status(type);

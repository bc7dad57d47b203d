-- Few periods are on the way out of the market, and the board must find them without reading the rest.
CREATE INDEX ix_status_periods_exits ON status_periods (status, start_date, security_code)
WHERE status IN ('listing_suspended', 'delisting_announced', 'delisting_period', 'trading_ended', 'listing_terminated',
                 'delisted', 'matured');

-- Apart from the alerts' outbox, so that a briefing never stands before an alert.
CREATE TABLE briefings (
    briefing_id uuid,
    receiver text,
    name text NOT NULL,
    due_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    messages json NOT NULL,
    messages_done integer NOT NULL DEFAULT 0,
    done_at timestamptz,
    error text,
    refusal text,
    PRIMARY KEY (briefing_id, receiver)
);
CREATE INDEX ix_briefings_owed ON briefings (receiver, expires_at) WHERE done_at IS NULL;
COMMENT ON TABLE briefings IS 'One row a briefing and receiver. Without done_at, it is tried until expires_at.';

DO $inherit$
DECLARE
    one record;
BEGIN
    -- Whoever could read or send alerts may do the same with briefings.
    FOR one IN
        SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
        FROM pg_class, aclexplode(relacl)
        WHERE pg_class.oid = 'deliveries'::regclass AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE')
    LOOP
        EXECUTE format('GRANT %s ON briefings TO %s', one.privilege_type, one.role);
    END LOOP;
END $inherit$;

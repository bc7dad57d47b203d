-- What one security's events say about its trading, as steps in the order in which they take effect.
-- docs/sql.md states the rules. Dates are cast, and days added, in Beijing time.

CREATE FUNCTION status_steps(code text)
RETURNS TABLE (
    step text, happens timestamptz, slot timestamptz, is_dated boolean, is_timed boolean, is_stated boolean,
    announced timestamptz, expected_end timestamptz, stated_end text, event_id uuid
)
LANGUAGE plpgsql STABLE ROWS 20
SET search_path FROM CURRENT SET timezone = 'Asia/Shanghai' SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
#variable_conflict use_column
BEGIN RETURN QUERY
WITH stated AS (
    SELECT event_id, revision, type, announced_at AS announced, last_trading_date, until,
           effective_date IS NOT NULL AS is_dated,
           effective_date IS NOT NULL AND effective_time IS NOT NULL AS is_timed,
           coalesce(effective_date, announced_at::date) AS day,
           coalesce(effective_date + coalesce(effective_time, '00:00'), announced_at) AS happens,
           -- For ordering, a date alone is the same as its opening.
           coalesce(effective_date + coalesce(effective_time, '09:30'), announced_at) AS slot,
           -- A longer one is a misreading, and could overflow a timestamp.
           CASE WHEN effective_date IS NOT NULL AND duration BETWEEN '1 second' AND '100 years' THEN duration END AS duration,
           coalesce(arguments #>> '{until,text}', arguments #>> '{duration,text}') AS stated_end
    FROM security_events
    WHERE security_code = code AND changes_status(type)
),
said AS (
    SELECT *, CASE
        WHEN until > happens AND until <> day::timestamptz THEN until
        WHEN until = day::timestamptz THEN day + 1 -- Until some time on its own day.
        WHEN NOT is_timed AND duration < '1 day' THEN day + 1 -- So long, from some time on that day.
        ELSE happens + duration
    END AS expected_end
    FROM stated
),
stops AS (SELECT * FROM said WHERE type IN ('suspension', 'temporary_halt')),
-- A vague event gives way to another that says the same thing exactly, and a resumption to its postponement.
kept AS (
    SELECT * FROM said e
    WHERE CASE
        WHEN NOT is_dated THEN NOT EXISTS (
            SELECT FROM said exact
            WHERE (exact.type = e.type OR ARRAY[exact.type, e.type] <@ '{listing_termination,delisting}')
              AND exact.is_dated AND exact.day >= e.day AND exact.announced::date <= e.day + 1
        )
        WHEN NOT is_timed AND type = 'temporary_halt' THEN NOT EXISTS (
            SELECT FROM stops exact WHERE exact.type = e.type AND exact.is_timed AND exact.day = e.day
        )
        WHEN type = 'resumption' THEN NOT EXISTS (
            SELECT FROM said later
            WHERE later.type = e.type AND later.is_dated AND later.slot > e.slot
              AND (later.day = e.day AND NOT e.is_timed OR later.announced > e.announced AND later.announced < e.slot)
              AND NOT EXISTS (SELECT FROM stops between_them WHERE between_them.slot BETWEEN e.slot AND later.slot)
        )
        ELSE true
    END
),
steps AS (
    SELECT type AS step, coalesce(not_before, happens) AS happens, coalesce(not_before, slot) AS slot, is_dated, is_timed,
           is_dated AND not_before IS NULL AS is_stated, announced, expected_end, stated_end, event_id
    FROM kept e, LATERAL (
        SELECT CASE
            -- A resumption with no date comes after the stop that its own notice announces,
            WHEN type = 'resumption' AND NOT is_dated THEN (
                SELECT max(greatest(stop.day + 1, stop.expected_end, e.happens)) FROM stops stop WHERE stop.revision = e.revision
            )
            -- and one with no time after a halt of that day that was already known.
            WHEN type = 'resumption' AND NOT is_timed THEN (
                SELECT max(stop.day + 1) FROM stops stop
                WHERE stop.type = 'temporary_halt' AND stop.is_dated AND stop.day = e.day
                  AND (stop.revision = e.revision OR stop.announced < e.announced)
            )
            WHEN is_dated AND last_trading_date >= day THEN last_trading_date + 1
        END AS not_before
        OFFSET 0 -- Computed once.
    ) delay
    UNION ALL
    SELECT CASE WHEN until = expected_end OR until = day::timestamptz THEN 'until' ELSE 'duration' END,
           expected_end, expected_end, true, true,
           coalesce(expected_end IN (until, happens + duration), false), announced, NULL, NULL, event_id
    FROM kept halt
    WHERE type = 'temporary_halt' AND expected_end IS NOT NULL AND NOT EXISTS (
        SELECT FROM said own
        WHERE own.revision = halt.revision AND own.type = 'resumption' AND own.is_timed AND own.slot > halt.slot
    )
    UNION ALL
    SELECT 'last_trading_date', last_trading_date + 1, last_trading_date + 1, true, false, true, announced, NULL, NULL, event_id
    FROM said WHERE last_trading_date IS NOT NULL
)
SELECT * FROM steps
ORDER BY slot, array_position(
    '{until,duration,listing,bond_transfer,suspension,resumption,temporary_halt,'
    'listing_suspension,last_trading_date,listing_termination,maturity_redemption,delisting}', step
), announced, event_id;
END $$;

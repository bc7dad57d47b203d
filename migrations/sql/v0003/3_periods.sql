-- One security's steps become periods, each with one status. Nothing here depends on the present time.

-- The periods' beginnings, in order. Some may be empty: two steps can fall on one moment.
CREATE FUNCTION status_changes(code text) RETURNS SETOF status_cache
LANGUAGE plpgsql STABLE ROWS 20
SET search_path FROM CURRENT SET timezone = 'Asia/Shanghai'
AS $$
DECLARE
    -- A security moves only to the right in this list, unless it is listed again.
    endings CONSTANT text[] := '{listing_suspended,trading_ended,listing_terminated,matured,delisted}';
    period status_cache;
    previous status_cache;
    s record;
    becomes text;
    stage integer;
    is_leaving boolean := false; -- A termination or delisting has been announced with no date.
    -- Of the running stop: when its expected end was announced, when it was last said to go on,
    -- and the latest moment for which a notice suspends it.
    end_announced timestamptz;
    continuation_announced timestamptz;
    held_at timestamptz;
    hold_announced timestamptz;
BEGIN
    FOR s IN SELECT * FROM status_steps(code) LOOP
        IF period.status IS NULL THEN
            period.status := 'unknown';
            period.ordinal := 0;
        END IF;
        becomes := NULL;
        stage := array_position(endings, period.status);

        CASE
        WHEN s.step IN ('suspension', 'temporary_halt') AND stage IS NOT NULL THEN
            CONTINUE;
        WHEN s.step = 'suspension' THEN
            becomes := nullif('suspended', period.status);
        WHEN s.step = 'temporary_halt' THEN
            CONTINUE WHEN period.status = 'suspended';
            IF NOT (period.status = 'halted' AND (
                s.happens <= period.starts_at
                OR s.happens < coalesce(period.expected_end, CASE WHEN NOT s.is_timed THEN period.overdue_at END, '-infinity')
            )) THEN
                becomes := 'halted';
            END IF;

        WHEN s.step IN ('until', 'duration') THEN
            CONTINUE WHEN period.status <> 'halted' OR period.expected_end IS DISTINCT FROM s.happens;
            becomes := 'trading';

        WHEN s.step = 'resumption' THEN
            IF period.status = 'suspended' THEN
                -- Notices that came after the resumption's own can call it off, or put it in doubt.
                CONTINUE WHEN s.is_dated AND held_at = s.slot AND hold_announced >= s.announced;
                IF period.expected_end IS NOT NULL AND end_announced::date > s.announced::date THEN
                    CONTINUE WHEN period.expected_end::date > s.happens::date;
                ELSIF continuation_announced::date > s.announced::date THEN
                    period.expected_end := s.happens;
                    period.overdue_at := s.happens;
                    CONTINUE;
                END IF;
            ELSIF stage IS NOT NULL THEN
                -- Shares whose listing is terminated may still trade for a last few weeks (退市整理期).
                CONTINUE WHEN period.status NOT IN ('listing_suspended', 'listing_terminated')
                    OR s.happens::date <= period.starts_at::date;
                is_leaving := is_leaving OR period.status = 'listing_terminated';
            ELSE
                CONTINUE WHEN period.status IN ('trading', 'delisting_announced');
            END IF;
            becomes := nullif(CASE WHEN s.is_dated THEN 'trading' ELSE 'resumption_announced' END, period.status);
            CONTINUE WHEN becomes IS NULL;

        WHEN s.step IN ('listing', 'bond_transfer') THEN
            -- New shares of a listed company are listed too, even while it is suspended.
            IF stage IS NOT NULL AND s.happens::date > period.starts_at::date THEN
                becomes := CASE WHEN s.is_dated THEN 'trading' ELSE 'unknown' END;
            ELSE
                CONTINUE WHEN NOT s.is_dated OR period.status NOT IN ('unknown', 'delisting_announced');
                becomes := 'trading';
            END IF;
            is_leaving := false;

        WHEN s.step = 'maturity_redemption' AND NOT s.is_dated THEN
            CONTINUE;
        WHEN s.step IN ('listing_termination', 'delisting') AND NOT s.is_dated THEN
            CONTINUE WHEN is_leaving OR stage > 1;
            is_leaving := true;
            IF period.status IN ('suspended', 'halted', 'listing_suspended') THEN
                period.leaving_since := s.happens;
                period.leaving_event_id := s.event_id;
                CONTINUE;
            END IF;
            becomes := 'delisting_announced';
        ELSE
            becomes := endings[array_position(
                '{listing_suspension,last_trading_date,listing_termination,maturity_redemption,delisting}', s.step
            )];
            CONTINUE WHEN array_position(endings, becomes) <= stage;
        END CASE;

        IF becomes IS NOT NULL THEN
            RETURN NEXT period;
            previous := period;
            period := NULL;
            period.ordinal := previous.ordinal + 1;
            period.status := CASE WHEN is_leaving AND becomes IN ('trading', 'resumption_announced')
                                  THEN 'delisting_announced' ELSE becomes END;
            period.starts_at := greatest(s.happens, previous.starts_at);
            period.start_is_stated := s.is_stated;
            period.begun_by := s.step;
            period.event_id := s.event_id;
            period.last_event_id := s.event_id;
            end_announced := NULL;
            continuation_announced := NULL;
            held_at := NULL;
        END IF;
        CONTINUE WHEN s.step NOT IN ('suspension', 'temporary_halt');

        -- The notice begins the stop, repeats it or continues it.
        IF s.stated_end IS NOT NULL AND s.announced >= coalesce(end_announced, '-infinity')
           AND (period.status = 'suspended' OR s.expected_end IS NOT NULL OR period.expected_end IS NULL) THEN
            period.expected_end := s.expected_end;
            period.stated_end := s.stated_end;
            period.last_event_id := s.event_id;
            end_announced := s.announced;
        ELSIF period.expected_end <= s.slot AND s.announced >= end_announced OR period.stated_end IS NULL THEN
            period.expected_end := NULL;
            period.stated_end := NULL;
            period.last_event_id := s.event_id;
        END IF;
        IF s.happens::date > period.starts_at::date THEN
            continuation_announced := greatest(continuation_announced, s.announced);
        END IF;
        IF s.is_dated THEN
            held_at := s.slot;
            hold_announced := s.announced;
        END IF;
        -- A halt with no stated end is due at the end of its day. If it has no date, that may be the next day.
        period.overdue_at := coalesce(period.expected_end, CASE WHEN period.status = 'halted'
            THEN period.starts_at::date + CASE WHEN period.start_is_stated THEN 1 ELSE 2 END
        END);
    END LOOP;
    IF period.status IS NOT NULL THEN
        RETURN NEXT period;
    END IF;
END $$;

CREATE FUNCTION compute_status_periods(code text) RETURNS SETOF status_cache
LANGUAGE sql STABLE ROWS 20
BEGIN ATOMIC
    SELECT code, ordinal, status, tstzrange(starts_at, lead(starts_at) OVER later),
           starts_at, (starts_at AT TIME ZONE 'Asia/Shanghai')::date, start_is_stated, begun_by, event_id, last_event_id,
           expected_end, stated_end, overdue_at, leaving_since, leaving_event_id,
           lead(status) OVER later, next_step, next_event_id, next_is_stated
    FROM (
        -- What ends a period is the very next step, even if another follows at the same moment.
        SELECT *, coalesce(starts_at = lead(starts_at) OVER later, false) AS is_empty, lead(begun_by) OVER later AS next_step,
               lead(event_id) OVER later AS next_event_id, lead(start_is_stated) OVER later AS next_is_stated
        FROM status_changes(code)
        WINDOW later AS (ORDER BY ordinal)
    ) changes
    WHERE NOT is_empty
    WINDOW later AS (ORDER BY ordinal);
END;

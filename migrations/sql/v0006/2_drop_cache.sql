-- What the books replace: the rules in SQL, their cache, and the setting that made up for their plans.

DROP FUNCTION cached_status_at, refresh_status_cache;
DROP VIEW cached_periods, status_stale;
DROP FUNCTION compute_status_periods, status_changes, status_steps, changes_status;
DROP FUNCTION mark_status CASCADE; -- With its triggers.
DROP TABLE status_cache, status_marks;
DROP INDEX ix_events_last_trading_date, ix_events_renamings;

DO $reset$ BEGIN
    IF EXISTS (
        SELECT FROM pg_db_role_setting JOIN pg_database ON pg_database.oid = setdatabase
        WHERE datname = current_database() AND setrole = 0 AND pg_has_role(datdba, 'USAGE')
          AND 'parallel_setup_cost=40000' = ANY (setconfig)
    ) THEN
        EXECUTE format('ALTER DATABASE %I RESET parallel_setup_cost', current_database());
    END IF;
END $reset$;

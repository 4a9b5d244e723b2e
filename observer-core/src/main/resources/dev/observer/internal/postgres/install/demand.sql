-- Stops the triggers from logging once no instance has run for so long that nobody could want the entries.
-- They then only mark their table in "missed", once, and the next instance turns each mark into a gap.

-- The minimum is for a retention so short that a running instance could be late in renewing it.
CREATE OR REPLACE FUNCTION renew_demand(retention interval, max_age interval) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    INSERT INTO demand VALUES (true, now() + greatest(retention, '3 seconds'), now() + max_age, least(retention, '1 minute'))
    ON CONFLICT (single) DO UPDATE SET until = greatest(demand.until, excluded.until),
        durable_until = greatest(demand.durable_until, excluded.durable_until), grace = excluded.grace
$$;

-- Whether a write to a table is to be logged. If not, the table is marked. The session remembers a yes for up to a minute.
-- It goes by the start of the transaction, since a long one may not see later renewals.
CREATE OR REPLACE FUNCTION is_wanted(target oid) RETURNS boolean LANGUAGE plpgsql SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    deadline timestamptz := (
        SELECT coalesce(greatest(until, pg_postmaster_start_time() + grace,
            CASE WHEN EXISTS (SELECT FROM claim WHERE expires_at IS NULL) THEN durable_until END), 'infinity') FROM demand);
    root oid := coalesce(pg_partition_root(target)::oid, target);
BEGIN
    IF now() < deadline THEN
        PERFORM set_config('@prefix@.wanted_until', floor(extract(epoch FROM least(deadline, now() + interval '1 minute')))::text, false);
        RETURN true;
    END IF;
    -- With no unique key, no writer waits for another.
    INSERT INTO missed SELECT root WHERE root IS NOT NULL AND NOT EXISTS (SELECT FROM missed WHERE relation = root);
    RETURN false;
END $$;

-- The expression for a yes that the session remembers. A writer who changes the setting can only have more logged.
CREATE OR REPLACE FUNCTION remembered_condition() RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT $e$date_part('epoch', now()) < nullif(current_setting('@prefix@.wanted_until', true), '')::float8$e$
$$;

CREATE OR REPLACE FUNCTION wanted_condition() RETURNS text LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT format('((%s) IS TRUE OR @schema@.is_wanted(TG_RELID))', remembered_condition())
$$;

-- Logs a gap for each marked table, and returns their names. The lock waits for the open writers that have relied on a mark.
-- After TRUNCATE, unlike DELETE, an older snapshot does not see the marks either, and so makes new ones.
CREATE OR REPLACE FUNCTION report_missed() RETURNS SETOF text
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off SET lock_timeout = '500ms' AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM missed) THEN
        RETURN;
    END IF;
    LOCK TABLE missed;
    INSERT INTO log (layout, kind, new)
    SELECT layout, 'G', 'its triggers had stopped logging, because no instance had run for longer than observer.log allows'
    FROM watched WHERE relation IN (SELECT relation FROM missed);
    RETURN QUERY SELECT (facts).schema_name || '.' || (facts).table_name FROM watched WHERE relation IN (SELECT relation FROM missed) ORDER BY 1;
    TRUNCATE missed;
END $$;

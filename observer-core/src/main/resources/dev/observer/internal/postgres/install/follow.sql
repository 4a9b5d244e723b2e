-- Finds out which tables need a look, at a cost that does not grow with the work of looking at all of them.

-- As "snapshot|catalog|claims". While the last two stay the same, so does what is due. The catalog is not read
-- if no transaction has ended since the known version. Temporary tables, which may come and go all the time, do not count.
CREATE OR REPLACE FUNCTION catalog_version(known text) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    -- A crash ends no transaction.
    seen text := pg_current_snapshot() || '/' || (SELECT count(*) FROM crash_mark);
    catalog text := split_part(known, '|', 2);
    -- age() is the one cheap way from an xid to a number. Less this, it does not move with time.
    base bigint := age('3'::xid);
BEGIN
    IF seen <> split_part(known, '|', 1) THEN
        WITH passing AS (SELECT oid FROM pg_class WHERE relpersistence = 't')
        SELECT count(*) || ':' || sum(hashint8((base - age(written)) & 4294967295)) INTO catalog FROM (
            SELECT xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't'
            UNION ALL SELECT xmin FROM pg_attribute WHERE attnum > 0 AND attrelid >= 16384 AND attrelid NOT IN (TABLE passing)
            UNION ALL SELECT xmin FROM pg_constraint WHERE contype = 'p' AND conrelid >= 16384 AND conrelid NOT IN (TABLE passing)
            UNION ALL SELECT xmin FROM pg_trigger WHERE NOT tgisinternal OR tgparentid <> 0
            UNION ALL SELECT xmin FROM pg_namespace WHERE oid >= 2200 AND age(xmin) < 2147483647
            UNION ALL SELECT xmin FROM pg_inherits
            UNION ALL SELECT xmin FROM pg_subscription_rel
            UNION ALL SELECT xmin FROM pg_enum
            UNION ALL SELECT xmin FROM pg_publication_rel
            UNION ALL SELECT xmin FROM relay
            UNION ALL SELECT xmin FROM watched
            UNION ALL SELECT xmin FROM secret
            UNION ALL SELECT xmin FROM marker
            UNION ALL SELECT xmin FROM crash_mark
            UNION ALL SELECT xmin FROM write_mark WHERE attnum = 0
        ) version(written);
    END IF;
    RETURN concat(seen, '|', catalog, '|', (
        SELECT string_agg(md5(holder), ',' ORDER BY holder) FROM claim WHERE (expires_at < now()) IS NOT TRUE));
END $$;

-- What the claims include that a known version did not list. There is no row if other tables may be concerned too,
-- because a known claim has ended or a new one hides more columns.
CREATE OR REPLACE FUNCTION newly_claimed(known text) RETURNS SETOF text[]
LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT AS $$
    WITH live AS (SELECT *, md5(holder) = ANY (string_to_array(known, ',')) AS listed FROM claim WHERE (expires_at < now()) IS NOT TRUE)
    SELECT ARRAY(SELECT DISTINCT unnest(include) FROM live WHERE NOT listed)
    WHERE (SELECT count(*) FROM live WHERE listed) = cardinality(string_to_array(known, ','))
      AND ARRAY(SELECT unnest(hide) || (include = '{}') FROM live) <@ ARRAY(SELECT unnest(hide) || (include = '{}') FROM live WHERE listed)
$$;

-- The relations that this transaction has locked as DDL does.
CREATE OR REPLACE FUNCTION locked_by_ddl() RETURNS oid[] LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
        AND mode IN ('ShareUpdateExclusiveLock', 'ShareRowExclusiveLock', 'AccessExclusiveLock'));
END $$;

-- Whether this transaction wrote a row that it can see, perhaps under a savepoint.
CREATE OR REPLACE FUNCTION is_own(written xid) RETURNS boolean LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    own xid8 := pg_current_xact_id_if_assigned();
    later bigint := age(own::xid)::bigint - age(written);
BEGIN
    -- The id in a frozen row may be anything.
    IF later BETWEEN 0 AND 10000000 THEN
        RETURN pg_xact_status((own::text::bigint + later)::text::xid8) = 'in progress';
    END IF;
    RETURN false;
END $$;

CREATE OR REPLACE FUNCTION mend_touched(touched oid[], exact boolean) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    scope oid[] := ARRAY(SELECT DISTINCT unnest(ARRAY[t, pg_partition_root(t)::oid]) FROM unnest(touched) t);
BEGIN
    PERFORM note_secrets(scope);
    PERFORM mend(target, exact) FROM due(scope);
    PERFORM set_config('@prefix@.empty_partitions', '', true);
END $$;

-- Follows the application's DDL in its own transaction. The locks that it holds tell which tables it touched.
-- The time-out is below the deadlock time-out, so that a deadlock costs this call and not the transaction.
CREATE OR REPLACE FUNCTION after_ddl(exact boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET lock_timeout = '500ms' SET jit = off AS $$
DECLARE
    scope oid[] := locked_by_ddl() || ARRAY(
        SELECT c.oid FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
        WHERE n.xmin = pg_current_xact_id_if_assigned()::xid AND c.relkind IN ('r', 'p'));
BEGIN
    -- ALTER TYPE locks none of the tables that use the type.
    IF EXISTS (SELECT FROM pg_enum WHERE age(xmin) <= 0) OR EXISTS (SELECT FROM pg_class WHERE oid = ANY (scope) AND relkind = 'c') THEN
        scope := scope || ARRAY(SELECT relation::oid FROM watched WHERE (facts).labels <> '{}');
    END IF;
    PERFORM mend_touched(scope, exact);
END $$;

-- The same for a statement that names the tables which it creates, alters or drops. Locks last, so they alone would
-- have each statement of a migration look at the tables of all earlier ones. names has every name in the statement.
CREATE OR REPLACE FUNCTION after_named_ddl(verb text, names name[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET lock_timeout = '500ms' SET jit = off
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    locked oid[] := CASE WHEN verb <> 'create' THEN locked_by_ddl() END;
    touched oid[];
BEGIN
    IF verb = 'create' THEN
        touched := ARRAY(SELECT oid FROM pg_class WHERE relname = ANY (names) AND is_own(xmin));
    ELSIF verb = 'drop' THEN
        -- A partition that has gone cannot tell its parent, but that is locked.
        touched := ARRAY(
            SELECT relation::oid FROM watched WHERE relation = ANY (locked)
            AND NOT EXISTS (SELECT FROM pg_class WHERE oid = relation OFFSET 0)
            UNION ALL SELECT partrelid FROM pg_partitioned_table WHERE partrelid = ANY (locked));
    ELSE
        touched := ARRAY(
            WITH RECURSIVE heir(oid, relkind) AS (
                SELECT oid, relkind FROM pg_class WHERE relname = ANY (names)
                UNION
                SELECT unnest(ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = heir.oid)), relkind FROM heir WHERE relkind <> 'p'
            )
            SELECT oid FROM heir WHERE oid = ANY (locked));
    END IF;
    PERFORM mend_touched(touched, true);
END $$;

-- Tells the DDL that may have lost a write from that which has not. Most of it is noticed only afterwards, so a writer
-- leaves a mark when it does what could turn out to matter, and mending reads the marks.

-- Whether each statement sees all that has been committed.
CREATE OR REPLACE FUNCTION reads_committed() RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT pg_catalog.current_setting('transaction_isolation') = 'read committed'
$$;

-- No key keeps the marks apart, since writers would wait for one another. Serializable ones would conflict if they read them.
CREATE OR REPLACE FUNCTION mark_write(target oid, column_number integer) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    setting text := format('@prefix@.marked_%s_%s', target, column_number);
BEGIN
    IF current_setting(setting, true) = 'on' THEN
        RETURN;
    END IF;
    PERFORM set_config(setting, 'on', true);
    IF current_setting('transaction_isolation') <> 'serializable' THEN
        IF EXISTS (SELECT FROM write_mark WHERE relation = target AND attnum = column_number) THEN
            RETURN;
        END IF;
    END IF;
    INSERT INTO write_mark VALUES (target, column_number);
END $$;

-- Marks the columns that have come since the trigger was written, and that have a value in this row. A null loses nothing.
CREATE OR REPLACE FUNCTION mark_new_columns(root oid, shape text[], last_known integer, whole anyelement) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    has_value boolean;
BEGIN
    FOR i IN 3..cardinality(shape) BY 3 LOOP
        CONTINUE WHEN shape[i]::integer <= last_known OR shape[i + 2] = 'virtual';
        EXECUTE format('SELECT num_nonnulls(($1).%I) = 1', shape[i + 1]) INTO has_value USING whole;
        IF has_value THEN
            PERFORM mark_write(root, shape[i]::integer);
        END IF;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION mark_first_row() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM mark_write(TG_RELID, 0);
    RETURN NULL;
END $$;

-- Those of the partitions whose first row would be marked.
CREATE OR REPLACE FUNCTION awaiting_rows(leaves oid[]) RETURNS oid[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (SELECT array_agg(tgrelid ORDER BY tgrelid) FROM pg_trigger
            WHERE tgrelid = ANY (leaves) AND tgname = '!@prefix@_first_row' AND tgenabled = 'A');
END $$;

CREATE OR REPLACE FUNCTION await_rows(leaves oid[]) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    leaf regclass;
BEGIN
    FOR leaf IN SELECT t FROM unnest(leaves) t WHERE may_alter(t) AND NOT has_rows(ARRAY[t]) LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER "!@prefix@_first_row" AFTER INSERT ON %s FOR EACH ROW '
            'WHEN (current_setting(%L, true) IS DISTINCT FROM ''on'') EXECUTE FUNCTION mark_first_row()',
            leaf, format('@prefix@.marked_%s_0', leaf::oid));
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "!@prefix@_first_row"', leaf);
    END LOOP;
    -- Only now are their writers locked out. One that came with the trigger may have had it disabled.
    INSERT INTO write_mark SELECT t, 0 FROM unnest(awaiting_rows(leaves)) t WHERE has_rows(ARRAY[t]);
END $$;

-- A partition that has rows need not pay for the trigger. Dropping that would stop its readers too.
CREATE OR REPLACE FUNCTION stop_awaiting_rows(leaves oid[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '10ms' AS $$
DECLARE
    leaf regclass;
BEGIN
    FOREACH leaf IN ARRAY coalesce(leaves, '{}') LOOP
        BEGIN
            EXECUTE format('ALTER TABLE %s DISABLE TRIGGER "!@prefix@_first_row"', leaf);
            EXCEPTION WHEN lock_not_available OR insufficient_privilege THEN
            CONTINUE;
        END;
    END LOOP;
END $$;

-- The tables need not exist any more.
CREATE OR REPLACE FUNCTION forget_partitions(leaves oid[]) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    leaf regclass;
BEGIN
    FOR leaf IN SELECT tgrelid FROM pg_trigger WHERE tgrelid = ANY (leaves) AND tgname = '!@prefix@_first_row' AND may_alter(tgrelid)
        -- One that has moved to another table is that one's concern.
        AND NOT EXISTS (SELECT FROM watched WHERE relation = pg_partition_root(tgrelid))
    LOOP
        EXECUTE format('DROP TRIGGER "!@prefix@_first_row" ON %s', leaf);
    END LOOP;
    DELETE FROM write_mark WHERE relation = ANY (leaves) AND attnum = 0 AND awaiting_rows(ARRAY[relation]) IS NULL;
END $$;

-- The application calls this, with its own rights, just before it drops or detaches these tables. It takes the locks
-- that the statement will, in the same order. A large file is not searched, since all writers are waiting.
CREATE OR REPLACE FUNCTION note_empty_partitions(leaving regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET row_security = off AS $$
DECLARE
    t record;
    leaf regclass;
    filled boolean;
    empty oid[] := '{}';
BEGIN
    FOR t IN SELECT c.oid::regclass AS name, inhparent::regclass AS parent
        FROM unnest(leaving) asked JOIN pg_class c ON c.oid = asked JOIN pg_inherits ON inhrelid = c.oid
        WHERE relispartition AND pg_has_role(relowner, 'USAGE') AND EXISTS (SELECT FROM watched WHERE relation = pg_partition_root(c.oid))
    LOOP
        EXECUTE format('LOCK TABLE ONLY %s; LOCK TABLE %s', t.parent, t.name);
        FOR leaf IN SELECT relid FROM pg_partition_tree(t.name) JOIN pg_class c ON c.oid = relid WHERE relkind = 'r' LOOP
            filled := pg_relation_size(leaf) > 0;
            IF filled AND pg_relation_size(leaf) <= 100000000 AND current_setting('transaction_isolation') = 'read committed' THEN
                EXECUTE format('SELECT EXISTS (SELECT FROM %s)', leaf) INTO filled;
            END IF;
            empty := empty || CASE WHEN NOT filled THEN ARRAY[leaf::oid] END;
        END LOOP;
    END LOOP;
    PERFORM set_config('@prefix@.empty_partitions', empty::text, true);
END $$;

-- Whether these partitions, which have left the table, may have taken rows with them.
CREATE OR REPLACE FUNCTION took_rows(was facts, gone oid[], exact boolean) RETURNS boolean LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM unnest(gone) t
        WHERE (exact AND t = ANY (nullif(current_setting('@prefix@.empty_partitions', true), '')::oid[])) IS NOT TRUE
          AND (t = ANY (was.unfilled) AND reads_committed() AND NOT EXISTS (SELECT FROM write_mark WHERE relation = t AND attnum = 0)) IS NOT TRUE);
END $$;

-- Whether a partition has had the table's row triggers all its life, as one made by CREATE TABLE … PARTITION OF has.
-- ATTACH PARTITION writes each of its columns anew, and so parts them from the command that made its row type.
CREATE OR REPLACE FUNCTION was_born_captured(watch_id bigint, leaf oid) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    born xid := (SELECT t.xmin FROM pg_class c JOIN pg_type t ON t.oid = c.reltype WHERE c.oid = leaf);
BEGIN
    RETURN (SELECT count(*) = 2 FROM pg_trigger WHERE tgrelid = leaf AND xmin = born AND tgenabled = 'A'
            AND tgname::text IN (trigger_name(watch_id, false), delete_trigger_name(watch_id)))
        AND NOT EXISTS (
            SELECT FROM pg_partition_ancestors(leaf) part JOIN pg_inherits i ON inhrelid = part
            JOIN pg_class c ON c.oid = part JOIN pg_type t ON t.oid = c.reltype
            WHERE (c.oid = leaf OR i.xmin = born) AND NOT EXISTS (
                SELECT FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND a.xmin = t.xmin AND a.cmin = t.cmin));
END $$;

-- Why a row that is written before the table is mended would be misread, or null. A key that is still unique serves on.
CREATE OR REPLACE FUNCTION why_misread(was facts) RETURNS text LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN CASE
        WHEN NOT EXISTS (SELECT FROM pg_class WHERE oid = was.relation) THEN NULL
        WHEN was.key <> coalesce((SELECT conkey FROM pg_constraint WHERE conrelid = was.relation AND contype = 'p'), '{}')
            AND CASE WHEN was.key = '{}' THEN was.keys_only IS TRUE ELSE NOT EXISTS (
                SELECT FROM pg_index WHERE indrelid = was.relation AND indisunique AND indisvalid AND indpred IS NULL
                AND (indkey::int2[])[0:indnkeyatts - 1] <@ was.key) END
            THEN 'its primary key was changed unseen'
        WHEN was.streamed AND current_setting('server_version_num')::integer < 180000
            AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = was.relation AND attgenerated <> '' AND NOT attisdropped)
            THEN 'the stream left out its new generated column'
    END;
END $$;

-- Whether rows may have been logged with this layout since the table got its present key. It searches only a short log.
CREATE OR REPLACE FUNCTION logged_since_key(target oid, layout_id bigint) RETURNS boolean LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    own xid8 := pg_current_xact_id();
    keyed xid8 := (SELECT (own::text::bigint + age(own::xid) - age(xmin))::text FROM pg_constraint
                   WHERE conrelid = target AND contype = 'p' AND age(xmin) < 1000000000);
    earlier pg_snapshot := (SELECT snapshot FROM (SELECT * FROM tick ORDER BY position DESC LIMIT 100000) t
                            WHERE NOT pg_visible_in_snapshot(keyed, snapshot) LIMIT 1);
BEGIN
    RETURN earlier IS NULL OR NOT reads_committed() OR EXISTS (SELECT FROM relay WHERE state <> 'off') OR (
        SELECT count(*) = 100000 OR count(*) FILTER (WHERE layout = layout_id AND kind IN ('I', 'U', 'D', 'i', 'u', 'd')
            AND NOT pg_visible_in_snapshot(xid::text::xid8, earlier)) > 0
        FROM (SELECT xid, layout, kind FROM log WHERE xid >= pg_snapshot_xmin(earlier)::text::bigint LIMIT 100000) recent);
END $$;

-- The columns that the table has gained, and that its trigger should have logged.
CREATE OR REPLACE FUNCTION left_out(was facts, present facts) RETURNS int2[] LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT ARRAY(
        SELECT number FROM (
            SELECT split_part(c, ':', 1)::int2 FROM unnest(present.columns) c
            EXCEPT SELECT split_part(c, ':', 1)::int2 FROM unnest(was.columns) c) gained(number)
        WHERE was.allowed IS NOT NULL AND present.keys_only IS NULL AND (number <> ALL (present.allowed)) IS NOT TRUE)
$$;

-- Why the writes since the last look leave a gap, or null. The writers that could still add one must be locked out.
CREATE OR REPLACE FUNCTION gap_in_writes(w watched, present facts, exact boolean, captured oid[]) RETURNS text
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    was facts := w.facts;
    unlogged int2[] := left_out(was, present);
    misread text := CASE WHEN NOT exact THEN why_misread(was) END;
BEGIN
    IF misread IS NOT NULL AND was.streamed THEN
        -- Only the relay can tell whether there is such a row.
        UPDATE published SET doubt = misread WHERE relation = was.relation AND layout = w.layout;
    ELSIF misread IS NOT NULL AND logged_since_key(was.relation, w.layout) THEN
        RETURN misread;
    END IF;
    RETURN CASE
        WHEN took_rows(was, ARRAY(SELECT unnest(was.leaves) EXCEPT SELECT unnest(present.leaves)), exact)
            THEN 'one of its partitions was detached or dropped'
        WHEN has_rows(ARRAY(SELECT unnest(present.leaves) EXCEPT SELECT unnest(was.leaves || captured)))
            THEN 'it gained a partition with rows in it'
        -- New storage is all that a TRUNCATE leaves, since the trigger for that is not inherited.
        WHEN EXISTS (SELECT FROM pg_class WHERE oid = ANY (captured) AND relfilenode <> oid)
            THEN 'one of its partitions may have been truncated before it had its trigger'
        -- The trigger of an earlier revision leaves no marks.
        WHEN unlogged <> '{}' AND ((NOT exact AND (NOT reads_committed() OR was.revision IS NULL))
            OR EXISTS (SELECT FROM write_mark WHERE relation = was.relation AND attnum = ANY (unlogged)))
            THEN 'a new column was left out of its events until it was known not to be excluded'
    END;
END $$;

-- Whether the table has lost its mark, as it does when a crash empties all unlogged tables. Null if it needs none.
CREATE OR REPLACE FUNCTION lacks_crash_mark(root oid, tree oid[]) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN CASE WHEN EXISTS (SELECT FROM pg_class WHERE oid = ANY (tree) AND relkind = 'r' AND relpersistence = 'u')
        THEN NOT EXISTS (SELECT FROM crash_mark WHERE relation = root) END;
END $$;

-- Sets up the marks that the next look will need, and returns the facts as they are then. new_leaves are locked already.
CREATE OR REPLACE FUNCTION settle_marks(present facts, new_leaves oid[], exact boolean) RETURNS facts
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF present.leaves <> '{}' THEN
        PERFORM await_rows(new_leaves);
        -- The application's DDL locks no partition that it does not name.
        PERFORM stop_awaiting_rows(present.filled) WHERE NOT exact;
        present.unfilled := awaiting_rows(present.leaves);
        present.filled := NULL;
    END IF;
    IF present.crashed THEN
        INSERT INTO crash_mark VALUES (present.relation);
        present.crashed := false;
    END IF;
    RETURN present;
END $$;

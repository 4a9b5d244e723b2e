-- A pg_dump of format 3. It is never edited.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA observer;
CREATE TYPE observer.facts AS (
	relation oid,
	schema_name text,
	table_name text,
	columns text[],
	key smallint[],
	allowed smallint[],
	leaves oid[],
	triggers text[],
	storage text,
	touched text,
	stamps text[],
	labels text[],
	keys_only boolean,
	streamed boolean,
	kept text,
	members text[],
	unmarked oid[],
	revision integer,
	defaulted smallint[],
	unfilled oid[],
	filled oid[],
	crashed boolean,
	packed boolean
);
CREATE FUNCTION observer.add_consumer_claim(consumer_name text, part text, wanted text[], unwanted text[], hidden text[], keys_alone text[]) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    INSERT INTO claim VALUES ('consumer:' || consumer_name || ':' || part, wanted, unwanted, hidden, false, '0', NULL, keys_alone)
    ON CONFLICT DO NOTHING
$$;
CREATE FUNCTION observer.add_secrets(entry text, target oid, names text[]) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO secret SELECT entry, target, a.attnum, a.attname, c.label FROM candidates(ARRAY[target]) c, pg_attribute a
    WHERE attrelid = target AND a.attnum > 0 AND NOT attisdropped AND attname::text = ANY (names)
      AND NOT EXISTS (SELECT FROM secret s WHERE (s.pattern, s.relation::oid, s.attnum) = (entry, target, a.attnum));
    RETURN FOUND;
END $$;
CREATE FUNCTION observer.after_ddl(exact boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET lock_timeout TO '500ms'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION observer.after_named_ddl(verb text, names name[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET lock_timeout TO '500ms'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
CREATE FUNCTION observer.attach_packing(watch_id bigint, target regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    first_name text := trigger_name(watch_id, false);
    t record;
BEGIN
    PERFORM create_trigger(watch_id, target, first_name, 'INSERT OR UPDATE OR DELETE', 'FOR EACH ROW WHEN ("observer".begin_pack() IS NULL)');
    FOR t IN SELECT * FROM (VALUES ('INSERT', 'NEW', 'NEW TABLE written'), ('UPDATE', 'NEW', 'NEW TABLE written OLD TABLE replaced'),
        ('DELETE', 'OLD', 'OLD TABLE written')) v(operation, row_name, tables)
    LOOP
        PERFORM create_trigger(watch_id, target, first_name || '_' || lower(t.operation COLLATE "C"), t.operation, format(
            'FOR EACH ROW WHEN (current_setting(''observer.writes'', true) = ''noted'' AND "observer".note_row(%s.tableoid, %L))', t.row_name, t.operation));
        PERFORM create_trigger(watch_id, target, first_name || '_' || lower(t.operation COLLATE "C") || 's', t.operation,
            format('REFERENCING %s FOR EACH STATEMENT', t.tables));
    END LOOP;
END $$;
CREATE FUNCTION observer.attach_rows(watch_id bigint, present observer.facts) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    name text := trigger_name(watch_id, false);
    target regclass := present.relation;
BEGIN
    IF present.packed THEN
        PERFORM attach_packing(watch_id, target);
    ELSIF present.schema_name = 'observer' THEN
        -- Pruning messages is no news, and would log their bodies again.
        PERFORM create_trigger(watch_id, target, name, 'INSERT OR UPDATE', 'FOR EACH ROW');
    ELSE
        PERFORM create_trigger(watch_id, target, name, 'INSERT OR UPDATE', format('FOR EACH ROW WHEN (%s)', noting_condition('NEW')));
        PERFORM create_trigger(watch_id, target, delete_trigger_name(watch_id), 'DELETE', format('FOR EACH ROW WHEN (%s)', noting_condition('OLD')));
    END IF;
END $$;
CREATE FUNCTION observer.attach_truncate(watch_id bigint, target regclass) RETURNS void
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT create_trigger(watch_id, target, trigger_name(watch_id, true), 'TRUNCATE', 'FOR EACH STATEMENT')
$$;
CREATE FUNCTION observer.await_rows(leaves oid[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    leaf regclass;
BEGIN
    FOR leaf IN SELECT t FROM unnest(leaves) t WHERE may_alter(t) AND NOT has_rows(ARRAY[t]) LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER "!observer_first_row" AFTER INSERT ON %s FOR EACH ROW '
            'WHEN (current_setting(%L, true) IS DISTINCT FROM ''on'') EXECUTE FUNCTION mark_first_row()',
            leaf, format('observer.marked_%s_0', leaf::oid));
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "!observer_first_row"', leaf);
    END LOOP;
    -- Only now are their writers locked out. One that came with the trigger may have had it disabled.
    INSERT INTO write_mark SELECT t, 0 FROM unnest(awaiting_rows(leaves)) t WHERE has_rows(ARRAY[t]);
END $$;
CREATE FUNCTION observer.awaiting_rows(leaves oid[]) RETURNS oid[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT array_agg(tgrelid ORDER BY tgrelid) FROM pg_trigger
            WHERE tgrelid = ANY (leaves) AND tgname = '!observer_first_row' AND tgenabled = 'A');
END $$;
CREATE FUNCTION observer.begin_conversion() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
END $$;
CREATE FUNCTION observer.begin_pack() RETURNS text
    LANGUAGE plpgsql IMMUTABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    -- A call of begin_writes would be made only once, when this is planned.
    RETURN set_config('observer.writes', CASE
        WHEN pg_trigger_depth() > 0 THEN 'noted'
        WHEN coalesce(current_setting('observer.writes', true), '') = '' THEN 'open'
        WHEN current_setting('observer.writes', true) = 'noted'
            AND current_setting('observer.noted_at', true) <> date_part('epoch', statement_timestamp())::text
            AND is_wanted(NULL) AND note(NULL, 'pack') THEN 'packing'
        ELSE 'noted' END, true);
END $$;
CREATE FUNCTION observer.begin_streaming(present observer.facts, layout_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET lock_timeout TO '50ms'
    AS $$
BEGIN
    -- The mode cannot end before this transaction does.
    PERFORM FROM relay WHERE state = 'on' FOR KEY SHARE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    EXECUTE format('LOCK TABLE ONLY %s', present.relation::regclass);
    PERFORM publish(present, layout_id);
    RETURN true;
EXCEPTION WHEN lock_not_available OR serialization_failure THEN
    RETURN false;
END $$;
CREATE FUNCTION observer.begin_writes() RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN CASE WHEN pg_catalog.set_config('observer.writes', CASE
        WHEN pg_catalog.pg_trigger_depth() OPERATOR(pg_catalog.>) 0
            OR pg_catalog.current_setting('observer.writes', true) OPERATOR(pg_catalog.<>) '' THEN 'noted'
        ELSE 'open' END, true) IS NOT NULL THEN 'observer.writes' END;
END $$;
CREATE FUNCTION observer.candidates(scope oid[]) RETURNS TABLE(relation oid, schema_name text, table_name text, label text)
    LANGUAGE sql STABLE
    AS $_$
    SELECT c.oid, n.nspname::text, c.relname::text, n.nspname || chr(31) || c.relname
    FROM (SELECT DISTINCT unnest(coalesce(scope, ARRAY(SELECT oid FROM pg_class WHERE relkind IN ('r', 'p'))))) asked(oid),
    LATERAL (SELECT oid, relname, relnamespace FROM pg_class
             WHERE oid = asked.oid AND relkind IN ('r', 'p') AND NOT relispartition OFFSET 0) c,
    LATERAL (SELECT oid, nspname FROM pg_namespace WHERE oid = c.relnamespace OFFSET 0) n
    WHERE NOT starts_with(n.nspname, 'pg_') AND n.nspname <> 'information_schema'
      AND (NOT EXISTS (SELECT FROM pg_proc WHERE proname = 'number_commits' AND pronamespace = n.oid OFFSET 0)
            OR (n.nspname = 'observer' AND starts_with(c.relname, 'observer$')))
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e' OFFSET 0)
$_$;
CREATE FUNCTION observer.capture_1084242737922565684() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF TG_RELID = 16435::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16435'::regclass, NULL, '{}') = '{public,copied,1,id,int4,2,v,text,3,secret,text}'::text[] AND NULL IS NULL AND date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8 THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), 119353524655342041, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16435::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16435'::regclass, NULL, '{}'), '{public,copied,1,id,int4,2,v,text,3,secret,text}'::text[]);
            BEGIN 
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16435::oid THEN
            drift := nullif("observer".shape_of('16435'::regclass, NULL, '{}'), '{public,copied,1,id,int4,2,v,text,3,secret,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 119353524655342041
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (119353524655342041, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (119353524655342041, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_121397791159582886() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF TG_RELID = 16428::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16428'::regclass, NULL, '{}') = '{public,colours,1,id,int4,2,v,text}'::text[] AND NULL IS NULL AND date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8 THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), 479975912262458009, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16428::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16428'::regclass, NULL, '{}'), '{public,colours,1,id,int4,2,v,text}'::text[]);
            BEGIN 
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16428::oid THEN
            drift := nullif("observer".shape_of('16428'::regclass, NULL, '{}'), '{public,colours,1,id,int4,2,v,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 479975912262458009
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (479975912262458009, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (479975912262458009, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_157927765436021758() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF TG_RELID = 16407::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16407'::regclass, NULL, '{}') = '{public,pruned,1,id,int4,2,v,text}'::text[] AND NULL IS NULL AND date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8 THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), 794295125616213545, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16407::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16407'::regclass, NULL, '{}'), '{public,pruned,1,id,int4,2,v,text}'::text[]);
            BEGIN 
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16407::oid THEN
            drift := nullif("observer".shape_of('16407'::regclass, NULL, '{}'), '{public,pruned,1,id,int4,2,v,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 794295125616213545
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (794295125616213545, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (794295125616213545, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_38985982566846737() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF TG_RELID = 16393::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16393'::regclass, NULL, '{}') = '{public,u,1,id,int4,2,v,text}'::text[] AND NULL IS NULL AND date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8 THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), 20248908382415853, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16393::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16393'::regclass, NULL, '{}'), '{public,u,1,id,int4,2,v,text}'::text[]);
            BEGIN 
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16393::oid THEN
            drift := nullif("observer".shape_of('16393'::regclass, NULL, '{}'), '{public,u,1,id,int4,2,v,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 20248908382415853
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (20248908382415853, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (20248908382415853, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_663231111816827619() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF TG_RELID = 16421::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16421'::regclass, NULL, '{}') = '{public,shut_in,1,id,int4,2,v,text}'::text[] AND NULL IS NULL AND date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8 THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), 427212256060233774, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16421::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16421'::regclass, NULL, '{}'), '{public,shut_in,1,id,int4,2,v,text}'::text[]);
            BEGIN 
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16421::oid THEN
            drift := nullif("observer".shape_of('16421'::regclass, NULL, '{}'), '{public,shut_in,1,id,int4,2,v,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 427212256060233774
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (427212256060233774, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (427212256060233774, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_742806286772088568() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF TG_RELID = 16442::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16442'::regclass, NULL, '{}') = '{public,renamed,1,id,int4,2,phrase,text}'::text[] AND NULL IS NULL AND date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8 THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), 42617977577770764, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16442::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16442'::regclass, NULL, '{}'), '{public,renamed,1,id,int4,2,phrase,text}'::text[]);
            BEGIN 
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16442::oid THEN
            drift := nullif("observer".shape_of('16442'::regclass, NULL, '{}'), '{public,renamed,1,id,int4,2,phrase,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 42617977577770764
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (42617977577770764, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (42617977577770764, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_917702036983931551() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF TG_RELID = 16386::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16386'::regclass, NULL, '{}') = '{public,t,1,id,int4,2,v,text}'::text[] AND NULL IS NULL AND date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8 THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), 30524382898953572, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16386::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16386'::regclass, NULL, '{}'), '{public,t,1,id,int4,2,v,text}'::text[]);
            BEGIN 
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16386::oid THEN
            drift := nullif("observer".shape_of('16386'::regclass, NULL, '{}'), '{public,t,1,id,int4,2,v,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 30524382898953572
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (30524382898953572, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (30524382898953572, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_918047211603855896() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'ISO, YMD'
    SET "TimeZone" TO 'UTC'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $_$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END;
    BEGIN 
        IF NOT ((date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(TG_RELID)) THEN
            RETURN NULL;
        ELSIF TG_RELID IS DISTINCT FROM 16400::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif("observer".shape_of('16400'::regclass, NULL, '{}'), '{public,keyed,1,id,int4,2,v,text}'::text[]);
            BEGIN 
            IF drift IS NULL THEN
                IF TG_OP <> 'INSERT' THEN old_text := textin(record_out(ROW(OLD.id,NULL::text))); END IF;
                IF TG_OP <> 'DELETE' THEN new_text := textin(record_out(ROW(NEW.id,NULL::text))); END IF;
            ELSE
                IF TG_OP <> 'INSERT' THEN EXECUTE 'SELECT ' || "observer".projection("observer".shape_of('16400'::regclass, NULL, '{}'), '($1)', '{1}') INTO old_text USING OLD; END IF;
                IF TG_OP <> 'DELETE' THEN EXECUTE 'SELECT ' || "observer".projection("observer".shape_of('16400'::regclass, NULL, '{}'), '($1)', '{1}') INTO new_text USING NEW; END IF;
            END IF;
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = 16400::oid THEN
            drift := nullif("observer".shape_of('16400'::regclass, NULL, '{}'), '{public,keyed,1,id,int4,2,v,text}'::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 800350716381717813
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (800350716381717813, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (800350716381717813, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$_$;
CREATE FUNCTION observer.catalog_version(known text) RETURNS text
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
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
CREATE FUNCTION observer.check_timeline(instance text, seen_epoch bigint, seen_position bigint, fingerprint text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    present origin := present_origin();
    stored origin;
    moved boolean;
BEGIN
    FOR locked IN 0..1 LOOP
        SELECT * INTO stored FROM origin;
        moved := (stored.system_id, stored.timeline, stored.database)
            IS DISTINCT FROM (present.system_id, present.timeline, present.database);
        IF NOT moved AND instance <> ALL (stored.unconfirmed) AND (stored.unconfirmed = '{}' OR now() < stored.confirm_by) THEN
            RETURN;
        END IF;
        LOCK TABLE sequencer IN EXCLUSIVE MODE;
    END LOOP;
    IF (moved OR instance = ANY (stored.unconfirmed)) AND EXISTS (
        SELECT FROM meta WHERE epoch = seen_epoch AND (seen_position <= pruned_to OR EXISTS (
            SELECT FROM tx WHERE position = seen_position AND fingerprint IN ('', xid || '/' || last_seq))))
    THEN
        present.unconfirmed := array_remove(stored.unconfirmed || ARRAY(
            SELECT DISTINCT owner FROM lease WHERE moved AND until > (SELECT max(until) FROM lease) - interval '6 seconds'), instance);
        present.confirm_by := now() + interval '30 seconds';
        DELETE FROM origin;
        INSERT INTO origin SELECT (present).*;
    ELSE
        PERFORM renew_epoch(epoch) FROM meta;
    END IF;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE observer.claim (
    holder text NOT NULL,
    include text[] NOT NULL,
    exclude text[] NOT NULL,
    hide text[] NOT NULL,
    fresh boolean NOT NULL,
    retention interval NOT NULL,
    expires_at timestamp with time zone,
    keys_only text[] DEFAULT '{}'::text[] NOT NULL,
    bulk text[] DEFAULT '{}'::text[] NOT NULL
);
CREATE FUNCTION observer.claims_on(label text) RETURNS SETOF observer.claim
    LANGUAGE sql STABLE
    AS $$
    SELECT * FROM claim WHERE CASE
        -- Our tables of messages are wanted only by name.
        WHEN starts_with(label, 'observer' || chr(31)) THEN replace(label, '_', chr(92) || '_') = ANY (include)
        ELSE label LIKE ANY (include) AND NOT label LIKE ANY (exclude)
    END
$$;
CREATE FUNCTION observer.column_names(row_type text) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    names text[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT json_object_keys(to_json(r.*))) FROM (SELECT (NULL::%s).*) r', row_type) INTO names;
    RETURN names;
END $$;
CREATE FUNCTION observer.count_entries(writer bigint) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT count(*) FROM log WHERE xid = writer);
END $$;
CREATE FUNCTION observer.count_parts(place bigint) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT count(*) FROM part WHERE position = place);
END $$;
CREATE FUNCTION observer.create_publications() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET lock_timeout TO '2s'
    SET client_min_messages TO 'error'
    AS $$
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    IF publications_version() IS NOT NULL THEN
        RETURN;
    END IF;
    DROP PUBLICATION IF EXISTS "observer_log", "observer_rows";
    CREATE PUBLICATION "observer_log" FOR TABLE log, published WITH (publish = 'insert');
    -- Otherwise another client's new generated column would fail the table's updates until the next check.
    EXECUTE 'CREATE PUBLICATION "observer_rows"' || CASE
        WHEN current_setting('server_version_num')::integer >= 180000 THEN ' WITH (publish_generated_columns = stored)' ELSE '' END;
END $$;
CREATE FUNCTION observer.create_trigger(watch_id bigint, target regclass, name text, events text, firing text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE TRIGGER %I AFTER %s ON %s %s EXECUTE FUNCTION "observer".capture_%s()',
        name, events, target, firing, watch_id);
    IF may_alter(target) THEN
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', target, name);
    END IF;
END $$;
CREATE FUNCTION observer.delete_trigger_name(watch_id bigint) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT trigger_name(watch_id, false) || '_delete'
$$;
CREATE FUNCTION observer.depose_relay(next_state text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    head bigint := (last_relayed()).position;
BEGIN
    DELETE FROM part WHERE position > head;
    INSERT INTO tick SELECT head, snapshot FROM tick ORDER BY position DESC LIMIT 1 ON CONFLICT DO NOTHING;
    UPDATE relay SET state = next_state, token = random_id(), began = pg_current_wal_insert_lsn() - '0/0', publications = NULL, drain_to = NULL;
END $$;
CREATE FUNCTION observer.drop_consumer_claims(consumer_name text) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    DELETE FROM claim WHERE starts_with(holder, 'consumer:' || consumer_name || ':')
$$;
CREATE FUNCTION observer.drop_relay_claim(claimant text) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    DELETE FROM relay_claim WHERE instance = claimant
$$;
CREATE FUNCTION observer.due(scope oid[]) RETURNS TABLE(target oid, schema_name text, table_name text, uncaptured boolean)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY
    WITH wanted AS (SELECT * FROM candidates(scope) c WHERE EXISTS (SELECT FROM claims_on(c.label)))
    SELECT coalesce(c.relation, w.relation), coalesce(c.schema_name, (w.facts).schema_name),
           coalesce(c.table_name, (w.facts).table_name),
           c.relation IS NOT NULL AND (w.id IS NULL OR ((f.facts).triggers, (f.facts).key, (f.facts).allowed)
               IS DISTINCT FROM ((w.facts).triggers, (w.facts).key, (w.facts).allowed)
               OR (f.facts).members IS DISTINCT FROM (w.facts).members
               OR ((w.facts).packed IS TRUE AND why_bypassed(c.relation) IS NOT NULL)
               OR ((w.facts).keys_only IS TRUE AND (f.facts).keys_only IS NULL))
    FROM wanted c
    FULL JOIN (SELECT * FROM watched WHERE relation = ANY (coalesce(scope, ARRAY(SELECT relation::oid FROM watched)))) w
        ON w.relation::oid = c.relation,
    LATERAL (SELECT facts_of(c.relation) AS facts OFFSET 0) f
    WHERE c.relation IS NULL OR w.id IS NULL OR w.facts::text IS DISTINCT FROM f.facts::text
    ORDER BY c.relation IS NOT NULL, w.id IS NULL, 1;
END $$;
CREATE FUNCTION observer.emit_barrier() RETURNS bigint
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT (pg_logical_emit_message(true, 'observer.barrier', ''::text) - '0/0')::bigint
$$;
CREATE FUNCTION observer.ended_between(since txid_snapshot, upto txid_snapshot) RETURNS TABLE(above bigint, below bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT unnest((txid_snapshot_xmax(since) - 1) || open), unnest(open || txid_snapshot_xmax(upto))
    FROM (SELECT ARRAY(SELECT x FROM (SELECT txid_snapshot_xip(upto)) xip(x) WHERE x >= txid_snapshot_xmax(since)) OFFSET 0) later(open)
    UNION ALL
    SELECT x - 1, x + 1 FROM (SELECT txid_snapshot_xip(since)) xip(x) WHERE txid_visible_in_snapshot(x, upto)
$$;
CREATE FUNCTION observer.entry_size(old text, new text, context text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT coalesce(octet_length(old), 0)::bigint + coalesce(octet_length(new), 0) + coalesce(octet_length(context), 0)
$$;
CREATE FUNCTION observer.extends_name(longer text, shorter text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT strpos(lower(longer), lower(shorter)) > 0 AND replace(lower(longer), lower(shorter), '_') ~ '^(?:[_0-9v]|new|old|tmp|temp|copy|bak|backup|next|shadow|rebuil[dt]|gho|alembic|dg)*$'
$_$;
CREATE FUNCTION observer.facts_of(target oid) RETURNS observer.facts
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $_$
DECLARE
    f facts;
    label text;
    ours text;
    tree oid[];
    guarded boolean;
BEGIN
    SELECT c.oid, n.nspname, c.relname INTO f.relation, f.schema_name, f.table_name
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = target AND NOT c.relispartition;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    label := f.schema_name || chr(31) || f.table_name;
    WITH RECURSIVE member(oid, relkind, relfilenode) AS (
        SELECT oid, relkind, relfilenode FROM pg_class WHERE oid = target
        UNION ALL
        SELECT c.* FROM member, LATERAL (
            SELECT oid, relkind, relfilenode FROM pg_class
            WHERE oid = ANY (ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = member.oid)) OFFSET 0) c
        WHERE member.relkind = 'p'
    )
    SELECT array_agg(oid), coalesce(array_agg(oid ORDER BY oid) FILTER (WHERE relkind = 'r' AND oid <> target), '{}'),
           md5(coalesce(string_agg(relfilenode::text, ',' ORDER BY oid), ''))
    INTO tree, f.leaves, f.storage FROM member;
    -- A virtual column has no value in a trigger, so it is left out as a secret one is.
    SELECT coalesce(array_agg(attnum || ':' || atttypid || ':' || attname ORDER BY attnum), '{}'),
           md5(coalesce(string_agg(xmin::text, ',' ORDER BY attnum), '')), bool_or(attgenerated = 'v'),
           coalesce(array_agg(attnum ORDER BY attnum) FILTER (WHERE attgenerated <> 'v'
               AND attnum NOT IN (SELECT s.attnum FROM hidden_columns(target) s)), '{}')
    INTO f.columns, f.touched, guarded, f.allowed
    FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped;
    IF guarded IS NOT TRUE AND NOT EXISTS (SELECT FROM hidden_columns(target)) AND NOT EXISTS (
        SELECT FROM claim, unnest(hide) p
        WHERE include <> '{}' AND label LIKE regexp_replace(p, chr(31) || '[^' || chr(31) || ']*$', '')
    ) THEN
        f.allowed := NULL;
    END IF;
    f.stamps := ARRAY(
        SELECT attnum || ':' || xmin FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped ORDER BY attnum);
    f.defaulted := (SELECT array_agg(attnum ORDER BY attnum) FROM pg_attribute WHERE attrelid = target AND atthasmissing);
    f.crashed := lacks_crash_mark(target, tree);
    IF f.leaves <> '{}' THEN
        f.unfilled := awaiting_rows(f.leaves);
        f.filled := (SELECT array_agg(DISTINCT relation) FROM write_mark WHERE relation = ANY (f.unfilled) AND attnum = 0);
    END IF;
    f.labels := labels_of(target);
    f.revision := installed_revision();
    f.key := coalesce((SELECT conkey FROM pg_constraint WHERE conrelid = target AND contype = 'p'), '{}');
    f.keys_only := (SELECT nullif(bool_and(label LIKE ANY (keys_only)), false) FROM claims_on(label) WHERE f.schema_name <> 'observer');
    IF EXISTS (SELECT FROM claims_on(label) WHERE label LIKE ANY (bulk)) THEN
        f.packed := nullif(why_unpacked(f) IS NULL, false);
    END IF;
    SELECT trigger_name(id, false) INTO ours FROM watched WHERE relation = target;
    -- With xmin, a trigger that was disabled and enabled again between two looks differs too.
    f.triggers := ARRAY(
        SELECT tgrelid || ':' || oid || ':' || xmin || CASE WHEN tgenabled IN ('D', 'R') THEN ':off' ELSE '' END
        FROM pg_trigger WHERE tgrelid = ANY (tree) AND starts_with(tgname::text, ours) ORDER BY oid);
    IF EXISTS (SELECT FROM relay) THEN
        f := with_stream(f, tree);
    END IF;
    RETURN f;
END $_$;
CREATE FUNCTION observer.finish_conversion() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    UPDATE meta SET format = installed_format() WHERE format < installed_format()
$$;
CREATE FUNCTION observer.forget_partitions(leaves oid[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    leaf regclass;
BEGIN
    FOR leaf IN SELECT tgrelid FROM pg_trigger WHERE tgrelid = ANY (leaves) AND tgname = '!observer_first_row' AND may_alter(tgrelid)
        -- One that has moved to another table is that one's concern.
        AND NOT EXISTS (SELECT FROM watched WHERE relation = pg_partition_root(tgrelid))
    LOOP
        EXECUTE format('DROP TRIGGER "!observer_first_row" ON %s', leaf);
    END LOOP;
    DELETE FROM write_mark WHERE relation = ANY (leaves) AND attnum = 0 AND awaiting_rows(ARRAY[relation]) IS NULL;
END $$;
CREATE FUNCTION observer.gap_between(was observer.facts, present observer.facts, exact boolean) RETURNS text
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT CASE
        WHEN was.relation <> present.relation THEN 'the table was restored'
        WHEN EXISTS (SELECT FROM unnest(lost_triggers(was, present)) t WHERE NOT (exact AND EXISTS (
            SELECT FROM pg_trigger WHERE oid = t AND age(xmin) <= 0 OFFSET 0)))
            THEN 'its triggers were disabled or dropped'
        WHEN was.streamed AND was_unpublished(was, present) THEN 'it was taken out of the publication'
        WHEN was.packed AND was.streamed IS NULL AND NOT exact AND why_bypassed(present.relation) IS NOT NULL
            THEN 'it was logged as a bulk table, but ' || why_bypassed(present.relation)
        WHEN NOT was.crashed AND NOT EXISTS (SELECT FROM crash_mark WHERE relation = was.relation)
            THEN 'it is unlogged, and the server has crashed'
    END
$$;
CREATE TABLE observer.watched (
    relation regclass NOT NULL,
    id bigint NOT NULL,
    layout bigint,
    facts observer.facts
);
CREATE FUNCTION observer.gap_in_writes(w observer.watched, present observer.facts, exact boolean, captured oid[]) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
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
CREATE FUNCTION observer.guard_partitions(present observer.facts) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    t regclass;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = present.relation AND tgname = '!observer_unpublished' AND tgenabled = 'A') THEN
        EXECUTE format('CREATE OR REPLACE TRIGGER "!observer_unpublished" AFTER INSERT OR UPDATE OR DELETE ON %s '
            'FOR EACH ROW EXECUTE FUNCTION note_unpublished()', present.relation::regclass);
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "!observer_unpublished"', present.relation::regclass);
    END IF;
    FOR t IN SELECT tgrelid FROM pg_trigger WHERE tgrelid = ANY (present.leaves) AND tgname = '!observer_unpublished' AND tgenabled <> 'D' LOOP
        EXECUTE format('ALTER TABLE ONLY %s DISABLE TRIGGER "!observer_unpublished"', t);
    END LOOP;
END $$;
CREATE FUNCTION observer.has_rows(tables oid[]) RETURNS boolean
    LANGUAGE sql
    AS $$
    SELECT EXISTS (SELECT FROM pg_catalog.unnest(tables) t WHERE pg_catalog.pg_relation_size(t) > 0)
$$;
CREATE TABLE observer.secret (
    pattern text NOT NULL,
    relation regclass NOT NULL,
    attnum smallint NOT NULL,
    name text NOT NULL,
    label text NOT NULL
);
ALTER TABLE ONLY observer.secret REPLICA IDENTITY FULL;
CREATE FUNCTION observer.hidden_columns(target oid) RETURNS SETOF observer.secret
    LANGUAGE sql STABLE
    AS $$
    SELECT * FROM secret WHERE relation = target AND EXISTS (SELECT FROM claim WHERE pattern = ANY (hide) AND include <> '{}')
$$;
CREATE FUNCTION observer.hold_relay(held_token bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    IF NOT EXISTS (SELECT FROM relay WHERE token = held_token) THEN
        RAISE SQLSTATE 'OB001' USING MESSAGE = 'another term has begun';
    END IF;
    RETURN (last_relayed()).position;
END $$;
CREATE FUNCTION observer.installed_format() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$SELECT 3$$;
CREATE FUNCTION observer.installed_revision() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$SELECT 1$$;
CREATE FUNCTION observer.is_own(written xid) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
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
CREATE FUNCTION observer.is_relayed(barrier bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT (last_relayed()).lsn >= barrier FROM relay WHERE state IN ('on', 'ending') AND began < barrier);
END $$;
CREATE FUNCTION observer.is_wanted(target oid) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    deadline timestamptz := (
        SELECT coalesce(greatest(until, pg_postmaster_start_time() + grace,
            CASE WHEN EXISTS (SELECT FROM claim WHERE expires_at IS NULL) THEN durable_until END), 'infinity') FROM demand);
    root oid := coalesce(pg_partition_root(target)::oid, target);
BEGIN
    IF now() < deadline THEN
        PERFORM set_config('observer.wanted_until', floor(extract(epoch FROM least(deadline, now() + interval '1 minute')))::text, false);
        RETURN true;
    END IF;
    -- With no unique key, no writer waits for another.
    INSERT INTO missed SELECT root WHERE root IS NOT NULL AND NOT EXISTS (SELECT FROM missed WHERE relation = root);
    RETURN false;
END $$;
CREATE FUNCTION observer.labels_of(target oid) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE used(oid) AS (
            SELECT atttypid FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND atttypid >= 16384
            UNION
            SELECT part FROM used JOIN pg_type t ON t.oid = used.oid, unnest(ARRAY[t.typbasetype, t.typelem]
                || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0)
                || ARRAY(SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid))) part
            WHERE part >= 16384
        )
        SELECT enumtypid || ':' || e.oid || ':' || md5(enumlabel) FROM used JOIN pg_enum e ON enumtypid = used.oid
        UNION ALL
        SELECT t.oid || ':0:' || md5(string_agg(attnum::text, ',' ORDER BY attnum))
        FROM used JOIN pg_type t ON t.oid = used.oid JOIN pg_attribute ON attrelid = t.typrelid
        WHERE attnum > 0 AND NOT attisdropped GROUP BY t.oid
        ORDER BY 1);
END $$;
CREATE FUNCTION observer.lacks_crash_mark(root oid, tree oid[]) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN CASE WHEN EXISTS (SELECT FROM pg_class WHERE oid = ANY (tree) AND relkind = 'r' AND relpersistence = 'u')
        THEN NOT EXISTS (SELECT FROM crash_mark WHERE relation = root) END;
END $$;
CREATE FUNCTION observer.last_message_seq() RETURNS bigint
    LANGUAGE sql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $_$
    SELECT greatest(
        (SELECT max(seq) FROM "observer$outbox"), (SELECT max(seq) FROM "observer$latest"), (SELECT max(seq) FROM "observer$inbox"))
$_$;
CREATE TABLE observer.relayed (
    lsn bigint NOT NULL,
    "position" bigint NOT NULL
);
CREATE FUNCTION observer.last_relayed() RETURNS observer.relayed
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    RETURN (SELECT relayed FROM relayed ORDER BY lsn DESC LIMIT 1);
END $$;
CREATE FUNCTION observer.layouts_of(writer bigint) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT skippable_by(layout, kind, shape) FROM log WHERE xid = writer AND kind <> 'W');
END $$;
CREATE FUNCTION observer.lead_relay(sender integer) RETURNS TABLE(new_token bigint, stored bigint)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    stored := (last_relayed()).lsn;
    UPDATE relay SET token = random_id() WHERE state IN ('on', 'ending') AND EXISTS (
        SELECT FROM pg_replication_slots WHERE slot_name = our_slot() AND active_pid = sender AND confirmed_flush_lsn - '0/0' <= stored)
    RETURNING token INTO new_token;
    IF FOUND THEN
        DELETE FROM part WHERE position > (last_relayed()).position;
        RETURN NEXT;
    END IF;
END $$;
CREATE FUNCTION observer.left_out(was observer.facts, present observer.facts) RETURNS smallint[]
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT ARRAY(
        SELECT number FROM (
            SELECT split_part(c, ':', 1)::int2 FROM unnest(present.columns) c
            EXCEPT SELECT split_part(c, ':', 1)::int2 FROM unnest(was.columns) c) gained(number)
        WHERE was.allowed IS NOT NULL AND present.keys_only IS NULL AND (number <> ALL (present.allowed)) IS NOT TRUE)
$$;
CREATE FUNCTION observer.locked_by_ddl() RETURNS oid[]
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
        AND mode IN ('ShareUpdateExclusiveLock', 'ShareRowExclusiveLock', 'AccessExclusiveLock'));
END $$;
CREATE FUNCTION observer.log_rows(layout_id bigint, operation text, drift text[], written text[], replaced text[], unnoted bigint, counter text, last_note bigint) RETURNS void
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $$
DECLARE
    packed integer := greatest(0, least(unnoted, cardinality(written)));
    olds text[] := CASE operation WHEN 'DELETE' THEN written ELSE replaced END;
    news text[] := CASE WHEN operation <> 'DELETE' THEN written END;
BEGIN
    IF packed > 0 THEN
        INSERT INTO "observer".log (seq, layout, kind, shape, old, new, version, padding)
        VALUES (pg_current_wal_insert_lsn() - '0/0' + (packed - 1), layout_id, CASE packed WHEN 1 THEN operation ELSE lower(operation COLLATE "C") END::"char",
            drift, array_to_string(olds[:packed], ''), array_to_string(news[:packed], ''), 'pack', nullif(repeat(' ', packed - 1), ''));
    END IF;
    FOR n IN packed + 1 .. cardinality(written) LOOP
        INSERT INTO "observer".log (layout, kind, shape, old, new, version)
        VALUES (layout_id, operation::"char", drift, olds[n], news[n], counter || last_note + n);
    END LOOP;
END $$;
CREATE FUNCTION observer.logged_since_key(target oid, layout_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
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
CREATE FUNCTION observer.longest_retention() RETURNS interval
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT max(retention) FROM claim WHERE expires_at > now()
$$;
CREATE FUNCTION observer.lost_triggers(was observer.facts, present observer.facts) RETURNS oid[]
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT ARRAY(
        SELECT split_part(t, ':', 2)::oid FROM (
            SELECT unnest(was.triggers) EXCEPT SELECT unnest(present.triggers)
            UNION SELECT t FROM unnest(present.triggers) t WHERE t LIKE '%:off') lost(t)
        WHERE present.relation IN (split_part(t, ':', 1)::oid, pg_partition_root(split_part(t, ':', 1)::oid)::oid))
$$;
CREATE FUNCTION observer.mark_context() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_catalog.pg_logical_emit_message(true, 'observer.context', pg_catalog.current_setting('observer.session_context'));
    RETURN NULL;
END $$;
CREATE FUNCTION observer.mark_contexts() RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    UPDATE relay SET marks_contexts = true WHERE NOT marks_contexts;
    RETURN FOUND;
END $$;
CREATE FUNCTION observer.mark_first_row() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    PERFORM mark_write(TG_RELID, 0);
    RETURN NULL;
END $$;
CREATE FUNCTION observer.mark_new_columns(root oid, shape text[], last_known integer, whole anyelement) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $_$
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
END $_$;
CREATE FUNCTION observer.mark_write(target oid, column_number integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    setting text := format('observer.marked_%s_%s', target, column_number);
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
CREATE FUNCTION observer.marker_is_intact() RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT count(*) = 1 AND bool_and(marker.epoch = meta.epoch AND marker.xmin::text = meta.marker) FROM marker, meta);
END $$;
CREATE FUNCTION observer.may_alter(target oid) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = target);
END $$;
CREATE FUNCTION observer.members_of(f observer.facts) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT concat(c.oid, ':', membership(c.oid), ':', relreplident, ':', (
            SELECT tgenabled FROM pg_trigger WHERE tgrelid = c.oid AND tgname = '!observer_unpublished'))
        FROM pg_class c WHERE c.oid = ANY (storing(f)) ORDER BY c.oid);
END $$;
CREATE FUNCTION observer.membership(target oid) RETURNS oid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN coalesce((
        SELECT oid FROM pg_publication_rel
        WHERE prrelid = target AND prpubid = (SELECT oid FROM pg_publication WHERE pubname = 'observer_rows')), 0);
END $$;
CREATE FUNCTION observer.mend(target oid, exact boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET client_min_messages TO 'error'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    w watched;
    present facts;
    quiet boolean;
BEGIN
    SELECT * INTO w FROM watched WHERE relation = target FOR UPDATE;
    PERFORM note_secrets(ARRAY[target]);
    present := facts_of(target);
    -- Null if nobody wants it. A table is no news to those who have only just asked for it.
    SELECT bool_and(claimed.fresh) INTO quiet FROM candidates(ARRAY[target]) c, claims_on(c.label) claimed;
    IF present.relation IS NOT NULL AND EXISTS (SELECT FROM secret) AND (CASE WHEN w.id IS NULL THEN exact OR NOT quiet
        ELSE (present.schema_name, present.table_name) <> ((w.facts).schema_name, (w.facts).table_name) END)
    THEN
        PERFORM note_possible_copy(present, w.id IS NULL, exact);
        present := facts_of(target);
    END IF;
    IF w.id IS NULL AND quiet IS NOT NULL THEN
        PERFORM watch(present, exact, quiet AND NOT exact);
    ELSIF w.id IS NOT NULL AND quiet IS NULL THEN
        PERFORM unwatch(w, present);
    ELSIF w.facts::text <> present::text THEN
        PERFORM rewatch(w, present, exact);
    END IF;
END $$;
CREATE FUNCTION observer.mend_all() RETURNS void
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT note_secrets(NULL);
    SELECT mend(target, false) FROM due(NULL);
$$;
CREATE FUNCTION observer.mend_touched(touched oid[], exact boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    scope oid[] := ARRAY(SELECT DISTINCT unnest(ARRAY[t, pg_partition_root(t)::oid]) FROM unnest(touched) t);
BEGIN
    PERFORM note_secrets(scope);
    PERFORM mend(target, exact) FROM due(scope);
    PERFORM set_config('observer.empty_partitions', '', true);
END $$;
CREATE FUNCTION observer.message_seq() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    seq bigint;
    intact boolean;
BEGIN
    SELECT m.seq_offset, k.xmin::text = m.marker INTO seq, intact FROM meta m LEFT JOIN marker k USING (epoch);
    seq := coalesce(seq, 0) + (pg_current_wal_insert_lsn() - '0/0');
    IF intact THEN
        RETURN seq;
    END IF;
    RETURN greatest(seq, last_message_seq() + 1);
END $$;
CREATE FUNCTION observer.newly_claimed(known text) RETURNS SETOF text[]
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    WITH live AS (SELECT *, md5(holder) = ANY (string_to_array(known, ',')) AS listed FROM claim WHERE (expires_at < now()) IS NOT TRUE)
    SELECT ARRAY(SELECT DISTINCT unnest(include) FROM live WHERE NOT listed)
    WHERE (SELECT count(*) FROM live WHERE listed) = cardinality(string_to_array(known, ','))
      AND ARRAY(SELECT unnest(hide) || (include = '{}') FROM live) <@ ARRAY(SELECT unnest(hide) || (include = '{}') FROM live WHERE listed)
$$;
CREATE FUNCTION observer.next_relay_step(failed bigint) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    r relay := (SELECT relay FROM relay);
    wanted boolean := EXISTS (SELECT FROM relay_claim WHERE until > now());
    slot record;
BEGIN
    -- Before the stored position, which only rises. Only what is stored is confirmed, so a slot beyond it has skipped.
    SELECT slot_name, wal_status, confirmed_flush_lsn - '0/0' AS confirmed INTO slot FROM pg_replication_slots WHERE slot_name = our_slot();
    IF r.state IN ('on', 'ending') THEN
        RETURN CASE
            WHEN (slot.wal_status <> 'lost' AND slot.confirmed <= (last_relayed()).lsn AND r.publications = publications_version()
                  AND r.token IS DISTINCT FROM failed) IS NOT TRUE THEN 'lose'
            WHEN r.lost IS NOT NULL THEN 'announce'
            WHEN r.state = 'on' THEN CASE WHEN NOT wanted THEN 'end' END
            WHEN wanted THEN 'resume'
            WHEN r.drain_to <= (last_relayed()).lsn THEN 'finish'
            WHEN r.drain_to IS NULL AND NOT EXISTS (SELECT FROM watched WHERE (facts).streamed) THEN 'drain'
        END;
    END IF;
    RETURN CASE
        WHEN wanted THEN CASE
            WHEN publications_version() IS NOT NULL AND (r.state = 'starting' AND r.publications = publications_version()) IS NOT TRUE
            THEN 'start' END
        WHEN r.state = 'starting' THEN 'abandon'
        WHEN r.state = 'clearing' AND NOT EXISTS (SELECT FROM watched WHERE (facts).streamed) THEN CASE
            WHEN r.lost IS NOT NULL THEN 'announce' WHEN slot.slot_name IS NULL THEN 'close' END
    END;
END $$;
CREATE FUNCTION observer.note(relation oid, noted_version text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF set_config('observer.noted_at', date_part('epoch', statement_timestamp())::text, true) IS NOT NULL
        AND (relation IS NULL OR (date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8) IS TRUE OR "observer".is_wanted(relation)) THEN
        INSERT INTO "observer".log (xid, layout, kind, context, version) VALUES (txid_current(), 0, 'W', NULL, noted_version);
    END IF;
    RETURN true;
END $$;
CREATE FUNCTION observer.note_copy(target oid, listed text[], positions integer[], sources text[], names text[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET lock_timeout TO '500ms'
    SET jit TO 'off'
    AS $$
DECLARE
    ours text[] := present_columns(target);
    filled text[] := CASE WHEN listed = '{}' THEN lower(ours::text)::text[] ELSE listed END;
    added boolean := false;
    s record;
BEGIN
    FOR s IN SELECT pattern, lower(attname) AS name, lower(present_columns(c.oid)::text)::text[] AS theirs
        FROM secret JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_attribute a ON attrelid = c.oid AND a.attnum = secret.attnum AND NOT attisdropped
        WHERE c.oid <> target AND lower(relname) = ANY (names) AND lower(nspname) = ANY (names)
    LOOP
        added := add_secrets(s.pattern, target, ARRAY(
            SELECT own FROM unnest(ours) own, unnest(positions, sources) source(place, name) WHERE CASE source.name
                WHEN '*' THEN lower(own) = filled[place + array_position(s.theirs, s.name)]
                WHEN '**' THEN CASE WHEN s.name = ANY (filled) THEN lower(own) = s.name
                                    ELSE lower(own) = ANY (filled) AND lower(own) <> ALL (s.theirs) END
                WHEN s.name THEN lower(own) = filled[1 + place + CASE WHEN place < 0 THEN cardinality(filled) ELSE 0 END]
            END)) OR added;
    END LOOP;
    IF added THEN
        PERFORM mend_touched(ARRAY[target], true);
    END IF;
END $$;
CREATE FUNCTION observer.note_empty_partitions(leaving regclass[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET row_security TO 'off'
    AS $$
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
    PERFORM set_config('observer.empty_partitions', empty::text, true);
END $$;
CREATE FUNCTION observer.note_possible_copy(present observer.facts, is_new boolean, seen boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    ours text[] := present_columns(present.relation);
    settled text[] := ARRAY(SELECT pattern FROM secret WHERE relation = present.relation);
    theirs text[];
    shared integer;
    s record;
BEGIN
    FOR s IN SELECT secret.*, table_name,
            extends_name(present.table_name, table_name) OR extends_name(table_name, present.table_name) AS related
        FROM secret, split_part(label, chr(31), 2) table_name
        WHERE relation <> present.relation AND split_part(label, chr(31), 1) = present.schema_name
    LOOP
        CONTINUE WHEN NOT s.related AND (seen OR NOT is_new);
        theirs := present_columns(s.relation);
        shared := (SELECT count(*) FROM unnest(theirs) name WHERE name = ANY (ours));
        IF theirs = '{}' AND s.table_name = present.table_name THEN
            -- It was dropped, but the log knows its other columns.
            theirs := nullif(ARRAY(
                SELECT shape[i] FROM layout, generate_series(4, cardinality(shape), 3) i
                WHERE shape[1:2] = ARRAY[present.schema_name, present.table_name]), '{}');
        ELSIF s.name <> ALL (theirs) OR NOT (s.related OR (theirs <@ ours AND ours <@ theirs)
            OR (shared >= 3 AND 4 * shared >= 3 * least(cardinality(theirs), cardinality(ours)) AND s.name = ANY (ours))) THEN
            CONTINUE;
        END IF;
        PERFORM add_secrets(s.pattern, present.relation, CASE
            WHEN seen OR s.name = ANY (ours) OR s.pattern = ANY (settled) THEN ARRAY[s.name]
            ELSE ARRAY(SELECT name FROM unnest(ours) name WHERE name <> ALL (theirs)) END);
    END LOOP;
END $$;
CREATE FUNCTION observer.note_row(relation oid, operation text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    counter text := concat('observer.noted_', relation, operation);
BEGIN
    RETURN NOT note(relation, counter || set_config(counter, (coalesce(nullif(current_setting(counter, true), '')::bigint, 0) + 1)::text, true));
END $$;
CREATE FUNCTION observer.note_secrets(scope oid[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
BEGIN
    PERFORM notice_restore();
    IF scope IS NULL THEN
        DELETE FROM claim WHERE expires_at < now();
        DELETE FROM secret WHERE NOT EXISTS (SELECT FROM claim WHERE secret.pattern = ANY (hide));
    END IF;
    IF NOT EXISTS (SELECT FROM claim WHERE hide <> '{}') THEN
        RETURN;
    END IF;
    INSERT INTO secret
    SELECT DISTINCT p, c.relation, a.attnum, a.attname, c.label
    FROM (SELECT DISTINCT unnest(hide) FROM claim) hidden(p), candidates(scope) c, LATERAL (
        SELECT attnum, attname FROM pg_attribute WHERE attrelid = c.relation AND attnum > 0 AND NOT attisdropped
        AND c.label LIKE regexp_replace(p, chr(31) || '[^' || chr(31) || ']*$', '') OFFSET 0) a
    WHERE c.label || chr(31) || a.attname LIKE p AND c.schema_name <> 'observer'
      AND NOT EXISTS (SELECT FROM secret s WHERE (s.pattern, s.relation::oid, s.attnum) = (p, c.relation, a.attnum));
    -- A table that takes the place of a dropped one inherits its secrets, by the names that they had last.
    INSERT INTO secret
    SELECT DISTINCT gone.pattern, c.relation, a.attnum, a.attname, c.label FROM secret gone, candidates(scope) c,
    LATERAL (SELECT attnum, attname FROM pg_attribute WHERE attrelid = c.relation AND attname = gone.name::name OFFSET 0) a
    WHERE c.label = gone.label AND NOT EXISTS (SELECT FROM pg_class WHERE oid = gone.relation OFFSET 0)
      AND NOT EXISTS (SELECT FROM secret s WHERE (s.pattern, s.relation::oid, s.attnum) = (gone.pattern, c.relation, a.attnum));
    UPDATE secret SET name = a.attname, label = c.label FROM candidates(scope) c,
    LATERAL (SELECT attnum, attname FROM pg_attribute WHERE attrelid = c.relation AND attnum > 0 AND NOT attisdropped OFFSET 0) a
    WHERE c.relation = secret.relation AND a.attnum = secret.attnum AND (a.attname <> secret.name OR c.label <> secret.label);
END $_$;
CREATE FUNCTION observer.note_unpublished() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    IF current_setting('observer.unpublished', true) IS DISTINCT FROM TG_RELID::text THEN
        PERFORM set_config('observer.unpublished', TG_RELID::text, true);
        INSERT INTO log (layout, kind, new)
        SELECT layout, 'G', 'a new partition was written to before it was published' FROM watched
        WHERE relation = pg_partition_root(TG_RELID) AND is_wanted(TG_RELID);
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION observer.note_write(relation oid, place tid, deleted boolean) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN "observer".note(relation, concat(relation, place, deleted));
END $$;
CREATE FUNCTION observer.notice_restore() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET client_min_messages TO 'error'
    AS $_$
DECLARE
    present origin;
    orphan regprocedure;
BEGIN
    IF marker_is_intact() THEN
        RETURN;
    END IF;
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    IF marker_is_intact() THEN
        RETURN;
    END IF;
    present := present_origin();
    IF (SELECT count(*) = 1 AND bool_and(marker.epoch = meta.epoch
            AND (o.system_id, o.database, o.facts_type) = (present.system_id, present.database, present.facts_type))
        FROM marker, meta, origin o) THEN
        -- The table was only rewritten where it stands, as pg_repack does.
        UPDATE meta SET marker = (SELECT xmin::text FROM marker);
        RETURN;
    END IF;
    -- A dump of the schema alone leaves no row, and triggers that nothing watches. One of the data alone adds rows.
    DELETE FROM meta WHERE format < (SELECT max(format) FROM meta);
    INSERT INTO meta SELECT installed_format(), installed_format(), 0, '', 0 WHERE NOT EXISTS (SELECT FROM meta);
    FOR orphan IN SELECT oid FROM pg_proc WHERE pronamespace = '"observer"'::regnamespace AND proname ~ '^capture_[0-9]+$'
        AND NOT EXISTS (SELECT FROM watched WHERE 'capture_' || id = proname)
    LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', orphan);
    END LOOP;
    PERFORM renew_epoch(epoch) FROM meta;
END $_$;
CREATE FUNCTION observer.noting_condition(row_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $_$
    SELECT format('current_setting("observer".begin_writes()) <> ''noted'' OR "observer".note_write(%1$s.tableoid, %1$s.ctid, %2$L)',
        row_name, row_name = 'OLD')
$_$;
CREATE FUNCTION observer.number_commits(OUT current_epoch bigint, OUT head bigint, OUT numbered bigint, OUT relaying boolean) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    since txid_snapshot;
    upto txid_snapshot;
    mode text;
    unsorted bigint[];
BEGIN
    IF marker_is_intact() IS NOT TRUE THEN
        PERFORM notice_restore();
    END IF;
    numbered := 0;
    FOR locked IN 0..1 LOOP
        SELECT (SELECT epoch FROM meta), position, snapshot::text, txid_current_snapshot(), (SELECT state FROM relay)
        INTO current_epoch, head, since, upto, mode FROM tick ORDER BY position DESC LIMIT 1;
        relaying := coalesce(mode <> 'off', false);
        IF mode IN ('on', 'ending') THEN
            SELECT (SELECT epoch FROM meta), position INTO current_epoch, head FROM relayed ORDER BY lsn DESC LIMIT 1;
            RETURN;
        END IF;
        EXIT WHEN locked = 1;
        PERFORM FROM ended_between(since, upto), LATERAL (SELECT FROM log WHERE xid > above AND xid < below LIMIT 1) entry LIMIT 1;
        IF NOT FOUND THEN
            RETURN;
        END IF;
        LOCK TABLE sequencer IN EXCLUSIVE MODE;
    END LOOP;
    -- A transaction that waited for another's row wrote its entry after the other's last.
    WITH ended AS (
        SELECT found.* FROM ended_between(since, upto), LATERAL (
            SELECT xid, max(seq) FILTER (WHERE kind <> 'W') AS last_seq, count(*) FILTER (WHERE kind <> 'W') AS entries,
                   bool_or(kind = 'W') AS noted, min(skippable_by(layout, kind, shape)) AS low, max(skippable_by(layout, kind, shape)) AS high,
                   max(entry_size(old, new, context)) AS widest
            FROM log WHERE xid > above AND xid < below GROUP BY xid
        ) found
    ), added AS (
        INSERT INTO tx (position, xid, last_seq, at, entries, widest, layouts)
        SELECT head + row_number() OVER (ORDER BY last_seq, xid), xid, last_seq, clock_timestamp(), entries, widest,
               CASE WHEN low = high THEN ARRAY[low] WHEN entries <= 1000 THEN layouts_of(xid) END
        FROM ended WHERE entries > 0
    )
    SELECT count(*) FILTER (WHERE entries > 0), array_agg(xid) FILTER (WHERE noted) INTO numbered, unsorted FROM ended;
    IF unsorted IS NOT NULL THEN
        PERFORM restore_order(unsorted);
        UPDATE tx SET last_seq = (SELECT max(seq) FROM log WHERE log.xid = tx.xid)
        WHERE position > head AND NOT EXISTS (SELECT FROM log WHERE log.xid = tx.xid AND log.seq = tx.last_seq OFFSET 0);
    END IF;
    IF numbered > 0 THEN
        head := head + numbered;
        INSERT INTO tick VALUES (head, upto::text::pg_snapshot);
    END IF;
END $$;
CREATE FUNCTION observer.once_visible(narrow bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    recent bigint := pg_snapshot_xmax(pg_current_snapshot())::text::bigint;
    wide bigint[] := ARRAY(SELECT recent + ((x - recent + 2147483648) & 4294967295) - 2147483648 FROM unnest(narrow) x);
    seen pg_snapshot;
BEGIN
    LOOP
        SELECT pg_current_snapshot() INTO seen FROM (SELECT) anew;
        EXIT WHEN NOT EXISTS (SELECT FROM unnest(wide) x WHERE NOT pg_visible_in_snapshot(x::text::xid8, seen));
        IF clock_timestamp() > statement_timestamp() + interval '3 seconds' THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = 'a commit is not visible yet, perhaps for want of a synchronous standby';
        END IF;
        PERFORM pg_sleep(0.001);
    END LOOP;
    RETURN wide;
END $$;
CREATE FUNCTION observer.order_of(sample anyelement, root regclass) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN nullif(column_names(pg_typeof(sample)::text), column_names(root::text));
EXCEPTION WHEN OTHERS THEN
    RETURN '{}';
END $$;
CREATE FUNCTION observer.our_slot() RETURNS name
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN 'observer_' || (SELECT oid FROM pg_database WHERE datname = current_database());
END $$;
CREATE FUNCTION observer.packing_block(relation oid, layout_id bigint, shape_now text, shape text[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $_$
    SELECT format($body$
        IF TG_OP <> 'TRUNCATE' THEN DECLARE
            counter text := concat('observer.noted_', TG_RELID, TG_OP);
            last_note bigint := coalesce(nullif(current_setting(counter, true), '')::bigint, 0);
            unnoted bigint;
            texts text[];
            old_texts text[];
            partner refcursor;
            n integer := 0;
            size bigint := 0;
        BEGIN
            SELECT count(*) INTO unnoted FROM written;
            IF unnoted = 0 THEN
                RETURN NULL;
            END IF;
            gap := CASE current_setting('observer.writes', true) WHEN 'open' THEN set_config('observer.writes', '', true)
                WHEN 'packing' THEN set_config('observer.writes', 'noted', true) END;
            IF last_note > 0 THEN
                gap := set_config(counter, greatest(0, last_note - unnoted)::text, true);
                SELECT last_note - unnoted, unnoted - last_note INTO last_note, unnoted;
            END IF;
            IF NOT %6$s THEN
                RETURN NULL;
            ELSIF TG_RELID <> %1$s::oid THEN
                gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
            ELSE
                drift := nullif(%3$s, %4$L::text[]);
                BEGIN
                    IF TG_OP = 'UPDATE' THEN
                        OPEN partner NO SCROLL FOR SELECT %5$s FROM replaced r;
                    END IF;
                    FOR new_text IN SELECT %5$s FROM written r LOOP
                        IF n = 2000 OR size > 262144 THEN
                            PERFORM "observer".log_rows(%2$s, TG_OP, drift, texts, old_texts, unnoted, counter, last_note);
                            SELECT unnoted - n, last_note + n, NULL, NULL, 0, 0 INTO unnoted, last_note, texts, old_texts, n, size;
                        END IF;
                        n := n + 1;
                        texts[n] := new_text;
                        size := size + octet_length(new_text);
                        IF partner IS NOT NULL THEN
                            FETCH partner INTO old_text;
                            old_texts[n] := old_text;
                            size := size + octet_length(old_text);
                        END IF;
                        IF size > 500000000 THEN
                            RAISE program_limit_exceeded;
                        END IF;
                    END LOOP;
                    IF partner IS NOT NULL THEN
                        CLOSE partner;
                    END IF;
                    gap := NULL;
                EXCEPTION WHEN OTHERS THEN
                    gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
                END;
            END IF;
            -- Outside the block above, so that a small statement takes no subtransaction id.
            IF gap IS NULL THEN
                PERFORM "observer".log_rows(%2$s, TG_OP, drift, texts, old_texts, unnoted, counter, last_note);
            ELSE
                INSERT INTO "observer".log (layout, kind, shape, new) VALUES (%2$s, 'G', drift, gap);
            END IF;
            RETURN NULL;
        END; END IF;$body$, relation, layout_id, shape_now, shape,
        'CASE WHEN drift IS NULL THEN textin(record_out(r.*)) ELSE "observer".row_text(r.*) END', wanted_condition())
$_$;
CREATE FUNCTION observer.present_columns(target oid) RETURNS text[]
    LANGUAGE sql STABLE
    AS $$
    SELECT ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
$$;
CREATE TABLE observer.origin (
    system_id text NOT NULL,
    timeline text NOT NULL,
    database oid NOT NULL,
    facts_type oid NOT NULL,
    unconfirmed text[] NOT NULL,
    confirm_by timestamp with time zone
);
CREATE FUNCTION observer.present_origin() RETURNS observer.origin
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    present origin := ('', '', (SELECT oid FROM pg_database WHERE datname = current_database()), 'facts'::regtype::oid, '{}', NULL);
BEGIN
    present.system_id := (pg_control_system()).system_identifier;
    present.timeline := left(pg_walfile_name(pg_current_wal_insert_lsn()), 8);
    RETURN present;
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN
    RETURN present;
END $$;
CREATE FUNCTION observer.projection(shape text[], of_row text, kept smallint[] DEFAULT NULL::smallint[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT 'textin(record_out(ROW(' || coalesce(string_agg(
        CASE WHEN shape[i - 1]::int2 <> ALL (kept) THEN 'NULL::text' ELSE format('%s.%I', of_row, shape[i]) END, ',' ORDER BY i), '') || ')))'
    FROM generate_series(4, cardinality(shape), 3) i
$$;
CREATE FUNCTION observer.prune(at_least interval, at_most interval) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    horizon timestamptz := now() - greatest(at_least, longest_retention());
    passed bigint := (SELECT min(tx - (ordinal < 999999999999999999)::integer) FROM consumer JOIN meta USING (epoch));
    upto bigint;
    deleted bigint;
BEGIN
    IF EXISTS (SELECT FROM relay) THEN
        PERFORM prune_relay();
    END IF;
    SELECT max(position) INTO upto FROM (SELECT * FROM tx ORDER BY position LIMIT 1000) oldest
    WHERE (at < horizon AND (passed IS NULL OR position <= passed)) OR at < now() - at_most;
    IF upto IS NULL THEN
        RETURN false;
    END IF;
    PERFORM FROM meta FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    UPDATE meta SET pruned_to = upto WHERE pruned_to < upto;
    DELETE FROM log WHERE ctid = ANY (ARRAY(
        SELECT l.ctid FROM (SELECT xid FROM tx WHERE position <= upto ORDER BY position OFFSET 0) t,
            LATERAL (SELECT ctid FROM log WHERE log.xid = t.xid OFFSET 0) l LIMIT 5000));
    GET DIAGNOSTICS deleted = ROW_COUNT;
    DELETE FROM part WHERE ctid = ANY (ARRAY(SELECT ctid FROM part WHERE position <= upto LIMIT 20));
    IF deleted < 5000 AND NOT FOUND THEN
        DELETE FROM tx WHERE position <= upto;
        DELETE FROM tick WHERE position < least(upto, (SELECT max(position) FROM tick));
        -- The margin is for a transaction that wrote with a layout long before it committed.
        -- A consumer that has yet to meet its gap needs the names of the tables that went within it.
        DELETE FROM layout WHERE retired_at < least(horizon, (SELECT at FROM tx ORDER BY position LIMIT 1)) - interval '7 days'
        AND NOT EXISTS (SELECT FROM consumer c, meta m WHERE c.epoch <> m.epoch OR c.tx <= m.pruned_to AND c.tx < upto);
    END IF;
    RETURN true;
END $$;
CREATE FUNCTION observer.prune_relay() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    last relayed := last_relayed();
    oldest_needed bigint := (SELECT restart_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = our_slot());
BEGIN
    DELETE FROM relayed WHERE ctid = ANY (ARRAY(SELECT ctid FROM relayed WHERE lsn < last.lsn FOR UPDATE SKIP LOCKED));
    DELETE FROM published WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM published p WHERE since < oldest_needed AND (root IS NULL OR EXISTS (
            SELECT FROM published later WHERE later.relation = p.relation AND later.since > p.since AND later.since < oldest_needed))
        FOR UPDATE SKIP LOCKED));
    DELETE FROM relay WHERE state = 'off' AND NOT EXISTS (SELECT FROM tx WHERE position <= last.position);
    IF FOUND THEN
        DELETE FROM relayed;
    END IF;
END $$;
CREATE FUNCTION observer.publications_version() RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN (
        SELECT concat_ws(':', r.oid, r.xmin, l.oid, l.xmin, entries.oid, mappings.oid)
        FROM pg_publication r, pg_publication l, pg_publication_rel entries, pg_publication_rel mappings
        WHERE r.pubname = 'observer_rows' AND r.pubinsert AND r.pubupdate AND r.pubdelete AND r.pubtruncate
          AND NOT r.puballtables AND NOT r.pubviaroot AND pg_has_role(r.pubowner, 'USAGE')
          AND l.pubname = 'observer_log' AND l.pubinsert AND NOT (l.pubupdate OR l.pubdelete OR l.pubtruncate)
          AND (entries.prpubid, entries.prrelid) = (l.oid, 'log'::regclass::oid)
          AND (mappings.prpubid, mappings.prrelid) = (l.oid, 'published'::regclass::oid));
END $$;
CREATE FUNCTION observer.publish(present observer.facts, layout_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    t record;
BEGIN
    FOR t IN SELECT oid, relreplident FROM pg_class WHERE oid = ANY (storing(present))
        AND (relreplident <> 'f' OR membership(oid) = 0 OR root_in_stream(oid) IS DISTINCT FROM present.relation) ORDER BY oid
    LOOP
        IF t.relreplident <> 'f' THEN
            INSERT INTO former_identity VALUES (t.oid, t.relreplident, (
                SELECT relname FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = t.oid AND indisreplident))
            ON CONFLICT (relation) DO UPDATE SET kind = excluded.kind, index_name = excluded.index_name;
        END IF;
        EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY FULL', t.oid::regclass);
        IF membership(t.oid) = 0 THEN
            EXECUTE format('ALTER PUBLICATION "observer_rows" ADD TABLE ONLY %s', t.oid::regclass);
        END IF;
        INSERT INTO published (relation, root) SELECT t.oid, present.relation WHERE t.oid <> present.relation;
    END LOOP;
    IF (SELECT (root, layout, leaves) = (present.relation, layout_id, cardinality(present.leaves))
        FROM published WHERE relation = present.relation ORDER BY since DESC LIMIT 1) IS NOT TRUE THEN
        INSERT INTO published (relation, root, layout, leaves) VALUES (present.relation, present.relation, layout_id, cardinality(present.leaves));
    END IF;
    IF (SELECT relkind = 'p' FROM pg_class WHERE oid = present.relation) THEN
        PERFORM guard_partitions(present);
    END IF;
    FOR t IN SELECT unnest(present.unmarked)::regclass AS name LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER "!observer_context" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s '
            'WHEN (current_setting(''observer.session_context'', true) <> '''') EXECUTE FUNCTION mark_context()', t.name);
        EXECUTE format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER "!observer_context"', t.name);
    END LOOP;
END $$;
CREATE FUNCTION observer.published_at(target oid, lsn bigint, xids bigint[], types oid[]) RETURNS TABLE(root oid, layout bigint, leaves integer, since bigint, until bigint, shape text, key text, type_names text, column_numbers text, column_names text, doubt text)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    PERFORM once_visible(xids);
    RETURN QUERY
    SELECT top.root, top.layout, top.leaves, greatest(own.since, top.since),
           (SELECT min(p.since) FROM published p WHERE p.relation IN (target, top.root) AND p.since > lsn), l.shape::text, l.key::text,
           ARRAY(SELECT CASE WHEN EXISTS (SELECT FROM pg_type WHERE oid = t) THEN type_name(t) ELSE '' END FROM unnest(types) t)::text,
           coalesce(now.numbers, '{}')::text, coalesce(now.names, '{}')::text,
           coalesce(top.doubt, (SELECT why_misread(w.facts) FROM watched w WHERE w.relation = top.root AND w.layout = top.layout))
    FROM (SELECT * FROM published p WHERE p.relation = target AND p.since <= lsn ORDER BY p.since DESC LIMIT 1) own,
    LATERAL (SELECT * FROM published p WHERE p.relation = own.root AND p.since <= lsn ORDER BY p.since DESC LIMIT 1) top
    JOIN layout l ON l.id = top.layout,
    LATERAL (SELECT array_agg(attnum ORDER BY attnum) AS numbers, array_agg(attname ORDER BY attnum) AS names
             FROM pg_attribute WHERE attrelid = top.root AND attnum > 0 AND NOT attisdropped) now;
END $$;
CREATE FUNCTION observer.raise_seq_offset() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    last bigint := last_message_seq();
BEGIN
    IF last IS NOT NULL THEN
        UPDATE meta SET seq_offset = greatest(seq_offset, last + 1 - (pg_current_wal_insert_lsn() - '0/0'));
    END IF;
END $$;
CREATE FUNCTION observer.random_id() RETURNS bigint
    LANGUAGE sql
    AS $$
    SELECT ('x' || pg_catalog.left(pg_catalog.md5(pg_catalog.gen_random_uuid()::text), 15))::bit(60)::bigint
$$;
CREATE FUNCTION observer.read_log(after_position bigint, after_seq bigint, most_rows integer, most_bytes bigint, largest bigint, skipped bigint[] DEFAULT '{}'::bigint[]) RETURNS TABLE(tx_position bigint, tx_xid bigint, tx_witness text, seq bigint, micros bigint, layout bigint, kind "char", shape text, column_order text, old text, new text, context text, packed bytea)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
BEGIN
    -- Transactions of small entries that are all wanted need no weighing or skipping, which is half of the work.
    RETURN QUERY
    SELECT t.position, t.xid, CASE WHEN l.seq = t.last_seq THEN t.xid || '/' || l.seq END, l.seq, (date_part('epoch', l.at) * 1000000)::bigint,
           l.layout, CASE WHEN l.seq = t.last_seq AND t.entries > 1 AND t.entries <> count_entries(t.xid) THEN '!' ELSE l.kind END,
           l.shape::text, l.column_order::text, l.old, l.new, l.context, NULL::bytea
    FROM (SELECT position, xid, last_seq, entries,
                 bool_and((widest <= least(largest, most_bytes / most_rows) AND (skipped = '{}' OR NOT layouts && skipped)) IS TRUE)
                     OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) AS plain
          FROM tx WHERE position >= after_position ORDER BY position LIMIT most_rows) t,
        LATERAL (SELECT * FROM log WHERE xid = t.xid AND seq > CASE WHEN t.position = after_position THEN after_seq ELSE -1 END
                 ORDER BY seq OFFSET 0) l
    WHERE t.plain LIMIT most_rows;
    IF FOUND THEN
        RETURN;
    END IF;
    RETURN QUERY
    WITH scanned AS (
        SELECT position, xid, last_seq, entries, body, CASE WHEN layouts <@ skipped THEN position END AS passed,
               CASE WHEN position = after_position THEN after_seq ELSE -1 END AS after
        FROM tx WHERE position >= after_position ORDER BY position LIMIT CASE WHEN skipped <> '{}' THEN most_bytes / 200 + 1 END
    ), run AS (
        SELECT *, lag(passed) OVER () = passed - 1 AS follows, lead(passed) OVER () = passed + 1 AS followed FROM scanned
    ), entry AS (
        SELECT t.position, t.xid, t.entries, l.*, entry_size(l.old, l.new, l.context) + coalesce(octet_length(l.packed), 0) AS size
        FROM run t, LATERAL (
            (SELECT seq, seq = t.last_seq AS last, at, layout, kind, shape, column_order, old, new, context, NULL::bytea AS packed
             FROM log WHERE t.passed IS NULL AND t.body IS NULL AND xid = t.xid AND seq > t.after
             AND (skipped = '{}' OR seq = t.last_seq OR skippable_by(layout, kind, shape) <> ALL (skipped)) ORDER BY seq)
            UNION ALL
            (SELECT last_seq, false, NULL, NULL, 'P', NULL, NULL, NULL, NULL, NULL, body
             FROM part WHERE t.passed IS NULL AND t.body IS NOT NULL AND t.entries > 0 AND position = t.position AND last_seq > t.after
             ORDER BY last_seq)
            UNION ALL
            SELECT t.last_seq, true, NULL, NULL, CASE WHEN t.passed IS NULL THEN 'P' WHEN t.follows THEN '=' ELSE '-' END::"char",
                   NULL, NULL, NULL, NULL, NULL, CASE WHEN t.passed IS NULL THEN t.body END
            WHERE t.passed IS NOT NULL OR t.body IS NOT NULL
        ) l WHERE (t.follows AND t.followed) IS NOT TRUE LIMIT most_rows
    ), weighed AS (
        -- A packed byte becomes more of the reader's heap, and a part is a page's worth by itself.
        SELECT *, size <= CASE kind WHEN 'P' THEN largest + 1048576 ELSE largest END AS fits,
               sum(least(CASE WHEN kind IN ('i', 'u', 'd') THEN size * 8 WHEN kind <> 'P' THEN size WHEN last THEN size * 4 END, most_bytes)::integer)
                   OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
        FROM entry
    )
    SELECT position, xid, CASE WHEN last THEN xid || '/' || seq END, seq, (date_part('epoch', at) * 1000000)::bigint, layout,
           CASE WHEN last AND entries <> CASE WHEN kind IN ('-', '=') THEN NULL
                    WHEN kind = 'P' THEN CASE WHEN entries > 0 THEN count_parts(position) END
                    WHEN entries > 1 THEN count_entries(xid) END THEN '!'
                WHEN fits OR kind IN ('-', '=') THEN kind ELSE '?' END,
           CASE WHEN fits THEN shape::text END, CASE WHEN fits THEN column_order::text END, CASE WHEN fits THEN old END,
           CASE WHEN fits THEN new END, CASE WHEN fits THEN context END, CASE WHEN fits THEN packed END
    FROM weighed WHERE coalesce(earlier, 0) < most_bytes;
END $$;
CREATE FUNCTION observer.read_sorted(streamed_xid bigint, after_seq bigint, first_page boolean, largest bigint) RETURNS TABLE(seq bigint, layout bigint, kind "char", shape text, column_order text, old text, new text, context text)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    wide bigint[] := once_visible(ARRAY[streamed_xid]);
    size bigint;
    bytes bigint := 0;
BEGIN
    IF first_page THEN
        PERFORM restore_order(wide);
    END IF;
    FOR seq, layout, kind, shape, column_order, old, new, context, size IN
        SELECT l.seq, l.layout, l.kind, l.shape, l.column_order, l.old, l.new, l.context,
            coalesce(octet_length(l.old), 0)::bigint + coalesce(octet_length(l.new), 0) + coalesce(octet_length(l.context), 0)
        FROM log l WHERE l.xid = wide[1] AND l.seq > after_seq ORDER BY l.seq LIMIT 2000
    LOOP
        IF size > largest THEN
            SELECT 'G', NULL, NULL, NULL, 'a row was too large to log', NULL, 0 INTO kind, shape, column_order, old, new, context, size;
        END IF;
        RETURN NEXT;
        bytes := bytes + size;
        EXIT WHEN bytes > 1000000;
    END LOOP;
END $$;
CREATE FUNCTION observer.reads_committed() RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT pg_catalog.current_setting('transaction_isolation') = 'read committed'
$$;
CREATE TABLE observer.layout (
    id bigint NOT NULL,
    shape text[] NOT NULL,
    key smallint[] NOT NULL,
    retired_at timestamp with time zone,
    keys_only boolean
);
CREATE FUNCTION observer.reads_otherwise(was observer.facts, present observer.facts, earlier observer.layout, later observer.layout) RETURNS boolean
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    WITH shown AS (
        SELECT is_later, shape[i - 1] AS number, shape[i] AS name, replace(shape[i + 1], 'varchar', 'text') AS type
        FROM (VALUES (false, earlier.shape), (true, later.shape)) l(is_later, shape), generate_series(4, cardinality(shape), 3) i
    ), differing AS (SELECT bool_and(is_later) AS gained, number, name FROM shown GROUP BY number, name, type HAVING count(*) = 1)
    SELECT earlier.key <> later.key OR EXISTS (
        SELECT FROM differing WHERE NOT gained OR number IN (SELECT split_part(c, ':', 1) FROM unnest(was.columns) c) OR EXISTS (
            SELECT FROM pg_attribute WHERE attrelid = ANY (present.relation || present.leaves) AND attname = name::name AND atthasmissing))
$$;
CREATE FUNCTION observer.remembered_condition() RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT $e$date_part('epoch', now()) < nullif(current_setting('observer.wanted_until', true), '')::float8$e$
$_$;
CREATE FUNCTION observer.renew_claim(claimant text, wanted text[], unwanted text[], hidden text[], is_new boolean, lifetime interval, keys_alone text[] DEFAULT '{}'::text[], in_bulk text[] DEFAULT '{}'::text[]) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    INSERT INTO claim VALUES (claimant, wanted, unwanted, hidden, is_new, lifetime, now() + lifetime, keys_alone, in_bulk)
    ON CONFLICT (holder) DO UPDATE SET expires_at = greatest(claim.expires_at, excluded.expires_at)
$$;
CREATE FUNCTION observer.renew_demand(retention interval, max_age interval) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    INSERT INTO demand VALUES (true, now() + greatest(retention, '3 seconds'), now() + max_age, least(retention, '1 minute'))
    ON CONFLICT (single) DO UPDATE SET until = greatest(demand.until, excluded.until),
        durable_until = greatest(demand.durable_until, excluded.durable_until), grace = excluded.grace
$$;
CREATE FUNCTION observer.renew_epoch(outdated bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    renewed bigint := random_id();
    written_by text;
    seen pg_snapshot;
    secrets secret[];
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    IF NOT EXISTS (SELECT FROM meta WHERE epoch = outdated) THEN
        RETURN;
    END IF;
    -- One statement, so that each transaction is either deleted or still to be numbered.
    WITH deleted AS (DELETE FROM log) SELECT pg_current_snapshot() INTO seen;
    DELETE FROM tx;
    DELETE FROM tick;
    -- The relay begins a new term, in which it skips what the new tick saw.
    DELETE FROM part;
    UPDATE relayed SET position = 0 WHERE lsn = (SELECT max(lsn) FROM relayed);
    UPDATE relay SET token = random_id();
    DELETE FROM marker;
    INSERT INTO tick VALUES (0, seen);
    INSERT INTO marker VALUES (renewed) RETURNING xmin::text INTO written_by;
    UPDATE meta SET epoch = renewed, marker = written_by, pruned_to = 0;
    PERFORM raise_seq_offset();
    DELETE FROM origin;
    INSERT INTO origin SELECT * FROM present_origin();
    -- A restore closes the gaps that dropped columns left in the numbers.
    -- A column that was dropped and added again has two rows, which become one.
    secrets := ARRAY(SELECT s FROM secret s);
    DELETE FROM secret;
    INSERT INTO secret
    SELECT DISTINCT ON (1, 2, 3) s.pattern, s.relation, coalesce(
        (SELECT a.attnum FROM pg_attribute a WHERE a.attrelid = s.relation AND a.attname = s.name),
        -abs(s.attnum)), s.name, s.label
    FROM unnest(secrets) s;
END $$;
CREATE FUNCTION observer.report_missed() RETURNS SETOF text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET lock_timeout TO '500ms'
    AS $$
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
CREATE FUNCTION observer.restore_identity(target oid) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    former former_identity;
BEGIN
    DELETE FROM former_identity WHERE relation = target RETURNING * INTO former;
    IF FOUND AND (SELECT relreplident = 'f' AND may_alter(oid) FROM pg_class WHERE oid = target) AND NOT EXISTS (
        SELECT FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid JOIN pg_namespace n ON n.nspname || '_rows' = pubname
        WHERE prrelid = target AND EXISTS (SELECT FROM pg_proc WHERE proname = 'steer_relay' AND pronamespace = n.oid))
    THEN
        EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY %s', target::regclass, CASE
            WHEN former.kind = 'n' THEN 'NOTHING'
            WHEN EXISTS (
                SELECT FROM pg_index JOIN pg_class c ON c.oid = indexrelid
                WHERE indrelid = target AND relname = former.index_name AND indisunique AND NOT EXISTS (
                    SELECT FROM pg_attribute WHERE attrelid = target AND NOT attnotnull AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])))
                THEN format('USING INDEX %I', former.index_name)
            ELSE 'DEFAULT' END);
    END IF;
END $$;
CREATE FUNCTION observer.restore_order(xids bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    WITH note AS (
        DELETE FROM log WHERE xid = ANY (xids) AND kind = 'W' RETURNING xid, seq, version
    ), step AS (
        SELECT xid, seq, version, seq AS noted, NULL::tid AS entry, 0 AS width FROM note
        UNION ALL
        SELECT xid, seq, version, NULL, ctid, 2 + coalesce(octet_length(padding), 0) FROM log WHERE xid = ANY (xids) AND kind <> 'W'
    ), timed AS (
        -- A version can recur after a TRUNCATE, so the latest note counts.
        SELECT xid, seq, version, entry, width, min(noted) OVER (PARTITION BY xid) AS first_note,
               max(noted) OVER (PARTITION BY xid, version COLLATE "C" ORDER BY seq) AS own_note
        FROM step
    ), ranked AS (
        -- A row that has a version and no note was written before the first note.
        SELECT xid, seq, entry, width, CASE WHEN version IS NULL THEN seq ELSE coalesce(own_note, first_note - 1) END AS written
        FROM timed WHERE entry IS NOT NULL AND seq > first_note
    ), sorted AS (
        SELECT xid, max(seq) AS last, max(width) > 2 AS has_pack, array_agg(seq ORDER BY seq) AS places, array_agg(entry ORDER BY seq) AS holders,
               array_agg(entry ORDER BY written, seq) AS entries, array_agg(width ORDER BY written, seq) AS widths
        FROM ranked GROUP BY xid
    ), move AS (
        SELECT entry, CASE WHEN has_pack THEN last + sum(width) OVER (PARTITION BY xid ORDER BY n) ELSE place - 2 END AS place
        FROM sorted, unnest(places, holders, entries, widths) WITH ORDINALITY u(place, holder, entry, width, n) WHERE has_pack OR entry <> holder
    )
    UPDATE log SET seq = move.place FROM move WHERE log.ctid = move.entry;
END $$;
CREATE FUNCTION observer.restream(w observer.watched, present observer.facts, layout_id bigint, wait_for_writers boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    was facts := w.facts;
    gone oid[] := ARRAY(SELECT unnest(was.leaves) EXCEPT SELECT unnest(present.leaves));
BEGIN
    IF wait_for_writers THEN
        EXECUTE format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', present.relation::regclass);
    END IF;
    IF was.relation = present.relation THEN
        PERFORM unpublish(still_under(was.relation, gone));
    END IF;
    IF present.streamed THEN
        PERFORM publish(present, layout_id);
    ELSE
        PERFORM attach_rows(w.id, present);
        PERFORM attach_truncate(w.id, t) FROM unnest(present.relation || present.leaves) t;
        PERFORM unpublish(present.relation || present.leaves);
    END IF;
END $$;
CREATE FUNCTION observer.rewatch(w observer.watched, present observer.facts, exact boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    was facts := w.facts;
    gap text := gap_between(was, present, exact);
    -- A restored table has new storage too. Its gap says so, and alone can become one with the gap of the new epoch.
    rewritten boolean := was.relation = present.relation AND (was_rewritten(was, present) OR was_relabelled(was, present));
    lost oid[] := lost_triggers(was, present);
    gone oid[] := ARRAY(SELECT unnest(was.leaves) EXCEPT SELECT unnest(present.leaves));
    gained oid[] := ARRAY(SELECT unnest(present.leaves) EXCEPT SELECT unnest(was.leaves));
    -- Open writers must then be waited for, so that none of their doubtful entries can come after what is logged here.
    doubtful boolean := gap IS NOT NULL OR (NOT exact AND (
        was.key <> present.key OR left_out(was, present) <> '{}' OR why_misread(was) IS NOT NULL));
    -- The new partitions whose rows have all been logged. This comes first, since attaching rewrites the triggers.
    captured oid[] := ARRAY(SELECT leaf FROM unnest(gained) leaf WHERE was_born_captured(w.id, leaf));
    strays oid[] := gone;
    layout_id bigint := w.layout;
    t record;
BEGIN
    IF was.packed AND present.packed IS NULL AND was.streamed IS NULL THEN
        -- Only the table's owner could drop the statement triggers by themselves.
        EXECUTE format('DROP FUNCTION IF EXISTS "observer".capture_%s() CASCADE', w.id);
    END IF;
    IF (was.relation, was.schema_name, was.table_name, was.columns, was.key, was.allowed, was.keys_only) IS DISTINCT FROM
        (present.relation, present.schema_name, present.table_name, present.columns, present.key, present.allowed, present.keys_only)
        OR (was.revision, was.packed) IS DISTINCT FROM (present.revision, present.packed)
        OR gap IS NOT NULL OR (was.streamed AND present.streamed IS NULL) THEN
        layout_id := write_capture(w.id, present);
        UPDATE layout SET retired_at = now() WHERE id = w.layout;
    END IF;
    IF was.streamed THEN
        PERFORM restream(w, present, layout_id, doubtful);
    ELSIF doubtful OR was.packed IS DISTINCT FROM present.packed THEN
        PERFORM attach_rows(w.id, present);
        PERFORM attach_truncate(w.id, leaf) FROM unnest(present.relation || present.leaves) leaf;
        strays := ARRAY(SELECT tgrelid FROM pg_trigger WHERE tgname = trigger_name(w.id, true)
                        EXCEPT SELECT unnest(present.relation || present.leaves));
    ELSE
        -- The row triggers must fit the function that has just been written. The old ones have logged all until now.
        IF was.revision IS DISTINCT FROM present.revision THEN
            PERFORM attach_rows(w.id, present);
        END IF;
        -- Only what is missing, which is on tables that the DDL itself has locked. Any other lock could stop its writers.
        PERFORM attach_truncate(w.id, leaf) FROM unnest(gained) leaf;
        FOR t IN SELECT tgrelid, tgname FROM pg_trigger WHERE oid = ANY (lost) AND tgenabled <> 'A' LOOP
            IF may_alter(t.tgrelid) THEN
                EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', t.tgrelid::regclass, t.tgname);
            ELSIF t.tgname = trigger_name(w.id, true) THEN
                PERFORM attach_truncate(w.id, t.tgrelid);
            ELSE
                PERFORM attach_rows(w.id, present);
            END IF;
        END LOOP;
    END IF;
    gap := coalesce(gap, gap_in_writes(w, present, exact, captured));
    PERFORM forget_partitions(gone) WHERE gone <> '{}';
    DELETE FROM write_mark WHERE relation = was.relation AND attnum = ANY (left_out(was, present));
    FOR t IN SELECT tgrelid, tgname FROM pg_trigger WHERE tgrelid = ANY (strays) AND tgname = trigger_name(w.id, true) LOOP
        IF may_alter(t.tgrelid) THEN
            EXECUTE format('DROP TRIGGER %I ON %s', t.tgname, t.tgrelid::regclass);
        END IF;
    END LOOP;
    INSERT INTO log (layout, kind, old, new)
    SELECT layout_id, 'A', w.layout, CASE WHEN rewritten OR (gap IS NOT NULL AND NOT exact) THEN 'reread'
                                          WHEN reads_otherwise(was, present, a, b) THEN 'layout' END
    FROM layout a, layout b WHERE a.id = w.layout AND b.id = layout_id AND (rewritten OR (a.shape, a.key) <> (b.shape, b.key));
    IF gap IS NOT NULL THEN
        INSERT INTO log (layout, kind, new) VALUES (layout_id, 'G', gap);
    END IF;
    IF layout_id <> w.layout OR lost || gained <> '{}' THEN
        present.triggers := (facts_of(present.relation)).triggers;
    END IF;
    present := settle_stream(w.id, was.streamed, present, layout_id);
    present := settle_marks(present, CASE WHEN was.revision IS NULL OR was.relation <> present.relation THEN present.leaves ELSE gained END, exact);
    UPDATE watched SET layout = layout_id, facts = present WHERE relation = w.relation;
END $$;
CREATE FUNCTION observer.root_in_stream(target oid) RETURNS oid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT root FROM published WHERE relation = target ORDER BY since DESC LIMIT 1);
END $$;
CREATE FUNCTION observer.row_text(whole anyelement) RETURNS text
    LANGUAGE plpgsql STRICT
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "DateStyle" TO 'ISO, YMD'
    SET "TimeZone" TO 'UTC'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$BEGIN RETURN textin(record_out(whole)); END$$;
CREATE FUNCTION observer.send_barrier() RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    r relay := (SELECT relay FROM relay);
BEGIN
    RETURN CASE WHEN r.lost IS NOT NULL THEN NULL WHEN r.state IN ('on', 'ending') THEN emit_barrier() ELSE 0 END;
END $$;
CREATE FUNCTION observer.settle_claims(claimants text[]) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    UPDATE claim SET fresh = false WHERE fresh AND holder = ANY (claimants)
$$;
CREATE FUNCTION observer.settle_marks(present observer.facts, new_leaves oid[], exact boolean) RETURNS observer.facts
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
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
CREATE FUNCTION observer.settle_stream(watch_id bigint, was_streamed boolean, present observer.facts, layout_id bigint) RETURNS observer.facts
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    IF present.streamed AND was_streamed IS NULL THEN
        present.streamed := nullif(begin_streaming(present, layout_id), false);
    END IF;
    present.members := NULL;
    present.unmarked := NULL;
    IF present.streamed THEN
        EXECUTE format('DROP FUNCTION IF EXISTS "observer".capture_%s() CASCADE', watch_id);
        present.triggers := '{}';
        present.members := members_of(present);
    END IF;
    RETURN present;
END $$;
CREATE FUNCTION observer.shape_of(root regclass, allowed smallint[], secret_names text[]) RETURNS text[]
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    shape text[];
    column_name text;
    number int2 := 0;
    type_id oid;
BEGIN
    shape := (pg_identify_object_as_address('pg_class'::regclass, root, 0)).object_names;
    FOREACH column_name IN ARRAY column_names(root::text) LOOP
        LOOP
            number := number + 1;
            EXIT WHEN has_column_privilege(root, number, 'SELECT') IS NOT NULL;
        END LOOP;
        CONTINUE WHEN number <> ALL (allowed) OR column_name = ANY (secret_names);
        EXECUTE format('SELECT pg_typeof(coalesce((NULL::%s).%I, NULL))::oid', root, column_name) INTO type_id;
        shape := shape || ARRAY[number::text, column_name, CASE
            WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = root AND attnum = number AND attgenerated = 'v') THEN 'virtual'
            ELSE type_name(type_id) END];
    END LOOP;
    RETURN shape;
EXCEPTION WHEN OTHERS THEN
    RETURN '{}';
END $$;
CREATE FUNCTION observer.skippable_by(layout bigint, kind "char", shape text[]) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN shape IS NULL AND kind NOT IN ('A', 'C', 'G', 'X') THEN layout ELSE 0 END
$$;
CREATE FUNCTION observer.start_relay(held_token bigint, confirmed bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    head bigint;
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    IF NOT EXISTS (SELECT FROM relay, pg_replication_slots WHERE state = 'starting' AND token = held_token
                   AND slot_name = our_slot() AND confirmed_flush_lsn - '0/0' = confirmed AND confirmed > began) THEN
        RETURN;
    END IF;
    SELECT n.head INTO head FROM number_commits() n;
    DELETE FROM relayed;
    INSERT INTO relayed VALUES (confirmed, head);
    UPDATE relay SET state = 'on';
    NOTIFY "observer";
END $$;
CREATE FUNCTION observer.status(witnessed bigint) RETURNS TABLE(epoch bigint, pruned_to bigint, witness text, newest bigint, newest_witness text, format integer, consumers bigint)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY
    SELECT m.epoch, m.pruned_to, (SELECT xid || '/' || last_seq FROM "observer".tx WHERE position = witnessed),
           t.position, t.xid || '/' || t.last_seq, m.format,
           (SELECT bit_xor(hashtextextended(name || '/' || token, revision)) FROM "observer".consumer)
    FROM "observer".meta m LEFT JOIN (SELECT position, xid, last_seq FROM "observer".tx ORDER BY position DESC LIMIT 1) t ON true
    ORDER BY m.format DESC;
END $$;
CREATE FUNCTION observer.steer_relay(claimant text, may_drop boolean, failed bigint, OUT state text, OUT token bigint, OUT stored bigint, OUT wanted boolean, OUT has_publications boolean, OUT is_lost boolean, OUT slot name, OUT slot_state text, OUT confirmed bigint, OUT held bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    r relay;
    step text;
    restart bigint;
BEGIN
    PERFORM notice_restore();
    IF claimant <> '' AND NOT EXISTS (SELECT FROM relay_claim WHERE instance = claimant AND until > now() + interval '7 seconds') THEN
        DELETE FROM relay_claim WHERE instance IN (SELECT instance FROM relay_claim WHERE until < now() FOR UPDATE SKIP LOCKED);
        INSERT INTO relay_claim VALUES (claimant, now() + interval '10 seconds') ON CONFLICT (instance) DO UPDATE SET until = excluded.until;
    END IF;
    IF next_relay_step(failed) IS NOT NULL THEN
        LOCK TABLE sequencer IN EXCLUSIVE MODE;
        -- While an open transaction is publishing a table, the step is left for the next call.
        PERFORM FROM relay FOR UPDATE SKIP LOCKED;
        IF FOUND OR NOT EXISTS (SELECT FROM relay) THEN
            LOOP
                step := next_relay_step(failed);
                EXIT WHEN step IS NULL;
                PERFORM take_relay_step(step, may_drop);
            END LOOP;
        END IF;
    END IF;
    SELECT * INTO r FROM relay;
    slot := our_slot();
    SELECT coalesce(r.state, 'off'), r.token, (last_relayed()).lsn, EXISTS (SELECT FROM relay_claim WHERE until > now()),
           publications_version() IS NOT NULL, r.lost IS NOT NULL, confirmed_flush_lsn - '0/0', restart_lsn - '0/0', CASE
        WHEN slot_name IS NULL THEN 'none'
        WHEN active THEN CASE WHEN confirmed_flush_lsn IS NULL THEN 'making' ELSE 'taken' END
        WHEN r.state = 'clearing' OR wal_status = 'lost' OR (confirmed_flush_lsn - '0/0' > r.began) IS NOT TRUE THEN 'outdated'
        ELSE 'free' END
    INTO state, token, stored, wanted, has_publications, is_lost, confirmed, restart, slot_state
    FROM (SELECT) one LEFT JOIN pg_replication_slots ON slot_name = slot;
    IF restart IS NOT NULL THEN
        held := pg_current_wal_insert_lsn() - '0/0' - restart;
    END IF;
END $$;
CREATE FUNCTION observer.still_under(root oid, tables oid[]) RETURNS oid[]
    LANGUAGE sql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT ARRAY(SELECT t FROM unnest(tables) t WHERE root_in_stream(t) = root)
$$;
CREATE FUNCTION observer.stop_awaiting_rows(leaves oid[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET lock_timeout TO '10ms'
    AS $$
DECLARE
    leaf regclass;
BEGIN
    FOREACH leaf IN ARRAY coalesce(leaves, '{}') LOOP
        BEGIN
            EXECUTE format('ALTER TABLE %s DISABLE TRIGGER "!observer_first_row"', leaf);
            EXCEPTION WHEN lock_not_available OR insufficient_privilege THEN
            CONTINUE;
        END;
    END LOOP;
END $$;
CREATE FUNCTION observer.store_part(held_token bigint, last_seq bigint, body bytea) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    head bigint := hold_relay(held_token);
BEGIN
    IF body IS NULL THEN
        DELETE FROM part WHERE position > head;
    ELSE
        INSERT INTO part VALUES (head + 1, last_seq, body);
    END IF;
END $$;
CREATE FUNCTION observer.store_relayed(held_token bigint, place bigint, xids bigint[], last_seqs bigint[], starts integer[], sizes integer[], bodies bytea, parts integer, logged bigint[], layouts text[]) RETURNS TABLE(epoch bigint, newest bigint, stored bigint[], consumers bigint)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    wide bigint[] := once_visible(xids);
    head bigint := hold_relay(held_token);
    numbered pg_snapshot := (SELECT snapshot FROM tick ORDER BY position DESC LIMIT 1);
    added bigint;
BEGIN
    IF parts > 0 AND pg_visible_in_snapshot(wide[1]::text::xid8, numbered) THEN
        DELETE FROM part WHERE position > head;
    END IF;
    INSERT INTO tx (position, xid, last_seq, at, entries, body, layouts)
    SELECT head + row_number() OVER (), t.xid, t.last_seq, clock_timestamp(), CASE WHEN n = 1 THEN parts ELSE 0 END,
           substring(bodies FROM start + 1 FOR size), t.layouts::bigint[]
    FROM unnest(wide, last_seqs, starts, sizes, layouts) WITH ORDINALITY t(xid, last_seq, start, size, layouts, n)
    WHERE NOT pg_visible_in_snapshot(t.xid::text::xid8, numbered);
    GET DIAGNOSTICS added = ROW_COUNT;
    IF logged <> '{}' THEN
        DELETE FROM log WHERE xid = ANY (ARRAY(
            SELECT x FROM unnest(once_visible(logged)) x WHERE NOT pg_visible_in_snapshot(x::text::xid8, numbered)));
    END IF;
    INSERT INTO relayed VALUES (place, head + added);
    IF added > 0 THEN
        NOTIFY "observer";
    END IF;
    -- With this the relay can hand the transactions to its own instance's reader.
    IF added > 0 AND added = cardinality(wide) THEN
        RETURN QUERY SELECT s.epoch, head + added, wide, s.consumers FROM status(0) s;
    END IF;
END $$;
CREATE FUNCTION observer.storing(f observer.facts) RETURNS oid[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(SELECT oid FROM pg_class WHERE oid = f.relation AND relkind = 'r') || f.leaves;
END $$;
CREATE FUNCTION observer.take_relay_step(step text, may_drop boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET client_min_messages TO 'error'
    AS $$
BEGIN
    CASE step
    WHEN 'start' THEN
        INSERT INTO relay SELECT 'starting' WHERE NOT EXISTS (SELECT FROM relay);
        UPDATE relay SET state = 'starting', token = random_id(), began = pg_current_wal_insert_lsn() - '0/0', publications = publications_version();
    WHEN 'lose' THEN
        UPDATE relay SET lost = ARRAY(SELECT unnest(lost) UNION SELECT layout FROM published WHERE layout IS NOT NULL);
        PERFORM depose_relay('starting');
        -- After a restore, its WAL positions and OIDs are another server's.
        DELETE FROM published;
        INSERT INTO published SELECT t, 0, relation, layout, cardinality((facts).leaves)
        FROM watched, unnest(relation::oid || (facts).leaves) t WHERE (facts).streamed AND (facts).relation = relation ON CONFLICT DO NOTHING;
    WHEN 'announce' THEN
        INSERT INTO log (layout, kind, new)
        SELECT id, 'G', 'the replication slot was lost, or its publications were changed' FROM (
            SELECT DISTINCT ON (shape[1:2]) id FROM layout
            WHERE id IN (SELECT unnest(lost) FROM relay UNION SELECT layout FROM published) ORDER BY shape[1:2]) owed;
        UPDATE relay SET lost = NULL;
    WHEN 'end' THEN
        UPDATE relay SET state = 'ending';
    WHEN 'resume' THEN
        UPDATE relay SET state = 'on', drain_to = NULL;
    WHEN 'drain' THEN
        UPDATE relay SET drain_to = emit_barrier();
    WHEN 'finish' THEN
        PERFORM depose_relay('clearing');
    WHEN 'abandon' THEN
        -- Whatever slot there is now is left over.
        UPDATE relay SET state = 'clearing', token = random_id();
    WHEN 'close' THEN
        IF may_drop THEN
            DROP PUBLICATION IF EXISTS "observer_log", "observer_rows";
        END IF;
        DELETE FROM published;
        UPDATE relay SET state = 'off', marks_contexts = false;
        PERFORM prune_relay();
    END CASE;
    NOTIFY "observer";
END $$;
CREATE FUNCTION observer.text_settings(root oid) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    WITH setting(clause, types) AS (VALUES
        (NULL, '{bool,int2,int4,int8,oid,numeric,text,varchar,bpchar,name,uuid,json,jsonb,inet,time,enum}'::text[]),
        ('DateStyle = ''ISO, YMD''', '{date,timestamp,timestamptz}'), ('TimeZone = ''UTC''', '{timestamptz}'),
        ('IntervalStyle = postgres', '{interval}'), ('extra_float_digits = 1', '{float4,float8}'),
        ('bytea_output = hex', '{bytea}'), ('lc_monetary = ''C''', '{money}')
    ), used(name) AS (
        SELECT (SELECT CASE WHEN typtype = 'e' THEN 'enum' WHEN typnamespace = 'pg_catalog'::regnamespace THEN ltrim(typname, '_')
                ELSE 'unknown' END FROM pg_type WHERE oid = atttypid)
        FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped
    )
    SELECT 'SET search_path = pg_catalog, pg_temp' || coalesce(string_agg(' SET ' || clause, ''), '') FROM setting
    WHERE root IS NULL OR EXISTS (SELECT FROM used WHERE name = ANY (types) OR name NOT IN (SELECT unnest(types) FROM setting))
$$;
CREATE FUNCTION observer.took_rows(was observer.facts, gone oid[], exact boolean) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM unnest(gone) t
        WHERE (exact AND t = ANY (nullif(current_setting('observer.empty_partitions', true), '')::oid[])) IS NOT TRUE
          AND (t = ANY (was.unfilled) AND reads_committed() AND NOT EXISTS (SELECT FROM write_mark WHERE relation = t AND attnum = 0)) IS NOT TRUE);
END $$;
CREATE FUNCTION observer.trigger_name(watch_id bigint, of_truncate boolean) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT '!observer_' || watch_id || CASE WHEN of_truncate THEN '_truncate' ELSE '' END
$$;
CREATE FUNCTION observer.try_logging() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO log (layout, kind, new) SELECT 0, 'I', textin(record_out(ROW(n))) FROM generate_series(1, 2) n;
    RAISE SQLSTATE 'OB000';
EXCEPTION
    WHEN SQLSTATE 'OB000' THEN
        RETURN;
    WHEN syntax_error_or_access_rule_violation OR feature_not_supported OR object_not_in_prerequisite_state
        OR integrity_constraint_violation OR internal_error THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'no trigger was created, because role %I cannot write to the log (%s). Have a DBA grant it what is missing, '
            'usually EXECUTE on pg_current_wal_insert_lsn(). A server that lacks that function cannot be observed', current_user, SQLERRM);
END $$;
CREATE FUNCTION observer.type_name(type_id oid) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    t pg_type;
BEGIN
    SELECT * INTO t FROM pg_type WHERE oid = type_id;
    RETURN CASE
        WHEN t.typtype = 'd' THEN type_name(t.typbasetype)
        WHEN t.typoutput = 'array_out'::regproc THEN type_name(t.typelem) || '[' || t.typdelim::text || ']'
        WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname
        ELSE 'text' END;
END $$;
CREATE FUNCTION observer.uninstall() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    SET client_min_messages TO 'warning'
    AS $$
DECLARE
    slot name := our_slot();
BEGIN
    DROP PUBLICATION IF EXISTS "observer_log", "observer_rows";
    PERFORM restore_identity(t) FROM unnest(ARRAY(SELECT relation::oid FROM former_identity)) t;
    DROP SCHEMA "observer" CASCADE;
    PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = slot;
EXCEPTION WHEN object_in_use THEN
    RAISE object_in_use USING MESSAGE = 'nothing was removed, because ' || SQLERRM, HINT = 'Stop every instance of the application first.';
END $$;
CREATE FUNCTION observer.unpacked_tables() RETURNS TABLE(schema_name text, table_name text, reason text)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
    SELECT (facts).schema_name, (facts).table_name, why_unpacked(facts) FROM watched
    WHERE (facts).packed IS NULL AND (facts).streamed IS NULL ORDER BY 1, 2
$$;
CREATE FUNCTION observer.unpublish(tables oid[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    t oid;
BEGIN
    FOREACH t IN ARRAY coalesce(tables, '{}') LOOP
        IF membership(t) <> 0 THEN
            EXECUTE format('ALTER PUBLICATION "observer_rows" DROP TABLE ONLY %s', t::regclass);
        END IF;
        PERFORM restore_identity(t);
        IF EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = '!observer_context') AND may_alter(t) THEN
            EXECUTE format('DROP TRIGGER "!observer_context" ON %s', t::regclass);
        END IF;
        IF EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = '!observer_unpublished' AND tgparentid = 0) AND may_alter(t) THEN
            EXECUTE format('DROP TRIGGER "!observer_unpublished" ON %s', t::regclass);
        END IF;
        INSERT INTO published (relation) VALUES (t);
    END LOOP;
END $$;
CREATE FUNCTION observer.unwatch(w observer.watched, present observer.facts) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    layout_id bigint;
BEGIN
    IF present.relation IS NULL THEN
        INSERT INTO log (layout, kind, new) VALUES (w.layout, 'X', 'reread');
    ELSIF (present.schema_name, present.table_name) <> ((w.facts).schema_name, (w.facts).table_name) THEN
        INSERT INTO layout VALUES (random_id(), shape_of(present.relation, present.allowed, NULL), present.key, now())
        RETURNING id INTO layout_id;
        INSERT INTO log (layout, kind, old, new) VALUES (layout_id, 'A', w.layout, 'reread');
    END IF;
    EXECUTE format('DROP FUNCTION IF EXISTS "observer".capture_%s() CASCADE', w.id);
    IF (w.facts).streamed THEN
        PERFORM unpublish(CASE WHEN present.relation IS NOT NULL THEN present.relation || present.leaves END);
        PERFORM unpublish(still_under(w.relation, w.relation::oid || (w.facts).leaves));
    END IF;
    UPDATE layout SET retired_at = now() WHERE id = w.layout;
    DELETE FROM watched WHERE relation = w.relation;
    PERFORM forget_partitions((w.facts).leaves);
    DELETE FROM write_mark WHERE relation = w.relation::oid AND attnum > 0;
    DELETE FROM crash_mark WHERE relation = w.relation::oid;
END $$;
CREATE FUNCTION observer.version_expression() RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
    SELECT $e$CASE current_setting('observer.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('observer.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END$e$
$_$;
CREATE FUNCTION observer.wanted_condition() RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT format('((%s) IS TRUE OR "observer".is_wanted(TG_RELID))', remembered_condition())
$$;
CREATE FUNCTION observer.was_born_captured(watch_id bigint, leaf oid) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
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
CREATE FUNCTION observer.was_relabelled(was observer.facts, present observer.facts) RETURNS boolean
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT EXISTS (SELECT FROM unnest(was.labels) a JOIN unnest(present.labels) b ON left(a, -32) = left(b, -32) WHERE a <> b)
$$;
CREATE FUNCTION observer.was_rewritten(was observer.facts, present observer.facts) RETURNS boolean
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT was.storage <> present.storage AND was.touched <> present.touched AND (
        was.stamps IS NULL OR cardinality(was.stamps) <> cardinality(present.stamps) OR EXISTS (
            SELECT FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
            WHERE c.oid = present.relation AND attnum > 0 AND NOT attisdropped AND attnum || ':' || a.xmin <> ALL (was.stamps)
              AND NOT (a.xmin = c.xmin AND a.cmin::text::bigint >= c.cmin::text::bigint
                       AND (was.revision IS NULL OR attnum = ANY (coalesce(was.defaulted, '{}'))) AND was.columns = present.columns)))
$$;
CREATE FUNCTION observer.was_unpublished(was observer.facts, present observer.facts) RETURNS boolean
    LANGUAGE sql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT EXISTS (
        SELECT FROM unnest(was.members) a JOIN unnest(present.members) b ON split_part(a, ':', 1) = split_part(b, ':', 1)
        WHERE split_part(a, ':', 2) <> split_part(b, ':', 2))
$$;
CREATE FUNCTION observer.watch(present observer.facts, exact boolean, quiet boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    watch_id bigint := random_id();
    layout_id bigint;
    missed boolean;
BEGIN
    INSERT INTO watched VALUES (present.relation, watch_id) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    layout_id := write_capture(watch_id, present);
    present := settle_stream(watch_id, NULL, present, layout_id);
    IF present.streamed IS NULL THEN
        PERFORM attach_rows(watch_id, present);
        PERFORM attach_truncate(watch_id, t) FROM unnest(present.relation || present.leaves) t;
    END IF;
    present.triggers := (facts_of(present.relation)).triggers;
    present := settle_marks(present, present.leaves, exact);
    UPDATE watched SET layout = layout_id, facts = present WHERE relation = present.relation;
    IF quiet THEN
        RETURN;
    END IF;
    missed := has_rows(present.relation || present.leaves) OR (NOT exact AND EXISTS (
        SELECT FROM layout WHERE id <> layout_id AND shape[1:2] = ARRAY[present.schema_name, present.table_name]));
    INSERT INTO log (layout, kind, new) VALUES (layout_id, 'C', CASE WHEN missed THEN 'reread' END);
    IF missed THEN
        INSERT INTO log (layout, kind, new) VALUES (layout_id, 'G', 'the table could be written to before it had its trigger');
    END IF;
END $$;
CREATE FUNCTION observer.why_bypassed(target oid) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN CASE
        WHEN EXISTS (SELECT FROM pg_class WHERE oid = target AND relkind = 'p') THEN 'it is partitioned'
        WHEN EXISTS (SELECT FROM pg_inherits WHERE inhrelid = target) OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = target)
            THEN 'it has a parent or a child table'
        WHEN EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = target) THEN 'a subscription writes to it'
    END;
END $$;
CREATE FUNCTION observer.why_kept(f observer.facts) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    tables oid[] := storing(f);
BEGIN
    RETURN CASE
        WHEN f.schema_name = 'observer' THEN 'it holds messages'
        WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = ANY (f.relation || tables) AND attgenerated <> '' AND NOT attisdropped)
            THEN 'it has a generated column'
        WHEN f.allowed IS NOT NULL THEN 'it has excluded columns'
        WHEN f.keys_only THEN 'only its keys may be logged'
        WHEN EXISTS (SELECT FROM pg_class WHERE oid = ANY (tables) AND relpersistence <> 'p') THEN 'it is unlogged'
        WHEN EXISTS (SELECT FROM pg_class WHERE oid = ANY (f.relation || tables) AND NOT may_alter(oid)
                     AND CASE relkind WHEN 'r' THEN relreplident <> 'f' OR membership(oid) = 0 ELSE root_in_stream(oid) IS NULL END)
            THEN 'the role that installed Observer does not own it'
        -- PostgreSQL 14 has no such column.
        WHEN EXISTS (SELECT FROM pg_publication_rel r WHERE to_jsonb(r) ->> 'prattrs' IS NOT NULL AND prrelid = ANY (
            f.relation || tables || ARRAY(SELECT pg_partition_ancestors(leaf)::oid FROM unnest(f.leaves) leaf)))
            THEN 'another publication lists its columns'
        WHEN EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = ANY (f.relation || tables))
            AND f.key = '{}' THEN 'a subscription needs its replica identity'
    END;
END $$;
CREATE FUNCTION observer.why_misread(was observer.facts) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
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
CREATE FUNCTION observer.why_unpacked(f observer.facts) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN coalesce(why_bypassed(f.relation), CASE
        WHEN f.schema_name = 'observer' THEN 'it holds messages'
        WHEN f.allowed IS NOT NULL THEN 'it has excluded or virtual columns'
        WHEN f.keys_only THEN 'only its keys may be logged'
        -- A cascade after such a trigger starts a second transition table, before the first has been logged.
        WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = f.relation AND tgtype & 1 = 1 AND coalesce(tgoldtable, tgnewtable) IS NOT NULL)
            THEN 'one of its row triggers has a transition table'
    END);
END $$;
CREATE FUNCTION observer.with_stream(f observer.facts, tree oid[]) RETURNS observer.facts
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    r relay := (SELECT relay FROM relay);
    was_streamed boolean := (SELECT (facts).streamed FROM watched WHERE relation = f.relation);
BEGIN
    -- While a lost slot is replaced, tables stay where they are.
    IF r.state = 'on' OR (r.state = 'starting' AND was_streamed) THEN
        f.kept := why_kept(f);
        f.streamed := nullif(f.kept IS NULL, false);
    END IF;
    IF was_streamed THEN
        f.members := members_of(f);
    END IF;
    IF f.streamed AND r.marks_contexts THEN
        f.unmarked := (
            SELECT array_agg(t ORDER BY t) FROM unnest(tree) t WHERE may_alter(t) AND NOT EXISTS (
                SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = '!observer_context' AND tgenabled = 'A' OFFSET 0));
    END IF;
    RETURN f;
END $$;
CREATE FUNCTION observer.worth_packing(written_by bigint, upto bigint, layout_id bigint, entries integer) RETURNS TABLE(schema_name text, table_name text)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
    SELECT (facts).schema_name, (facts).table_name FROM watched
    WHERE layout = layout_id AND (facts).packed IS NULL AND why_unpacked(facts) IS NULL AND (
        SELECT count(*) FILTER (WHERE layout = layout_id AND version IS NULL) >= entries * 0.99
        FROM (SELECT layout, version FROM log WHERE xid = written_by AND seq <= upto ORDER BY seq DESC LIMIT entries) recent)
$$;
CREATE FUNCTION observer.write_capture(watch_id bigint, present observer.facts) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $_$
DECLARE
    layout_id bigint := random_id();
    partitioned boolean := (SELECT relkind = 'p' FROM pg_class WHERE oid = present.relation);
    secret_names text[] := ARRAY(SELECT name FROM hidden_columns(present.relation) WHERE attnum > 0);
    shape text[] := shape_of(present.relation, present.allowed, secret_names);
    root text := format('%L::regclass', present.relation);
    shape_now text := format('"observer".shape_of(%s, %L, %L)', root, present.allowed, secret_names);
    function_name text := format('"observer".capture_%s()', watch_id);
    kept int2[] := CASE WHEN present.keys_only THEN present.key END;
    encode text;
    root_now text := CASE WHEN partitioned THEN 'pg_partition_root(TG_RELID)::oid' ELSE 'TG_RELID' END;
    order_now text := 'NULL';
    shortcut text;
    -- Only a running instance writes messages, and nothing else runs within those writes.
    of_messages boolean := present.schema_name = 'observer';
    version_now text := CASE WHEN of_messages OR present.packed THEN 'NULL' ELSE version_expression() END;
BEGIN
    IF shape = '{}' THEN
        RAISE insufficient_privilege USING MESSAGE = format('cannot read the columns of %s', present.relation::regclass);
    END IF;
    PERFORM try_logging();
    INSERT INTO layout (id, shape, key, keys_only) VALUES (layout_id, shape, present.key, present.keys_only);
    IF present.packed THEN
        shortcut := packing_block(present.relation, layout_id, shape_now, shape);
    ELSIF present.allowed IS NULL AND kept IS NULL THEN
        encode := $body$
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;$body$;
        IF partitioned THEN
            order_now := format('"observer".order_of(CASE WHEN false THEN NEW END, %s)', root);
            encode := encode || format(' own_order := %s;', order_now);
        END IF;
        -- The usual row, in few expressions, since each is compiled again in every transaction. Any other goes the long way.
        shortcut := format($body$
        IF %1$s = %2$s::oid AND TG_LEVEL = 'ROW' AND %3$s = %4$L::text[] AND %5$s IS NULL AND %7$s THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new, version)
                VALUES (txid_current(), %6$s, TG_OP::"char", old_text, new_text, row_version);
                RETURN NULL;
            END IF;
        END IF;$body$, root_now, present.relation, shape_now, shape, order_now, layout_id,
            CASE WHEN of_messages THEN 'true' ELSE remembered_condition() END);
    ELSE
        -- Columns may be named only while the shape is as expected, or another client's DDL would break the writes.
        encode := format($body$
            IF drift IS NULL THEN
                IF TG_OP <> 'INSERT' THEN old_text := %s; END IF;
                IF TG_OP <> 'DELETE' THEN new_text := %s; END IF;
            ELSE
                IF TG_OP <> 'INSERT' THEN EXECUTE %3$s INTO old_text USING OLD; END IF;
                IF TG_OP <> 'DELETE' THEN EXECUTE %3$s INTO new_text USING NEW; END IF;
            END IF;$body$, projection(shape, 'OLD', kept), projection(shape, 'NEW', kept),
            format('''SELECT '' || "observer".projection(%s, ''($1)'', %L)', shape_now, kept));
        IF present.allowed IS NOT NULL THEN
            encode := encode || format($body$
            IF (%2$s)[cardinality(%2$s) - 2]::integer > %3$s AND TG_OP <> 'DELETE' THEN
                PERFORM "observer".mark_new_columns(%1$s, %2$s, %3$s, NEW);
            END IF;$body$, root, format('"observer".shape_of(%s, NULL, NULL)', root),
                coalesce(split_part(present.columns[cardinality(present.columns)], ':', 1), '0'));
        END IF;
    END IF;
    EXECUTE format($ddl$
        CREATE OR REPLACE FUNCTION %s RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER %s AS %L$ddl$,
        function_name, text_settings(CASE WHEN shortcut IS NOT NULL THEN present.relation END)
            || CASE WHEN present.packed THEN ' SET jit = off' ELSE '' END, format($body$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
        row_version text := %8$s;
    BEGIN %7$s
        IF NOT %9$s THEN
            RETURN NULL;
        ELSIF %1$s IS DISTINCT FROM %2$s::oid THEN
            gap := 'the table was restored or rearranged, and its trigger had not been mended yet';
        ELSIF TG_OP <> 'TRUNCATE' THEN
            drift := nullif(%3$s, %4$L::text[]);
            BEGIN %5$s
                IF coalesce(octet_length(old_text), 0)::bigint + coalesce(octet_length(new_text), 0) > 500000000 THEN
                    gap := 'a row was too large to log';
                END IF;
            EXCEPTION WHEN OTHERS THEN
                gap := 'a row could not be turned into text (SQLSTATE ' || SQLSTATE || ')';
            END;
        ELSIF TG_RELID = %2$s::oid THEN
            drift := nullif(%3$s, %4$L::text[]);
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = %6$s
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new, version)
            VALUES (%6$s, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (%6$s, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$body$, root_now, present.relation, shape_now, shape, encode, layout_id, shortcut, version_now,
        CASE WHEN of_messages THEN 'true' ELSE wanted_condition() END));
    -- Whoever may execute it can hang it on a table of their own. The owner needs that to add partitions.
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', function_name);
    IF partitioned THEN
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', function_name,
            (SELECT relowner::regrole FROM pg_class WHERE oid = present.relation));
    END IF;
    RETURN layout_id;
END $_$;
CREATE TABLE observer.consumer (
    name text NOT NULL,
    declaration text NOT NULL,
    takes_snapshots integer NOT NULL,
    snapshot_due integer NOT NULL,
    epoch bigint NOT NULL,
    tx bigint NOT NULL,
    ordinal bigint NOT NULL,
    seen text NOT NULL,
    token bigint NOT NULL,
    state text NOT NULL,
    reason text,
    left_out text,
    unsent text,
    outdated text,
    requested text,
    warning text,
    gaps_told text,
    snapshot_cursor text,
    snapshot_step bigint DEFAULT 0 NOT NULL,
    replaced text,
    added_at text,
    backfill text,
    created_by text,
    revision bigint DEFAULT 0 NOT NULL,
    paused_by text,
    last_letter bigint DEFAULT 0 NOT NULL,
    destination text,
    matched_exclusions text,
    excluded_tables text,
    snapshot_ids text
);
CREATE UNLOGGED TABLE observer.crash_mark (
    relation oid NOT NULL
);
CREATE TABLE observer.dead_letter (
    consumer text NOT NULL,
    epoch bigint NOT NULL,
    tx bigint NOT NULL,
    ordinal bigint NOT NULL,
    body bytea NOT NULL,
    error text NOT NULL,
    parked_at bigint NOT NULL,
    due integer NOT NULL,
    id bigint DEFAULT 0 NOT NULL
);
CREATE TABLE observer.demand (
    single boolean NOT NULL,
    until timestamp with time zone,
    durable_until timestamp with time zone,
    grace interval,
    CONSTRAINT demand_single_check CHECK (single)
);
CREATE TABLE observer.failure (
    consumer text NOT NULL,
    epoch bigint NOT NULL,
    tx bigint NOT NULL,
    ordinal bigint NOT NULL,
    body bytea NOT NULL,
    error text NOT NULL,
    failed_at bigint NOT NULL,
    skipped integer NOT NULL,
    attempts integer DEFAULT 1 NOT NULL,
    retry_at bigint DEFAULT 0 NOT NULL
);
CREATE TABLE observer.former_identity (
    relation regclass NOT NULL,
    kind "char" NOT NULL,
    index_name name
);
CREATE TABLE observer.lease (
    name text NOT NULL,
    owner text NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE observer.log (
    xid bigint DEFAULT ((pg_current_xact_id())::text)::bigint NOT NULL,
    seq bigint DEFAULT (pg_current_wal_insert_lsn() - '0/0'::pg_lsn) NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    layout bigint NOT NULL,
    kind "char" NOT NULL,
    shape text[],
    column_order text[],
    old text,
    new text,
    context text DEFAULT NULLIF(current_setting('observer.context'::text, true), ''::text),
    version text,
    padding text
);
ALTER TABLE ONLY observer.log ALTER COLUMN old SET STORAGE EXTERNAL;
ALTER TABLE ONLY observer.log ALTER COLUMN new SET STORAGE EXTERNAL;
ALTER TABLE ONLY observer.log ALTER COLUMN padding SET STORAGE EXTERNAL;
CREATE TABLE observer.marker (
    epoch bigint NOT NULL
);
CREATE TABLE observer.meta (
    format integer NOT NULL,
    oldest_format integer NOT NULL,
    epoch bigint NOT NULL,
    marker text NOT NULL,
    pruned_to bigint NOT NULL,
    identity text DEFAULT gen_random_uuid() NOT NULL,
    seq_offset bigint DEFAULT 0 NOT NULL
);
CREATE TABLE observer.missed (
    relation oid NOT NULL
);
CREATE TABLE observer."observer$inbox" (
    seq bigint DEFAULT observer.message_seq() NOT NULL,
    id text NOT NULL,
    key text NOT NULL,
    type text NOT NULL,
    body text NOT NULL,
    trace text NOT NULL,
    at bigint NOT NULL,
    state text DEFAULT 'PENDING'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at bigint DEFAULT 0 NOT NULL,
    error text,
    CONSTRAINT "observer$inbox_state_check" CHECK ((state = ANY (ARRAY['PENDING'::text, 'COMPLETED'::text, 'FAILED'::text])))
);
CREATE TABLE observer."observer$latest" (
    seq bigint DEFAULT observer.message_seq() NOT NULL,
    id text NOT NULL,
    key text NOT NULL,
    type text NOT NULL,
    body text NOT NULL,
    trace text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE observer."observer$outbox" (
    seq bigint DEFAULT observer.message_seq() NOT NULL,
    id text NOT NULL,
    key text,
    type text NOT NULL,
    body text NOT NULL,
    trace text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE observer.part (
    "position" bigint NOT NULL,
    last_seq bigint NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY observer.part ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE observer.published (
    relation oid NOT NULL,
    since bigint DEFAULT (pg_current_wal_insert_lsn() - '0/0'::pg_lsn) NOT NULL,
    root oid,
    layout bigint,
    leaves integer,
    doubt text
);
CREATE TABLE observer.relay (
    state text NOT NULL,
    single boolean DEFAULT true NOT NULL,
    token bigint DEFAULT 0 NOT NULL,
    began bigint DEFAULT 0 NOT NULL,
    publications text,
    lost bigint[],
    drain_to bigint,
    marks_contexts boolean DEFAULT false NOT NULL,
    CONSTRAINT relay_single_check CHECK (single)
);
CREATE TABLE observer.relay_claim (
    instance text NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE observer.sequencer (
);
CREATE TABLE observer.tick (
    "position" bigint NOT NULL,
    snapshot pg_snapshot NOT NULL
);
CREATE TABLE observer.tx (
    "position" bigint NOT NULL,
    xid bigint NOT NULL,
    last_seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    entries bigint,
    body bytea,
    layouts bigint[],
    widest bigint
);
ALTER TABLE ONLY observer.tx ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE observer.write_mark (
    relation oid NOT NULL,
    attnum smallint NOT NULL
);
ALTER TABLE ONLY observer.write_mark REPLICA IDENTITY FULL;
CREATE TABLE public.colours (
    id integer NOT NULL,
    v text
);
CREATE TABLE public.copied (
    id integer NOT NULL,
    v text,
    secret text
);
CREATE TABLE public.keyed (
    id integer NOT NULL,
    v text
);
CREATE TABLE public.pruned (
    id integer NOT NULL,
    v text
);
CREATE TABLE public.renamed (
    id integer NOT NULL,
    phrase text
);
CREATE TABLE public.shown (
    line text
);
CREATE TABLE public.shut_in (
    id integer NOT NULL,
    v text
);
CREATE TABLE public.shut_out (
    id integer NOT NULL,
    v text
);
CREATE TABLE public.t (
    id integer NOT NULL,
    v text
);
CREATE TABLE public.u (
    id integer NOT NULL,
    v text
);
INSERT INTO observer.claim VALUES ('instance:95bbad4423749624220efe48f145660b', '{publicco%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table",publiccop%,publiccopied,"publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.694678+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:c13726fdf3383bd9955ee63eac9e5c17', '{}', '{}', '{publicrenamedsecret}', false, '876000:00:00', '2126-12-10 07:50:27.705037+05:45', '{}', '{}');
INSERT INTO observer.claim VALUES ('instance:19c3f60c3e516e9823a2f40a10f9acfe', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:28.289926+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:1a46cf59202e6baa9972fa7af289fbf6', '{publickeyed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.693582+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:acab92948e884a112ab50edaaf4aa3ae', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.693911+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:ffcc4de703a3c4d8be4155d841151692', '{publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.694354+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:ed29d638f06e2a49cb8d4fcd61a5c87b', '{publicpruned}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.698647+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:95528288934083bfce971a5f00aab94c', '{publicrenamed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.704695+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:f1729c70a207c5204b1f76afe900bb80', '{publiccopied}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.705332+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('instance:7af3314d37053254fa6591b2adb4d2ca', '{}', '{}', '{publiccopiedsecret}', false, '876000:00:00', '2126-12-10 07:50:27.705627+05:45', '{}', '{}');
INSERT INTO observer.claim VALUES ('instance:1ddec3c205f043846b0398d52cbf3109', '{publicshut%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '876000:00:00', '2126-12-10 07:50:27.697988+05:45', '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:retried:instance:19c3f60c3e516e9823a2f40a10f9acfe', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:widened-moved:instance:acab92948e884a112ab50edaaf4aa3ae', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:parked:instance:19c3f60c3e516e9823a2f40a10f9acfe', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:paused:instance:19c3f60c3e516e9823a2f40a10f9acfe', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:synced:instance:acab92948e884a112ab50edaaf4aa3ae', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:synced:instance:95bbad4423749624220efe48f145660b', '{publicco%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table",publiccop%,publiccopied,"publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:gap-paused:instance:ed29d638f06e2a49cb8d4fcd61a5c87b', '{publicpruned}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:keys:instance:1a46cf59202e6baa9972fa7af289fbf6', '{publickeyed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:replica.guarded:instance:f0aea5813ea8dbcb8a60b7c75734da67', '{publicrenamed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{}', '{}');
INSERT INTO observer.claim VALUES ('consumer:replica.guarded:instance:c13726fdf3383bd9955ee63eac9e5c17', '{}', '{}', '{publicrenamedsecret}', false, '00:00:00', NULL, '{}', '{}');
INSERT INTO observer.claim VALUES ('consumer:without:instance:1ddec3c205f043846b0398d52cbf3109', '{publicshut%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:skipped:instance:19c3f60c3e516e9823a2f40a10f9acfe', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:owed:instance:acab92948e884a112ab50edaaf4aa3ae', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:widened-snapshot:instance:acab92948e884a112ab50edaaf4aa3ae', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:gap:instance:ed29d638f06e2a49cb8d4fcd61a5c87b', '{publicpruned}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:failing:instance:19c3f60c3e516e9823a2f40a10f9acfe', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:resnapshot:instance:ffcc4de703a3c4d8be4155d841151692', '{publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:widened:instance:acab92948e884a112ab50edaaf4aa3ae', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:narrowed:instance:19c3f60c3e516e9823a2f40a10f9acfe', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.claim VALUES ('consumer:replica.copy:instance:8dd98eef9fd1102f4316a53aceba9c3b', '{publiccopied}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{}', '{}');
INSERT INTO observer.claim VALUES ('consumer:replica.copy:instance:7af3314d37053254fa6591b2adb4d2ca', '{}', '{}', '{publiccopiedsecret}', false, '00:00:00', NULL, '{}', '{}');
INSERT INTO observer.claim VALUES ('consumer:partial:instance:acab92948e884a112ab50edaaf4aa3ae', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL, '{publickeyed}', '{}');
INSERT INTO observer.consumer VALUES ('resnapshot', 'u!', 1, 1, 96231686515695536, 3, 999999999999999999, '960:960:', 6, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 4, NULL, NULL, NULL, NULL, 1, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('widened-snapshot', 't,u!', 1, 0, 96231686515695536, 3, 999999999999999999, '961:961:', 6, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 3, 't!
', '155e23582e79fb0-3-999999999999999999', NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('replica.copy', 'copied!', 1, 0, 96231686515695536, 3, 999999999999999999, '968:968:', 5, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, 'a6929f51569d81ae829061a4768cd04d', 'matched,ce12e55e3a706b3e67bd7d4ed1aa495d', 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('parked', 't!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 5, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 3, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('partial', 't,u!', 1, 0, 96231686515695536, 3, 999999999999999999, '960:960:', 5, 'ACTIVE', NULL, '', '', '', '"public"."u"', NULL, NULL, NULL, 5, NULL, NULL, NULL, NULL, 1, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('narrowed', 't!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 8, 'ACTIVE', NULL, 't,u!', '', '', '', NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('widened', 't,u!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 6, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, 't!
', '155e23582e79fb0-3-999999999999999999', NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('synced', 'co*!copied,cop* u,%22t%22!', 1, 0, 96231686515695536, 3, 999999999999999999, '960:960:', 5, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 6, NULL, NULL, NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('keys', 'keyed!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 5, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('widened-moved', 't,u!', 0, 0, 96231686515695536, 4, 999999999999999999, '', 7, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, 't!
', '155e23582e79fb0-3-999999999999999999', NULL, NULL, 1, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('replica.guarded', 'renamed!', 1, 0, 96231686515695536, 3, 999999999999999999, '975:975:', 6, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, '238eeb7f35c163c1dd8e20a2f18717b3', 'matched,647ce8bf7865892122f13506e7501a8a', 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('without', 'shut*!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 5, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('skipped', 't!', 0, 0, 96231686515695536, 1, 999999999999999999, '', 5, 'RETRYING', 'java.lang.IllegalStateException at 155e23582e79fb0-2-26061568, INSERT on [public.t]', '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('retried', 't!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 5, 'ACTIVE', NULL, '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 1, NULL, 3, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('paused', 't!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 5, 'PAUSED', 'an operator has paused it', '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 1, 'operator', 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('gap-paused', 'pruned!', 0, 0, 96231686515695536, 1, 999999999999999999, '', 6, 'PAUSED', 'an operator has paused it, and changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and resume it, by Actuator or DurableConsumers.resume. The gap was noticed at 2027-01-03T02:05:24Z, and those tables may lack changes up to now. A method for ChangesMissed, or snapshot = true, would let the listener go on unattended.', '', '', '', NULL, NULL, '155e23582e79fb0-1-999999999999999999 155e23582e79fb0-1-999999999999999999 "public"."pruned"', NULL, 0, NULL, NULL, NULL, NULL, 1, 'operator', 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('gap', 'pruned!', 0, 0, 96231686515695536, 1, 999999999999999999, '', 6, 'PAUSED', 'changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and resume it, by Actuator or DurableConsumers.resume. The gap was noticed at 2027-01-03T02:05:24Z, and those tables may lack changes up to now. A method for ChangesMissed, or snapshot = true, would let the listener go on unattended.', '', '', '', NULL, NULL, '155e23582e79fb0-1-999999999999999999 155e23582e79fb0-1-999999999999999999 "public"."pruned"', NULL, 0, NULL, NULL, NULL, NULL, 0, 'gap', 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('failing', 't!', 0, 0, 96231686515695536, 1, 999999999999999999, '', 5, 'RETRYING', 'java.lang.IllegalStateException at 155e23582e79fb0-2-26061568, INSERT on [public.t]', '', '', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.consumer VALUES ('owed', 't,u!', 0, 0, 96231686515695536, 3, 999999999999999999, '', 11, 'RETRYING', 'java.lang.IllegalStateException at 155e23582e79fb0-3-999999999999999999 on [public.u]', 't,u! t!', '"public"."u"', '', NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, 0, NULL, 0, '', NULL, 'shut_out', NULL);
INSERT INTO observer.dead_letter VALUES ('parked', 96231686515695536, 2, 26061568, '\x0400000005010000000000000001010155e23582e79fb0010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dab000100066420ce6751290100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798941924910, 0, 1);
INSERT INTO observer.dead_letter VALUES ('retried', 96231686515695536, 2, 26061568, '\x0400000005010000000000000001010155e23582e79fb0010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dab000100066420ce6751290100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798941924916, 0, 1);
INSERT INTO observer.dead_letter VALUES ('parked', 96231686515695536, 2, 26061744, '\x0400000005010000000000000001010155e23582e79fb00100000000000000020600000004747275650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dabb00100066420ce6751fd0100000000000000000500000006494e534552540004000000020700000001320500000001620000', 'java.lang.IllegalStateException: cannot take it', 1798941924921, 0, 2);
INSERT INTO observer.dead_letter VALUES ('parked', 96231686515695536, 3, 26062088, '\x0400000005010000000000000001010155e23582e79fb00100000000000000030600000004747275650100000000000001b6040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dad080100066420ce67553e0100000000000000000500000006494e534552540004000000020700000001330500000001630000', 'java.lang.IllegalStateException: cannot take it', 1798941924936, 0, 3);
INSERT INTO observer.dead_letter VALUES ('retried', 96231686515695536, 3, 26062088, '\x0400000005010000000000000001010155e23582e79fb00100000000000000030600000004747275650100000000000001b6040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dad080100066420ce67553e0100000000000000000500000006494e534552540004000000020700000001330500000001630000', 'java.lang.IllegalStateException: cannot take it', 1798941924938, 0, 3);
INSERT INTO observer.dead_letter VALUES ('retried', 96231686515695536, 2, 26061744, '\x0400000005010000000000000001010155e23582e79fb00100000000000000020600000004747275650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dabb00100066420ce6751fd0100000000000000000500000006494e534552540004000000020700000001320500000001620000', 'java.lang.IllegalStateException: cannot take it', 1798941924924, 1, 2);
INSERT INTO observer.demand VALUES (true, '2126-12-10 07:50:28.290565+05:45', '2126-12-10 07:50:28.290565+05:45', '00:01:00');
INSERT INTO observer.failure VALUES ('failing', 96231686515695536, 2, 26061568, '\x0400000005010000000000000001010155e23582e79fb0010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dab000100066420ce6751290100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798941924909, 0, 1, 1798941928155);
INSERT INTO observer.failure VALUES ('owed', 96231686515695536, 3, 999999999999999999, '\x0400000005010000000000000001010155e23582e79fb00100000000000000030600000004747275650100000000000000000400000006050000000147010de0b6b3a763ffff0100066420ce8a73af0400000001040000000205000000067075626c69630500000001750500000032616e20696e7374616e6365206861732072756e20746865206c697374656e65722077697468206f74686572207461626c65730400000000', 'java.lang.IllegalStateException: cannot take it', 1798941927176, 0, 1, 1798941928176);
INSERT INTO observer.failure VALUES ('skipped', 96231686515695536, 2, 26061568, '\x0400000005010000000000000001010155e23582e79fb0010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c736504000000090500000001520100000000018dab000100066420ce6751290100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798941924904, 1, 1, 1798941928154);
INSERT INTO observer.layout VALUES (30524382898953572, '{public,t,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (794295125616213545, '{public,pruned,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (20248908382415853, '{public,u,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (800350716381717813, '{public,keyed,1,id,int4,2,v,text}', '{1}', NULL, true);
INSERT INTO observer.layout VALUES (427212256060233774, '{public,shut_in,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (479975912262458009, '{public,colours,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (119353524655342041, '{public,copied,1,id,int4,2,v,text,3,secret,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (42617977577770764, '{public,renamed,1,id,int4,2,phrase,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (281822766814544236, '{public,renamed,1,id,int4,2,secret,text}', '{1}', '2027-01-03 07:50:28.46358+05:45', NULL);
INSERT INTO observer.log VALUES (976, 26061568, '2027-01-03 07:50:24.872489+05:45', 30524382898953572, 'I', NULL, NULL, NULL, '(1,a)', NULL, '', NULL);
INSERT INTO observer.log VALUES (976, 26061744, '2027-01-03 07:50:24.872701+05:45', 30524382898953572, 'I', NULL, NULL, NULL, '(2,b)', NULL, NULL, NULL);
INSERT INTO observer.log VALUES (978, 26062088, '2027-01-03 07:50:24.873534+05:45', 30524382898953572, 'I', NULL, NULL, NULL, '(3,c)', NULL, '', NULL);
INSERT INTO observer.log VALUES (1341, 26213984, '2027-01-03 07:50:28.345639+05:45', 30524382898953572, 'I', NULL, NULL, NULL, '(4,waits)', NULL, '', NULL);
INSERT INTO observer.log VALUES (1345, 26215024, '2027-01-03 07:50:28.437736+05:45', 794295125616213545, 'I', NULL, NULL, NULL, '(2,waits)', NULL, '', NULL);
INSERT INTO observer.log VALUES (1346, 26215480, '2027-01-03 07:50:28.444679+05:45', 800350716381717813, 'I', NULL, NULL, NULL, '(1,)', NULL, '', NULL);
INSERT INTO observer.log VALUES (1347, 26215992, '2027-01-03 07:50:28.448603+05:45', 427212256060233774, 'I', NULL, NULL, NULL, '(1,waits)', NULL, '', NULL);
INSERT INTO observer.log VALUES (1350, 26217512, '2027-01-03 07:50:28.452946+05:45', 479975912262458009, 'I', NULL, NULL, NULL, '(1,waits)', NULL, '', NULL);
INSERT INTO observer.log VALUES (1351, 26217880, '2027-01-03 07:50:28.455369+05:45', 119353524655342041, 'I', NULL, NULL, NULL, '(2,waits,hunter2)', NULL, '', NULL);
INSERT INTO observer.log VALUES (1352, 26227616, '2027-01-03 07:50:28.50273+05:45', 42617977577770764, 'A', NULL, NULL, '281822766814544236', 'layout', NULL, NULL, NULL);
INSERT INTO observer.marker VALUES (96231686515695536);
INSERT INTO observer.meta VALUES (3, 3, 96231686515695536, '748', 1, '1e4daeb5-5cbf-4de7-b635-bd19e2abcf27', 0);
INSERT INTO observer.origin VALUES ('7726396709800919067', '00000001', 16385, 16518, '{}', NULL);
INSERT INTO observer.secret VALUES ('publiccopiedsecret', 'public.copied', 3, 'secret', 'publiccopied');
INSERT INTO observer.secret VALUES ('publicrenamedsecret', 'public.renamed', 2, 'phrase', 'publicrenamed');
INSERT INTO observer.tick VALUES (1, '802:802:');
INSERT INTO observer.tick VALUES (3, '979:979:');
INSERT INTO observer.tick VALUES (4, '1342:1342:');
INSERT INTO observer.tick VALUES (7, '1348:1348:');
INSERT INTO observer.tick VALUES (9, '1352:1354:1352');
INSERT INTO observer.tick VALUES (10, '1358:1358:');
INSERT INTO observer.tx VALUES (2, 976, 26061744, '2027-01-03 07:50:24.875104+05:45', 2, NULL, '{30524382898953572}', 5);
INSERT INTO observer.tx VALUES (3, 978, 26062088, '2027-01-03 07:50:24.875145+05:45', 1, NULL, '{30524382898953572}', 5);
INSERT INTO observer.tx VALUES (4, 1341, 26213984, '2027-01-03 07:50:28.379908+05:45', 1, NULL, '{30524382898953572}', 9);
INSERT INTO observer.tx VALUES (5, 1345, 26215024, '2027-01-03 07:50:28.449201+05:45', 1, NULL, '{794295125616213545}', 9);
INSERT INTO observer.tx VALUES (6, 1346, 26215480, '2027-01-03 07:50:28.449214+05:45', 1, NULL, '{800350716381717813}', 4);
INSERT INTO observer.tx VALUES (7, 1347, 26215992, '2027-01-03 07:50:28.449217+05:45', 1, NULL, '{427212256060233774}', 9);
INSERT INTO observer.tx VALUES (8, 1350, 26217512, '2027-01-03 07:50:28.468097+05:45', 1, NULL, '{479975912262458009}', 9);
INSERT INTO observer.tx VALUES (9, 1351, 26217880, '2027-01-03 07:50:28.468121+05:45', 1, NULL, '{119353524655342041}', 17);
INSERT INTO observer.tx VALUES (10, 1352, 26227616, '2027-01-03 07:50:28.513915+05:45', 1, NULL, '{0}', 24);
INSERT INTO observer.watched VALUES ('public.t', 917702036983931551, 30524382898953572, '(16386,public,t,"{1:23:id,2:25:v}",{1},,{},"{16386:16830:752,16386:16831:752,16386:16832:752}",97d874c5aaa9be3fa256de891418b0d7,7c84761795e691c4a775b899662b346e,"{1:735,2:735}",{},,,,,,1,,,,,)');
INSERT INTO observer.watched VALUES ('public.pruned', 157927765436021758, 794295125616213545, '(16407,public,pruned,"{1:23:id,2:25:v}",{1},,{},"{16407:16834:754,16407:16835:754,16407:16836:754}",5e09ce33a20f1c276ffcc43627f6e891,75dff77b54b7854a15812603941dbe6c,"{1:738,2:738}",{},,,,,,1,,,,,)');
INSERT INTO observer.watched VALUES ('public.u', 38985982566846737, 20248908382415853, '(16393,public,u,"{1:23:id,2:25:v}",{1},,{},"{16393:16838:838,16393:16839:838,16393:16840:838}",8241b23ef1376599b08f3a51c8a5a61e,af622f0b9f3326267d8c12dd5ecb034d,"{1:736,2:736}",{},,,,,,1,,,,,)');
INSERT INTO observer.watched VALUES ('public.keyed', 918047211603855896, 800350716381717813, '(16400,public,keyed,"{1:23:id,2:25:v}",{1},,{},"{16400:16842:840,16400:16843:840,16400:16844:840}",e375a58ebc307dbc4633ac7fe91f2394,7c62dd5096867696c7f2d0a059b2627c,"{1:737,2:737}",{},t,,,,,1,,,,,)');
INSERT INTO observer.watched VALUES ('public.shut_in', 663231111816827619, 427212256060233774, '(16421,public,shut_in,"{1:23:id,2:25:v}",{1},,{},"{16421:16846:842,16421:16847:842,16421:16848:842}",2738872947fd92209325d76e3f4b6f12,30c0f76169260e431ed9bf066336d09b,"{1:740,2:740}",{},,,,,,1,,,,,)');
INSERT INTO observer.watched VALUES ('public.colours', 121397791159582886, 479975912262458009, '(16428,public,colours,"{1:23:id,2:25:v}",{1},,{},"{16428:16850:844,16428:16851:844,16428:16852:844}",50959eee56aa5f4695971b375b69354f,c1278cf5117e43de51787c70f52c987b,"{1:741,2:741}",{},,,,,,1,,,,,)');
INSERT INTO observer.watched VALUES ('public.copied', 1084242737922565684, 119353524655342041, '(16435,public,copied,"{1:23:id,2:25:v,3:25:secret}",{1},,{},"{16435:16854:846,16435:16855:846,16435:16856:846}",d8558e66a75a8acd68d4dc8530460309,d084eaa6008f7c5a03b82f6a493f04f2,"{1:742,2:742,3:742}",{},,,,,,1,,,,,)');
INSERT INTO observer.watched VALUES ('public.renamed', 742806286772088568, 42617977577770764, '(16442,public,renamed,"{1:23:id,2:25:phrase}",{1},,{},"{16442:16858:848,16442:16859:848,16442:16860:848}",cd3b6e78242b4c8faa986194ba2bfc58,af7a20e8c7025633b290e9c943f8b4de,"{1:743,2:1352}",{},,,,,,1,,,,,)');
INSERT INTO public.colours VALUES (1, 'waits');
INSERT INTO public.copied VALUES (1, 'old', 'hunter2');
INSERT INTO public.copied VALUES (2, 'waits', 'hunter2');
INSERT INTO public.keyed VALUES (1, 'hunter2');
INSERT INTO public.pruned VALUES (1, 'lost');
INSERT INTO public.pruned VALUES (2, 'waits');
INSERT INTO public.renamed VALUES (1, 'hunter2');
INSERT INTO public.shown VALUES ('failing RETRYING java.lang.IllegalStateException at 155e23582e79fb0-2-26061568, INSERT on [public.t]');
INSERT INTO public.shown VALUES ('gap PAUSED changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and resume it, by Actuator or DurableConsumers.resume. The gap was noticed at 2027-01-03T02:05:24Z, and those tables may lack changes up to now. A method for ChangesMissed, or snapshot = true, would let the listener go on unattended.');
INSERT INTO public.shown VALUES ('gap-paused PAUSED an operator has paused it, and changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and resume it, by Actuator or DurableConsumers.resume. The gap was noticed at 2027-01-03T02:05:24Z, and those tables may lack changes up to now. A method for ChangesMissed, or snapshot = true, would let the listener go on unattended.');
INSERT INTO public.shown VALUES ('keys ACTIVE null');
INSERT INTO public.shown VALUES ('narrowed ACTIVE null');
INSERT INTO public.shown VALUES ('owed RETRYING java.lang.IllegalStateException at 155e23582e79fb0-3-999999999999999999 on [public.u]');
INSERT INTO public.shown VALUES ('parked ACTIVE null');
INSERT INTO public.shown VALUES ('parked letter 1 2027-01-03T02:05:24.910Z [INSERT t {id=1, v=a}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('parked letter 2 2027-01-03T02:05:24.921Z [INSERT t {id=2, v=b}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('parked letter 3 2027-01-03T02:05:24.936Z [INSERT t {id=3, v=c}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('partial ACTIVE null');
INSERT INTO public.shown VALUES ('paused PAUSED an operator has paused it');
INSERT INTO public.shown VALUES ('replica.copy ACTIVE null');
INSERT INTO public.shown VALUES ('replica.guarded ACTIVE null');
INSERT INTO public.shown VALUES ('resnapshot ACTIVE null');
INSERT INTO public.shown VALUES ('retried ACTIVE null');
INSERT INTO public.shown VALUES ('retried letter 1 2027-01-03T02:05:24.916Z [INSERT t {id=1, v=a}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('retried letter 2 2027-01-03T02:05:24.924Z [INSERT t {id=2, v=b}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('retried letter 3 2027-01-03T02:05:24.938Z [INSERT t {id=3, v=c}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('skipped RETRYING java.lang.IllegalStateException at 155e23582e79fb0-2-26061568, INSERT on [public.t]');
INSERT INTO public.shown VALUES ('synced ACTIVE null');
INSERT INTO public.shown VALUES ('widened ACTIVE null');
INSERT INTO public.shown VALUES ('widened-moved ACTIVE null');
INSERT INTO public.shown VALUES ('widened-snapshot ACTIVE null');
INSERT INTO public.shown VALUES ('without ACTIVE null');
INSERT INTO public.shut_in VALUES (1, 'waits');
INSERT INTO public.shut_out VALUES (1, 'unseen');
INSERT INTO public.t VALUES (1, 'a');
INSERT INTO public.t VALUES (2, 'b');
INSERT INTO public.t VALUES (3, 'c');
INSERT INTO public.t VALUES (4, 'waits');
INSERT INTO public.u VALUES (1, 'old');
ALTER TABLE ONLY observer.claim
    ADD CONSTRAINT claim_pkey PRIMARY KEY (holder);
ALTER TABLE ONLY observer.consumer
    ADD CONSTRAINT consumer_pkey PRIMARY KEY (name);
ALTER TABLE ONLY observer.crash_mark
    ADD CONSTRAINT crash_mark_pkey PRIMARY KEY (relation);
ALTER TABLE ONLY observer.dead_letter
    ADD CONSTRAINT dead_letter_pkey PRIMARY KEY (consumer, epoch, tx, ordinal);
ALTER TABLE ONLY observer.demand
    ADD CONSTRAINT demand_pkey PRIMARY KEY (single);
ALTER TABLE ONLY observer.failure
    ADD CONSTRAINT failure_pkey PRIMARY KEY (consumer, epoch, tx, ordinal);
ALTER TABLE ONLY observer.former_identity
    ADD CONSTRAINT former_identity_pkey PRIMARY KEY (relation);
ALTER TABLE ONLY observer.layout
    ADD CONSTRAINT layout_pkey PRIMARY KEY (id);
ALTER TABLE ONLY observer.lease
    ADD CONSTRAINT lease_pkey PRIMARY KEY (name);
ALTER TABLE ONLY observer.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (xid, seq);
ALTER TABLE ONLY observer.marker
    ADD CONSTRAINT marker_pkey PRIMARY KEY (epoch);
ALTER TABLE ONLY observer.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (format);
ALTER TABLE ONLY observer."observer$inbox"
    ADD CONSTRAINT "observer$inbox_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY observer."observer$latest"
    ADD CONSTRAINT "observer$latest_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY observer."observer$outbox"
    ADD CONSTRAINT "observer$outbox_pkey" PRIMARY KEY (seq, id);
ALTER TABLE ONLY observer.origin
    ADD CONSTRAINT origin_pkey PRIMARY KEY (system_id, database);
ALTER TABLE ONLY observer.part
    ADD CONSTRAINT part_pkey PRIMARY KEY ("position", last_seq);
ALTER TABLE ONLY observer.published
    ADD CONSTRAINT published_pkey PRIMARY KEY (relation, since);
ALTER TABLE ONLY observer.relay_claim
    ADD CONSTRAINT relay_claim_pkey PRIMARY KEY (instance);
ALTER TABLE ONLY observer.relay
    ADD CONSTRAINT relay_pkey PRIMARY KEY (state);
ALTER TABLE ONLY observer.relay
    ADD CONSTRAINT relay_single_key UNIQUE (single);
ALTER TABLE ONLY observer.relayed
    ADD CONSTRAINT relayed_pkey PRIMARY KEY (lsn);
ALTER TABLE ONLY observer.secret
    ADD CONSTRAINT secret_pkey PRIMARY KEY (pattern, relation, attnum) DEFERRABLE;
ALTER TABLE ONLY observer.tick
    ADD CONSTRAINT tick_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY observer.tx
    ADD CONSTRAINT tx_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY observer.watched
    ADD CONSTRAINT watched_pkey PRIMARY KEY (relation);
ALTER TABLE ONLY public.colours
    ADD CONSTRAINT colours_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.copied
    ADD CONSTRAINT copied_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.keyed
    ADD CONSTRAINT keyed_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pruned
    ADD CONSTRAINT pruned_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.renamed
    ADD CONSTRAINT renamed_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shut_in
    ADD CONSTRAINT shut_in_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shut_out
    ADD CONSTRAINT shut_out_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.t
    ADD CONSTRAINT t_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.u
    ADD CONSTRAINT u_pkey PRIMARY KEY (id);
CREATE INDEX dead_letter_consumer_id_idx ON observer.dead_letter USING btree (consumer, id);
CREATE INDEX "observer$inbox_state_due_at_seq_idx" ON observer."observer$inbox" USING btree (state, due_at, seq);
CREATE INDEX "observer$outbox_at_idx" ON observer."observer$outbox" USING btree (at);
CREATE INDEX write_mark_relation_attnum_idx ON observer.write_mark USING btree (relation, attnum);
CREATE TRIGGER "!observer_1084242737922565684" AFTER INSERT OR UPDATE ON public.copied FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_1084242737922565684();
ALTER TABLE public.copied ENABLE ALWAYS TRIGGER "!observer_1084242737922565684";
CREATE TRIGGER "!observer_1084242737922565684_delete" AFTER DELETE ON public.copied FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_1084242737922565684();
ALTER TABLE public.copied ENABLE ALWAYS TRIGGER "!observer_1084242737922565684_delete";
CREATE TRIGGER "!observer_1084242737922565684_truncate" AFTER TRUNCATE ON public.copied FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_1084242737922565684();
ALTER TABLE public.copied ENABLE ALWAYS TRIGGER "!observer_1084242737922565684_truncate";
CREATE TRIGGER "!observer_121397791159582886" AFTER INSERT OR UPDATE ON public.colours FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_121397791159582886();
ALTER TABLE public.colours ENABLE ALWAYS TRIGGER "!observer_121397791159582886";
CREATE TRIGGER "!observer_121397791159582886_delete" AFTER DELETE ON public.colours FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_121397791159582886();
ALTER TABLE public.colours ENABLE ALWAYS TRIGGER "!observer_121397791159582886_delete";
CREATE TRIGGER "!observer_121397791159582886_truncate" AFTER TRUNCATE ON public.colours FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_121397791159582886();
ALTER TABLE public.colours ENABLE ALWAYS TRIGGER "!observer_121397791159582886_truncate";
CREATE TRIGGER "!observer_157927765436021758" AFTER INSERT OR UPDATE ON public.pruned FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_157927765436021758();
ALTER TABLE public.pruned ENABLE ALWAYS TRIGGER "!observer_157927765436021758";
CREATE TRIGGER "!observer_157927765436021758_delete" AFTER DELETE ON public.pruned FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_157927765436021758();
ALTER TABLE public.pruned ENABLE ALWAYS TRIGGER "!observer_157927765436021758_delete";
CREATE TRIGGER "!observer_157927765436021758_truncate" AFTER TRUNCATE ON public.pruned FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_157927765436021758();
ALTER TABLE public.pruned ENABLE ALWAYS TRIGGER "!observer_157927765436021758_truncate";
CREATE TRIGGER "!observer_38985982566846737" AFTER INSERT OR UPDATE ON public.u FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_38985982566846737();
ALTER TABLE public.u ENABLE ALWAYS TRIGGER "!observer_38985982566846737";
CREATE TRIGGER "!observer_38985982566846737_delete" AFTER DELETE ON public.u FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_38985982566846737();
ALTER TABLE public.u ENABLE ALWAYS TRIGGER "!observer_38985982566846737_delete";
CREATE TRIGGER "!observer_38985982566846737_truncate" AFTER TRUNCATE ON public.u FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_38985982566846737();
ALTER TABLE public.u ENABLE ALWAYS TRIGGER "!observer_38985982566846737_truncate";
CREATE TRIGGER "!observer_663231111816827619" AFTER INSERT OR UPDATE ON public.shut_in FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_663231111816827619();
ALTER TABLE public.shut_in ENABLE ALWAYS TRIGGER "!observer_663231111816827619";
CREATE TRIGGER "!observer_663231111816827619_delete" AFTER DELETE ON public.shut_in FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_663231111816827619();
ALTER TABLE public.shut_in ENABLE ALWAYS TRIGGER "!observer_663231111816827619_delete";
CREATE TRIGGER "!observer_663231111816827619_truncate" AFTER TRUNCATE ON public.shut_in FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_663231111816827619();
ALTER TABLE public.shut_in ENABLE ALWAYS TRIGGER "!observer_663231111816827619_truncate";
CREATE TRIGGER "!observer_742806286772088568" AFTER INSERT OR UPDATE ON public.renamed FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_742806286772088568();
ALTER TABLE public.renamed ENABLE ALWAYS TRIGGER "!observer_742806286772088568";
CREATE TRIGGER "!observer_742806286772088568_delete" AFTER DELETE ON public.renamed FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_742806286772088568();
ALTER TABLE public.renamed ENABLE ALWAYS TRIGGER "!observer_742806286772088568_delete";
CREATE TRIGGER "!observer_742806286772088568_truncate" AFTER TRUNCATE ON public.renamed FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_742806286772088568();
ALTER TABLE public.renamed ENABLE ALWAYS TRIGGER "!observer_742806286772088568_truncate";
CREATE TRIGGER "!observer_917702036983931551" AFTER INSERT OR UPDATE ON public.t FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_917702036983931551();
ALTER TABLE public.t ENABLE ALWAYS TRIGGER "!observer_917702036983931551";
CREATE TRIGGER "!observer_917702036983931551_delete" AFTER DELETE ON public.t FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_917702036983931551();
ALTER TABLE public.t ENABLE ALWAYS TRIGGER "!observer_917702036983931551_delete";
CREATE TRIGGER "!observer_917702036983931551_truncate" AFTER TRUNCATE ON public.t FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_917702036983931551();
ALTER TABLE public.t ENABLE ALWAYS TRIGGER "!observer_917702036983931551_truncate";
CREATE TRIGGER "!observer_918047211603855896" AFTER INSERT OR UPDATE ON public.keyed FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(new.tableoid, new.ctid, false))) EXECUTE FUNCTION observer.capture_918047211603855896();
ALTER TABLE public.keyed ENABLE ALWAYS TRIGGER "!observer_918047211603855896";
CREATE TRIGGER "!observer_918047211603855896_delete" AFTER DELETE ON public.keyed FOR EACH ROW WHEN (((current_setting(observer.begin_writes()) <> 'noted'::text) OR observer.note_write(old.tableoid, old.ctid, true))) EXECUTE FUNCTION observer.capture_918047211603855896();
ALTER TABLE public.keyed ENABLE ALWAYS TRIGGER "!observer_918047211603855896_delete";
CREATE TRIGGER "!observer_918047211603855896_truncate" AFTER TRUNCATE ON public.keyed FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_918047211603855896();
ALTER TABLE public.keyed ENABLE ALWAYS TRIGGER "!observer_918047211603855896_truncate";

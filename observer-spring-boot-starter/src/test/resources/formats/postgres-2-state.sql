-- A pg_dump of format 2. It is never edited.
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
	unmarked oid[]
);
CREATE FUNCTION observer.add_consumer_claim(consumer_name text, part text, wanted text[], unwanted text[], hidden text[]) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    INSERT INTO claim VALUES ('consumer:' || consumer_name || ':' || part, wanted, unwanted, hidden, false, '0', NULL)
    ON CONFLICT DO NOTHING
$$;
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
CREATE FUNCTION observer.attach(watch_id bigint, target regclass, of_truncate boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE TRIGGER %I AFTER %s ON %s FOR EACH %s EXECUTE FUNCTION "observer".capture_%s()',
        trigger_name(watch_id, of_truncate), CASE WHEN of_truncate THEN 'TRUNCATE'
            -- Pruning messages is no news, and would log their bodies again.
            WHEN (SELECT relnamespace FROM pg_class WHERE oid = target) = '"observer"'::regnamespace THEN 'INSERT OR UPDATE'
            ELSE 'INSERT OR UPDATE OR DELETE' END,
        target, CASE WHEN of_truncate THEN 'STATEMENT' ELSE 'ROW' END, watch_id);
    IF may_alter(target) THEN
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', target, trigger_name(watch_id, of_truncate));
    END IF;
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
CREATE FUNCTION observer.capture_1141967129731775987() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN 
        IF TG_RELID = 16386::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16386'::regclass, NULL, '{}') = '{public,t,1,id,int4,2,v,text}'::text[] AND NULL IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), 953709578833611497, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;
        IF TG_RELID IS DISTINCT FROM 16386::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 953709578833611497
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (953709578833611497, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (953709578833611497, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_31860303043712495() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN 
        IF TG_RELID = 16407::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16407'::regclass, NULL, '{}') = '{public,pruned,1,id,int4,2,v,text}'::text[] AND NULL IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), 435324780179631237, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;
        IF TG_RELID IS DISTINCT FROM 16407::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 435324780179631237
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (435324780179631237, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (435324780179631237, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_321381569263390961() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN 
        IF TG_RELID = 16428::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16428'::regclass, NULL, '{}') = '{public,colours,1,id,int4,2,v,text}'::text[] AND NULL IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), 310447275161293364, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;
        IF TG_RELID IS DISTINCT FROM 16428::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 310447275161293364
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (310447275161293364, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (310447275161293364, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_406566949398550873() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN 
        IF TG_RELID = 16421::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16421'::regclass, NULL, '{}') = '{public,shut_in,1,id,int4,2,v,text}'::text[] AND NULL IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), 1128330314505990285, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;
        IF TG_RELID IS DISTINCT FROM 16421::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 1128330314505990285
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (1128330314505990285, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (1128330314505990285, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_526443042721722866() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN 
        IF TG_RELID = 16393::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16393'::regclass, NULL, '{}') = '{public,u,1,id,int4,2,v,text}'::text[] AND NULL IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), 1082478896508091035, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;
        IF TG_RELID IS DISTINCT FROM 16393::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 1082478896508091035
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (1082478896508091035, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (1082478896508091035, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_698400113530987761() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN 
        IF TG_RELID = 16435::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16435'::regclass, NULL, '{}') = '{public,copied,1,id,int4,2,v,text,3,secret,text}'::text[] AND NULL IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), 1080102979563533937, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;
        IF TG_RELID IS DISTINCT FROM 16435::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 1080102979563533937
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (1080102979563533937, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (1080102979563533937, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.capture_813897684732291453() RETURNS trigger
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
    BEGIN 
        IF TG_RELID IS DISTINCT FROM 16400::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 209264883304475302
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (209264883304475302, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (209264883304475302, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$_$;
CREATE FUNCTION observer.capture_83247268202097930() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN 
        IF TG_RELID = 16442::oid AND TG_LEVEL = 'ROW' AND "observer".shape_of('16442'::regclass, NULL, '{}') = '{public,renamed,1,id,int4,2,phrase,text}'::text[] AND NULL IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), 868774937786527276, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;
        IF TG_RELID IS DISTINCT FROM 16442::oid THEN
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
        ELSIF (SELECT kind = 'T' FROM "observer".log WHERE xid = pg_current_xact_id()::text::bigint AND layout = 868774937786527276
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (868774937786527276, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (868774937786527276, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$$;
CREATE FUNCTION observer.catalog_version(known text) RETURNS text
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
DECLARE
    seen text := pg_current_snapshot();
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
            UNION ALL SELECT xmin FROM pg_enum
            UNION ALL SELECT xmin FROM pg_publication_rel
            UNION ALL SELECT xmin FROM relay
            UNION ALL SELECT xmin FROM watched
            UNION ALL SELECT xmin FROM secret
            UNION ALL SELECT xmin FROM marker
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
    expires_at timestamp with time zone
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
CREATE FUNCTION observer.ended_between(since pg_snapshot, upto pg_snapshot) RETURNS TABLE(xid bigint, last_seq bigint, entries bigint)
    LANGUAGE sql STABLE
    AS $$
    WITH bound(at) AS (
        SELECT pg_snapshot_xmax(since)::text::bigint - 1
        UNION SELECT pg_snapshot_xmax(upto)::text::bigint
        UNION SELECT open::text::bigint FROM pg_snapshot_xip(upto) open WHERE open >= pg_snapshot_xmax(since)
    ), span(low, high) AS (
        SELECT at + 1, lead(at) OVER (ORDER BY at) - 1 FROM bound
        UNION ALL
        SELECT open::text::bigint, open::text::bigint FROM pg_snapshot_xip(since) open
        WHERE pg_visible_in_snapshot(open, upto)
    )
    SELECT found.* FROM span, LATERAL (
        SELECT log.xid, max(log.seq), count(*) FROM log WHERE log.xid BETWEEN span.low AND span.high GROUP BY log.xid
    ) found
$$;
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
    ours name[];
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
               AND attnum NOT IN (SELECT s.attnum FROM secret s WHERE s.relation = target)), '{}')
    INTO f.columns, f.touched, guarded, f.allowed
    FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped;
    IF guarded IS NOT TRUE AND NOT EXISTS (SELECT FROM secret WHERE relation = target) AND NOT EXISTS (
        SELECT FROM claim, unnest(hide) p
        WHERE label LIKE regexp_replace(p, chr(31) || '[^' || chr(31) || ']*$', '')
    ) THEN
        f.allowed := NULL;
    END IF;
    f.stamps := ARRAY(
        SELECT attnum || ':' || xmin FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped ORDER BY attnum);
    f.labels := labels_of(target);
    f.key := coalesce((SELECT conkey FROM pg_constraint WHERE conrelid = target AND contype = 'p'), '{}');
    -- A claim lists its keys-only tables among those that it excludes, behind chr(30), where they match no table.
    f.keys_only := (SELECT nullif(bool_and(chr(30) || label LIKE ANY (exclude)), false) FROM claims_on(label) WHERE f.schema_name <> 'observer');
    SELECT ARRAY[trigger_name(id, false), trigger_name(id, true)] INTO ours FROM watched WHERE relation = target;
    -- With xmin, a trigger that was disabled and enabled again between two looks differs too.
    f.triggers := ARRAY(
        SELECT tgrelid || ':' || oid || ':' || xmin || CASE WHEN tgenabled IN ('D', 'R') THEN ':off' ELSE '' END
        FROM pg_trigger WHERE tgrelid = ANY (tree) AND tgname::text = ANY (ours) ORDER BY oid);
    IF EXISTS (SELECT FROM relay) THEN
        f := with_stream(f, tree);
    END IF;
    RETURN f;
END $_$;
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
        WHEN exact THEN NULL
        WHEN was.key <> present.key THEN 'its primary key was changed unseen'
        WHEN (was_rewritten(was, present) AND was.columns = present.columns) OR EXISTS (
            SELECT FROM unnest(was.columns) a, unnest(present.columns) b
            WHERE split_part(a, ':', 1) = split_part(b, ':', 1) AND split_part(a, ':', 2) <> split_part(b, ':', 2))
            THEN 'the type of one of its columns was changed unseen'
        WHEN NOT present.allowed <@ was.allowed THEN 'a new column was left out of its events until it was known not to be excluded'
    END
$$;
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
    AS $$SELECT 2$$;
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
CREATE FUNCTION observer.locked_by_ddl() RETURNS oid[]
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
        AND mode IN ('ShareUpdateExclusiveLock', 'ShareRowExclusiveLock', 'AccessExclusiveLock'));
END $$;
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
END $$;
CREATE FUNCTION observer.newly_claimed(known text) RETURNS SETOF text[]
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    WITH live AS (SELECT *, md5(holder) = ANY (string_to_array(known, ',')) AS listed FROM claim WHERE (expires_at < now()) IS NOT TRUE)
    SELECT ARRAY(SELECT DISTINCT unnest(include) FROM live WHERE NOT listed)
    WHERE (SELECT count(*) FROM live WHERE listed) = cardinality(string_to_array(known, ','))
      AND ARRAY(SELECT unnest(hide) FROM live) <@ ARRAY(SELECT unnest(hide) FROM live WHERE listed)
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
        SELECT layout, 'G', 'a new partition was written to before it was published' FROM watched WHERE relation = pg_partition_root(TG_RELID);
    END IF;
    RETURN NULL;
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
    INSERT INTO meta SELECT installed_format(), 1, 0, '', 0 WHERE NOT EXISTS (SELECT FROM meta);
    FOR orphan IN SELECT oid FROM pg_proc WHERE pronamespace = '"observer"'::regnamespace AND proname ~ '^capture_[0-9]+$'
        AND NOT EXISTS (SELECT FROM watched WHERE 'capture_' || id = proname)
    LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', orphan);
    END LOOP;
    PERFORM renew_epoch(epoch) FROM meta;
END $_$;
CREATE FUNCTION observer.number_commits(OUT current_epoch bigint, OUT head bigint, OUT numbered bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
    SELECT n.current_epoch, n.head, n.numbered INTO current_epoch, head, numbered FROM number_log() n;
    PERFORM refuse_first_release();
END $$;
CREATE FUNCTION observer.number_log(OUT current_epoch bigint, OUT head bigint, OUT numbered bigint, OUT relaying boolean) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    since pg_snapshot;
    upto pg_snapshot;
    mode text;
BEGIN
    PERFORM notice_restore();
    numbered := 0;
    FOR locked IN 0..1 LOOP
        SELECT (SELECT epoch FROM meta), position, snapshot, pg_current_snapshot(), (SELECT state FROM relay)
        INTO current_epoch, head, since, upto, mode FROM tick ORDER BY position DESC LIMIT 1;
        relaying := coalesce(mode <> 'off', false);
        IF mode IN ('on', 'ending') THEN
            SELECT (SELECT epoch FROM meta), position INTO current_epoch, head FROM relayed ORDER BY lsn DESC LIMIT 1;
            RETURN;
        END IF;
        EXIT WHEN locked = 1;
        IF NOT EXISTS (SELECT FROM ended_between(since, upto)) THEN
            RETURN;
        END IF;
        LOCK TABLE sequencer IN EXCLUSIVE MODE;
    END LOOP;
    -- A transaction that waited for another's row wrote its entry after the other's last.
    INSERT INTO tx SELECT head + row_number() OVER (ORDER BY last_seq, xid), xid, last_seq, clock_timestamp(), entries
    FROM ended_between(since, upto);
    GET DIAGNOSTICS numbered = ROW_COUNT;
    IF numbered > 0 THEN
        head := head + numbered;
        INSERT INTO tick VALUES (head, upto);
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
CREATE FUNCTION observer.projection(shape text[], of_row text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    SELECT projection(shape, of_row, NULL)
$$;
CREATE FUNCTION observer.projection(shape text[], of_row text, kept smallint[]) RETURNS text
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
    horizon timestamptz := now() - greatest(at_least, (SELECT max(retention) FROM claim WHERE expires_at > now()));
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
        UPDATE meta SET oldest_format = 1 WHERE oldest_format = 2;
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
CREATE FUNCTION observer.published_at(target oid, lsn bigint, xids bigint[], types oid[]) RETURNS TABLE(root oid, layout bigint, leaves integer, since bigint, until bigint, shape text, key text, type_names text, column_numbers text, column_names text)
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
           coalesce(now.numbers, '{}')::text, coalesce(now.names, '{}')::text
    FROM (SELECT * FROM published p WHERE p.relation = target AND p.since <= lsn ORDER BY p.since DESC LIMIT 1) own,
    LATERAL (SELECT * FROM published p WHERE p.relation = own.root AND p.since <= lsn ORDER BY p.since DESC LIMIT 1) top
    JOIN layout l ON l.id = top.layout,
    LATERAL (SELECT array_agg(attnum ORDER BY attnum) AS numbers, array_agg(attname ORDER BY attnum) AS names
             FROM pg_attribute WHERE attrelid = top.root AND attnum > 0 AND NOT attisdropped) now;
END $$;
CREATE FUNCTION observer.random_id() RETURNS bigint
    LANGUAGE sql
    AS $$
    SELECT ('x' || pg_catalog.left(pg_catalog.md5(pg_catalog.gen_random_uuid()::text), 15))::bit(60)::bigint
$$;
CREATE FUNCTION observer.read_log(after_position bigint, after_seq bigint, most_rows integer, most_bytes bigint, largest bigint) RETURNS TABLE(tx_position bigint, tx_xid bigint, tx_witness text, seq bigint, micros bigint, layout bigint, kind "char", shape text, column_order text, old text, new text, context text, packed bytea)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    size bigint;
    expected bigint;
    counted bigint := 0;
    is_packed boolean;
BEGIN
    FOR tx_position, tx_xid, tx_witness, seq, micros, layout, kind, shape, column_order, old, new, context, is_packed, expected, size IN
        SELECT t.position, t.xid, CASE WHEN l.seq = t.last_seq THEN t.xid || '/' || t.last_seq END, l.seq,
               date_part('epoch', l.at) * 1000000, l.layout, l.kind, l.shape, l.column_order, l.old, l.new, l.context,
            t.body IS NOT NULL, t.entries,
            coalesce(octet_length(l.old), 0)::bigint + coalesce(octet_length(l.new), 0) + coalesce(octet_length(l.context), 0)
        FROM (SELECT * FROM tx WHERE position >= after_position ORDER BY position OFFSET 0) t LEFT JOIN LATERAL (
            SELECT * FROM log WHERE t.body IS NULL AND log.xid = t.xid
            AND log.seq > CASE WHEN t.position = after_position THEN after_seq ELSE -1 END ORDER BY log.seq OFFSET 0
        ) l ON true WHERE l.seq IS NOT NULL OR t.body IS NOT NULL LIMIT most_rows
    LOOP
        IF is_packed THEN
            -- A packed byte becomes more of the reader's heap.
            RETURN QUERY
            SELECT p.tx_position, p.tx_xid, p.tx_witness, p.seq, 0::bigint, 0::bigint, p.kind, NULL, NULL, NULL, NULL, NULL, p.packed
            FROM read_packed(tx_position, CASE WHEN tx_position = after_position THEN after_seq ELSE -1 END, most_rows, most_bytes / 4,
                largest + 1048576) p;
            RETURN;
        END IF;
        IF size > largest THEN
            SELECT '?', NULL, NULL, NULL, NULL, NULL, 0 INTO kind, shape, column_order, old, new, context, size;
        END IF;
        counted := counted + 1;
        IF tx_witness IS NOT NULL THEN
            IF counted <> expected THEN
                -- Its first entries may have been on an earlier page.
                IF (SELECT count(*) FROM log WHERE log.xid = tx_xid) <> expected THEN
                    SELECT '!', 0 INTO kind, layout;
                END IF;
            END IF;
            counted := 0;
        END IF;
        RETURN NEXT;
        most_bytes := most_bytes - size;
        EXIT WHEN most_bytes <= 0;
    END LOOP;
END $$;
CREATE FUNCTION observer.read_packed(after_position bigint, after_seq bigint, most_rows integer, most_bytes bigint, largest bigint) RETURNS TABLE(tx_position bigint, tx_xid bigint, tx_witness text, seq bigint, kind "char", packed bytea)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    t record;
    piece record;
BEGIN
    FOR t IN SELECT * FROM tx WHERE position >= after_position ORDER BY position LIMIT most_rows LOOP
        EXIT WHEN t.body IS NULL;
        tx_position := t.position;
        tx_xid := t.xid;
        IF t.entries > 0 THEN
            SELECT * INTO piece FROM part WHERE position = t.position
            AND last_seq > CASE WHEN t.position = after_position THEN after_seq ELSE -1 END ORDER BY last_seq LIMIT 1;
            -- A part is a page's worth by itself.
            IF FOUND THEN
                RETURN QUERY SELECT t.position, t.xid, NULL, piece.last_seq,
                    CASE WHEN octet_length(piece.body) <= largest THEN 'P' ELSE '?' END::"char",
                    CASE WHEN octet_length(piece.body) <= largest THEN piece.body END;
                RETURN;
            END IF;
        END IF;
        tx_witness := t.xid || '/' || t.last_seq;
        seq := t.last_seq;
        packed := CASE WHEN octet_length(t.body) <= largest THEN t.body END;
        kind := CASE WHEN packed IS NULL THEN '?' ELSE 'P' END;
        IF t.entries > 0 THEN
            IF (SELECT count(*) FROM part WHERE position = t.position) <> t.entries THEN
                kind := '!';
            END IF;
        END IF;
        RETURN NEXT;
        most_bytes := most_bytes - octet_length(t.body);
        EXIT WHEN most_bytes <= 0;
    END LOOP;
END $$;
CREATE FUNCTION observer.read_page(after_position bigint, after_seq bigint, most_rows integer, most_bytes bigint, largest bigint) RETURNS TABLE(tx_position bigint, tx_xid bigint, tx_witness text, seq bigint, micros bigint, layout bigint, kind "char", shape text, column_order text, old text, new text, context text)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM refuse_first_release();
    RETURN QUERY
    SELECT e.tx_position, e.tx_xid, e.tx_witness, e.seq, e.micros, e.layout, e.kind, e.shape, e.column_order, e.old, e.new, e.context
    FROM read_log(after_position, after_seq, most_rows, most_bytes, largest) e;
END $$;
CREATE FUNCTION observer.refuse_first_release() RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'observer', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM relay) THEN
        RAISE feature_not_supported USING MESSAGE = 'this instance has stopped reading changes, because observer.postgres.capture '
            'has been set to "logical" on this database, and its release of Observer cannot read that. Upgrade this application''s Observer';
    END IF;
END $$;
CREATE FUNCTION observer.renew_claim(claimant text, wanted text[], unwanted text[], hidden text[], is_new boolean, lifetime interval) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
    INSERT INTO claim VALUES (claimant, wanted, unwanted, hidden, is_new, lifetime, now() + lifetime)
    ON CONFLICT (holder) DO UPDATE SET expires_at = greatest(claim.expires_at, excluded.expires_at)
$$;
CREATE FUNCTION observer.renew_epoch(outdated bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    renewed bigint := random_id();
    written_by text;
    seen pg_snapshot;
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
    DELETE FROM origin;
    INSERT INTO origin SELECT * FROM present_origin();
    -- A restore closes the gaps that dropped columns left in the numbers.
    UPDATE secret SET attnum = coalesce(
        (SELECT a.attnum FROM pg_attribute a WHERE a.attrelid = secret.relation AND a.attname = secret.name),
        -abs(secret.attnum));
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
CREATE TABLE observer.watched (
    relation regclass NOT NULL,
    id bigint NOT NULL,
    layout bigint,
    facts observer.facts
);
CREATE FUNCTION observer.restream(w observer.watched, present observer.facts, layout_id bigint, gap text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $$
DECLARE
    was facts := w.facts;
    gone oid[] := ARRAY(SELECT unnest(was.leaves) EXCEPT SELECT unnest(present.leaves));
    gained oid[] := ARRAY(SELECT unnest(present.leaves) EXCEPT SELECT unnest(was.leaves));
BEGIN
    IF gap IS NOT NULL THEN
        -- This waits for the open writers, so that none of their doubtful entries can come after the gap.
        EXECUTE format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', present.relation::regclass);
    END IF;
    IF was.relation = present.relation THEN
        PERFORM unpublish(still_under(was.relation, gone));
    END IF;
    IF present.streamed THEN
        PERFORM publish(present, layout_id);
    ELSE
        PERFORM attach(w.id, present.relation, false);
        PERFORM attach(w.id, t, true) FROM unnest(present.relation || present.leaves) t;
        PERFORM unpublish(present.relation || present.leaves);
    END IF;
    RETURN coalesce(gap, CASE WHEN gone <> '{}' THEN 'one of its partitions was detached or dropped'
                              WHEN has_rows(gained) THEN 'it gained a partition with rows in it' END);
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
    layout_id bigint := w.layout;
    t record;
BEGIN
    IF (was.relation, was.schema_name, was.table_name, was.columns, was.key, was.allowed, was.keys_only) IS DISTINCT FROM
        (present.relation, present.schema_name, present.table_name, present.columns, present.key, present.allowed, present.keys_only)
        OR gap IS NOT NULL OR (was.streamed AND present.streamed IS NULL) THEN
        layout_id := write_capture(w.id, present);
        UPDATE layout SET retired_at = now() WHERE id = w.layout;
    END IF;
    IF was.streamed THEN
        gap := restream(w, present, layout_id, gap);
    ELSIF gap IS NOT NULL THEN
        -- This waits for the open writers, so that none of their doubtful entries can come after the gap.
        PERFORM attach(w.id, present.relation, false);
        PERFORM attach(w.id, leaf, true) FROM unnest(present.relation || present.leaves) leaf;
        gone := ARRAY(SELECT tgrelid FROM pg_trigger WHERE tgname = trigger_name(w.id, true)
                      EXCEPT SELECT unnest(present.relation || present.leaves));
    ELSE
        -- Only what is missing, which is on tables that the DDL itself has locked. Any other lock could stop its writers.
        PERFORM attach(w.id, leaf, true) FROM unnest(gained) leaf;
        FOR t IN SELECT tgrelid, tgname FROM pg_trigger WHERE oid = ANY (lost) AND tgenabled <> 'A' LOOP
            IF may_alter(t.tgrelid) THEN
                EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', t.tgrelid::regclass, t.tgname);
            ELSIF t.tgname = trigger_name(w.id, true) THEN
                PERFORM attach(w.id, t.tgrelid, true);
            ELSE
                PERFORM attach(w.id, present.relation, false);
            END IF;
        END LOOP;
        gap := CASE WHEN gone <> '{}' THEN 'one of its partitions was detached or dropped'
                    WHEN has_rows(gained) THEN 'it gained a partition with rows in it' END;
    END IF;
    FOR t IN SELECT tgrelid, tgname FROM pg_trigger WHERE tgrelid = ANY (gone) AND tgname = trigger_name(w.id, true) LOOP
        IF may_alter(t.tgrelid) THEN
            EXECUTE format('DROP TRIGGER %I ON %s', t.tgname, t.tgrelid::regclass);
        END IF;
    END LOOP;
    IF rewritten OR (SELECT (a.shape, a.key) <> (b.shape, b.key) FROM layout a, layout b WHERE a.id = w.layout AND b.id = layout_id) THEN
        INSERT INTO log (layout, kind, old, new) VALUES (layout_id, 'A', w.layout, CASE
            WHEN NOT exact OR rewritten OR was.key <> present.key OR NOT was.columns <@ present.columns OR EXISTS (
                SELECT FROM pg_attribute WHERE attrelid = present.relation AND attnum > 0 AND NOT attisdropped
                AND attnum || ':' || atttypid || ':' || attname <> ALL (was.columns)
                AND (atthasdef OR atthasmissing OR attidentity <> '' OR (SELECT typdefault FROM pg_type WHERE oid = atttypid) IS NOT NULL)
            ) THEN 'reread' END);
    END IF;
    IF gap IS NOT NULL THEN
        INSERT INTO log (layout, kind, new) VALUES (layout_id, 'G', gap);
    END IF;
    IF layout_id <> w.layout OR lost || gained <> '{}' THEN
        present.triggers := (facts_of(present.relation)).triggers;
    END IF;
    present := settle_stream(w.id, was.streamed, present, layout_id);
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
    SELECT n.head INTO head FROM number_log() n;
    DELETE FROM relayed;
    INSERT INTO relayed VALUES (confirmed, head);
    UPDATE relay SET state = 'on';
    NOTIFY "observer";
END $$;
CREATE FUNCTION observer.status(witnessed bigint) RETURNS TABLE(epoch bigint, pruned_to bigint, witness text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY
    SELECT m.epoch, m.pruned_to, (SELECT xid || '/' || last_seq FROM "observer".tx WHERE position = witnessed)
    FROM "observer".meta m;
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
CREATE FUNCTION observer.store_relayed(held_token bigint, place bigint, xids bigint[], last_seqs bigint[], starts integer[], sizes integer[], bodies bytea, parts integer, logged bigint[]) RETURNS void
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
    INSERT INTO tx (position, xid, last_seq, at, entries, body)
    SELECT head + row_number() OVER (), t.xid, t.last_seq, clock_timestamp(), CASE WHEN n = 1 THEN parts ELSE 0 END,
           substring(bodies FROM start + 1 FOR size)
    FROM unnest(wide, last_seqs, starts, sizes) WITH ORDINALITY t(xid, last_seq, start, size, n)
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
        UPDATE meta SET oldest_format = 2 WHERE oldest_format < 2;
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
              AND NOT (a.xmin = c.xmin AND a.cmin::text::bigint >= c.cmin::text::bigint)))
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
    filled boolean;
BEGIN
    INSERT INTO watched VALUES (present.relation, watch_id) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    layout_id := write_capture(watch_id, present);
    present := settle_stream(watch_id, NULL, present, layout_id);
    IF present.streamed IS NULL THEN
        PERFORM attach(watch_id, present.relation, false);
        PERFORM attach(watch_id, t, true) FROM unnest(present.relation || present.leaves) t;
    END IF;
    present.triggers := (facts_of(present.relation)).triggers;
    UPDATE watched SET layout = layout_id, facts = present WHERE relation = present.relation;
    IF quiet THEN
        RETURN;
    END IF;
    filled := has_rows(present.relation || present.leaves);
    INSERT INTO log (layout, kind, new) VALUES (layout_id, 'C', CASE WHEN filled OR NOT exact THEN 'reread' END);
    IF filled OR (NOT exact AND EXISTS (
        SELECT FROM layout WHERE id <> layout_id AND shape[1:2] = ARRAY[present.schema_name, present.table_name]))
    THEN
        INSERT INTO log (layout, kind, new) VALUES (layout_id, 'G', 'the table could be written to before it had its trigger');
    END IF;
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
CREATE FUNCTION observer.write_capture(watch_id bigint, present observer.facts) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'observer', 'pg_temp'
    AS $_$
DECLARE
    layout_id bigint := random_id();
    partitioned boolean := (SELECT relkind = 'p' FROM pg_class WHERE oid = present.relation);
    secret_names text[] := ARRAY(SELECT name FROM secret WHERE relation = present.relation AND attnum > 0);
    shape text[] := shape_of(present.relation, present.allowed, secret_names);
    root text := format('%L::regclass', present.relation);
    shape_now text := format('"observer".shape_of(%s, %L, %L)', root, present.allowed, secret_names);
    function_name text := format('"observer".capture_%s()', watch_id);
    kept int2[] := CASE WHEN present.keys_only THEN present.key END;
    encode text;
    root_now text := CASE WHEN partitioned THEN 'pg_partition_root(TG_RELID)::oid' ELSE 'TG_RELID' END;
    order_now text := 'NULL';
    shortcut text;
BEGIN
    IF shape = '{}' THEN
        RAISE insufficient_privilege USING MESSAGE = format('cannot read the columns of %s', present.relation::regclass);
    END IF;
    PERFORM try_logging();
    INSERT INTO layout (id, shape, key, keys_only) VALUES (layout_id, shape, present.key, present.keys_only);
    IF present.allowed IS NULL AND kept IS NULL THEN
        encode := $body$
            IF TG_OP <> 'INSERT' THEN old_text := "observer".row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := "observer".row_text(NEW); END IF;$body$;
        IF partitioned THEN
            order_now := format('"observer".order_of(CASE WHEN false THEN NEW END, %s)', root);
            encode := encode || format(' own_order := %s;', order_now);
        END IF;
        -- The usual row, in few expressions, since each is compiled again in every transaction. Any other goes the long way.
        shortcut := format($body$
        IF %1$s = %2$s::oid AND TG_LEVEL = 'ROW' AND %3$s = %4$L::text[] AND %5$s IS NULL THEN
            BEGIN
                old_text := textin(record_out(OLD));
                new_text := textin(record_out(NEW));
            EXCEPTION WHEN OTHERS THEN
                old_text := NULL;
            END;
            IF coalesce(octet_length(old_text) + octet_length(new_text), octet_length(old_text), octet_length(new_text)) <= 500000000 THEN
                INSERT INTO "observer".log (xid, layout, kind, old, new) VALUES (txid_current(), %6$s, TG_OP::"char", old_text, new_text);
                RETURN NULL;
            END IF;
        END IF;$body$, root_now, present.relation, shape_now, shape, order_now, layout_id);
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
    END IF;
    EXECUTE format($ddl$
        CREATE OR REPLACE FUNCTION %s RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER %s AS %L$ddl$,
        function_name, text_settings(CASE WHEN shortcut IS NOT NULL THEN present.relation END), format($body$
    DECLARE
        drift text[];
        own_order text[];
        old_text text;
        new_text text;
        gap text;
    BEGIN %7$s
        IF %1$s IS DISTINCT FROM %2$s::oid THEN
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
            INSERT INTO "observer".log (layout, kind, shape, column_order, old, new)
            VALUES (%6$s, TG_OP::"char", drift, own_order, old_text, new_text);
        ELSE
            INSERT INTO "observer".log (layout, kind, shape, new) VALUES (%6$s, 'G', drift, gap);
        END IF;
        RETURN NULL;
    END$body$, root_now, present.relation, shape_now, shape, encode, layout_id, shortcut));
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
    tables text NOT NULL,
    takes_snapshots integer NOT NULL,
    snapshot_due integer NOT NULL,
    epoch bigint NOT NULL,
    tx bigint NOT NULL,
    ordinal bigint NOT NULL,
    seen text NOT NULL,
    token bigint NOT NULL,
    state text NOT NULL,
    reason text,
    awaits_operator integer NOT NULL
);
CREATE TABLE observer.dead_letter (
    consumer text NOT NULL,
    epoch bigint NOT NULL,
    tx bigint NOT NULL,
    ordinal bigint NOT NULL,
    body bytea NOT NULL,
    error text NOT NULL,
    parked_at bigint NOT NULL,
    due integer NOT NULL
);
CREATE TABLE observer.former_identity (
    relation regclass NOT NULL,
    kind "char" NOT NULL,
    index_name name
);
CREATE TABLE observer.layout (
    id bigint NOT NULL,
    shape text[] NOT NULL,
    key smallint[] NOT NULL,
    retired_at timestamp with time zone,
    keys_only boolean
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
    context text DEFAULT NULLIF(current_setting('observer.context'::text, true), ''::text)
);
CREATE TABLE observer.marker (
    epoch bigint NOT NULL
);
CREATE TABLE observer.meta (
    format integer NOT NULL,
    oldest_format integer NOT NULL,
    epoch bigint NOT NULL,
    marker text NOT NULL,
    pruned_to bigint NOT NULL,
    identity text DEFAULT gen_random_uuid() NOT NULL
);
CREATE TABLE observer."observer$inbox" (
    seq bigint DEFAULT (pg_current_wal_insert_lsn() - '0/0'::pg_lsn) NOT NULL,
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
    seq bigint DEFAULT (pg_current_wal_insert_lsn() - '0/0'::pg_lsn) NOT NULL,
    id text NOT NULL,
    key text NOT NULL,
    type text NOT NULL,
    body text NOT NULL,
    trace text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE observer."observer$outbox" (
    seq bigint DEFAULT (pg_current_wal_insert_lsn() - '0/0'::pg_lsn) NOT NULL,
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
    leaves integer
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
CREATE TABLE observer.secret (
    pattern text NOT NULL,
    relation regclass NOT NULL,
    attnum smallint NOT NULL,
    name text NOT NULL,
    label text NOT NULL
);
ALTER TABLE ONLY observer.secret REPLICA IDENTITY FULL;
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
    body bytea
);
ALTER TABLE ONLY observer.tx ALTER COLUMN body SET STORAGE EXTERNAL;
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
INSERT INTO observer.claim VALUES ('instance:ed8ed00fb9696f8d2a51c5c4578be90b', '{publickeyed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.510958+05:45');
INSERT INTO observer.claim VALUES ('instance:0c38b8ec674a01618394ea932e5d38cf', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.511153+05:45');
INSERT INTO observer.claim VALUES ('instance:f6e54eee626205c8c26c95c9b3f777b2', '{publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.511314+05:45');
INSERT INTO observer.claim VALUES ('instance:a988e84c41598f43515d3d5101a8e31d', '{publicco%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table",publiccop%,publiccopied,"publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.51147+05:45');
INSERT INTO observer.claim VALUES ('instance:adebb1d3bf66c28728396d0662bf6c6a', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.646812+05:45');
INSERT INTO observer.claim VALUES ('instance:f676c00123125f9da0ac53443fb29aa7', '{publicpruned}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.511763+05:45');
INSERT INTO observer.claim VALUES ('instance:945594ca149ff57633bf320a934dfac3', '{publicrenamed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.511904+05:45');
INSERT INTO observer.claim VALUES ('instance:d2bf86e982e261764420b81df1f146df', '{publiccopied}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.512047+05:45');
INSERT INTO observer.claim VALUES ('instance:88d0d8ce14dc7f68857a3868a24901a7', '{publicshut%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '876000:00:00', '2126-12-09 18:10:21.511616+05:45');
INSERT INTO observer.claim VALUES ('consumer:retried:instance:adebb1d3bf66c28728396d0662bf6c6a', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:widened-moved:instance:0c38b8ec674a01618394ea932e5d38cf', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:parked:instance:adebb1d3bf66c28728396d0662bf6c6a', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:paused:instance:adebb1d3bf66c28728396d0662bf6c6a', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:synced:instance:0c38b8ec674a01618394ea932e5d38cf', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:synced:instance:a988e84c41598f43515d3d5101a8e31d', '{publicco%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table",publiccop%,publiccopied,"publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:gap-paused:instance:f676c00123125f9da0ac53443fb29aa7', '{publicpruned}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:keys:instance:ed8ed00fb9696f8d2a51c5c4578be90b', '{publickeyed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:replica.guarded:instance:69c21c8bc45d9048b92eb75e7bd30c9f', '{publicrenamed}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:without:instance:88d0d8ce14dc7f68857a3868a24901a7', '{publicshut%}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:skipped:instance:adebb1d3bf66c28728396d0662bf6c6a', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:owed:instance:0c38b8ec674a01618394ea932e5d38cf', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:widened-snapshot:instance:0c38b8ec674a01618394ea932e5d38cf', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:gap:instance:f676c00123125f9da0ac53443fb29aa7', '{publicpruned}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:failing:instance:adebb1d3bf66c28728396d0662bf6c6a', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:resnapshot:instance:f6e54eee626205c8c26c95c9b3f777b2', '{publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:widened:instance:0c38b8ec674a01618394ea932e5d38cf', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:narrowed:instance:adebb1d3bf66c28728396d0662bf6c6a', '{publict}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:replica.copy:instance:48b2c671d460e2a62792f8e33e603530', '{publiccopied}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out"}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.claim VALUES ('consumer:partial:instance:0c38b8ec674a01618394ea932e5d38cf', '{publict,publicu}', '{%databasechangelog,%databasechangeloglock,"%flyway\\_schema\\_history","%observer\\_replica","%observer\\_replica\\_table","publicshut\\_out",publickeyed}', '{}', false, '00:00:00', NULL);
INSERT INTO observer.consumer VALUES ('resnapshot', '[u]-[]', 1, 1, 84375767575482384, 3, 999999999999999999, '920:920:', 4294967300, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('partial', '[t, u]-[]', 1, 0, 84375767575482384, 3, 999999999999999999, '920:920:', 4294967299, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('gap', '[pruned]-[]', 0, 0, 84375767575482384, 1, 999999999999999999, '', 4, 'PAUSED', 'changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and call DurableConsumers.retry or resume; or give the listener a method for ChangesMissed, or snapshot = true.', 1);
INSERT INTO observer.consumer VALUES ('failing', '[t]-[]', 0, 0, 84375767575482384, 1, 999999999999999999, '', 3, 'RETRYING', 'java.lang.IllegalStateException at 12bc35045fcd010-2-25682960, INSERT on [public.t]', 0);
INSERT INTO observer.consumer VALUES ('narrowed', '[t]-[]
left out [u]-[]', 0, 0, 84375767575482384, 3, 999999999999999999, '', 5, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('replica.copy', '[copied]-[]', 1, 0, 84375767575482384, 3, 999999999999999999, '924:924:', 3, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('owed', '[t, u]-[]', 0, 1, 84375767575482384, 3, 999999999999999999, '', 9, 'RETRYING', 'java.lang.IllegalStateException at 12bc35045fcd010-3-999999999999999999 on [public.t, public.u]', 0);
INSERT INTO observer.consumer VALUES ('parked', '[t]-[]', 0, 0, 84375767575482384, 3, 999999999999999999, '', 3, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('synced', '[co*]-[copied, cop*][u, "t"]-[]', 1, 0, 84375767575482384, 3, 999999999999999999, '920:920:', 3, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('keys', '[keyed]-[]', 0, 0, 84375767575482384, 3, 999999999999999999, '', 3, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('replica.guarded', '[renamed]-[]', 1, 0, 84375767575482384, 3, 999999999999999999, '923:923:', 3, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('without', '[shut*]-[]', 0, 0, 84375767575482384, 3, 999999999999999999, '', 3, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('skipped', '[t]-[]', 0, 0, 84375767575482384, 1, 999999999999999999, '', 3, 'RETRYING', 'java.lang.IllegalStateException at 12bc35045fcd010-2-25682960, INSERT on [public.t]', 0);
INSERT INTO observer.consumer VALUES ('widened-snapshot', '[t, u]-[]
widened at 12bc35045fcd010-3-999999999999999999', 1, 1, 84375767575482384, 3, 999999999999999999, '920:920:', 5, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('widened', '[t, u]-[]
widened at 12bc35045fcd010-3-999999999999999999', 0, 0, 84375767575482384, 3, 999999999999999999, '', 5, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('widened-moved', '[t, u]-[]
widened at 12bc35045fcd010-3-999999999999999999', 0, 0, 84375767575482384, 4, 999999999999999999, '', 4294967302, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('retried', '[t]-[]', 0, 0, 84375767575482384, 3, 999999999999999999, '', 4294967299, 'ACTIVE', NULL, 0);
INSERT INTO observer.consumer VALUES ('paused', '[t]-[]', 0, 0, 84375767575482384, 3, 999999999999999999, '', 4294967299, 'PAUSED', 'an operator has paused it', 1);
INSERT INTO observer.consumer VALUES ('gap-paused', '[pruned]-[]', 0, 0, 84375767575482384, 1, 999999999999999999, '', 4294967300, 'PAUSED', 'an operator has paused it, and changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and call DurableConsumers.retry or resume; or give the listener a method for ChangesMissed, or snapshot = true.', 1);
INSERT INTO observer.dead_letter VALUES ('without:gap-paused', 0, 0, 0, '\x00', 'shut_out', 1798892719831, 0);
INSERT INTO observer.dead_letter VALUES ('without:gap', 0, 0, 0, '\x00', 'shut_out', 1798892719832, 0);
INSERT INTO observer.dead_letter VALUES ('destination:replica.guarded', 0, 0, 0, '\x00', '1e748d66fb5d11359f4601bb946b3999', 1798892720302, 0);
INSERT INTO observer.dead_letter VALUES ('destination:replica.copy', 0, 0, 0, '\x00', '2dd5af63efe19dc0138d265fa4db702d', 1798892720307, 0);
INSERT INTO observer.dead_letter VALUES ('without:retried', 0, 0, 0, '\x00', 'shut_out', 1798892720385, 0);
INSERT INTO observer.dead_letter VALUES ('without:widened-moved', 0, 0, 0, '\x00', 'shut_out', 1798892720387, 0);
INSERT INTO observer.dead_letter VALUES ('without:parked', 0, 0, 0, '\x00', 'shut_out', 1798892720388, 0);
INSERT INTO observer.dead_letter VALUES ('without:paused', 0, 0, 0, '\x00', 'shut_out', 1798892720389, 0);
INSERT INTO observer.dead_letter VALUES ('without:synced', 0, 0, 0, '\x00', 'shut_out', 1798892720389, 0);
INSERT INTO observer.dead_letter VALUES ('without:keys', 0, 0, 0, '\x00', 'shut_out', 1798892720389, 0);
INSERT INTO observer.dead_letter VALUES ('without:without', 0, 0, 0, '\x00', 'shut_out', 1798892720390, 0);
INSERT INTO observer.dead_letter VALUES ('without:skipped', 0, 0, 0, '\x00', 'shut_out', 1798892720390, 0);
INSERT INTO observer.dead_letter VALUES ('without:owed', 0, 0, 0, '\x00', 'shut_out', 1798892720390, 0);
INSERT INTO observer.dead_letter VALUES ('without:widened-snapshot', 0, 0, 0, '\x00', 'shut_out', 1798892720391, 0);
INSERT INTO observer.dead_letter VALUES ('without:failing', 0, 0, 0, '\x00', 'shut_out', 1798892720391, 0);
INSERT INTO observer.dead_letter VALUES ('without:resnapshot', 0, 0, 0, '\x00', 'shut_out', 1798892720391, 0);
INSERT INTO observer.dead_letter VALUES ('without:widened', 0, 0, 0, '\x00', 'shut_out', 1798892720392, 0);
INSERT INTO observer.dead_letter VALUES ('without:narrowed', 0, 0, 0, '\x00', 'shut_out', 1798892720392, 0);
INSERT INTO observer.dead_letter VALUES ('without:partial', 0, 0, 0, '\x00', 'shut_out', 1798892720394, 0);
INSERT INTO observer.dead_letter VALUES ('without:replica.guarded', 0, 0, 0, '\x00', 'shut_out', 1798892720398, 0);
INSERT INTO observer.dead_letter VALUES ('without:replica.copy', 0, 0, 0, '\x00', 'shut_out', 1798892720398, 0);
INSERT INTO observer.dead_letter VALUES ('excluding:replica.copy', 0, 0, 0, '\x00', '99ff783115a1f1365b52eedd77e03cfe,1b08af5f806992fbeb560c3d2d80e0f0,ce12e55e3a706b3e67bd7d4ed1aa495d,dd4cf8ed1217abc8b675dfcd63bb9e17,f656994fdd763d24e91bd9ab10038b6a', 1798892720423, 0);
INSERT INTO observer.dead_letter VALUES ('excluding:replica.guarded', 0, 0, 0, '\x00', 'd1e9482e8220a71e0f6a12ec86ffa1b0,647ce8bf7865892122f13506e7501a8a,a9a61061d1c267b472d147f71f3d5b7a,eb1fbd967e708b06ae0a9e3a2b35b3f5', 1798892720423, 0);
INSERT INTO observer.dead_letter VALUES ('parked', 84375767575482384, 2, 25682960, '\x040000000501000000000000000101012bc35045fcd010010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e4100100066415599979c40100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798892720589, 0);
INSERT INTO observer.dead_letter VALUES ('parked', 84375767575482384, 2, 25683136, '\x040000000501000000000000000101012bc35045fcd0100100000000000000020600000004747275650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e4c00100066415599979ef0100000000000000000500000006494e534552540004000000020700000001320500000001620000', 'java.lang.IllegalStateException: cannot take it', 1798892720593, 0);
INSERT INTO observer.dead_letter VALUES ('retried', 84375767575482384, 2, 25682960, '\x040000000501000000000000000101012bc35045fcd010010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e4100100066415599979c40100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798892720594, 0);
INSERT INTO observer.dead_letter VALUES ('retried', 84375767575482384, 3, 25683480, '\x040000000501000000000000000101012bc35045fcd0100100000000000000030600000004747275650100000000000001b6040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e618010006641559997aac0100000000000000000500000006494e534552540004000000020700000001330500000001630000', 'java.lang.IllegalStateException: cannot take it', 1798892720596, 0);
INSERT INTO observer.dead_letter VALUES ('parked', 84375767575482384, 3, 25683480, '\x040000000501000000000000000101012bc35045fcd0100100000000000000030600000004747275650100000000000001b6040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e618010006641559997aac0100000000000000000500000006494e534552540004000000020700000001330500000001630000', 'java.lang.IllegalStateException: cannot take it', 1798892720610, 0);
INSERT INTO observer.dead_letter VALUES ('failing:failing', 84375767575482384, 2, 25682960, '\x040000000501000000000000000101012bc35045fcd010010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e4100100066415599979c40100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798892720597, 0);
INSERT INTO observer.dead_letter VALUES ('failing:owed', 84375767575482384, 3, 999999999999999999, '\x040000000501000000000000000101012bc35045fcd0100100000000000000030600000004747275650100000000000000000400000005050000000147010de0b6b3a763ffff010006641559a3d09e0400000002040000000205000000067075626c6963050000000174040000000205000000067075626c69630500000001750500000032616e20696e7374616e6365206861732072756e20746865206c697374656e65722077697468206f74686572207461626c6573', 'java.lang.IllegalStateException: cannot take it', 1798892721264, 0);
INSERT INTO observer.dead_letter VALUES ('retried', 84375767575482384, 2, 25683136, '\x040000000501000000000000000101012bc35045fcd0100100000000000000020600000004747275650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e4c00100066415599979ef0100000000000000000500000006494e534552540004000000020700000001320500000001620000', 'java.lang.IllegalStateException: cannot take it', 1798892720595, 1);
INSERT INTO observer.dead_letter VALUES ('failing:skipped', 84375767575482384, 2, 25682960, '\x040000000501000000000000000101012bc35045fcd010010000000000000002060000000566616c73650100000000000002cc040000000505000000014c040000000205000000067075626c69630500000001740400000002050000000269640500000001760400000001070000000130060000000566616c7365040000000905000000015201000000000187e4100100066415599979c40100000000000000000500000006494e534552540004000000020700000001310500000001610000', 'java.lang.IllegalStateException: cannot take it', 1798892720604, 1);
INSERT INTO observer.dead_letter VALUES ('resnapshot:partial', 0, 1798892721682, 0, '\x00', '"public"."u"', 1798892721682, 0);
INSERT INTO observer.layout VALUES (953709578833611497, '{public,t,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (435324780179631237, '{public,pruned,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (1082478896508091035, '{public,u,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (209264883304475302, '{public,keyed,1,id,int4,2,v,text}', '{1}', NULL, true);
INSERT INTO observer.layout VALUES (1128330314505990285, '{public,shut_in,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (310447275161293364, '{public,colours,1,id,int4,2,v,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (1080102979563533937, '{public,copied,1,id,int4,2,v,text,3,secret,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (868774937786527276, '{public,renamed,1,id,int4,2,phrase,text}', '{1}', NULL, NULL);
INSERT INTO observer.layout VALUES (194605801432138852, '{public,renamed,1,id,int4,2,secret,text}', '{1}', '2027-01-02 18:10:21.669399+05:45', NULL);
INSERT INTO observer.log VALUES (926, 25682960, '2027-01-02 18:10:20.585156+05:45', 953709578833611497, 'I', NULL, NULL, NULL, '(1,a)', NULL);
INSERT INTO observer.log VALUES (926, 25683136, '2027-01-02 18:10:20.585199+05:45', 953709578833611497, 'I', NULL, NULL, NULL, '(2,b)', NULL);
INSERT INTO observer.log VALUES (927, 25683480, '2027-01-02 18:10:20.585388+05:45', 953709578833611497, 'I', NULL, NULL, NULL, '(3,c)', NULL);
INSERT INTO observer.log VALUES (1315, 25822992, '2027-01-02 18:10:21.653806+05:45', 953709578833611497, 'I', NULL, NULL, NULL, '(4,waits)', NULL);
INSERT INTO observer.log VALUES (1319, 25823968, '2027-01-02 18:10:21.665431+05:45', 435324780179631237, 'I', NULL, NULL, NULL, '(2,waits)', NULL);
INSERT INTO observer.log VALUES (1320, 25824816, '2027-01-02 18:10:21.666518+05:45', 209264883304475302, 'I', NULL, NULL, NULL, '(1,)', NULL);
INSERT INTO observer.log VALUES (1323, 25825616, '2027-01-02 18:10:21.667249+05:45', 1128330314505990285, 'I', NULL, NULL, NULL, '(1,waits)', NULL);
INSERT INTO observer.log VALUES (1326, 25826744, '2027-01-02 18:10:21.66815+05:45', 310447275161293364, 'I', NULL, NULL, NULL, '(1,waits)', NULL);
INSERT INTO observer.log VALUES (1329, 25827152, '2027-01-02 18:10:21.668638+05:45', 1080102979563533937, 'I', NULL, NULL, NULL, '(2,waits,hunter2)', NULL);
INSERT INTO observer.log VALUES (1332, 25831152, '2027-01-02 18:10:21.676026+05:45', 868774937786527276, 'A', NULL, NULL, '194605801432138852', 'reread', NULL);
INSERT INTO observer.marker VALUES (84375767575482384);
INSERT INTO observer.meta VALUES (2, 1, 84375767575482384, '748', 1, 'a9a74985-e62b-4c95-924d-78371f444a18');
INSERT INTO observer.origin VALUES ('7726185396449531896', '00000001', 16385, 16518, '{}', NULL);
INSERT INTO observer.tick VALUES (1, '779:779:');
INSERT INTO observer.tick VALUES (2, '927:927:');
INSERT INTO observer.tick VALUES (3, '929:929:');
INSERT INTO observer.tick VALUES (4, '1316:1316:');
INSERT INTO observer.tick VALUES (5, '1320:1320:');
INSERT INTO observer.tick VALUES (6, '1323:1323:');
INSERT INTO observer.tick VALUES (7, '1326:1328:1326');
INSERT INTO observer.tick VALUES (9, '1331:1331:');
INSERT INTO observer.tick VALUES (10, '1336:1336:');
INSERT INTO observer.tx VALUES (2, 926, 25683136, '2027-01-02 18:10:20.586386+05:45', 2, NULL);
INSERT INTO observer.tx VALUES (3, 927, 25683480, '2027-01-02 18:10:20.58862+05:45', 1, NULL);
INSERT INTO observer.tx VALUES (4, 1315, 25822992, '2027-01-02 18:10:21.657255+05:45', 1, NULL);
INSERT INTO observer.tx VALUES (5, 1319, 25823968, '2027-01-02 18:10:21.665851+05:45', 1, NULL);
INSERT INTO observer.tx VALUES (6, 1320, 25824816, '2027-01-02 18:10:21.666921+05:45', 1, NULL);
INSERT INTO observer.tx VALUES (7, 1323, 25825616, '2027-01-02 18:10:21.668017+05:45', 1, NULL);
INSERT INTO observer.tx VALUES (8, 1326, 25826744, '2027-01-02 18:10:21.668888+05:45', 1, NULL);
INSERT INTO observer.tx VALUES (9, 1329, 25827152, '2027-01-02 18:10:21.668899+05:45', 1, NULL);
INSERT INTO observer.tx VALUES (10, 1332, 25831152, '2027-01-02 18:10:21.676899+05:45', 1, NULL);
INSERT INTO observer.watched VALUES ('public.t', 1141967129731775987, 953709578833611497, '(16386,public,t,"{1:23:id,2:25:v}",{1},,{},"{16386:16730:751,16386:16731:751}",97d874c5aaa9be3fa256de891418b0d7,7c84761795e691c4a775b899662b346e,"{1:735,2:735}",{},,,,,)');
INSERT INTO observer.watched VALUES ('public.pruned', 31860303043712495, 435324780179631237, '(16407,public,pruned,"{1:23:id,2:25:v}",{1},,{},"{16407:16733:753,16407:16734:753}",5e09ce33a20f1c276ffcc43627f6e891,75dff77b54b7854a15812603941dbe6c,"{1:738,2:738}",{},,,,,)');
INSERT INTO observer.watched VALUES ('public.u', 526443042721722866, 1082478896508091035, '(16393,public,u,"{1:23:id,2:25:v}",{1},,{},"{16393:16736:800,16393:16737:800}",8241b23ef1376599b08f3a51c8a5a61e,af622f0b9f3326267d8c12dd5ecb034d,"{1:736,2:736}",{},,,,,)');
INSERT INTO observer.watched VALUES ('public.keyed', 813897684732291453, 209264883304475302, '(16400,public,keyed,"{1:23:id,2:25:v}",{1},,{},"{16400:16739:802,16400:16740:802}",e375a58ebc307dbc4633ac7fe91f2394,7c62dd5096867696c7f2d0a059b2627c,"{1:737,2:737}",{},t,,,,)');
INSERT INTO observer.watched VALUES ('public.shut_in', 406566949398550873, 1128330314505990285, '(16421,public,shut_in,"{1:23:id,2:25:v}",{1},,{},"{16421:16742:804,16421:16743:804}",2738872947fd92209325d76e3f4b6f12,30c0f76169260e431ed9bf066336d09b,"{1:740,2:740}",{},,,,,)');
INSERT INTO observer.watched VALUES ('public.colours', 321381569263390961, 310447275161293364, '(16428,public,colours,"{1:23:id,2:25:v}",{1},,{},"{16428:16745:806,16428:16746:806}",50959eee56aa5f4695971b375b69354f,c1278cf5117e43de51787c70f52c987b,"{1:741,2:741}",{},,,,,)');
INSERT INTO observer.watched VALUES ('public.copied', 698400113530987761, 1080102979563533937, '(16435,public,copied,"{1:23:id,2:25:v,3:25:secret}",{1},,{},"{16435:16748:808,16435:16749:808}",d8558e66a75a8acd68d4dc8530460309,d084eaa6008f7c5a03b82f6a493f04f2,"{1:742,2:742,3:742}",{},,,,,)');
INSERT INTO observer.watched VALUES ('public.renamed', 83247268202097930, 868774937786527276, '(16442,public,renamed,"{1:23:id,2:25:phrase}",{1},,{},"{16442:16751:810,16442:16752:810}",cd3b6e78242b4c8faa986194ba2bfc58,137edd948a208948d90a41fa3b9e15b4,"{1:743,2:1332}",{},,,,,)');
INSERT INTO public.colours VALUES (1, 'waits');
INSERT INTO public.copied VALUES (1, 'old', 'hunter2');
INSERT INTO public.copied VALUES (2, 'waits', 'hunter2');
INSERT INTO public.keyed VALUES (1, 'hunter2');
INSERT INTO public.pruned VALUES (1, 'lost');
INSERT INTO public.pruned VALUES (2, 'waits');
INSERT INTO public.renamed VALUES (1, 'hunter2');
INSERT INTO public.shown VALUES ('failing RETRYING java.lang.IllegalStateException at 12bc35045fcd010-2-25682960, INSERT on [public.t]');
INSERT INTO public.shown VALUES ('gap PAUSED changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and call DurableConsumers.retry or resume; or give the listener a method for ChangesMissed, or snapshot = true.');
INSERT INTO public.shown VALUES ('gap-paused PAUSED an operator has paused it, and changes to [public.pruned] may have been missed, because its reader fell behind by more than observer.log allows. Make up for them and call DurableConsumers.retry or resume; or give the listener a method for ChangesMissed, or snapshot = true.');
INSERT INTO public.shown VALUES ('keys ACTIVE null');
INSERT INTO public.shown VALUES ('narrowed ACTIVE null');
INSERT INTO public.shown VALUES ('owed RETRYING java.lang.IllegalStateException at 12bc35045fcd010-3-999999999999999999 on [public.t, public.u]');
INSERT INTO public.shown VALUES ('parked ACTIVE null');
INSERT INTO public.shown VALUES ('parked letter 1798892720589962 2027-01-02T12:25:20.589Z [INSERT t {id=1, v=a}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('parked letter 1798892720593138 2027-01-02T12:25:20.593Z [INSERT t {id=2, v=b}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('parked letter 1798892720610483 2027-01-02T12:25:20.610Z [INSERT t {id=3, v=c}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('partial ACTIVE null');
INSERT INTO public.shown VALUES ('paused PAUSED an operator has paused it');
INSERT INTO public.shown VALUES ('replica.copy ACTIVE null');
INSERT INTO public.shown VALUES ('replica.guarded ACTIVE null');
INSERT INTO public.shown VALUES ('resnapshot ACTIVE null');
INSERT INTO public.shown VALUES ('retried ACTIVE null');
INSERT INTO public.shown VALUES ('retried letter 1798892720594962 2027-01-02T12:25:20.594Z [INSERT t {id=1, v=a}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('retried letter 1798892720595138 2027-01-02T12:25:20.595Z [INSERT t {id=2, v=b}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('retried letter 1798892720596483 2027-01-02T12:25:20.596Z [INSERT t {id=3, v=c}] java.lang.IllegalStateException: cannot take it');
INSERT INTO public.shown VALUES ('skipped RETRYING java.lang.IllegalStateException at 12bc35045fcd010-2-25682960, INSERT on [public.t]');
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
ALTER TABLE ONLY observer.dead_letter
    ADD CONSTRAINT dead_letter_pkey PRIMARY KEY (consumer, epoch, tx, ordinal);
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
CREATE INDEX "observer$inbox_state_due_at_seq_idx" ON observer."observer$inbox" USING btree (state, due_at, seq);
CREATE INDEX "observer$outbox_at_idx" ON observer."observer$outbox" USING btree (at);
CREATE TRIGGER "!observer_1141967129731775987" AFTER INSERT OR DELETE OR UPDATE ON public.t FOR EACH ROW EXECUTE FUNCTION observer.capture_1141967129731775987();
ALTER TABLE public.t ENABLE ALWAYS TRIGGER "!observer_1141967129731775987";
CREATE TRIGGER "!observer_1141967129731775987_truncate" AFTER TRUNCATE ON public.t FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_1141967129731775987();
ALTER TABLE public.t ENABLE ALWAYS TRIGGER "!observer_1141967129731775987_truncate";
CREATE TRIGGER "!observer_31860303043712495" AFTER INSERT OR DELETE OR UPDATE ON public.pruned FOR EACH ROW EXECUTE FUNCTION observer.capture_31860303043712495();
ALTER TABLE public.pruned ENABLE ALWAYS TRIGGER "!observer_31860303043712495";
CREATE TRIGGER "!observer_31860303043712495_truncate" AFTER TRUNCATE ON public.pruned FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_31860303043712495();
ALTER TABLE public.pruned ENABLE ALWAYS TRIGGER "!observer_31860303043712495_truncate";
CREATE TRIGGER "!observer_321381569263390961" AFTER INSERT OR DELETE OR UPDATE ON public.colours FOR EACH ROW EXECUTE FUNCTION observer.capture_321381569263390961();
ALTER TABLE public.colours ENABLE ALWAYS TRIGGER "!observer_321381569263390961";
CREATE TRIGGER "!observer_321381569263390961_truncate" AFTER TRUNCATE ON public.colours FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_321381569263390961();
ALTER TABLE public.colours ENABLE ALWAYS TRIGGER "!observer_321381569263390961_truncate";
CREATE TRIGGER "!observer_406566949398550873" AFTER INSERT OR DELETE OR UPDATE ON public.shut_in FOR EACH ROW EXECUTE FUNCTION observer.capture_406566949398550873();
ALTER TABLE public.shut_in ENABLE ALWAYS TRIGGER "!observer_406566949398550873";
CREATE TRIGGER "!observer_406566949398550873_truncate" AFTER TRUNCATE ON public.shut_in FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_406566949398550873();
ALTER TABLE public.shut_in ENABLE ALWAYS TRIGGER "!observer_406566949398550873_truncate";
CREATE TRIGGER "!observer_526443042721722866" AFTER INSERT OR DELETE OR UPDATE ON public.u FOR EACH ROW EXECUTE FUNCTION observer.capture_526443042721722866();
ALTER TABLE public.u ENABLE ALWAYS TRIGGER "!observer_526443042721722866";
CREATE TRIGGER "!observer_526443042721722866_truncate" AFTER TRUNCATE ON public.u FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_526443042721722866();
ALTER TABLE public.u ENABLE ALWAYS TRIGGER "!observer_526443042721722866_truncate";
CREATE TRIGGER "!observer_698400113530987761" AFTER INSERT OR DELETE OR UPDATE ON public.copied FOR EACH ROW EXECUTE FUNCTION observer.capture_698400113530987761();
ALTER TABLE public.copied ENABLE ALWAYS TRIGGER "!observer_698400113530987761";
CREATE TRIGGER "!observer_698400113530987761_truncate" AFTER TRUNCATE ON public.copied FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_698400113530987761();
ALTER TABLE public.copied ENABLE ALWAYS TRIGGER "!observer_698400113530987761_truncate";
CREATE TRIGGER "!observer_813897684732291453" AFTER INSERT OR DELETE OR UPDATE ON public.keyed FOR EACH ROW EXECUTE FUNCTION observer.capture_813897684732291453();
ALTER TABLE public.keyed ENABLE ALWAYS TRIGGER "!observer_813897684732291453";
CREATE TRIGGER "!observer_813897684732291453_truncate" AFTER TRUNCATE ON public.keyed FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_813897684732291453();
ALTER TABLE public.keyed ENABLE ALWAYS TRIGGER "!observer_813897684732291453_truncate";
CREATE TRIGGER "!observer_83247268202097930" AFTER INSERT OR DELETE OR UPDATE ON public.renamed FOR EACH ROW EXECUTE FUNCTION observer.capture_83247268202097930();
ALTER TABLE public.renamed ENABLE ALWAYS TRIGGER "!observer_83247268202097930";
CREATE TRIGGER "!observer_83247268202097930_truncate" AFTER TRUNCATE ON public.renamed FOR EACH STATEMENT EXECUTE FUNCTION observer.capture_83247268202097930();
ALTER TABLE public.renamed ENABLE ALWAYS TRIGGER "!observer_83247268202097930_truncate";

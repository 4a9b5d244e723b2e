-- Logical capture: moves tables between their triggers and the publication. A move is one transaction that has locked
-- out the table's writers, so each row is either logged by the trigger or streamed.

-- The tables that store a table's rows. A partitioned root is never published: a new partition does not inherit FULL.
CREATE OR REPLACE FUNCTION storing(f facts) RETURNS oid[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN ARRAY(SELECT oid FROM pg_class WHERE oid = f.relation AND relkind = 'r') || f.leaves;
END $$;

-- The table's row in our publication, or 0. It is another row once the table has been taken out and put back.
CREATE OR REPLACE FUNCTION membership(target oid) RETURNS oid LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN coalesce((
        SELECT oid FROM pg_publication_rel
        WHERE prrelid = target AND prpubid = (SELECT oid FROM pg_publication WHERE pubname = '@prefix@_rows')), 0);
END $$;

CREATE OR REPLACE FUNCTION members_of(f facts) RETURNS text[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN ARRAY(
        SELECT concat(c.oid, ':', membership(c.oid), ':', relreplident, ':', (
            SELECT tgenabled FROM pg_trigger WHERE tgrelid = c.oid AND tgname = '!@prefix@_unpublished'))
        FROM pg_class c WHERE c.oid = ANY (storing(f)) ORDER BY c.oid);
END $$;

-- Whether a table that is still a part of it has been out of the publication. The relay itself notices a lesser identity.
CREATE OR REPLACE FUNCTION was_unpublished(was facts, present facts) RETURNS boolean LANGUAGE sql SET search_path FROM CURRENT AS $$
    SELECT EXISTS (
        SELECT FROM unnest(was.members) a JOIN unnest(present.members) b ON split_part(a, ':', 1) = split_part(b, ':', 1)
        WHERE split_part(a, ':', 2) <> split_part(b, ':', 2))
$$;

CREATE OR REPLACE FUNCTION root_in_stream(target oid) RETURNS oid LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (SELECT root FROM published WHERE relation = target ORDER BY since DESC LIMIT 1);
END $$;

-- Why a table cannot be published safely, or null.
CREATE OR REPLACE FUNCTION why_kept(f facts) RETURNS text LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    tables oid[] := storing(f);
BEGIN
    RETURN CASE
        WHEN f.schema_name = '@prefix@' THEN 'it holds messages'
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

-- Adds what logical capture needs to know of a table. tree has the table and all its partitions.
CREATE OR REPLACE FUNCTION with_stream(f facts, tree oid[]) RETURNS facts LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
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
                SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = '!@prefix@_context' AND tgenabled = 'A' OFFSET 0));
    END IF;
    RETURN f;
END $$;

-- A statement that commits on its way outlasts any message sent before it. So this sends one in each of its transactions.
CREATE OR REPLACE FUNCTION mark_context() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_catalog.pg_logical_emit_message(true, '@prefix@.context', pg_catalog.current_setting('@prefix@.session_context'));
    RETURN NULL;
END $$;

-- True if tables now need that trigger, and did not before.
CREATE OR REPLACE FUNCTION mark_contexts() RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE relay SET marks_contexts = true WHERE NOT marks_contexts;
    RETURN FOUND;
END $$;

-- Another client's new partition is not in the publication, and may be gone again before anyone looks. But it inherits
-- this trigger from its root. The partitions that are published have it switched off.
CREATE OR REPLACE FUNCTION note_unpublished() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF current_setting('@prefix@.unpublished', true) IS DISTINCT FROM TG_RELID::text THEN
        PERFORM set_config('@prefix@.unpublished', TG_RELID::text, true);
        INSERT INTO log (layout, kind, new)
        SELECT layout, 'G', 'a new partition was written to before it was published' FROM watched
        WHERE relation = pg_partition_root(TG_RELID) AND is_wanted(TG_RELID);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION guard_partitions(present facts) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    t regclass;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = present.relation AND tgname = '!@prefix@_unpublished' AND tgenabled = 'A') THEN
        EXECUTE format('CREATE OR REPLACE TRIGGER "!@prefix@_unpublished" AFTER INSERT OR UPDATE OR DELETE ON %s '
            'FOR EACH ROW EXECUTE FUNCTION note_unpublished()', present.relation::regclass);
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "!@prefix@_unpublished"', present.relation::regclass);
    END IF;
    FOR t IN SELECT tgrelid FROM pg_trigger WHERE tgrelid = ANY (present.leaves) AND tgname = '!@prefix@_unpublished' AND tgenabled <> 'D' LOOP
        EXECUTE format('ALTER TABLE ONLY %s DISABLE TRIGGER "!@prefix@_unpublished"', t);
    END LOOP;
END $$;

-- ALTER TABLE comes first, and always: its lock waits for open writers, whose earlier rows would not be streamed.
CREATE OR REPLACE FUNCTION publish(present facts, layout_id bigint) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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
            EXECUTE format('ALTER PUBLICATION "@prefix@_rows" ADD TABLE ONLY %s', t.oid::regclass);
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
        EXECUTE format('CREATE OR REPLACE TRIGGER "!@prefix@_context" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s '
            'WHEN (current_setting(''@prefix@.session_context'', true) <> '''') EXECUTE FUNCTION mark_context()', t.name);
        EXECUTE format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER "!@prefix@_context"', t.name);
    END LOOP;
END $$;

-- An identity that someone else has changed since stays, and so does one that Observer needs under another prefix.
CREATE OR REPLACE FUNCTION restore_identity(target oid) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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

-- The tables need not exist any more.
CREATE OR REPLACE FUNCTION unpublish(tables oid[]) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    t oid;
BEGIN
    FOREACH t IN ARRAY coalesce(tables, '{}') LOOP
        IF membership(t) <> 0 THEN
            EXECUTE format('ALTER PUBLICATION "@prefix@_rows" DROP TABLE ONLY %s', t::regclass);
        END IF;
        PERFORM restore_identity(t);
        IF EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = '!@prefix@_context') AND may_alter(t) THEN
            EXECUTE format('DROP TRIGGER "!@prefix@_context" ON %s', t::regclass);
        END IF;
        IF EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = '!@prefix@_unpublished' AND tgparentid = 0) AND may_alter(t) THEN
            EXECUTE format('DROP TRIGGER "!@prefix@_unpublished" ON %s', t::regclass);
        END IF;
        INSERT INTO published (relation) VALUES (t);
    END LOOP;
END $$;

-- Of a table's former parts, those that have not been published as another table since.
CREATE OR REPLACE FUNCTION still_under(root oid, tables oid[]) RETURNS oid[] LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT ARRAY(SELECT t FROM unnest(tables) t WHERE root_in_stream(t) = root)
$$;

-- A table that cannot be moved at once has its trigger for now. The lock that it needs stops readers too, and one open
-- transaction that has changed the publication keeps all others from doing so.
CREATE OR REPLACE FUNCTION begin_streaming(present facts, layout_id bigint) RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '50ms' AS $$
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

-- The last step of mending: moves the table to the publication if it is due there. Returns its facts as they are then.
CREATE OR REPLACE FUNCTION settle_stream(watch_id bigint, was_streamed boolean, present facts, layout_id bigint) RETURNS facts
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF present.streamed AND was_streamed IS NULL THEN
        present.streamed := nullif(begin_streaming(present, layout_id), false);
    END IF;
    present.members := NULL;
    present.unmarked := NULL;
    IF present.streamed THEN
        EXECUTE format('DROP FUNCTION IF EXISTS @schema@.capture_%s() CASCADE', watch_id);
        present.triggers := '{}';
        present.members := members_of(present);
    END IF;
    RETURN present;
END $$;

-- Mends a table that was streamed: it stays so, or gets its triggers back.
CREATE OR REPLACE FUNCTION restream(w watched, present facts, layout_id bigint, wait_for_writers boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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

-- One publication lists the application's tables. The other carries what triggers and mend write, in the same order.
CREATE OR REPLACE FUNCTION create_publications() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET lock_timeout = '2s' SET client_min_messages = error AS $$
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    IF publications_version() IS NOT NULL THEN
        RETURN;
    END IF;
    DROP PUBLICATION IF EXISTS "@prefix@_log", "@prefix@_rows";
    CREATE PUBLICATION "@prefix@_log" FOR TABLE log, published WITH (publish = 'insert');
    -- Otherwise another client's new generated column would fail the table's updates until the next check.
    EXECUTE 'CREATE PUBLICATION "@prefix@_rows"' || CASE
        WHEN current_setting('server_version_num')::integer >= 180000 THEN ' WITH (publish_generated_columns = stored)' ELSE '' END;
END $$;

-- It changes with any change to the publications but for the application's tables. Null unless they are as we make them.
CREATE OR REPLACE FUNCTION publications_version() RETURNS text LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (
        SELECT concat_ws(':', r.oid, r.xmin, l.oid, l.xmin, entries.oid, mappings.oid)
        FROM pg_publication r, pg_publication l, pg_publication_rel entries, pg_publication_rel mappings
        WHERE r.pubname = '@prefix@_rows' AND r.pubinsert AND r.pubupdate AND r.pubdelete AND r.pubtruncate
          AND NOT r.puballtables AND NOT r.pubviaroot AND pg_has_role(r.pubowner, 'USAGE')
          AND l.pubname = '@prefix@_log' AND l.pubinsert AND NOT (l.pubupdate OR l.pubdelete OR l.pubtruncate)
          AND (entries.prpubid, entries.prrelid) = (l.oid, 'log'::regclass::oid)
          AND (mappings.prpubid, mappings.prrelid) = (l.oid, 'published'::regclass::oid));
END $$;

-- Removes all that Observer has made in this database. The slot goes last, since dropping it cannot be rolled back.
CREATE OR REPLACE FUNCTION uninstall() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT SET client_min_messages = warning AS $$
DECLARE
    slot name := our_slot();
BEGIN
    DROP PUBLICATION IF EXISTS "@prefix@_log", "@prefix@_rows";
    PERFORM restore_identity(t) FROM unnest(ARRAY(SELECT relation::oid FROM former_identity)) t;
    DROP SCHEMA @schema@ CASCADE;
    PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = slot;
EXCEPTION WHEN object_in_use THEN
    RAISE object_in_use USING MESSAGE = 'nothing was removed, because ' || SQLERRM, HINT = 'Stop every instance of the application first.';
END $$;

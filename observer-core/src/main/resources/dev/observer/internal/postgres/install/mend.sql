-- Keeps the triggers in step with the catalog and the claims. Looking for work takes no lock on a user's table.
-- The plans are pinned to indexes, since a migration keeps them while it makes the catalog grow.
-- No literal has a backslash: a function is parsed under its caller's standard_conforming_strings.

CREATE OR REPLACE FUNCTION renew_claim(claimant text, wanted text[], unwanted text[], hidden text[], is_new boolean, lifetime interval,
    keys_alone text[] DEFAULT '{}', in_bulk text[] DEFAULT '{}')
RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    INSERT INTO claim VALUES (claimant, wanted, unwanted, hidden, is_new, lifetime, now() + lifetime, keys_alone, in_bulk)
    ON CONFLICT (holder) DO UPDATE SET expires_at = greatest(claim.expires_at, excluded.expires_at)
$$;

CREATE OR REPLACE FUNCTION add_consumer_claim(consumer_name text, part text, wanted text[], unwanted text[], hidden text[], keys_alone text[])
RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    INSERT INTO claim VALUES ('consumer:' || consumer_name || ':' || part, wanted, unwanted, hidden, false, '0', NULL, keys_alone)
    ON CONFLICT DO NOTHING
$$;

CREATE OR REPLACE FUNCTION drop_consumer_claims(consumer_name text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    DELETE FROM claim WHERE starts_with(holder, 'consumer:' || consumer_name || ':')
$$;

-- From here on, a table that the claim wants and that has no triggers is news.
CREATE OR REPLACE FUNCTION settle_claims(claimants text[]) RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    UPDATE claim SET fresh = false WHERE fresh AND holder = ANY (claimants)
$$;

-- The tables that could be observed; with a scope, those in it. Another prefix's log would feed on ours.
CREATE OR REPLACE FUNCTION candidates(scope oid[]) RETURNS TABLE (relation oid, schema_name text, table_name text, label text)
LANGUAGE sql STABLE AS $$
    SELECT c.oid, n.nspname::text, c.relname::text, n.nspname || chr(31) || c.relname
    FROM (SELECT DISTINCT unnest(coalesce(scope, ARRAY(SELECT oid FROM pg_class WHERE relkind IN ('r', 'p'))))) asked(oid),
    LATERAL (SELECT oid, relname, relnamespace FROM pg_class
             WHERE oid = asked.oid AND relkind IN ('r', 'p') AND NOT relispartition OFFSET 0) c,
    LATERAL (SELECT oid, nspname FROM pg_namespace WHERE oid = c.relnamespace OFFSET 0) n
    WHERE NOT starts_with(n.nspname, 'pg_') AND n.nspname <> 'information_schema'
      AND (NOT EXISTS (SELECT FROM pg_proc WHERE proname = 'number_commits' AND pronamespace = n.oid OFFSET 0)
            OR (n.nspname = '@prefix@' AND starts_with(c.relname, '@prefix@$')))
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e' OFFSET 0)
$$;

-- What the text of a stored value depends on besides the value: the enums and composite types within the table's columns.
CREATE OR REPLACE FUNCTION labels_of(target oid) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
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

CREATE OR REPLACE FUNCTION facts_of(target oid) RETURNS facts
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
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
    f.keys_only := (SELECT nullif(bool_and(label LIKE ANY (keys_only)), false) FROM claims_on(label) WHERE f.schema_name <> '@prefix@');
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
END $$;

CREATE OR REPLACE FUNCTION claims_on(label text) RETURNS SETOF claim LANGUAGE sql STABLE AS $$
    SELECT * FROM claim WHERE CASE
        -- Our tables of messages are wanted only by name.
        WHEN starts_with(label, '@prefix@' || chr(31)) THEN replace(label, '_', chr(92) || '_') = ANY (include)
        ELSE label LIKE ANY (include) AND NOT label LIKE ANY (exclude)
    END
$$;

-- The tables that need mending, those that have gone first. uncaptured says that writes may be going unlogged.
CREATE OR REPLACE FUNCTION due(scope oid[]) RETURNS TABLE (target oid, schema_name text, table_name text, uncaptured boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET jit = off
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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

CREATE OR REPLACE FUNCTION has_rows(tables oid[]) RETURNS boolean LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM pg_catalog.unnest(tables) t WHERE pg_catalog.pg_relation_size(t) > 0)
$$;

-- Whether ALTER TABLE has written the rows anew, and may have changed them. It touches a column before it swaps the
-- storage. VACUUM FULL and CLUSTER touch one only afterwards, to clear the value that ADD COLUMN had left in the catalog.
CREATE OR REPLACE FUNCTION was_rewritten(was facts, present facts) RETURNS boolean LANGUAGE sql SET search_path FROM CURRENT AS $$
    SELECT was.storage <> present.storage AND was.touched <> present.touched AND (
        was.stamps IS NULL OR cardinality(was.stamps) <> cardinality(present.stamps) OR EXISTS (
            SELECT FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
            WHERE c.oid = present.relation AND attnum > 0 AND NOT attisdropped AND attnum || ':' || a.xmin <> ALL (was.stamps)
              AND NOT (a.xmin = c.xmin AND a.cmin::text::bigint >= c.cmin::text::bigint
                       AND (was.revision IS NULL OR attnum = ANY (coalesce(was.defaulted, '{}'))) AND was.columns = present.columns)))
$$;

-- Whether rows that were not written anew may read otherwise in the later layout, but for new columns that are null.
CREATE OR REPLACE FUNCTION reads_otherwise(was facts, present facts, earlier layout, later layout) RETURNS boolean
LANGUAGE sql SET search_path FROM CURRENT AS $$
    WITH shown AS (
        SELECT is_later, shape[i - 1] AS number, shape[i] AS name, replace(shape[i + 1], 'varchar', 'text') AS type
        FROM (VALUES (false, earlier.shape), (true, later.shape)) l(is_later, shape), generate_series(4, cardinality(shape), 3) i
    ), differing AS (SELECT bool_and(is_later) AS gained, number, name FROM shown GROUP BY number, name, type HAVING count(*) = 1)
    SELECT earlier.key <> later.key OR EXISTS (
        SELECT FROM differing WHERE NOT gained OR number IN (SELECT split_part(c, ':', 1) FROM unnest(was.columns) c) OR EXISTS (
            SELECT FROM pg_attribute WHERE attrelid = ANY (present.relation || present.leaves) AND attname = name::name AND atthasmissing))
$$;

-- Whether ALTER TYPE has changed what stored values read as.
CREATE OR REPLACE FUNCTION was_relabelled(was facts, present facts) RETURNS boolean LANGUAGE sql SET search_path FROM CURRENT AS $$
    SELECT EXISTS (SELECT FROM unnest(was.labels) a JOIN unnest(present.labels) b ON left(a, -32) = left(b, -32) WHERE a <> b)
$$;

-- The triggers that are off, or have been changed or dropped since the last look, on what is still a part of the table.
CREATE OR REPLACE FUNCTION lost_triggers(was facts, present facts) RETURNS oid[] LANGUAGE sql SET search_path FROM CURRENT AS $$
    SELECT ARRAY(
        SELECT split_part(t, ':', 2)::oid FROM (
            SELECT unnest(was.triggers) EXCEPT SELECT unnest(present.triggers)
            UNION SELECT t FROM unnest(present.triggers) t WHERE t LIKE '%:off') lost(t)
        WHERE present.relation IN (split_part(t, ':', 1)::oid, pg_partition_root(split_part(t, ':', 1)::oid)::oid))
$$;

-- Why entries since the last look cannot be trusted, or null. exact says that one known statement made the difference.
CREATE OR REPLACE FUNCTION gap_between(was facts, present facts, exact boolean) RETURNS text
LANGUAGE sql SET search_path FROM CURRENT AS $$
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

CREATE OR REPLACE FUNCTION watch(present facts, exact boolean, quiet boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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

CREATE OR REPLACE FUNCTION unwatch(w watched, present facts) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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
    EXECUTE format('DROP FUNCTION IF EXISTS @schema@.capture_%s() CASCADE', w.id);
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

CREATE OR REPLACE FUNCTION rewatch(w watched, present facts, exact boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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
        EXECUTE format('DROP FUNCTION IF EXISTS @schema@.capture_%s() CASCADE', w.id);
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

CREATE OR REPLACE FUNCTION mend(target oid, exact boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET client_min_messages = error SET jit = off
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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

-- Mends all that is due. This is for a DBA; the application mends each table in a transaction of its own.
CREATE OR REPLACE FUNCTION mend_all() RETURNS void LANGUAGE sql SET search_path FROM CURRENT AS $$
    SELECT note_secrets(NULL);
    SELECT mend(target, false) FROM due(NULL);
$$;

-- Puts a transaction's entries in the order in which their rows were written.
--
-- PostgreSQL runs AFTER triggers when a statement ends. So what a trigger or a function writes meanwhile is logged before
-- rows that were written earlier. But it evaluates a trigger's WHEN as soon as the row is written. From the first statement
-- that may run within another, ours logs a note of each write, of the kind "W". Notes and entries both name the row's
-- version. Whoever numbers the transaction sorts its entries by their notes, so that the writer never reads the log.
--
-- The transaction's setting "writes" is empty, or "open" from a statement's first row until its triggers run, or "noted".
-- A bulk table's statement may make it "packing" in between, as pack.sql describes.

-- Returns the name of the setting. As it is IMMUTABLE, it is called once for each statement, at its first row.
-- All is qualified, since it runs with the writer's search path, and in a cascade as the table's owner.
CREATE OR REPLACE FUNCTION begin_writes() RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE WHEN pg_catalog.set_config('@prefix@.writes', CASE
        WHEN pg_catalog.pg_trigger_depth() OPERATOR(pg_catalog.>) 0
            OR pg_catalog.current_setting('@prefix@.writes', true) OPERATOR(pg_catalog.<>) '' THEN 'noted'
        ELSE 'open' END, true) IS NOT NULL THEN '@prefix@.writes' END;
END $$;

-- Always true. A note is never delivered, and bears only on its own transaction's order.
CREATE OR REPLACE FUNCTION note(relation oid, noted_version text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF set_config('@prefix@.noted_at', date_part('epoch', statement_timestamp())::text, true) IS NOT NULL
        AND (relation IS NULL OR (date_part('epoch', now()) < nullif(current_setting('@prefix@.wanted_until', true), '')::float8) IS TRUE OR @schema@.is_wanted(relation)) THEN
        INSERT INTO @schema@.log (xid, layout, kind, context, version) VALUES (txid_current(), 0, 'W', NULL, noted_version);
    END IF;
    RETURN true;
END $$;

-- Every writer must be allowed to call it.
CREATE OR REPLACE FUNCTION note_write(relation oid, place tid, deleted boolean) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @schema@.note(relation, concat(relation, place, deleted));
END $$;

-- The WHEN of a row trigger, which is always true. row_name is OLD for deletes, and otherwise NEW.
CREATE OR REPLACE FUNCTION noting_condition(row_name text) RETURNS text LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT format('current_setting(@schema@.begin_writes()) <> ''noted'' OR @schema@.note_write(%1$s.tableoid, %1$s.ctid, %2$L)',
        row_name, row_name = 'OLD')
$$;

-- The expression by which a row trigger finds its entry's version, and tells that the statement has ended.
-- Until anything is noted, a statement's first entry has an empty version, and the others have none.
CREATE OR REPLACE FUNCTION version_expression() RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT $e$CASE current_setting('@prefix@.writes', true)
        WHEN 'open' THEN CASE WHEN TG_LEVEL = 'ROW' THEN set_config('@prefix@.writes', '', true) END
        WHEN 'noted' THEN concat(TG_RELID, coalesce(NEW.ctid, OLD.ctid), TG_OP = 'DELETE') END$e$
$$;

-- Sorts the entries of committed transactions, and deletes their notes. A second call does nothing.
-- An entry that moves takes the place of another, less two: places are multiples of four, and the key must stay unique meanwhile.
-- A pack needs an ordinal for each row, so where there is one, all get new places after the last.
CREATE OR REPLACE FUNCTION restore_order(xids bigint[]) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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

-- For the relay, which meets a transaction's entries in the order in which they were logged: those after a place, sorted.
-- One whose values exceed largest comes as a gap.
CREATE OR REPLACE FUNCTION read_sorted(streamed_xid bigint, after_seq bigint, first_page boolean, largest bigint)
RETURNS TABLE (seq bigint, layout bigint, kind "char", shape text, column_order text, old text, new text, context text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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

-- Numbering, reading and pruning the log. The plans are pinned, since the tables are often empty when they are made.

CREATE OR REPLACE FUNCTION random_id() RETURNS bigint LANGUAGE sql AS $$
    SELECT ('x' || pg_catalog.left(pg_catalog.md5(pg_catalog.gen_random_uuid()::text), 15))::bit(60)::bigint
$$;

-- The transactions with entries that ended between two snapshots. Open ones are cut out of the ranges,
-- so that their entries are not even scanned.
CREATE OR REPLACE FUNCTION ended_between(since pg_snapshot, upto pg_snapshot)
RETURNS TABLE (xid bigint, last_seq bigint, entries bigint, noted boolean) LANGUAGE sql STABLE AS $$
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
        SELECT log.xid, max(log.seq) FILTER (WHERE kind <> 'W'), count(*) FILTER (WHERE kind <> 'W'), bool_or(kind = 'W')
        FROM log WHERE log.xid BETWEEN span.low AND span.high GROUP BY log.xid
    ) found
$$;

-- Gives each newly committed transaction its position. It must run in READ COMMITTED, and commit synchronously:
-- after a crash, positions that readers have seen would otherwise be given out again.
-- Under logical capture the relay gives the positions instead. relaying is true from switching that on until it is off.
-- Its name also marks a schema as Observer's.
CREATE OR REPLACE FUNCTION number_commits(OUT current_epoch bigint, OUT head bigint, OUT numbered bigint, OUT relaying boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    since pg_snapshot;
    upto pg_snapshot;
    mode text;
    unsorted bigint[];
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
    WITH ended AS (SELECT * FROM ended_between(since, upto)), added AS (
        INSERT INTO tx SELECT head + row_number() OVER (ORDER BY last_seq, xid), xid, last_seq, clock_timestamp(), entries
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
        INSERT INTO tick VALUES (head, upto);
    END IF;
END $$;

-- What a reader checks its place against. It is a function so that its plan is kept.
CREATE OR REPLACE FUNCTION status(witnessed bigint) RETURNS TABLE (epoch bigint, pruned_to bigint, witness text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT m.epoch, m.pruned_to, (SELECT xid || '/' || last_seq FROM @schema@.tx WHERE position = witnessed)
    FROM @schema@.meta m;
END $$;

-- The entries after a place. One whose values exceed largest comes without them, and with the kind "?".
-- The last entry of a transaction that has lost others has the kind "!". Relayed ones come packed, with the kind "P".
CREATE OR REPLACE FUNCTION read_log(after_position bigint, after_seq bigint, most_rows integer, most_bytes bigint, largest bigint)
RETURNS TABLE (tx_position bigint, tx_xid bigint, tx_witness text, seq bigint, micros bigint, layout bigint, kind "char",
               shape text, column_order text, old text, new text, context text, packed bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET enable_seqscan = off
SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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

CREATE OR REPLACE FUNCTION longest_retention() RETURNS interval LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT AS $$
    SELECT max(retention) FROM claim WHERE expires_at > now()
$$;

-- Deletes one short batch of what has outlived every claim's retention, and which every durable consumer has passed
-- or is older than at_most. True if there may be more.
CREATE OR REPLACE FUNCTION prune(at_least interval, at_most interval) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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

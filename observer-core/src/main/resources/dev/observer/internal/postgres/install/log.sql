-- Numbering, reading and pruning the log. The plans are pinned, since the tables are often empty when they are made.

CREATE OR REPLACE FUNCTION random_id() RETURNS bigint LANGUAGE sql AS $$
    SELECT ('x' || pg_catalog.left(pg_catalog.md5(pg_catalog.gen_random_uuid()::text), 15))::bit(60)::bigint
$$;

-- The ranges of the transactions that ended between two snapshots. Open ones are cut out, so that their entries are not even scanned.
CREATE OR REPLACE FUNCTION ended_between(since txid_snapshot, upto txid_snapshot)
RETURNS TABLE (above bigint, below bigint) LANGUAGE sql STABLE AS $$
    SELECT unnest((txid_snapshot_xmax(since) - 1) || open), unnest(open || txid_snapshot_xmax(upto))
    FROM (SELECT ARRAY(SELECT x FROM (SELECT txid_snapshot_xip(upto)) xip(x) WHERE x >= txid_snapshot_xmax(since)) OFFSET 0) later(open)
    UNION ALL
    SELECT x - 1, x + 1 FROM (SELECT txid_snapshot_xip(since)) xip(x) WHERE txid_visible_in_snapshot(x, upto)
$$;

-- An entry's layout, if only those who want that layout's table need the entry. Otherwise 0, which no reader skips.
CREATE OR REPLACE FUNCTION skippable_by(layout bigint, kind "char", shape text[]) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN shape IS NULL AND kind NOT IN ('A', 'C', 'G', 'X') THEN layout ELSE 0 END
$$;

-- The bytes that a reader will get. No compressed value is expanded for this.
CREATE OR REPLACE FUNCTION entry_size(old text, new text, context text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(octet_length(old), 0)::bigint + coalesce(octet_length(new), 0) + coalesce(octet_length(context), 0)
$$;

-- These are apart from their callers, whose plans then start sooner. They rely on the callers' settings.
CREATE OR REPLACE FUNCTION layouts_of(writer bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT skippable_by(layout, kind, shape) FROM log WHERE xid = writer AND kind <> 'W');
END $$;

CREATE OR REPLACE FUNCTION count_entries(writer bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) FROM log WHERE xid = writer);
END $$;

CREATE OR REPLACE FUNCTION count_parts(place bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT count(*) FROM part WHERE position = place);
END $$;

-- Gives each newly committed transaction its position. It must run in READ COMMITTED, and commit synchronously:
-- after a crash, positions that readers have seen would otherwise be given out again.
-- Under logical capture the relay gives the positions instead. relaying is true from switching that on until it is off.
-- Its name also marks a schema as Observer's.
CREATE OR REPLACE FUNCTION number_commits(OUT current_epoch bigint, OUT head bigint, OUT numbered bigint, OUT relaying boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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

-- What a reader checks its place against. It is a function so that its plan is kept.
-- consumers changes whenever one is paused, taken over, declared anew or removed.
CREATE OR REPLACE FUNCTION status(witnessed bigint)
RETURNS TABLE (epoch bigint, pruned_to bigint, witness text, newest bigint, newest_witness text, format integer, consumers bigint)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT m.epoch, m.pruned_to, (SELECT xid || '/' || last_seq FROM @schema@.tx WHERE position = witnessed),
           t.position, t.xid || '/' || t.last_seq, m.format,
           (SELECT bit_xor(hashtextextended(name || '/' || token, revision)) FROM @schema@.consumer)
    FROM @schema@.meta m LEFT JOIN (SELECT position, xid, last_seq FROM @schema@.tx ORDER BY position DESC LIMIT 1) t ON true
    ORDER BY m.format DESC;
END $$;

-- The entries after a place, but for those of the skipped layouts. Besides the log's own, there are these kinds:
--   P  a piece of a relayed transaction, packed
--   ?  an entry whose values exceed largest, without them
--   !  the last entry of a transaction that has lost others
--   -  a transaction that is skipped whole
--   =  the same for all the transactions since the row before
CREATE OR REPLACE FUNCTION read_log(after_position bigint, after_seq bigint, most_rows integer, most_bytes bigint, largest bigint,
    skipped bigint[] DEFAULT '{}')
RETURNS TABLE (tx_position bigint, tx_xid bigint, tx_witness text, seq bigint, micros bigint, layout bigint, kind "char",
               shape text, column_order text, old text, new text, context text, packed bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET enable_seqscan = off
SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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

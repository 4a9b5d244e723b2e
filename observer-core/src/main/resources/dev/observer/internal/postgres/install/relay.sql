-- Logical capture: switches it on and off, and stores what the relay reads. The table "relay" explains the states.
-- Whoever gives out positions or changes the state holds the sequencer's lock.

-- Slots' names span the cluster.
CREATE OR REPLACE FUNCTION our_slot() RETURNS name LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN '@prefix@_' || (SELECT oid FROM pg_database WHERE datname = current_database());
END $$;

CREATE OR REPLACE FUNCTION last_relayed() RETURNS relayed LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT relayed FROM relayed ORDER BY lsn DESC LIMIT 1);
END $$;

CREATE OR REPLACE FUNCTION emit_barrier() RETURNS bigint LANGUAGE sql SET search_path FROM CURRENT AS $$
    SELECT (pg_logical_emit_message(true, '@prefix@.barrier', ''::text) - '0/0')::bigint
$$;

-- What is to be done next, or null. failed is the token of a term whose stream the server would not go on with.
CREATE OR REPLACE FUNCTION next_relay_step(failed bigint) RETURNS text LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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

-- Has commits numbered again. The relay has deleted the entries that it packed, so those that are left are the ones due.
CREATE OR REPLACE FUNCTION depose_relay(next_state text) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    head bigint := (last_relayed()).position;
BEGIN
    DELETE FROM part WHERE position > head;
    INSERT INTO tick SELECT head, snapshot FROM tick ORDER BY position DESC LIMIT 1 ON CONFLICT DO NOTHING;
    UPDATE relay SET state = next_state, token = random_id(), began = pg_current_wal_insert_lsn() - '0/0', publications = NULL, drain_to = NULL;
END $$;

CREATE OR REPLACE FUNCTION take_relay_step(step text, may_drop boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET client_min_messages = error AS $$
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
            DROP PUBLICATION IF EXISTS "@prefix@_log", "@prefix@_rows";
        END IF;
        DELETE FROM published;
        UPDATE relay SET state = 'off', marks_contexts = false;
        PERFORM prune_relay();
    END CASE;
    NOTIFY @schema@;
END $$;

-- Renews an instance's claim on logical capture, takes the steps that are due, and says how things stand.
-- slot_state is none, making, outdated, free or taken. held is the WAL that the server keeps for the slot.
CREATE OR REPLACE FUNCTION steer_relay(claimant text, may_drop boolean, failed bigint,
    OUT state text, OUT token bigint, OUT stored bigint, OUT wanted boolean, OUT has_publications boolean, OUT is_lost boolean,
    OUT slot name, OUT slot_state text, OUT confirmed bigint, OUT held bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off SET lock_timeout = '2s' AS $$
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

CREATE OR REPLACE FUNCTION drop_relay_claim(claimant text) RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    DELETE FROM relay_claim WHERE instance = claimant
$$;

-- Hands the positions over to the relay, which skips what the last tick saw. The caller has waited for all transactions
-- that were open when the slot was made, so each one is either seen by that tick or in the slot.
CREATE OR REPLACE FUNCTION start_relay(held_token bigint, confirmed bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off SET lock_timeout = '2s' AS $$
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
    NOTIFY @schema@;
END $$;

-- Begins the term of whoever has opened the slot. There is no row if the slot cannot be trusted.
CREATE OR REPLACE FUNCTION lead_relay(sender integer) RETURNS TABLE (new_token bigint, stored bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off AS $$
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

-- Locks out other terms until the caller's transaction ends, and returns the end of the log.
CREATE OR REPLACE FUNCTION hold_relay(held_token bigint) RETURNS bigint LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
    IF NOT EXISTS (SELECT FROM relay WHERE token = held_token) THEN
        RAISE SQLSTATE 'OB001' USING MESSAGE = 'another term has begun';
    END IF;
    RETURN (last_relayed()).position;
END $$;

-- Widens the stream's 32-bit ids, and waits until their transactions are visible. A commit is streamed before it is,
-- and a listener's query must find the row that it has heard of.
CREATE OR REPLACE FUNCTION once_visible(narrow bigint[]) RETURNS bigint[] LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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

-- With no body, it forgets the pieces so far.
CREATE OR REPLACE FUNCTION store_part(held_token bigint, last_seq bigint, body bytea) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    head bigint := hold_relay(held_token);
BEGIN
    IF body IS NULL THEN
        DELETE FROM part WHERE position > head;
    ELSE
        INSERT INTO part VALUES (head + 1, last_seq, body);
    END IF;
END $$;

-- Appends transactions, whose bodies lie one after another. The first has so many parts. logged lists those that have
-- rows in the table "log".
CREATE OR REPLACE FUNCTION store_relayed(held_token bigint, place bigint, xids bigint[], last_seqs bigint[], starts integer[],
    sizes integer[], bodies bytea, parts integer, logged bigint[], layouts text[])
RETURNS TABLE (epoch bigint, newest bigint, stored bigint[], consumers bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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
        NOTIFY @schema@;
    END IF;
    -- With this the relay can hand the transactions to its own instance's reader.
    IF added > 0 AND added = cardinality(wide) THEN
        RETURN QUERY SELECT s.epoch, head + added, wide, s.consumers FROM status(0) s;
    END IF;
END $$;

-- What a table in the stream was at a WAL position, and between which positions that holds. There is no row if it was
-- not ours. The last three columns are from the catalog as it is now.
CREATE OR REPLACE FUNCTION published_at(target oid, lsn bigint, xids bigint[], types oid[])
RETURNS TABLE (root oid, layout bigint, leaves integer, since bigint, until bigint, shape text, key text,
               type_names text, column_numbers text, column_names text, doubt text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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

-- A place that the relay passes once it has stored all that is committed by now. It is 0 if commits are numbered instead,
-- and null while a gap is owed.
CREATE OR REPLACE FUNCTION send_barrier() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    r relay := (SELECT relay FROM relay);
BEGIN
    RETURN CASE WHEN r.lost IS NOT NULL THEN NULL WHEN r.state IN ('on', 'ending') THEN emit_barrier() ELSE 0 END;
END $$;

-- Null if it never will be, because its slot is no longer read. Another must be sent then.
CREATE OR REPLACE FUNCTION is_relayed(barrier bigint) RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (SELECT (last_relayed()).lsn >= barrier FROM relay WHERE state IN ('on', 'ending') AND began < barrier);
END $$;

-- The relay's own row goes once nothing that was relayed is left.
CREATE OR REPLACE FUNCTION prune_relay() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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

-- Notices that the log is not the one that was read, and then starts a new epoch, which every reader reports as a gap.

-- A server that hides its identity or its timeline has an empty one.
CREATE OR REPLACE FUNCTION present_origin() RETURNS origin LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    present origin := ('', '', (SELECT oid FROM pg_database WHERE datname = current_database()), 'facts'::regtype::oid, '{}', NULL);
BEGIN
    present.system_id := (pg_control_system()).system_identifier;
    present.timeline := left(pg_walfile_name(pg_current_wal_insert_lsn()), 8);
    RETURN present;
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN
    RETURN present;
END $$;

CREATE OR REPLACE FUNCTION last_message_seq() RETURNS bigint LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
    SELECT greatest(
        (SELECT max(seq) FROM "@prefix@$outbox"), (SELECT max(seq) FROM "@prefix@$latest"), (SELECT max(seq) FROM "@prefix@$inbox"))
$$;

-- Puts the messages to come after those that are kept, which a server with more WAL may have numbered.
CREATE OR REPLACE FUNCTION raise_seq_offset() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    last bigint := last_message_seq();
BEGIN
    IF last IS NOT NULL THEN
        UPDATE meta SET seq_offset = greatest(seq_offset, last + 1 - (pg_current_wal_insert_lsn() - '0/0'));
    END IF;
END $$;

-- Numbers a message. A sequence would change the writer's lastval(). Only between a restore and the new epoch does it read
-- other messages, since that makes serializable writers conflict.
CREATE OR REPLACE FUNCTION message_seq() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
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

-- Starts a new epoch, unless someone else has ended the outdated one already.
CREATE OR REPLACE FUNCTION renew_epoch(outdated bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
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

CREATE OR REPLACE FUNCTION marker_is_intact() RETURNS boolean LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (SELECT count(*) = 1 AND bool_and(marker.epoch = meta.epoch AND marker.xmin::text = meta.marker) FROM marker, meta);
END $$;

-- After a restore, transaction ids start again and column numbers may have moved. Nothing may trust either before this.
CREATE OR REPLACE FUNCTION notice_restore() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET client_min_messages = error AS $$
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
    FOR orphan IN SELECT oid FROM pg_proc WHERE pronamespace = '@schema@'::regnamespace AND proname ~ '^capture_[0-9]+$'
        AND NOT EXISTS (SELECT FROM watched WHERE 'capture_' || id = proname)
    LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', orphan);
    END LOOP;
    PERFORM renew_epoch(epoch) FROM meta;
END $$;

-- On another timeline, commits that listeners have heard may be gone. The caller names the newest transaction that it
-- has seen, which is none for an instance that is starting. The epoch goes on only if the caller and every instance
-- that held a lease find theirs.
CREATE OR REPLACE FUNCTION check_timeline(instance text, seen_epoch bigint, seen_position bigint, fingerprint text)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off AS $$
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

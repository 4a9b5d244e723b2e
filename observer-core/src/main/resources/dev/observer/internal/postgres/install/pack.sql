-- Logs the rows of a bulk table a statement at a time, from its transition tables.
--
-- A pack is an entry of the kind "i", "u" or "d", whose texts are those of several rows, one after another. Its seq is the
-- ordinal of its last row. PostgreSQL logs one statement's deletes, then its updates, then its inserts, which a copy can follow.
--
-- The table's row triggers never fire. They are there for their WHEN, which keeps the order as order.sql describes. Rows that
-- are written before anything else interrupts their statement are packed. Each later one gets a note and an entry of its own.
-- A transition table has no ctid, so these are known by number: the setting "noted_<table><operation>" counts the noted rows
-- that are yet to be logged, and a statement's own are the last. A writer who changes it can misorder rows, but not hide any.

-- Why some of a table's rows would reach the wrong statement trigger or none, or null.
CREATE OR REPLACE FUNCTION why_bypassed(target oid) RETURNS text LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN CASE
        WHEN EXISTS (SELECT FROM pg_class WHERE oid = target AND relkind = 'p') THEN 'it is partitioned'
        WHEN EXISTS (SELECT FROM pg_inherits WHERE inhrelid = target) OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = target)
            THEN 'it has a parent or a child table'
        WHEN EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = target) THEN 'a subscription writes to it'
    END;
END $$;

-- Why a table must be logged row by row, or null.
CREATE OR REPLACE FUNCTION why_unpacked(f facts) RETURNS text LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN coalesce(why_bypassed(f.relation), CASE
        WHEN f.schema_name = '@prefix@' THEN 'it holds messages'
        WHEN f.allowed IS NOT NULL THEN 'it has excluded or virtual columns'
        WHEN f.keys_only THEN 'only its keys may be logged'
        -- A cascade after such a trigger starts a second transition table, before the first has been logged.
        WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = f.relation AND tgtype & 1 = 1 AND coalesce(tgoldtable, tgnewtable) IS NOT NULL)
            THEN 'one of its row triggers has a transition table'
    END);
END $$;

CREATE OR REPLACE FUNCTION unpacked_tables() RETURNS TABLE (schema_name text, table_name text, reason text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET jit = off AS $$
    SELECT (facts).schema_name, (facts).table_name, why_unpacked(facts) FROM watched
    WHERE (facts).packed IS NULL AND (facts).streamed IS NULL ORDER BY 1, 2
$$;

-- The layout's table, if so many of a transaction's entries up to a place came from large statements that could have been packed.
CREATE OR REPLACE FUNCTION worth_packing(written_by bigint, upto bigint, layout_id bigint, entries integer)
RETURNS TABLE (schema_name text, table_name text) LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET jit = off AS $$
    SELECT (facts).schema_name, (facts).table_name FROM watched
    WHERE layout = layout_id AND (facts).packed IS NULL AND why_unpacked(facts) IS NULL AND (
        SELECT count(*) FILTER (WHERE layout = layout_id AND version IS NULL) >= entries * 0.99
        FROM (SELECT layout, version FROM log WHERE xid = written_by AND seq <= upto ORDER BY seq DESC LIMIT entries) recent)
$$;

-- As begin_writes. Where only earlier statements of the transaction were noted, one note stands for all the rows to be packed.
CREATE OR REPLACE FUNCTION begin_pack() RETURNS text LANGUAGE plpgsql IMMUTABLE SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    -- A call of begin_writes would be made only once, when this is planned.
    RETURN set_config('@prefix@.writes', CASE
        WHEN pg_trigger_depth() > 0 THEN 'noted'
        WHEN coalesce(current_setting('@prefix@.writes', true), '') = '' THEN 'open'
        WHEN current_setting('@prefix@.writes', true) = 'noted'
            AND current_setting('@prefix@.noted_at', true) <> date_part('epoch', statement_timestamp())::text
            AND is_wanted(NULL) AND note(NULL, 'pack') THEN 'packing'
        ELSE 'noted' END, true);
END $$;

-- Every writer must be allowed to call it. It is always false.
CREATE OR REPLACE FUNCTION note_row(relation oid, operation text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    counter text := concat('@prefix@.noted_', relation, operation);
BEGIN
    RETURN NOT note(relation, counter || set_config(counter, (coalesce(nullif(current_setting(counter, true), '')::bigint, 0) + 1)::text, true));
END $$;

-- Logs some rows of a statement. The first so many are packed, and the nth of all has the note numbered last_note + n.
CREATE OR REPLACE FUNCTION log_rows(layout_id bigint, operation text, drift text[], written text[], replaced text[], unnoted bigint,
    counter text, last_note bigint) RETURNS void LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    packed integer := greatest(0, least(unnoted, cardinality(written)));
    olds text[] := CASE operation WHEN 'DELETE' THEN written ELSE replaced END;
    news text[] := CASE WHEN operation <> 'DELETE' THEN written END;
BEGIN
    IF packed > 0 THEN
        INSERT INTO @schema@.log (seq, layout, kind, shape, old, new, version, padding)
        VALUES (pg_current_wal_insert_lsn() - '0/0' + (packed - 1), layout_id, CASE packed WHEN 1 THEN operation ELSE lower(operation COLLATE "C") END::"char",
            drift, array_to_string(olds[:packed], ''), array_to_string(news[:packed], ''), 'pack', nullif(repeat(' ', packed - 1), ''));
    END IF;
    FOR n IN packed + 1 .. cardinality(written) LOOP
        INSERT INTO @schema@.log (layout, kind, shape, old, new, version)
        VALUES (layout_id, operation::"char", drift, olds[n], news[n], counter || last_note + n);
    END LOOP;
END $$;

-- What a bulk table's trigger function does for all but TRUNCATE. Old and new rows pair by their position.
CREATE OR REPLACE FUNCTION packing_block(relation oid, layout_id bigint, shape_now text, shape text[]) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT format($body$
        IF TG_OP <> 'TRUNCATE' THEN DECLARE
            counter text := concat('@prefix@.noted_', TG_RELID, TG_OP);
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
            gap := CASE current_setting('@prefix@.writes', true) WHEN 'open' THEN set_config('@prefix@.writes', '', true)
                WHEN 'packing' THEN set_config('@prefix@.writes', 'noted', true) END;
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
                            PERFORM @schema@.log_rows(%2$s, TG_OP, drift, texts, old_texts, unnoted, counter, last_note);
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
                PERFORM @schema@.log_rows(%2$s, TG_OP, drift, texts, old_texts, unnoted, counter, last_note);
            ELSE
                INSERT INTO @schema@.log (layout, kind, shape, new) VALUES (%2$s, 'G', drift, gap);
            END IF;
            RETURN NULL;
        END; END IF;$body$, relation, layout_id, shape_now, shape,
        'CASE WHEN drift IS NULL THEN textin(record_out(r.*)) ELSE @schema@.row_text(r.*) END', wanted_condition())
$$;

-- The first trigger is for all operations, so that an upsert or a MERGE begins only once.
CREATE OR REPLACE FUNCTION attach_packing(watch_id bigint, target regclass) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    first_name text := trigger_name(watch_id, false);
    t record;
BEGIN
    PERFORM create_trigger(watch_id, target, first_name, 'INSERT OR UPDATE OR DELETE', 'FOR EACH ROW WHEN (@schema@.begin_pack() IS NULL)');
    FOR t IN SELECT * FROM (VALUES ('INSERT', 'NEW', 'NEW TABLE written'), ('UPDATE', 'NEW', 'NEW TABLE written OLD TABLE replaced'),
        ('DELETE', 'OLD', 'OLD TABLE written')) v(operation, row_name, tables)
    LOOP
        PERFORM create_trigger(watch_id, target, first_name || '_' || lower(t.operation COLLATE "C"), t.operation, format(
            'FOR EACH ROW WHEN (current_setting(''@prefix@.writes'', true) = ''noted'' AND @schema@.note_row(%s.tableoid, %L))', t.row_name, t.operation));
        PERFORM create_trigger(watch_id, target, first_name || '_' || lower(t.operation COLLATE "C") || 's', t.operation,
            format('REFERENCING %s FOR EACH STATEMENT', t.tables));
    END LOOP;
END $$;

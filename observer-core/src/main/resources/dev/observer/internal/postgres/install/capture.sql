-- The trigger function of each table, and what it calls.
--
-- A row is logged as its text, which has neither names nor types. So the trigger works out the table's shape too, by
-- calling IMMUTABLE functions on a regclass constant: the planner calls them once, and again after any DDL on the table.
-- They ask the parser and not the catalog tables, which a REPEATABLE READ writer would see as they used to be.

-- The built-in type that a value is decoded as, followed by the delimiter in brackets for each level of array.
CREATE OR REPLACE FUNCTION type_name(type_id oid) RETURNS text LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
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

CREATE OR REPLACE FUNCTION column_names(row_type text) RETURNS text[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    names text[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT json_object_keys(to_json(r.*))) FROM (SELECT (NULL::%s).*) r', row_type) INTO names;
    RETURN names;
END $$;

-- As layout.shape has it. It is empty if it cannot be found out, since nothing may fail the user's write.
CREATE OR REPLACE FUNCTION shape_of(root regclass, allowed int2[], secret_names text[]) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path FROM CURRENT AS $$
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

-- A partition's columns in their own order, or null if that is the root's. The sample is a null of its row type.
CREATE OR REPLACE FUNCTION order_of(sample anyelement, root regclass) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN nullif(column_names(pg_typeof(sample)::text), column_names(root::text));
EXCEPTION WHEN OTHERS THEN
    RETURN '{}';
END $$;

-- An expression for the text of the shape's columns of a row, with null for those that are not kept.
-- A cast to text could run a function of the table's owner. A stored trigger function may leave out the last argument.
CREATE OR REPLACE FUNCTION projection(shape text[], of_row text, kept int2[] DEFAULT NULL) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT 'textin(record_out(ROW(' || coalesce(string_agg(
        CASE WHEN shape[i - 1]::int2 <> ALL (kept) THEN 'NULL::text' ELSE format('%s.%I', of_row, shape[i]) END, ',' ORDER BY i), '') || ')))'
    FROM generate_series(4, cardinality(shape), 3) i
$$;

-- Logs two entries as a trigger would, and takes them back. A trigger that cannot would fail every client's writes.
CREATE OR REPLACE FUNCTION try_logging() RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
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

-- The SET clauses that make the text of a table's rows the same in every session; with no table, of any row.
-- Each costs every call of a function, so a table gets only those that its types need.
CREATE OR REPLACE FUNCTION text_settings(root oid) RETURNS text LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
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

-- For a row whose table no longer has the types that its trigger's settings were chosen for.
DO $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION row_text(whole anyelement) RETURNS text LANGUAGE plpgsql STRICT %s AS %L',
        text_settings(NULL), 'BEGIN RETURN textin(record_out(whole)); END');
END $$;

-- Makes a new layout for a table, and a trigger function that logs with it.
CREATE OR REPLACE FUNCTION write_capture(watch_id bigint, present facts) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    layout_id bigint := random_id();
    partitioned boolean := (SELECT relkind = 'p' FROM pg_class WHERE oid = present.relation);
    secret_names text[] := ARRAY(SELECT name FROM hidden_columns(present.relation) WHERE attnum > 0);
    shape text[] := shape_of(present.relation, present.allowed, secret_names);
    root text := format('%L::regclass', present.relation);
    shape_now text := format('@schema@.shape_of(%s, %L, %L)', root, present.allowed, secret_names);
    function_name text := format('@schema@.capture_%s()', watch_id);
    kept int2[] := CASE WHEN present.keys_only THEN present.key END;
    encode text;
    root_now text := CASE WHEN partitioned THEN 'pg_partition_root(TG_RELID)::oid' ELSE 'TG_RELID' END;
    order_now text := 'NULL';
    shortcut text;
    -- Only a running instance writes messages, and nothing else runs within those writes.
    of_messages boolean := present.schema_name = '@prefix@';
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
            IF TG_OP <> 'INSERT' THEN old_text := @schema@.row_text(OLD); END IF;
            IF TG_OP <> 'DELETE' THEN new_text := @schema@.row_text(NEW); END IF;$body$;
        IF partitioned THEN
            order_now := format('@schema@.order_of(CASE WHEN false THEN NEW END, %s)', root);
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
                INSERT INTO @schema@.log (xid, layout, kind, old, new, version)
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
            format('''SELECT '' || @schema@.projection(%s, ''($1)'', %L)', shape_now, kept));
        IF present.allowed IS NOT NULL THEN
            encode := encode || format($body$
            IF (%2$s)[cardinality(%2$s) - 2]::integer > %3$s AND TG_OP <> 'DELETE' THEN
                PERFORM @schema@.mark_new_columns(%1$s, %2$s, %3$s, NEW);
            END IF;$body$, root, format('@schema@.shape_of(%s, NULL, NULL)', root),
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
        ELSIF (SELECT kind = 'T' FROM @schema@.log WHERE xid = pg_current_xact_id()::text::bigint AND layout = %6$s
               ORDER BY seq DESC LIMIT 1) THEN
            RETURN NULL;
        ELSE
            gap := 'one of its partitions was truncated';
        END IF;
        IF gap IS NULL THEN
            INSERT INTO @schema@.log (layout, kind, shape, column_order, old, new, version)
            VALUES (%6$s, TG_OP::"char", drift, own_order, old_text, new_text, CASE WHEN TG_LEVEL = 'ROW' THEN row_version END);
        ELSE
            INSERT INTO @schema@.log (layout, kind, shape, new) VALUES (%6$s, 'G', drift, gap);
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
END $$;

-- Triggers fire in the order of their names, and ours come first.
CREATE OR REPLACE FUNCTION trigger_name(watch_id bigint, of_truncate boolean) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT '!@prefix@_' || watch_id || CASE WHEN of_truncate THEN '_truncate' ELSE '' END
$$;

CREATE OR REPLACE FUNCTION may_alter(target oid) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = target);
END $$;

-- Deletes have a trigger of their own, since one WHEN cannot name the row of both an insert and a delete.
CREATE OR REPLACE FUNCTION delete_trigger_name(watch_id bigint) RETURNS text LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT AS $$
    SELECT trigger_name(watch_id, false) || '_delete'
$$;

CREATE OR REPLACE FUNCTION create_trigger(watch_id bigint, target regclass, name text, events text, firing text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE TRIGGER %I AFTER %s ON %s %s EXECUTE FUNCTION @schema@.capture_%s()',
        name, events, target, firing, watch_id);
    IF may_alter(target) THEN
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', target, name);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION attach_truncate(watch_id bigint, target regclass) RETURNS void LANGUAGE sql SET search_path FROM CURRENT AS $$
    SELECT create_trigger(watch_id, target, trigger_name(watch_id, true), 'TRUNCATE', 'FOR EACH STATEMENT')
$$;

CREATE OR REPLACE FUNCTION attach_rows(watch_id bigint, present facts) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    name text := trigger_name(watch_id, false);
    target regclass := present.relation;
BEGIN
    IF present.packed THEN
        PERFORM attach_packing(watch_id, target);
    ELSIF present.schema_name = '@prefix@' THEN
        -- Pruning messages is no news, and would log their bodies again.
        PERFORM create_trigger(watch_id, target, name, 'INSERT OR UPDATE', 'FOR EACH ROW');
    ELSE
        PERFORM create_trigger(watch_id, target, name, 'INSERT OR UPDATE', format('FOR EACH ROW WHEN (%s)', noting_condition('NEW')));
        PERFORM create_trigger(watch_id, target, delete_trigger_name(watch_id), 'DELETE', format('FOR EACH ROW WHEN (%s)', noting_condition('OLD')));
    END IF;
END $$;

-- Follows excluded columns, by the rules of the class ExcludedColumns. A row of secret stands for a column, under any name.
-- It is kept out of the log while a claim that includes tables has its pattern. A claim that includes none only has it followed.

CREATE OR REPLACE FUNCTION note_secrets(scope oid[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET jit = off
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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
    WHERE c.label || chr(31) || a.attname LIKE p AND c.schema_name <> '@prefix@'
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
END $$;

CREATE OR REPLACE FUNCTION hidden_columns(target oid) RETURNS SETOF secret LANGUAGE sql STABLE AS $$
    SELECT * FROM secret WHERE relation = target AND EXISTS (SELECT FROM claim WHERE pattern = ANY (hide) AND include <> '{}')
$$;

CREATE OR REPLACE FUNCTION present_columns(target oid) RETURNS text[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
$$;

-- Whether any of them is new.
CREATE OR REPLACE FUNCTION add_secrets(entry text, target oid, names text[]) RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO secret SELECT entry, target, a.attnum, a.attname, c.label FROM candidates(ARRAY[target]) c, pg_attribute a
    WHERE attrelid = target AND a.attnum > 0 AND NOT attisdropped AND attname::text = ANY (names)
      AND NOT EXISTS (SELECT FROM secret s WHERE (s.pattern, s.relation::oid, s.attnum) = (entry, target, a.attnum));
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION extends_name(longer text, shorter text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT strpos(lower(longer), lower(shorter)) > 0 AND replace(lower(longer), lower(shorter), '_') ~ '^@copy_affixes@$'
$$;

-- For a table that has just got its name, and may be the copy of another or have taken its place.
-- seen says that the statements which fill it are seen too, and tell more.
CREATE OR REPLACE FUNCTION note_possible_copy(present facts, is_new boolean, seen boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    ours text[] := present_columns(present.relation);
    settled text[] := ARRAY(SELECT pattern FROM secret WHERE relation = present.relation);
    theirs text[];
    shared integer;
    s record;
BEGIN
    FOR s IN SELECT secret.*, table_name,
            extends_name(present.table_name, table_name) OR extends_name(table_name, present.table_name) AS related
        FROM secret, split_part(label, chr(31), 2) table_name
        WHERE relation <> present.relation AND split_part(label, chr(31), 1) = present.schema_name
    LOOP
        CONTINUE WHEN NOT s.related AND (seen OR NOT is_new);
        theirs := present_columns(s.relation);
        shared := (SELECT count(*) FROM unnest(theirs) name WHERE name = ANY (ours));
        IF theirs = '{}' AND s.table_name = present.table_name THEN
            -- It was dropped, but the log knows its other columns.
            theirs := nullif(ARRAY(
                SELECT shape[i] FROM layout, generate_series(4, cardinality(shape), 3) i
                WHERE shape[1:2] = ARRAY[present.schema_name, present.table_name]), '{}');
        ELSIF s.name <> ALL (theirs) OR NOT (s.related OR (theirs <@ ours AND ours <@ theirs)
            OR (shared >= 3 AND 4 * shared >= 3 * least(cardinality(theirs), cardinality(ours)) AND s.name = ANY (ours))) THEN
            CONTINUE;
        END IF;
        PERFORM add_secrets(s.pattern, present.relation, CASE
            WHEN seen OR s.name = ANY (ours) OR s.pattern = ANY (settled) THEN ARRAY[s.name]
            ELSE ARRAY(SELECT name FROM unnest(ours) name WHERE name <> ALL (theirs)) END);
    END LOOP;
END $$;

-- For a statement that fills a table from others. The arguments are the parts of the class CopyStatement, in lower case.
CREATE OR REPLACE FUNCTION note_copy(target oid, listed text[], positions integer[], sources text[], names text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT SET lock_timeout = '500ms' SET jit = off AS $$
DECLARE
    ours text[] := present_columns(target);
    filled text[] := CASE WHEN listed = '{}' THEN lower(ours::text)::text[] ELSE listed END;
    added boolean := false;
    s record;
BEGIN
    FOR s IN SELECT pattern, lower(attname) AS name, lower(present_columns(c.oid)::text)::text[] AS theirs
        FROM secret JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_attribute a ON attrelid = c.oid AND a.attnum = secret.attnum AND NOT attisdropped
        WHERE c.oid <> target AND lower(relname) = ANY (names) AND lower(nspname) = ANY (names)
    LOOP
        added := add_secrets(s.pattern, target, ARRAY(
            SELECT own FROM unnest(ours) own, unnest(positions, sources) source(place, name) WHERE CASE source.name
                WHEN '*' THEN lower(own) = filled[place + array_position(s.theirs, s.name)]
                WHEN '**' THEN CASE WHEN s.name = ANY (filled) THEN lower(own) = s.name
                                    ELSE lower(own) = ANY (filled) AND lower(own) <> ALL (s.theirs) END
                WHEN s.name THEN lower(own) = filled[1 + place + CASE WHEN place < 0 THEN cardinality(filled) ELSE 0 END]
            END)) OR added;
    END LOOP;
    IF added THEN
        PERFORM mend_touched(ARRAY[target], true);
    END IF;
END $$;

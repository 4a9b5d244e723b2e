-- The last script that has run. Unlike meta.format, it outlasts a dump of the schema alone.
CREATE OR REPLACE FUNCTION installed_format() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT @format@';

CREATE OR REPLACE FUNCTION installed_revision() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT @revision@';

-- After these scripts the application converts rows, between these two calls and in one transaction.
CREATE OR REPLACE FUNCTION begin_conversion() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    LOCK TABLE sequencer IN EXCLUSIVE MODE;
END $$;

CREATE OR REPLACE FUNCTION finish_conversion() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    UPDATE meta SET format = installed_format() WHERE format < installed_format()
$$;

INSERT INTO origin SELECT * FROM present_origin() WHERE marker_is_intact() AND NOT EXISTS (SELECT FROM origin);
SELECT notice_restore();
SELECT raise_seq_offset();

REVOKE ALL ON ALL TABLES IN SCHEMA @schema@ FROM PUBLIC;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA @schema@ FROM PUBLIC;
-- A trigger's WHEN runs as the writer.
GRANT EXECUTE ON FUNCTION begin_writes, note_write, begin_pack, note_row TO PUBLIC;

-- Whoever could read the log or follow DDL before an upgrade can do so after it.
DO $$
DECLARE
    holder regrole;
BEGIN
    FOR holder IN SELECT grantee FROM pg_proc, aclexplode(proacl) WHERE oid = 'renew_epoch'::regproc AND grantee <> proowner LOOP
        EXECUTE format($grants$@reader_grants@$grants$, holder);
    END LOOP;
    FOR holder IN SELECT grantee FROM pg_proc, aclexplode(proacl) WHERE oid = 'after_ddl'::regproc AND grantee <> proowner LOOP
        EXECUTE format($grants$@repair_grants@$grants$, holder);
    END LOOP;
END $$;

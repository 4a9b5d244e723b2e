-- The version of the functions. Unlike meta.format, it outlasts a dump of the schema alone.
CREATE OR REPLACE FUNCTION installed_format() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT @format@';

INSERT INTO origin SELECT * FROM present_origin() WHERE marker_is_intact() AND NOT EXISTS (SELECT FROM origin);
SELECT notice_restore();
UPDATE meta SET format = @format@ WHERE format < @format@;

REVOKE ALL ON ALL TABLES IN SCHEMA @schema@ FROM PUBLIC;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA @schema@ FROM PUBLIC;

-- Whoever could read the log or follow DDL before an upgrade can do so after it.
DO $$
DECLARE
    reader regrole;
BEGIN
    FOR reader IN SELECT grantee FROM pg_proc, aclexplode(proacl) WHERE oid = 'number_commits'::regproc LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION check_timeline, catalog_version, newly_claimed TO %s', reader);
    END LOOP;
    FOR reader IN SELECT grantee FROM pg_proc, aclexplode(proacl) WHERE oid = 'after_ddl'::regproc LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION after_named_ddl, create_publications TO %s', reader);
    END LOOP;
    FOR reader IN SELECT grantee FROM pg_proc, aclexplode(proacl) WHERE oid = 'number_commits'::regproc LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION @relay_functions@ TO %s', reader);
    END LOOP;
END $$;

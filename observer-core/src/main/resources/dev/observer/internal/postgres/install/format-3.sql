-- Format 3. This runs once, as the body of a PL/pgSQL block, and before the functions are replaced.
-- A function whose arguments or result change must be dropped here.

UPDATE meta SET oldest_format = 3;

DROP FUNCTION IF EXISTS number_commits, number_log, read_page, refuse_first_release, projection(text[], text);

-- The revision of the functions that wrote the table's trigger function.
ALTER TYPE facts ADD ATTRIBUTE revision integer;

-- What is added to the WAL position to number a message. A restore on a server with less WAL raises it.
ALTER TABLE meta ADD COLUMN seq_offset bigint NOT NULL DEFAULT 0;
-- Its body is in epoch.sql.
CREATE FUNCTION message_seq() RETURNS bigint LANGUAGE sql AS 'SELECT NULL::bigint';
ALTER TABLE "@prefix@$outbox" ALTER seq SET DEFAULT message_seq();
ALTER TABLE "@prefix@$latest" ALTER seq SET DEFAULT message_seq();
ALTER TABLE "@prefix@$inbox" ALTER seq SET DEFAULT message_seq();

-- Format 3. This runs once, as the body of a PL/pgSQL block, and before the functions are replaced.
-- A function whose arguments or result change must be dropped here.

UPDATE meta SET oldest_format = 3;

DROP FUNCTION IF EXISTS number_commits, number_log, read_page, refuse_first_release, projection(text[], text);

-- The revision of the functions that wrote the table's trigger function.
ALTER TYPE facts ADD ATTRIBUTE revision integer;

-- A row that was written to an empty partition, with attnum 0, or a value in a column that the trigger did not know.
CREATE TABLE write_mark (relation oid NOT NULL, attnum int2 NOT NULL);
CREATE INDEX ON write_mark (relation, attnum);
ALTER TABLE write_mark REPLICA IDENTITY FULL;
-- The unlogged tables. A crash empties it with them.
CREATE UNLOGGED TABLE crash_mark (relation oid PRIMARY KEY);
-- defaulted has the columns whose older rows take their value from the catalog. unfilled has the partitions whose first
-- row is marked, and filled those of them that have the mark. crashed says that an unlogged table lacks its own.
ALTER TYPE facts ADD ATTRIBUTE defaulted int2[], ADD ATTRIBUTE unfilled oid[], ADD ATTRIBUTE filled oid[], ADD ATTRIBUTE crashed boolean;
-- Why a row that is relayed with this layout may be misread.
ALTER TABLE published ADD doubt text;
DROP FUNCTION IF EXISTS restream, published_at;

-- The layouts of a transaction's entries, by which a reader skips it whole, and the size of the largest. Null where not known.
ALTER TABLE tx ADD layouts bigint[], ADD widest bigint;
DROP FUNCTION IF EXISTS read_log, read_packed, status, store_relayed;

-- What is added to the WAL position to number a message. A restore on a server with less WAL raises it.
ALTER TABLE meta ADD COLUMN seq_offset bigint NOT NULL DEFAULT 0;
-- Its body is in epoch.sql.
CREATE FUNCTION message_seq() RETURNS bigint LANGUAGE sql AS 'SELECT NULL::bigint';
ALTER TABLE "@prefix@$outbox" ALTER seq SET DEFAULT message_seq();
ALTER TABLE "@prefix@$latest" ALTER seq SET DEFAULT message_seq();
ALTER TABLE "@prefix@$inbox" ALTER seq SET DEFAULT message_seq();

-- Consumers. left_out is null until the application has converted the row, and given its dead letters their ids.
ALTER TABLE consumer RENAME tables TO declaration;
ALTER TABLE consumer
    ADD left_out           text,
    ADD unsent             text,
    ADD outdated           text,
    ADD requested          text,
    ADD warning            text,
    ADD gaps_told          text,
    ADD snapshot_cursor    text,
    ADD snapshot_step      bigint  NOT NULL DEFAULT 0,
    ADD replaced           text,
    ADD added_at           text,
    ADD backfill           text,
    ADD created_by         text,
    ADD revision           bigint  NOT NULL DEFAULT 0,
    ADD paused_by          text,
    ADD last_letter        bigint  NOT NULL DEFAULT 0,
    ADD destination        text,
    ADD matched_exclusions text,
    ADD excluded_tables    text,
    ADD snapshot_ids       text;
UPDATE consumer SET paused_by = 'gap' WHERE awaits_operator <> 0;
ALTER TABLE consumer DROP awaits_operator;

ALTER TABLE dead_letter ADD id bigint NOT NULL DEFAULT 0;
CREATE INDEX ON dead_letter (consumer, id);

-- The events that consumers keep trying.
CREATE TABLE failure (
    consumer  text    NOT NULL,
    epoch     bigint  NOT NULL,
    tx        bigint  NOT NULL,
    ordinal   bigint  NOT NULL,
    body      bytea   NOT NULL,
    error     text    NOT NULL,
    failed_at bigint  NOT NULL,
    skipped   integer NOT NULL,
    attempts  integer NOT NULL DEFAULT 1,
    retry_at  bigint  NOT NULL DEFAULT 0,
    PRIMARY KEY (consumer, epoch, tx, ordinal)
);

-- Which version of which row an entry or a note is about, where a transaction's entries need sorting. See order.sql.
ALTER TABLE log ADD version text;
DROP FUNCTION IF EXISTS ended_between;

-- The tables of which a claim wants only the keys.
ALTER TABLE claim ADD COLUMN keys_only text[] NOT NULL DEFAULT '{}';
UPDATE claim SET
    keys_only = ARRAY(SELECT substr(p, 2) FROM unnest(exclude) p WHERE starts_with(p, chr(30))),
    exclude = ARRAY(SELECT p FROM unnest(exclude) p WHERE NOT starts_with(p, chr(30)));
DROP FUNCTION IF EXISTS renew_claim, add_consumer_claim;

-- Bulk tables. See pack.sql. packed is true or null.
ALTER TABLE claim ADD COLUMN bulk text[] NOT NULL DEFAULT '{}';
ALTER TYPE facts ADD ATTRIBUTE packed boolean;
DROP FUNCTION IF EXISTS attach;
-- A byte for each row of a pack but the first. It is never compressed, so the WAL moves on past the pack's ordinals.
ALTER TABLE log ADD padding text;
ALTER TABLE log ALTER padding SET STORAGE EXTERNAL;
-- The other method, pglz, would cost a writer more than all the rest of logging.
IF (SELECT 'lz4' = ANY (enumvals) FROM pg_settings WHERE name = 'default_toast_compression') THEN
    ALTER TABLE log ALTER old SET COMPRESSION lz4, ALTER new SET COMPRESSION lz4, ALTER context SET COMPRESSION lz4;
ELSE
    ALTER TABLE log ALTER old SET STORAGE EXTERNAL, ALTER new SET STORAGE EXTERNAL;
END IF;

-- One row: until when the triggers log, without and with durable consumers, and for how long after the server has started.
-- It has nulls until an instance has run. See demand.sql.
CREATE TABLE demand (single boolean PRIMARY KEY CHECK (single), until timestamptz, durable_until timestamptz, grace interval);
INSERT INTO demand VALUES (true);
-- The tables that were written to after that.
CREATE TABLE missed (relation oid NOT NULL);

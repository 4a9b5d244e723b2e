-- Format 2.

-- One row: the server and the database that the log was written in. After a failover, the instances that held a lease
-- are unconfirmed until each has found that the newest transaction it knew is still there.
CREATE TABLE IF NOT EXISTS origin (
    system_id   text   NOT NULL,
    timeline    text   NOT NULL,
    database    oid    NOT NULL,
    facts_type  oid    NOT NULL,
    unconfirmed text[] NOT NULL,
    confirm_by  timestamptz,
    PRIMARY KEY (system_id, database)
);

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'tx'::regclass AND attname = 'entries') THEN
        -- How many entries the transaction has. It is null if it was numbered in format 1.
        ALTER TABLE tx ADD COLUMN entries bigint;
        -- stamps has attnum:xmin for each column, and labels has type:member:hash for each enum value and composite type.
        ALTER TYPE facts ADD ATTRIBUTE stamps text[], ADD ATTRIBUTE labels text[], ADD ATTRIBUTE keys_only boolean;
        -- Where it is true, a row's text has null for each column outside the key. Otherwise it is null.
        ALTER TABLE layout ADD COLUMN keys_only boolean;
        DROP FUNCTION IF EXISTS ended_between;
    END IF;
END $$;

-- Logical capture. It has a row from the moment that it is switched on until the log holds nothing that was relayed.
--   starting  commits are still numbered, while a slot is made
--   on        the relay gives out the positions, and tables move to the publication
--   ending    tables move back to their triggers, and the relay drains the slot
--   clearing  commits are numbered again, and the slot has yet to be dropped
--   off
-- state is the key, so that a table's move to the publication can lock it without holding up a new token.
CREATE TABLE IF NOT EXISTS relay (
    state          text PRIMARY KEY,
    single         boolean NOT NULL DEFAULT true UNIQUE CHECK (single),
    token          bigint  NOT NULL DEFAULT 0,
    -- A slot that has not got beyond this WAL position is left over from before.
    began          bigint  NOT NULL DEFAULT 0,
    publications   text,
    -- The layouts of the tables that are owed a gap, since a slot was lost.
    lost           bigint[],
    drain_to       bigint,
    marks_contexts boolean NOT NULL DEFAULT false
);

-- The running instances that want logical capture.
CREATE TABLE IF NOT EXISTS relay_claim (instance text PRIMARY KEY, until timestamptz NOT NULL);

-- The newest row says how far the WAL has been relayed, and where the log ends. Rows are added, as to tick.
CREATE TABLE IF NOT EXISTS relayed (lsn bigint PRIMARY KEY, position bigint NOT NULL);

-- All but the last piece of a large relayed transaction. They count once tx has a row at their position.
CREATE TABLE IF NOT EXISTS part (position bigint, last_seq bigint, body bytea NOT NULL, PRIMARY KEY (position, last_seq));

-- What a table in the stream has been since a WAL position, since the catalog may be ahead of the stream.
-- A partition's row names its root, whose own row has the rest. With no root, the table has left the publication.
CREATE TABLE IF NOT EXISTS published (
    relation oid, since bigint DEFAULT pg_current_wal_insert_lsn() - '0/0', root oid, layout bigint, leaves integer,
    PRIMARY KEY (relation, since)
);

-- A published table's replica identity before it was made FULL: d, n, or i with the index's name.
CREATE TABLE IF NOT EXISTS former_identity (relation regclass PRIMARY KEY, kind "char" NOT NULL, index_name name);

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'tx'::regclass AND attname = 'body') THEN
        -- A relayed transaction's packed entries, or their last piece. entries then counts its rows in part.
        ALTER TABLE tx ADD COLUMN body bytea;
        -- Compressing would cost more than all the rest of storing.
        ALTER TABLE tx ALTER body SET STORAGE EXTERNAL;
        ALTER TABLE part ALTER body SET STORAGE EXTERNAL;
        -- streamed is true or null. kept says why the table keeps its trigger. members has table:membership:identity
        -- for each table that stores its rows. unmarked has those that lack the trigger for contexts.
        ALTER TYPE facts ADD ATTRIBUTE streamed boolean, ADD ATTRIBUTE kept text, ADD ATTRIBUTE members text[],
            ADD ATTRIBUTE unmarked oid[];
    END IF;
END $$;

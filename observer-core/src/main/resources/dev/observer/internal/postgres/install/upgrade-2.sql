-- The stored format, version 2. Like every upgrade it only adds, and bears being run again.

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

-- Format 1. It never changes: each later format has a script of its own.

-- One row. A release may use the schema if its own format is not below oldest_format.
CREATE TABLE meta (
    format        integer PRIMARY KEY,
    oldest_format integer NOT NULL,
    epoch         bigint  NOT NULL,
    marker        text    NOT NULL,
    pruned_to     bigint  NOT NULL,
    identity      text    NOT NULL DEFAULT gen_random_uuid()
);

-- One row, whose xmin is kept in meta.marker. A restore gives it another.
CREATE TABLE marker (epoch bigint PRIMARY KEY);

-- shape is {schema, table, attnum, name, type, attnum, name, type, ...}, and key holds attnums.
CREATE TABLE layout (
    id         bigint PRIMARY KEY,
    shape      text[] NOT NULL,
    key        int2[] NOT NULL,
    retired_at timestamptz
);

-- seq is the WAL position: it rises as a sequence would, but leaves the writer's lastval() alone.
CREATE TABLE log (
    xid          bigint      NOT NULL DEFAULT pg_current_xact_id()::text::bigint,
    seq          bigint      NOT NULL DEFAULT pg_current_wal_insert_lsn() - '0/0',
    at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    layout       bigint      NOT NULL,
    kind         "char"      NOT NULL,
    shape        text[],
    column_order text[],
    old          text,
    new          text,
    context      text                 DEFAULT nullif(current_setting('@prefix@.context', true), ''),
    PRIMARY KEY (xid, seq)
);

-- The committed transactions in their shared order.
CREATE TABLE tx (
    position bigint PRIMARY KEY,
    xid      bigint      NOT NULL,
    last_seq bigint      NOT NULL,
    at       timestamptz NOT NULL
);

-- Every transaction that the newest snapshot can see has been numbered. Rows are added rather than updated,
-- since an old transaction elsewhere would make a chain of row versions grow without end.
CREATE TABLE tick (position bigint PRIMARY KEY, snapshot pg_snapshot NOT NULL);

-- Only ever locked. An advisory lock would do, but any role could hold that.
CREATE TABLE sequencer ();

-- The patterns are for LIKE, on names joined by chr(31). A claim with no expiry lasts until it is deleted.
CREATE TABLE claim (
    holder     text PRIMARY KEY,
    include    text[]   NOT NULL,
    exclude    text[]   NOT NULL,
    hide       text[]   NOT NULL,
    fresh      boolean  NOT NULL,
    retention  interval NOT NULL,
    expires_at timestamptz
);

-- A column that a claim's pattern has matched. It stays hidden under any name while the pattern is claimed.
CREATE TABLE secret (
    pattern  text     NOT NULL,
    relation regclass NOT NULL,
    attnum   int2     NOT NULL,
    name     text     NOT NULL,
    label    text     NOT NULL,
    PRIMARY KEY (pattern, relation, attnum) DEFERRABLE
);
ALTER TABLE secret REPLICA IDENTITY FULL;

-- What the catalog says of a table. allowed is null where every column may be logged, also a future one.
CREATE TYPE facts AS (
    relation oid, schema_name text, table_name text, columns text[], key int2[], allowed int2[],
    leaves oid[], triggers text[], storage text, touched text
);

-- The tables that have our triggers, and the facts that those were made for.
CREATE TABLE watched (
    relation regclass PRIMARY KEY,
    id       bigint NOT NULL,
    layout   bigint,
    facts    facts
);

-- A durable consumer's cursor is (epoch, tx, ordinal). seen is the snapshot that its last copy of the rows was read in.
CREATE TABLE consumer (
    name            text PRIMARY KEY,
    tables          text    NOT NULL,
    takes_snapshots integer NOT NULL,
    snapshot_due    integer NOT NULL,
    epoch           bigint  NOT NULL,
    tx              bigint  NOT NULL,
    ordinal         bigint  NOT NULL,
    seen            text    NOT NULL,
    token           bigint  NOT NULL,
    state           text    NOT NULL,
    reason          text,
    awaits_operator integer NOT NULL
);

-- Apart from the cursor, so that renewing it never conflicts with a listener's transaction.
CREATE TABLE lease (name text PRIMARY KEY, owner text NOT NULL, until timestamptz NOT NULL);

CREATE TABLE dead_letter (
    consumer  text    NOT NULL,
    epoch     bigint  NOT NULL,
    tx        bigint  NOT NULL,
    ordinal   bigint  NOT NULL,
    body      bytea   NOT NULL,
    error     text    NOT NULL,
    parked_at bigint  NOT NULL,
    due       integer NOT NULL,
    PRIMARY KEY (consumer, epoch, tx, ordinal)
);

-- Messages. These tables get triggers as the application's do. Times are epoch milliseconds.
CREATE TABLE "@prefix@$outbox" (
    seq   bigint NOT NULL DEFAULT pg_current_wal_insert_lsn() - '0/0',
    id    text   NOT NULL,
    key   text,
    type  text   NOT NULL,
    body  text   NOT NULL,
    trace text   NOT NULL,
    at    bigint NOT NULL,
    PRIMARY KEY (seq, id)
);
CREATE INDEX ON "@prefix@$outbox" (at);

CREATE TABLE "@prefix@$latest" (LIKE "@prefix@$outbox" INCLUDING DEFAULTS, PRIMARY KEY (key));

-- due_at is when to try a pending message, and when a completed one was handled.
CREATE TABLE "@prefix@$inbox" (
    LIKE "@prefix@$outbox" INCLUDING DEFAULTS,
    state    text    NOT NULL DEFAULT 'PENDING' CHECK (state IN ('PENDING', 'COMPLETED', 'FAILED')),
    attempts integer NOT NULL DEFAULT 0,
    due_at   bigint  NOT NULL DEFAULT 0,
    error    text,
    PRIMARY KEY (key)
);
CREATE INDEX ON "@prefix@$inbox" (state, due_at, seq);

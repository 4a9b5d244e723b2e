-- Format 1. It never changes: each later format has a script of its own.

CREATE TABLE IF NOT EXISTS main."@prefix@_meta" (@mark@
    format INTEGER PRIMARY KEY, oldest_format INTEGER NOT NULL, identity TEXT NOT NULL,
    epoch INTEGER NOT NULL, pruned_to INTEGER NOT NULL, claims INTEGER NOT NULL,
    schema_version INTEGER NOT NULL, catalog BLOB);

INSERT INTO main."@prefix@_meta" (format, oldest_format, identity, epoch, pruned_to, claims, schema_version)
SELECT 1, 1, lower(hex(randomblob(16))), 0, 0, 0, -1 WHERE NOT EXISTS (SELECT 1 FROM main."@prefix@_meta");

CREATE TABLE IF NOT EXISTS main."@prefix@_log" (@mark@
    tx INTEGER NOT NULL, part INTEGER NOT NULL, last INTEGER NOT NULL, at INTEGER NOT NULL,
    body BLOB NOT NULL, PRIMARY KEY (tx, part));

CREATE TABLE IF NOT EXISTS main."@prefix@_claim" (@mark@ holder TEXT PRIMARY KEY, patterns BLOB NOT NULL, expires_at INTEGER);

CREATE TABLE IF NOT EXISTS main."@prefix@_consumer" (@mark@
    name TEXT PRIMARY KEY, tables TEXT NOT NULL, takes_snapshots INTEGER NOT NULL,
    snapshot_due INTEGER NOT NULL, epoch INTEGER NOT NULL, tx INTEGER NOT NULL, ordinal INTEGER NOT NULL,
    seen TEXT NOT NULL, token INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT,
    awaits_operator INTEGER NOT NULL);

CREATE TABLE IF NOT EXISTS main."@prefix@_dead_letter" (@mark@
    consumer TEXT NOT NULL, epoch INTEGER NOT NULL, tx INTEGER NOT NULL, ordinal INTEGER NOT NULL,
    error TEXT NOT NULL, parked_at INTEGER NOT NULL, due INTEGER NOT NULL, body BLOB NOT NULL,
    PRIMARY KEY (consumer, epoch, tx, ordinal));

-- Messages. These tables lack the mark, so that they get triggers as the application's do.
-- The body comes last, so that reading the other columns does not have to pass a large one.
CREATE TABLE IF NOT EXISTS main."@prefix@$outbox" (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, trace TEXT NOT NULL, at INTEGER NOT NULL,
    key TEXT, body TEXT NOT NULL);

CREATE INDEX IF NOT EXISTS main."@prefix@$outbox_order" ON "@prefix@$outbox" (at);

CREATE TABLE IF NOT EXISTS main."@prefix@$latest" (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, trace TEXT NOT NULL, at INTEGER NOT NULL,
    key TEXT NOT NULL UNIQUE, body TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS main."@prefix@$inbox" (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, trace TEXT NOT NULL, at INTEGER NOT NULL,
    key TEXT NOT NULL UNIQUE, state TEXT NOT NULL DEFAULT 'PENDING' CHECK (state IN ('PENDING', 'COMPLETED', 'FAILED')),
    attempts INTEGER NOT NULL DEFAULT 0, due_at INTEGER NOT NULL DEFAULT 0, error TEXT, body TEXT NOT NULL);

CREATE INDEX IF NOT EXISTS main."@prefix@$inbox_order" ON "@prefix@$inbox" (state, due_at);

-- Format 3. All scripts run again if someone drops one of their tables, so each statement must bear that. An ALTER TABLE
-- that finds its work done is passed over. A new table has "$" after the prefix, and the mark.

UPDATE main."@prefix@_meta" SET oldest_format = 3;

-- Consumers. left_out is null until the application has converted the row, and given its dead letters their ids.
ALTER TABLE main."@prefix@_consumer" RENAME COLUMN tables TO declaration;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN left_out TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN unsent TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN outdated TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN requested TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN warning TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN gaps_told TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN snapshot_cursor TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN snapshot_step INTEGER NOT NULL DEFAULT 0;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN replaced TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN added_at TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN backfill TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN created_by TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN paused_by TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN last_letter INTEGER NOT NULL DEFAULT 0;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN destination TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN matched_exclusions TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN excluded_tables TEXT;
ALTER TABLE main."@prefix@_consumer" ADD COLUMN snapshot_ids TEXT;

-- The UPDATE needs the column also when it runs again.
ALTER TABLE main."@prefix@_consumer" ADD COLUMN awaits_operator INTEGER NOT NULL DEFAULT 0;
UPDATE main."@prefix@_consumer" SET paused_by = 'gap' WHERE awaits_operator <> 0;
ALTER TABLE main."@prefix@_consumer" DROP COLUMN awaits_operator;

ALTER TABLE main."@prefix@_dead_letter" ADD COLUMN id INTEGER NOT NULL DEFAULT 0;
CREATE INDEX IF NOT EXISTS main."@prefix@$dead_letter_id" ON "@prefix@_dead_letter" (consumer, id);

-- The events that consumers keep trying.
CREATE TABLE IF NOT EXISTS main."@prefix@$failure" (@mark@
    consumer TEXT NOT NULL, epoch INTEGER NOT NULL, tx INTEGER NOT NULL, ordinal INTEGER NOT NULL,
    error TEXT NOT NULL, failed_at INTEGER NOT NULL, skipped INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 1, retry_at INTEGER NOT NULL DEFAULT 0, body BLOB NOT NULL,
    PRIMARY KEY (consumer, epoch, tx, ordinal));

-- A row is one claim. A consumer's has no expiry. retention is the instance's observer.log.retention, in milliseconds.
ALTER TABLE main."@prefix@_claim" ADD COLUMN consumer TEXT;
ALTER TABLE main."@prefix@_claim" ADD COLUMN retention INTEGER;

-- What the stored triggers do with other programs' writes.
ALTER TABLE main."@prefix@_meta" ADD COLUMN other_writers TEXT;
UPDATE main."@prefix@_meta" SET other_writers = coalesce(
    (SELECT substr(holder, 15) FROM main."@prefix@_claim" WHERE holder GLOB 'other-writers:*'), other_writers);
DELETE FROM main."@prefix@_claim" WHERE holder GLOB 'other-writers:*';

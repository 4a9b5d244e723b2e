-- Format 3. Each statement commits by itself and may be run again. An ALTER TABLE or CREATE INDEX that finds its work done
-- is passed over. Never alter meta, which would look like a restore until there is a seal, and only append to marker, claim and context.

-- Consumers. left_out is null until the application has converted the row, and given its dead letters their ids.
ALTER TABLE @.consumer
    CHANGE tables          declaration LONGTEXT NOT NULL,
    CHANGE awaits_operator paused_by   VARCHAR(8),
    ADD left_out           LONGTEXT,
    ADD unsent             LONGTEXT,
    ADD outdated           LONGTEXT,
    ADD requested          LONGTEXT,
    ADD warning            LONGTEXT,
    ADD gaps_told          LONGTEXT,
    ADD snapshot_cursor    LONGTEXT,
    ADD snapshot_step      BIGINT NOT NULL DEFAULT 0,
    ADD replaced           LONGTEXT,
    ADD added_at           LONGTEXT,
    ADD backfill           LONGTEXT,
    ADD created_by         LONGTEXT,
    ADD revision           BIGINT NOT NULL DEFAULT 0,
    ADD last_letter        BIGINT NOT NULL DEFAULT 0,
    ADD destination        LONGTEXT,
    ADD matched_exclusions LONGTEXT,
    ADD excluded_tables    LONGTEXT,
    ADD snapshot_ids       LONGTEXT;

UPDATE @.consumer SET paused_by = CASE paused_by WHEN '1' THEN 'gap' END WHERE paused_by IN ('0', '1');

ALTER TABLE @.dead_letter ADD id BIGINT NOT NULL DEFAULT 0, ADD INDEX by_id (consumer, id);

-- The events that consumers keep trying.
CREATE TABLE IF NOT EXISTS @.failure (
    consumer  VARCHAR(100) NOT NULL,
    epoch     BIGINT       NOT NULL,
    tx        BIGINT       NOT NULL,
    ordinal   BIGINT       NOT NULL,
    body      LONGBLOB     NOT NULL,
    error     LONGTEXT     NOT NULL,
    failed_at BIGINT       NOT NULL,
    skipped   INT          NOT NULL,
    attempts  INT          NOT NULL DEFAULT 1,
    retry_at  BIGINT       NOT NULL DEFAULT 0,
    PRIMARY KEY (consumer, epoch, tx, ordinal)
) @options@;

-- Its one row and its counter have values that a restore changes. The application writes them.
CREATE TABLE IF NOT EXISTS @.seal (id BIGINT AUTO_INCREMENT PRIMARY KEY, digits FLOAT NOT NULL) @options@;

-- retention is the instance's observer.log.retention, in milliseconds.
ALTER TABLE @.claim
    CHANGE name holder VARBINARY(200) NOT NULL,
    CHANGE body patterns LONGBLOB NOT NULL,
    CHANGE expires expires_at BIGINT,
    ADD COLUMN retention BIGINT NOT NULL DEFAULT 0;

-- Observer's own database on MySQL and MariaDB, format 1. Times are epoch milliseconds unless their type says otherwise.

-- A block of entries is one row, or several pieces of which only the last has a count of them. It holds the whole of the
-- transactions that end with tx, or a part of transaction tx. The place and the marker are where the relay was after it.
CREATE TABLE IF NOT EXISTS @.observer_log (
    tx           BIGINT   NOT NULL,
    part         INT      NOT NULL,
    pieces       INT      NOT NULL,
    transactions INT      NOT NULL,
    size         INT      NOT NULL,
    stored_at    BIGINT   NOT NULL,
    marker       BIGINT   NOT NULL,
    place        TEXT     NOT NULL,
    body         LONGBLOB NOT NULL,
    PRIMARY KEY (tx, part)
) @options@;

-- The relay reads these three from the binary log, by the columns' positions.
CREATE TABLE IF NOT EXISTS @.marker (id INT PRIMARY KEY, n BIGINT NOT NULL) @options@;

CREATE TABLE IF NOT EXISTS @.claim (
    name     VARBINARY(200) PRIMARY KEY,
    body     LONGBLOB NOT NULL,
    consumer VARCHAR(100),
    expires  BIGINT
) @options@;

CREATE TABLE IF NOT EXISTS @.context (
    connection_id BIGINT PRIMARY KEY,
    pairs         LONGBLOB NOT NULL,
    n             BIGINT   NOT NULL,
    at            BIGINT   NOT NULL
) @options@;

INSERT IGNORE INTO @.marker VALUES (1, 0);

-- The tables as of the relay's place. A row without a table says that its schema is followed. dropped is a transaction.
CREATE TABLE IF NOT EXISTS @.shape (
    schema_name VARCHAR(64) NOT NULL,
    table_name  VARCHAR(64) NOT NULL,
    body        LONGBLOB    NOT NULL,
    dropped     BIGINT,
    PRIMARY KEY (schema_name, table_name)
) @options@;

-- The entries of observer.exclude-columns that have matched a column at some time.
CREATE TABLE IF NOT EXISTS @.exclusion (pattern VARCHAR(500) PRIMARY KEY) @options@;

-- saves makes each save change the row, for a driver that counts only changed rows.
CREATE TABLE IF NOT EXISTS @.consumer (
    name            VARCHAR(100) PRIMARY KEY,
    tables          LONGTEXT    NOT NULL,
    takes_snapshots INT         NOT NULL,
    snapshot_due    INT         NOT NULL,
    epoch           BIGINT      NOT NULL,
    tx              BIGINT      NOT NULL,
    ordinal         BIGINT      NOT NULL,
    seen            VARCHAR(20) NOT NULL,
    token           BIGINT      NOT NULL,
    state           VARCHAR(20) NOT NULL,
    reason          LONGTEXT,
    awaits_operator INT         NOT NULL,
    saves           BIGINT      NOT NULL DEFAULT 0
) @options@;

-- Apart from the cursor, so that renewing it never conflicts with a listener's transaction.
CREATE TABLE IF NOT EXISTS @.lease (
    name    VARCHAR(200) PRIMARY KEY,
    owner   VARCHAR(400) NOT NULL,
    expires DATETIME(6)  NOT NULL
) @options@;

CREATE TABLE IF NOT EXISTS @.dead_letter (
    consumer  VARCHAR(200) NOT NULL,
    epoch     BIGINT       NOT NULL,
    tx        BIGINT       NOT NULL,
    ordinal   BIGINT       NOT NULL,
    body      LONGBLOB     NOT NULL,
    error     LONGTEXT     NOT NULL,
    parked_at BIGINT       NOT NULL,
    due       INT          NOT NULL,
    PRIMARY KEY (consumer, epoch, tx, ordinal)
) @options@;

CREATE TABLE IF NOT EXISTS @.`@prefix@$outbox` (
    seq   BIGINT AUTO_INCREMENT PRIMARY KEY,
    id    VARCHAR(36)  NOT NULL,
    `key` VARCHAR(255),
    type  VARCHAR(200) NOT NULL,
    body  LONGTEXT     NOT NULL,
    trace TEXT         NOT NULL,
    at    BIGINT       NOT NULL,
    INDEX (at)
) @options@;

CREATE TABLE IF NOT EXISTS @.`@prefix@$latest` (
    id    VARCHAR(36)  NOT NULL,
    `key` VARCHAR(255) PRIMARY KEY,
    type  VARCHAR(200) NOT NULL,
    body  LONGTEXT     NOT NULL,
    trace TEXT         NOT NULL,
    at    BIGINT       NOT NULL
) @options@;

-- due_at is when to try a pending message, and when a completed one was handled.
CREATE TABLE IF NOT EXISTS @.`@prefix@$inbox` (
    seq      BIGINT       NOT NULL AUTO_INCREMENT,
    id       VARCHAR(36)  NOT NULL,
    `key`    VARCHAR(255) PRIMARY KEY,
    type     VARCHAR(200) NOT NULL,
    body     LONGTEXT     NOT NULL,
    trace    TEXT         NOT NULL,
    at       BIGINT       NOT NULL,
    state    VARCHAR(9)   NOT NULL DEFAULT 'PENDING' CHECK (state IN ('PENDING', 'COMPLETED', 'FAILED')),
    attempts INT          NOT NULL DEFAULT 0,
    due_at   BIGINT       NOT NULL DEFAULT 0,
    error    LONGTEXT,
    INDEX (seq),
    INDEX (state, due_at, seq)
) @options@;

-- head, place and marker are where the relay was when it last saved them here. The log may have later ones.
-- created is when this table was made, in seconds. It differs from the catalog's after a restore.
CREATE TABLE IF NOT EXISTS @.meta (
    id        INT PRIMARY KEY,
    format    INT         NOT NULL,
    identity  VARCHAR(36) NOT NULL,
    epoch     BIGINT      NOT NULL,
    pruned_to BIGINT      NOT NULL,
    token     BIGINT      NOT NULL,
    head      BIGINT      NOT NULL,
    place     TEXT        NOT NULL,
    marker    BIGINT      NOT NULL,
    created   BIGINT      NOT NULL
) @options@;

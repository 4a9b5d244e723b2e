package dev.observer.internal.sqlite.durable;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.support.ConfigurationException;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The stored format of durable mode. Each version only adds to the one before, so that older releases can go on using a file. */
public final class StoredLogTables {

    private static final int FORMAT = 2;
    private static final int OLDEST_FORMAT = 1;

    private final Names names;
    private final String selectMeta;

    StoredLogTables(Names names) {
        this.names = names;
        this.selectMeta = sql(
                "SELECT oldest_format, epoch, pruned_to, claims, schema_version, (SELECT max(tx) FROM @log), format FROM @meta");
    }

    /**
     * The row of the table {@code meta}, and the last transaction's number.
     *
     * @param claims rises whenever the claims change
     * @param schemaVersion that of the schema which the log has told of
     */
    public record Meta(long epoch, long prunedTo, long claims, long schemaVersion, long head, long format) {
        boolean isOutdated() {
            return format < FORMAT;
        }

        public LogPosition end() {
            return LogPosition.after(epoch, head);
        }
    }

    /** {@code @} stands for the start of our tables' names. */
    public String sql(String text) {
        return text.replace("@", "main." + names.prefix() + "_");
    }

    /** Starts a new log. Consumers that are left of an older one will meet a gap. */
    void create(RawConnection sql) throws SQLException {
        for (String statement : """
                CREATE TABLE IF NOT EXISTS @meta (#
                    format INTEGER PRIMARY KEY, oldest_format INTEGER NOT NULL, identity TEXT NOT NULL,
                    epoch INTEGER NOT NULL, pruned_to INTEGER NOT NULL, claims INTEGER NOT NULL,
                    schema_version INTEGER NOT NULL, catalog BLOB);
                CREATE TABLE IF NOT EXISTS @log (#
                    tx INTEGER NOT NULL, part INTEGER NOT NULL, last INTEGER NOT NULL, at INTEGER NOT NULL,
                    body BLOB NOT NULL, PRIMARY KEY (tx, part));
                CREATE TABLE IF NOT EXISTS @claim (#holder TEXT PRIMARY KEY, patterns BLOB NOT NULL, expires_at INTEGER);
                CREATE TABLE IF NOT EXISTS @consumer (#
                    name TEXT PRIMARY KEY, tables TEXT NOT NULL, takes_snapshots INTEGER NOT NULL,
                    snapshot_due INTEGER NOT NULL, epoch INTEGER NOT NULL, tx INTEGER NOT NULL, ordinal INTEGER NOT NULL,
                    seen TEXT NOT NULL, token INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT,
                    awaits_operator INTEGER NOT NULL);
                CREATE TABLE IF NOT EXISTS @dead_letter (#
                    consumer TEXT NOT NULL, epoch INTEGER NOT NULL, tx INTEGER NOT NULL, ordinal INTEGER NOT NULL,
                    error TEXT NOT NULL, parked_at INTEGER NOT NULL, due INTEGER NOT NULL, body BLOB NOT NULL,
                    PRIMARY KEY (consumer, epoch, tx, ordinal))""".split(";", -1)) {
            sql.run(sql(statement.replace("#", Names.MARK)));
        }
        requireOurs(sql);
        for (String statement : SqliteMessageTables.definitions(names.prefix())) {
            sql.run(statement);
        }
        sql.write(
                sql("INSERT INTO @meta SELECT ?, ?, ?, 0, 0, 0, -1, NULL WHERE NOT EXISTS (SELECT 1 FROM @meta)"),
                OLDEST_FORMAT,
                OLDEST_FORMAT,
                UUID.randomUUID().toString());
        upgrade(sql);
        renewEpoch(sql);
    }

    /** Brings an older format up to date. It bears being run again. The caller holds the write lock. */
    void upgrade(RawConnection sql) throws SQLException {
        sql.run("CREATE TABLE IF NOT EXISTS " + dropped() + " (" + Names.MARK
                + "name TEXT PRIMARY KEY, tx INTEGER NOT NULL)");
        sql.write(sql("UPDATE @meta SET format = max(format, ?)"), FORMAT);
    }

    /** The tables that were dropped or renamed, each with the transaction that did it. A gap must name them too. */
    private String dropped() {
        return "main." + SqlText.quote(names.prefix() + "$dropped");
    }

    void noteDropped(RawConnection sql, String table, long transaction) throws SQLException {
        // Someone may have dropped this table too.
        upgrade(sql);
        sql.write("REPLACE INTO " + dropped() + " VALUES (?, ?)", table, transaction);
    }

    public List<String> droppedSince(RawConnection sql, long transaction) throws SQLException {
        return !hasDropped(sql)
                ? List.of()
                : sql.query("SELECT name FROM " + dropped() + " WHERE tx > " + transaction).stream()
                        .map(row -> row.text(0))
                        .toList();
    }

    /** Forgets the tables whose end has been pruned, once every consumer has passed it. */
    void pruneDropped(RawConnection sql) throws SQLException {
        if (hasDropped(sql)) {
            sql.write("DELETE FROM " + dropped() + sql("""
                 AS d WHERE d.tx <= (SELECT pruned_to FROM @meta)
                AND NOT EXISTS (SELECT 1 FROM @consumer c, @meta m WHERE c.epoch <> m.epoch OR c.tx <= d.tx)"""));
        }
    }

    private boolean hasDropped(RawConnection sql) throws SQLException {
        return !sql.query("PRAGMA main.table_info(" + SqlText.quote(names.prefix() + "$dropped") + ")")
                .isEmpty();
    }

    public String identity(RawConnection sql) throws SQLException {
        return sql.query(sql("SELECT identity FROM @meta")).get(0).text(0);
    }

    private void requireOurs(RawConnection sql) throws SQLException {
        for (RawConnection.Values table : sql.query("SELECT name, sql FROM main.sqlite_master WHERE type = 'table'")) {
            if (names.stored().contains(SqlText.fold(table.text(0)))
                    && !table.text(1).contains(Names.MARK)) {
                throw new ConfigurationException(
                        "observer.prefix is \"" + names.prefix() + "\", but the database has a table \"" + table.text(0)
                                + "\" of its own.",
                        "Choose another prefix.");
            }
        }
    }

    /** Empties the log, so that no position is given out twice. */
    public boolean renewEpoch(RawConnection sql) throws SQLException {
        sql.write(sql("DELETE FROM @log"));
        return sql.write(sql("UPDATE @meta SET epoch = ?, pruned_to = 0"), new SecureRandom().nextLong() >>> 4 | 1) > 0;
    }

    public Meta meta(RawConnection sql) throws SQLException {
        long[] row = new long[7];
        sql.read(selectMeta, statement -> {
            for (int i = 0; i < row.length; i++) {
                row[i] = sql.db().column_long(statement, i);
            }
        });
        if (row[0] == 0) {
            throw new SQLException(
                    "Table " + names.prefix() + "_meta has lost its row. Drop it, and it will be made anew.");
        }
        if (row[0] > FORMAT) {
            throw new ConfigurationException(
                    "The log in the database file was upgraded by a later release of Observer: it needs format "
                            + row[0] + ", and this release has format " + FORMAT + ".",
                    "Upgrade this application's Observer.");
        }
        return new Meta(row[1], row[2], row[3], row[4], Math.max(row[2], row[5]), row[6]);
    }

    /** Null where there is no log. */
    @Nullable
    public Meta metaIfAny(RawConnection sql) throws SQLException {
        try {
            return meta(sql);
        } catch (SQLException failure) {
            if (String.valueOf(failure.getMessage()).matches("(?s).*no such (table|column).*")) {
                return null;
            }
            throw failure;
        }
    }
}

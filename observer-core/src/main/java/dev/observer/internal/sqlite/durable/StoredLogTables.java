package dev.observer.internal.sqlite.durable;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.state.Migrator;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The log's own bookkeeping in the database file: its epoch, its bounds, and the tables that were dropped. */
public final class StoredLogTables {

    private final Names names;
    private final SqliteSchema schema;
    private final String selectMeta;

    StoredLogTables(Names names) {
        this.names = names;
        this.schema = new SqliteSchema(names);
        this.selectMeta =
                sql("SELECT format, epoch, pruned_to, claims, schema_version, (SELECT max(tx) FROM @log) FROM @meta");
    }

    public SqliteSchema schema() {
        return schema;
    }

    /**
     * The row of the table {@code meta}, and the last transaction's number.
     *
     * @param claims rises whenever the claims change
     * @param schemaVersion that of the schema which the log has told of
     */
    public record Meta(long epoch, long prunedTo, long claims, long schemaVersion, long head, long format) {
        public boolean isOutdated() {
            return format < Migrator.FORMAT;
        }

        public LogPosition end() {
            return LogPosition.after(epoch, head);
        }
    }

    /** {@code @} stands for the start of our tables' names. */
    public String sql(String text) {
        return text.replace("@", "main." + names.prefix() + "_");
    }

    /** Makes the tables that are missing, and upgrades the others. False if there was nothing to do. */
    public boolean migrate(RawConnection sql) throws SQLException {
        return Migrator.migrate(new SqliteMigration(schema, sql));
    }

    private String dropped() {
        return "main." + SqlText.quote(names.prefix() + "$dropped");
    }

    void noteDropped(RawConnection sql, String table, long transaction) throws SQLException {
        sql.write("REPLACE INTO " + dropped() + " VALUES (?, ?)", table, transaction);
    }

    public List<String> droppedSince(RawConnection sql, long transaction) throws SQLException {
        return sql.query("SELECT name FROM " + dropped() + " WHERE tx > " + transaction).stream()
                .map(row -> row.text(0))
                .toList();
    }

    /** Forgets the tables whose end has been pruned, once every consumer has passed it. */
    void pruneDropped(RawConnection sql) throws SQLException {
        sql.write("DELETE FROM " + dropped() + sql("""
                 AS d WHERE d.tx <= (SELECT pruned_to FROM @meta)
                AND NOT EXISTS (SELECT 1 FROM @consumer c, @meta m WHERE c.epoch <> m.epoch OR c.tx <= d.tx)"""));
    }

    public String identity(RawConnection sql) throws SQLException {
        return sql.query(sql("SELECT identity FROM @meta")).get(0).text(0);
    }

    /** Empties the log, so that no position is given out twice. */
    public boolean renewEpoch(RawConnection sql) throws SQLException {
        sql.write(sql("DELETE FROM @log"));
        return sql.write(sql("UPDATE @meta SET epoch = ?, pruned_to = 0"), new SecureRandom().nextLong() >>> 4 | 1) > 0;
    }

    public Meta meta(RawConnection sql) throws SQLException {
        long[] row = new long[6];
        sql.read(selectMeta, statement -> {
            for (int i = 0; i < row.length; i++) {
                row[i] = sql.db().column_long(statement, i);
            }
        });
        if (row[0] == 0) {
            throw new SQLException(
                    "Table " + names.prefix() + "_meta has lost its row. Drop it, and it will be made anew.");
        }
        Migrator.requireKnown(SqliteMigration.SUBJECT, row[0]);
        return new Meta(row[1], row[2], row[3], row[4], Math.max(row[2], row[5]), row[0]);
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

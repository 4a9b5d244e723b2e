package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * Notices that Observer's database was loaded from a dump. Its place is then that of the dump's time, and the binary log from
 * there on has transactions that the restore undid.
 *
 * <p>The table {@code seal} has what outlasts OPTIMIZE, replication and a copy of the files, but not a restore: a FLOAT with more
 * digits than the six that the server gives a dump, and a counter beyond its rows, which {@code CREATE TABLE ... LIKE} forgets.
 */
public final class Restores {

    /** In {@code meta.created}. Any other value is from before the seal: the second in which {@code meta} was made. */
    static final long SEALED = -1;

    private static final int SEVEN_DIGITS = 1_234_567;

    private final OwnTables tables;

    public Restores(OwnTables tables) {
        this.tables = tables;
    }

    /** After a restore it begins an epoch, and gives up the place. On another server, GTIDs tell whether the place holds. */
    public void check(Connection connection, Server server) throws SQLException {
        Map.Entry<Long, BinlogPosition> meta = OwnTables.only(tables.sql("SELECT created, place FROM @.meta")
                .query(connection, row -> Map.entry(row.getLong(1), BinlogPosition.parse(row.getString(2)))));
        boolean sealed = meta.getKey() == SEALED;
        boolean intact = sealed
                ? isIntact(connection)
                : meta.getKey()
                        .equals(MysqlCatalog.creationTimes(connection, tables.schema())
                                .get(new TableName(tables.schema(), "meta")));
        if (sealed && intact) {
            return;
        }
        BinlogPosition position = meta.getValue();
        if (!intact
                && (position.server().equals(server.identity())
                        || position.gtids().isEmpty())) {
            beginEpoch(connection);
        }
        seal(connection);
        tables.sql("UPDATE @.meta SET created = ?", SEALED).update(connection);
    }

    private void beginEpoch(Connection connection) throws SQLException {
        long last = OwnTables.only(
                tables.sql("SELECT greatest(head, coalesce((SELECT max(tx) FROM @.observer_log), 0)) FROM @.meta")
                        .query(connection, row -> row.getLong(1)));
        tables.sql(
                        "UPDATE @.meta SET epoch = ?, head = ?, pruned_to = ?, place = ?, token = 0",
                        MysqlInstaller.newEpoch(),
                        last,
                        last,
                        BinlogPosition.NONE.text())
                .update(connection);
    }

    void seal(Connection connection) throws SQLException {
        // Another instance that installs may have been here, and its relay may be looking. So row 1 is never missing.
        DataSources.inTransaction(connection, () -> {
            tables.sql(
                            "INSERT INTO @.seal VALUES (1, ?) ON DUPLICATE KEY UPDATE digits = ?",
                            SEVEN_DIGITS,
                            SEVEN_DIGITS)
                    .update(connection);
            tables.sql("INSERT INTO @.seal VALUES (?, 0)", SEVEN_DIGITS).update(connection);
            return tables.sql("DELETE FROM @.seal WHERE id = ?", SEVEN_DIGITS).update(connection);
        });
    }

    /** The catalog may have an old value of the counter, so this draws from it. */
    private boolean isIntact(Connection connection) throws SQLException {
        return DataSources.inTransaction(connection, () -> {
            tables.sql("INSERT INTO @.seal (digits) VALUES (0)").update(connection);
            boolean intact = !tables.sql(
                            "SELECT 1 FROM @.seal WHERE id = 1 AND digits = ? AND last_insert_id() > ?",
                            SEVEN_DIGITS,
                            SEVEN_DIGITS)
                    .query(connection, row -> true)
                    .isEmpty();
            connection.rollback();
            return intact;
        });
    }
}

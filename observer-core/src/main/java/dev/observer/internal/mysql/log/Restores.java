package dev.observer.internal.mysql.log;

import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.driver.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Notices that Observer's database was loaded from a dump. Its place is then that of the dump's time, and the binary log from
 * there on has transactions that the restore undid. A dump makes {@code meta} anew, so its row is older than its table.
 */
public final class Restores {

    private final OwnTables tables;

    public Restores(OwnTables tables) {
        this.tables = tables;
    }

    /** When the table {@code meta} was made, in seconds. OPTIMIZE TABLE makes it anew too. */
    long created(Connection connection) throws SQLException {
        return OwnTables.only(tables.sql(
                        "SELECT unix_timestamp(create_time) FROM information_schema.tables WHERE table_schema = ? AND table_name = 'meta'",
                        tables.schema())
                .query(connection, row -> row.getLong(1)));
    }

    /** After a restore it begins an epoch, and gives up the place. On another server, GTIDs tell whether the place holds. */
    public void check(Connection connection, Server server) throws SQLException {
        long created = created(connection);
        List<BinlogPosition> outdated = tables.sql("SELECT place FROM @.meta WHERE created <> ?", created)
                .query(connection, row -> BinlogPosition.parse(row.getString(1)));
        if (outdated.isEmpty()) {
            return;
        }
        BinlogPosition position = outdated.get(0);
        if (!position.server().equals(server.identity()) && !position.gtids().isEmpty()) {
            tables.sql("UPDATE @.meta SET created = ?", created).update(connection);
            return;
        }
        long last = OwnTables.only(
                tables.sql("SELECT greatest(head, coalesce((SELECT max(tx) FROM @.observer_log), 0)) FROM @.meta")
                        .query(connection, row -> row.getLong(1)));
        tables.sql(
                        "UPDATE @.meta SET created = ?, epoch = ?, head = ?, pruned_to = ?, place = ?, token = 0",
                        created,
                        MysqlInstaller.newEpoch(),
                        last,
                        last,
                        BinlogPosition.NONE.text())
                .update(connection);
    }

    /** For the relay, which knows that {@code meta} has not gone back while it still has the place that it saved. */
    public void vouch(Connection connection, long token, BinlogPosition saved) throws SQLException {
        long created = created(connection);
        tables.sql(
                        "UPDATE @.meta SET created = ? WHERE created <> ? AND token = ? AND place = ?",
                        created,
                        created,
                        token,
                        saved.text())
                .update(connection);
    }
}

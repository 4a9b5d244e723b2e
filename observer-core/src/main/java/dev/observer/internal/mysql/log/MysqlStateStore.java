package dev.observer.internal.mysql.log;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.server.Connections;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.state.StateAccess;
import dev.observer.internal.state.StoreSql;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The tables of consumers and messages in Observer's database. */
public final class MysqlStateStore implements StateAccess {

    private static final int ATTEMPTS = 3;

    private final OwnTables tables;
    private final MysqlConnection connection;
    private final Supplier<Selection> selection;
    private final LogPosition origin;

    private final InboxStore inbox;

    /** A new consumer starts at {@code origin}: where this instance found the log. */
    public MysqlStateStore(
            OwnTables tables,
            Connections<MysqlConnection> connections,
            Supplier<Selection> selection,
            LogPosition origin) {
        this.tables = tables;
        this.connection = connections.state();
        this.selection = selection;
        this.origin = origin;

        this.inbox = new MysqlInboxStore(table(MessageTable.INBOX), connections.lookups());
    }

    @Override
    public String table(String name) {
        return tables.name(name);
    }

    @Override
    public StoreSql sql() {
        return new MysqlStoreSql();
    }

    @Override
    public InboxStore inbox() {
        return inbox;
    }

    @Override
    public String table(MessageTable table) {
        return tables.name(tables.naming().system().name(table));
    }

    @Override
    public void register(ConsumerSpec consumer, Registrar work) throws SQLException {
        Selection own = consumer.within(selection.get());
        // A replica copies whole rows, also of a table whose events have only the key.
        Map<String, byte[]> claims = new TreeMap<>();
        Claims.encode(
                        consumer.kind() == ConsumerSpec.Kind.REPLICA
                                ? new Selection(own.wanted(), own.excluded(), List.of(), own.hidden())
                                : own)
                .forEach((name, body) -> claims.put(consumer.name() + ":" + name, body));
        write(open -> {
            boolean stored = work.store(open, origin);
            for (Map.Entry<String, byte[]> claim : claims.entrySet()) {
                tables.sql(
                                "INSERT IGNORE INTO @.claim VALUES (?, ?, ?, NULL)",
                                claim.getKey(),
                                claim.getValue(),
                                consumer.name())
                        .update(open);
            }
            dropClaims(open, consumer.name(), claims.keySet());
            return stored;
        });
    }

    @Override
    public void unregister(String name, SqlFunction<Connection, Boolean> work) throws SQLException {
        write(open -> {
            boolean removed = work.apply(open);
            dropClaims(open, name, Set.of());
            tables.sql("DELETE FROM @.lease WHERE name = ?", name).update(open);
            return removed;
        });
    }

    private void dropClaims(Connection open, String consumer, Set<String> kept) throws SQLException {
        for (String name : tables.sql("SELECT name FROM @.claim WHERE consumer = ?", consumer)
                .query(open, row -> new String(row.getBytes(1), StandardCharsets.UTF_8))) {
            if (!kept.contains(name)) {
                tables.sql("DELETE FROM @.claim WHERE name = ?", name).update(open);
            }
        }
    }

    @Override
    public <T> T read(SqlFunction<Connection, T> work) throws SQLException {
        return connection.call(work);
    }

    @Override
    public <T> T write(SqlFunction<Connection, T> work) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return connection.inTransaction(work);
            } catch (SQLException failure) {
                if (!connection.isLockConflict(failure) || attempt == ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    @Override
    public void writeLater(String key, SqlFunction<Connection, ?> work) throws SQLException {
        write(work);
    }
}

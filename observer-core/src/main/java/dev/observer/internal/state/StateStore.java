package dev.observer.internal.state;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.MessageTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;

/** Reads and writes Observer's own tables: consumers, dead letters and messages. */
public interface StateStore {

    ConsumerStore consumers();

    InboxStore inbox();

    default StoreSql sql() {
        return consumers().sql();
    }

    /** A table of messages, as SQL. It exists when the log does. */
    String table(MessageTable table);

    /** Claims the consumer's tables until it is removed, and runs the work that stores it in the same transaction. */
    void register(ConsumerSpec consumer, ConsumerStore.Registrar work) throws SQLException;

    void remove(String name) throws SQLException;

    <T> T read(SqlFunction<Connection, T> work) throws SQLException;

    /** Writes in a transaction, and waits for that. The work must bear being run again. */
    <T> T write(SqlFunction<Connection, T> work) throws SQLException;

    /** Writes when that cannot disturb the application. Work that still waits under the same key is replaced. */
    void writeLater(String key, SqlFunction<Connection, ?> work) throws SQLException;

    /** Waits until a listener's transaction may begin, or the consumer may no longer run. */
    default ListenerTurn awaitTurn(String consumer, BooleanSupplier mayRun) {
        return ListenerTurn.ANY_TIME;
    }

    /** How many transactions can write at once. */
    default int mostWriters() {
        return Integer.MAX_VALUE;
    }
}

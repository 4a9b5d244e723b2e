package dev.observer.internal.state;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.SqlFunction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;

/** How a database lets Observer's own tables be read and written. The classes that end in {@code Table} build on it. */
public interface StateAccess extends OwnSchema {

    InboxStore inbox();

    <T> T read(SqlFunction<Connection, T> work) throws SQLException;

    /** Writes in a transaction, and waits for that. The work must bear being run again. */
    <T> T write(SqlFunction<Connection, T> work) throws SQLException;

    /** Writes when that cannot disturb the application. Work that still waits under the same key is replaced. */
    void writeLater(String key, SqlFunction<Connection, ?> work) throws SQLException;

    /** Runs the work that stores the consumer, and if that says so claims its tables in the same transaction, until it is removed. */
    void register(ConsumerSpec consumer, Registrar work) throws SQLException;

    /** Drops the consumer's claims and lease, and runs the work that deletes it in the same transaction. */
    void unregister(String consumer, SqlFunction<Connection, Boolean> work) throws SQLException;

    /** Waits until a listener's transaction may begin, or the consumer may no longer run. */
    default ListenerTurn awaitTurn(String consumer, BooleanSupplier mayRun) {
        return ListenerTurn.ANY_TIME;
    }

    /** How many transactions can write at once. */
    default int mostWriters() {
        return Integer.MAX_VALUE;
    }

    /** Stores a consumer. It must bear being run again. */
    interface Registrar {

        /** {@code start} is where a new consumer starts. False if another declaration stays in force. */
        boolean store(Connection connection, LogPosition start) throws SQLException;
    }
}

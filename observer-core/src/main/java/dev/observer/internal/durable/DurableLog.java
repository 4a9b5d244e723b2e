package dev.observer.internal.durable;

import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A database's stored log, as durable consumers need it. */
public interface DurableLog {

    ChangeLog changes();

    ConsumerStore store();

    /** A table of messages, as SQL. It exists when the log does. */
    String name(MessageTable table);

    /** False while the log does not exist, as in a database that has no table yet. */
    boolean exists() throws SQLException;

    /** Tells this database from every other, and outlasts a restore. */
    String identity() throws SQLException;

    Place head() throws SQLException;

    /** Tells a transaction from another that was given its number after a restore. Empty once it is pruned. */
    String witness(long transaction) throws SQLException;

    /** Rises whenever there may be more to read. */
    Progress news();

    /** Claims the consumer's tables until it is removed, and runs the work that stores it in the same transaction. */
    void register(ConsumerSpec consumer, Registrar work) throws SQLException;

    /** Stores a consumer. It must bear being run again. */
    interface Registrar {

        /** {@code start} is where a new consumer starts. */
        boolean store(Connection connection, Place start) throws SQLException;
    }

    void remove(String name) throws SQLException;

    /** Makes this instance the one that runs the consumer, or keeps it so. It must be repeated every second or two. */
    boolean hold(String name) throws SQLException;

    /** The consumer's record with a token that no earlier holder has; or null if it is gone, or not held. */
    @Nullable
    ConsumerRecord adopt(String name) throws SQLException;

    void release(String name) throws SQLException;

    <T> T read(SqlFunction<Connection, T> work) throws SQLException;

    /** Writes in a transaction, and waits for that. The work must bear being run again. */
    <T> T write(SqlFunction<Connection, T> work) throws SQLException;

    /** Writes when that cannot disturb the application. Work that still waits under the same key is replaced. */
    void writeSoon(String key, SqlFunction<Connection, ?> work) throws SQLException;

    /** Called first in a listener's transaction that will save its cursor. */
    void enter(Connection connection) throws SQLException;

    /** The selection's tables, each with the columns that its events have. */
    List<Layout> tables(Selection selection) throws SQLException;

    /** Reads the tables in the given order, all as of one moment, and returns where the changes since then begin. */
    Bookmark snapshot(List<TableName> tables, Selection selection, BiConsumer<Layout, @Nullable Object[]> rows)
            throws SQLException;
}

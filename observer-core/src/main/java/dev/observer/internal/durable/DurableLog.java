package dev.observer.internal.durable;

import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.jdbc.SqlFunction;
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

    /**
     * Where a consumer goes on.
     *
     * @param seen in the log's own terms, the transactions after that place which a snapshot already held; or empty
     */
    record Bookmark(Place place, String seen) {}

    /** Reads on from a place. */
    interface Feed {

        /** The next chunks, which may begin a little before the place. A lost stretch of the log comes as a gap. */
        Page next() throws SQLException;
    }

    /**
     * What a feed has read.
     *
     * @param reached the place up to which these chunks are all that there is, or null within a transaction
     * @param atEnd whether it has passed all that was committed when it was asked
     */
    record Page(List<Chunk> chunks, @Nullable Place reached, boolean atEnd) {}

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

    /** Makes the consumer known if it is not, starting at the given place, and claims its tables until it is removed. */
    void register(ConsumerSpec consumer, @Nullable Place start) throws SQLException;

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

    Feed open(Bookmark after, Selection selection);

    /** The selection's tables, each with the columns that its events have. */
    List<Layout> tables(Selection selection) throws SQLException;

    /** Reads the tables in the given order, all as of one moment, and returns where the changes since then begin. */
    Bookmark snapshot(List<TableName> tables, Selection selection, BiConsumer<Layout, @Nullable Object[]> rows)
            throws SQLException;
}

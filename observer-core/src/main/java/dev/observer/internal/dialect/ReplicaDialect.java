package dev.observer.internal.dialect;

import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a replica needs of one kind of database. Connections are in autocommit mode, and transactions are begun by SQL. */
public interface ReplicaDialect extends ReplicaSourceDialect {
    /** Sets up a new connection to a target. */
    void configure(Connection connection) throws SQLException;

    /** Tells from now on whether the connection's URL has come to lead to another file than the one that it has open. */
    default BooleanSupplier watchForReplacement(Connection connection) throws SQLException {
        return () -> false;
    }

    /** Comes before closing a connection whose file was replaced, so that it leaves nothing for the new one to read. */
    default void abandon(Connection connection) throws SQLException {}

    /** Begins a transaction in which these tables cannot be altered, and constraints are deferred where they can be. */
    List<String> begin(List<TableName> tables);

    /** Keeps the target's triggers from firing until the transaction ends, if the database has a way. */
    Optional<String> skipTriggers();

    /** Fires the triggers that would otherwise wait for the commit. */
    List<String> fireDeferred();

    /** Keeps other replicas from writing to this table until the transaction ends. */
    List<String> lock(TableName table);

    String defaultSchema(Connection connection) throws SQLException;

    /** The identity of the database's own log, or empty if none can be seen. */
    String identity(Connection connection, String prefix) throws SQLException;

    TargetTable describe(Connection connection, TableName table) throws SQLException;

    /** Those that a write to the table meets, other than Observer's own. */
    List<TargetTable.Trigger> triggers(Connection connection, TableName table, String prefix, boolean skipping)
            throws SQLException;

    /** For these tables, given with their replicated columns. It ends any earlier counter, outside a transaction. */
    WriteCounter countWrites(Connection connection, Map<TargetTable, List<TargetTable.Field>> tables)
            throws SQLException;

    /** All foreign keys. A partition's count as its root's, unless it is one of these tables itself. */
    List<TargetTable.Reference> references(Connection connection, List<TableName> tables) throws SQLException;

    /** Changes with the tables' indexes, triggers and partitions, where {@link #fingerprint} does not. */
    String detailsFingerprint(Connection connection, List<TableName> tables) throws SQLException;

    /** Whether a column that is dropped and added again may leave {@link TargetTable#version} as it was. */
    boolean forgetsDroppedColumns();

    /** Whether the table may have been dropped and made again since the other one was made, with its {@link TargetTable#version} as it was. */
    boolean mayBeRebuilt(Connection connection, TableName table, TableName since) throws SQLException;

    /** Has the sequence go on beyond this value, unless it does already. */
    void advance(Connection connection, TargetTable.Sequence sequence, long value) throws SQLException;

    /** Whether the column takes JSON text, and not bytes. */
    boolean takesJson(TargetTable.Field field);

    /** Whether the column is declared to hold bytes. */
    boolean takesBytes(TargetTable.Field field);

    /** A condition that the column holds exactly this value, NULL included, whatever its collation. */
    String same(TargetTable.Field field, String value);

    /** SQL for a text that is equal for two rows only if they have the very same values in these columns. */
    String image(List<TargetTable.Field> fields);

    /** Changes whenever one of these tables may have been altered or made anew, even with the same column names. */
    String fingerprint(Connection connection, List<TableName> tables) throws SQLException;

    /**
     * A value of an event from any database, as it is bound for this column. Equal results name the same key.
     *
     * @throws MisreadValueException if the column would make something else of it
     */
    Object convert(TargetTable.Field field, Object value, RowFactory source);

    /** A value of the target's own, in the form that {@link #convert} gives. */
    @Nullable
    Object read(ResultSet row, int index) throws SQLException;

    void bind(PreparedStatement statement, int index, @Nullable Object converted) throws SQLException;

    /** An INSERT up to the word VALUES, which fails on any conflict and overrides identities. */
    String insert(String table, String columns);

    /** An UPDATE up to the word SET, which fails on any conflict. */
    String update(String table);

    /** SQL for a value that no row has in this column, if its type allows one. */
    Optional<String> unusedValue(String table, TargetTable.Field field);

    /** Whether the database refused a row, by a constraint or a type. */
    boolean isRefusal(SQLException failure);
}

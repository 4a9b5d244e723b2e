package dev.observer.internal.dialect;

import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a replica needs of one kind of database. Connections are in autocommit mode, and transactions are begun by SQL. */
public interface ReplicaDialect {
    /** Sets up a new connection to a target. */
    void configure(Connection connection) throws SQLException;

    /** Begins a transaction in which these tables cannot be altered, and constraints are deferred where they can be. */
    List<String> begin(List<TableName> tables);

    /** Keeps other replicas from writing to this table until the transaction ends. */
    List<String> lock(TableName table);

    String defaultSchema(Connection connection) throws SQLException;

    /** Equal for two connections to the very same database. */
    String location(Connection connection) throws SQLException;

    /** The identity of the database's own log, or empty if none can be seen. */
    String identity(Connection connection, String prefix) throws SQLException;

    /** The table of this name, or else of this name in another case. */
    Optional<TableName> find(Connection connection, TableName name) throws SQLException;

    TargetTable describe(Connection connection, TableName table) throws SQLException;

    List<TargetTable.Reference> references(Connection connection) throws SQLException;

    /** Changes whenever one of these tables may have been altered or made anew, even with the same column names. */
    String fingerprint(Connection connection, List<TableName> tables) throws SQLException;

    /** A value of an event from any database, as it is bound for this column. Equal results name the same key. */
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

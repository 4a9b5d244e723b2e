package dev.observer.internal.dialect;

import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a replica needs of the kind of database that it pushes from. */
public interface ReplicaSourceDialect {

    /** Equal for two connections to the very same database. */
    String location(Connection connection) throws SQLException;

    /** The table of this name, or else of this name in another case. */
    Optional<TableName> find(Connection connection, TableName name) throws SQLException;

    /** The text of bytes that are this database's binary form of JSON. */
    Optional<String> json(Connection connection, byte[] bytes) throws SQLException;

    /** The tables that have a column whose values are bytes with a text of their own. */
    default Set<TableName> tablesWithTextOfBytes(Connection connection, List<TableName> tables) throws SQLException {
        return Set.of();
    }
}
